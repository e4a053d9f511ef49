//! Follows one channel or expression through a test, and collects its samples in each hold that measures it.

use std::sync::Arc;
use std::time::Duration;

use super::banding::BandCheck;
use super::figures::Figures;
use super::units::{name_of, of_expression};
use crate::base::clock::Moment;
use crate::base::number::plain;
use crate::model::coverage::{Coverage, GapRule};
use crate::model::expr::{Expr, Operand};

/// What a probe follows.
#[derive(Clone, Debug)]
pub(crate) enum Probed {
    Channel(Arc<str>),
    Expr(Arc<Expr>),
}

impl Probed {
    /// An expression that is only a name is followed as a channel, which may have several samples in one record.
    pub(super) fn of(expr: &Arc<Expr>) -> Self {
        match expr.operands() {
            [Operand::Channel(name)]
                if expr.text().trim().trim_matches(['"', '\'', '`']) == name =>
            {
                Self::Channel(name.as_str().into())
            }
            _ => Self::Expr(expr.clone()),
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Channel(name) => name,
            Self::Expr(expr) => expr.text(),
        }
    }

    /// Returns the names and the globs that it reads.
    pub fn inputs(&self) -> Vec<String> {
        match self {
            Self::Channel(name) => vec![name.to_string()],
            Self::Expr(expr) => Vec::from_iter(expr.operands().iter().map(name_of)),
        }
    }
}

/// What a test needs to know of a channel, or of the channels of a glob.
pub(crate) struct ChannelFacts {
    pub unit: Option<String>,
    pub gaps: GapRule,
    /// In percent.
    pub max_faults: f64,
}

/// Answers a test's questions about the bench.
pub(crate) trait Channels {
    /// `name` may be a glob.
    fn facts(&self, name: &str) -> ChannelFacts;

    /// Returns the channels that must have a sample in each hold of `step`, because they have limits for it.
    fn limited_in(&self, step: &str) -> Vec<Arc<str>>;
}

/// One value of a probe.
#[derive(Clone, Copy)]
pub(crate) struct ProbeSample {
    /// The sample's own time.
    pub at: Moment,
    /// `None` is a fault.
    pub value: Option<f64>,
    pub is_overload: bool,
}

/// What a probe has collected in one hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Held {
    pub figures: Figures,
    pub samples: u64,
    faults: u64,
    has_overload: bool,
    /// Whether a sample from after the hold has come, so that none from within it can follow.
    pub is_over: bool,
}

#[derive(Clone)]
pub(super) struct Probe {
    pub probed: Probed,
    /// The first unit that it had in the test, which is taken to be that of its limits.
    pub unit: Option<String>,
    has_changed_unit: bool,
    /// `Some` from the start of a hold that measures it until the next step.
    pub held: Option<Held>,
    /// The envelope's band for it in that hold.
    pub band: Option<BandCheck>,
    /// An expression's value counts only once each input has had a sample from this moment on.
    pub awaits_inputs: Option<Moment>,
    coverage: Coverage,
    max_faults: f64,
}

impl Probe {
    pub fn new(probed: Probed) -> Self {
        Self {
            probed,
            unit: None,
            has_changed_unit: false,
            held: None,
            band: None,
            awaits_inputs: None,
            coverage: Coverage::default(),
            max_faults: 0.0,
        }
    }

    pub fn check_unit(&mut self, channels: &impl Channels) {
        let unit = match &self.probed {
            Probed::Channel(name) => channels.facts(name).unit,
            Probed::Expr(expr) => of_expression(expr, |name| channels.facts(name).unit),
        };
        self.has_changed_unit |= self.unit.is_some() && unit != self.unit;
        self.unit = self.unit.take().or(unit);
    }

    /// Starts to collect the samples from `now` on.
    pub fn begin_hold(&mut self, now: Moment, channels: &impl Channels) {
        // An expression follows the most lenient of its inputs, since each of those has a probe of its own.
        let facts = Vec::from_iter(self.probed.inputs().iter().map(|it| channels.facts(it)));
        self.max_faults = facts.iter().map(|it| it.max_faults).fold(0.0, f64::max);
        self.coverage.forget_gaps();
        self.coverage.rule = GapRule {
            max_gap: facts.iter().filter_map(|it| it.gaps.max_gap).max(),
            stale_after: facts.iter().map(|it| it.gaps.stale_after).min().flatten(),
        };
        if let Probed::Channel(_) = self.probed {
            self.count_gaps(now, true);
        }
        (self.held, self.awaits_inputs) = (Some(Held::default()), Some(now));
        self.check_unit(channels);
    }

    fn count_gaps(&mut self, from: Moment, is_counting: bool) {
        let is_counting = is_counting && !self.coverage.rule.never_goes_stale();
        self.coverage.set_counting(from, is_counting, None, None);
    }

    /// Adds a sample, and returns whether it belongs to the `hold`. If none fell within that, the next one does.
    pub fn add(&mut self, sample: ProbeSample, hold: Option<(Moment, Moment)>) -> bool {
        let ProbeSample { at, value, .. } = sample;
        let mut belongs = false;
        if let (Some(held), Some((from, until))) = (&mut self.held, hold)
            && at >= from
            && !held.is_over
        {
            let is_first = held.samples == 0;
            held.is_over = at >= until;
            belongs = is_first || !held.is_over;
            if belongs {
                held.samples += 1;
                held.has_overload |= sample.is_overload;
                match value {
                    Some(value) => held.figures.add(at, value),
                    None => held.faults += 1,
                }
            }
            if held.is_over {
                self.count_gaps(if is_first { at } else { until }, false);
            } else if is_first {
                self.count_gaps(at, true);
            }
        }
        self.coverage.add_sample(at, value.is_some());
        belongs
    }

    /// Ends a hold that lasted `until`, in a test that has run for `elapsed`. Returns what evidence it lacks.
    pub fn end_hold(&mut self, until: Moment, elapsed: Duration) -> Option<String> {
        let (held, name) = (self.held.unwrap_or_default(), self.probed.text().to_owned());
        self.count_gaps(until, false);
        let gap = self.coverage.close(until, elapsed, false).too_long;
        Some(if held.samples == 0 {
            format!("{name} had no sample")
        } else if held.has_overload {
            format!("{name} was beyond the instrument's range")
        } else if held.faults == held.samples {
            format!("every sample of {name} was a fault")
        } else if held.faults as f64 * 100.0 > self.max_faults * held.samples as f64 {
            let (faults, samples, max) = (held.faults, held.samples, plain(self.max_faults));
            format!(
                "{faults} of {samples} samples of {name} were faults, and max_faults allows {max}%"
            )
        } else if self.has_changed_unit {
            format!("the unit of {name} changed during the test")
        } else {
            let gap = gap?;
            let [length, allowed] = [gap.gap.length, gap.allowed].map(|it| it.as_secs_f64());
            let rule = match gap.key {
                Some(key) => format!("{key} allows {} s", plain(allowed)),
                None => format!("{allowed:.1} s is allowed without a max_gap"),
            };
            format!("{name} had no good sample for {length:.3} s, and {rule}")
        })
    }
}
