//! Statistics for each of a channel's limit sets. Reports call a limit set a step, as in a test sequence.

use std::time::Duration;

use super::coverage::Coverage;
use super::sample_stats::SampleStats;
use super::trace::JudgedSample;
use super::wording::format_value;
use crate::base::clock::Moment;
use crate::model::bench::{Level, Violation};
use crate::model::config::LimitSet;

/// The statistics of one limit set.
pub(crate) struct StepStats {
    pub set: LimitSet,
    pub judged: SampleStats,
    /// The highest level at which one of its limits was broken.
    pub broken: Option<Level>,
    /// How long the set applied, and for how much of that time there was no fresh value.
    pub lasted: Duration,
    pub silent: Duration,
}

impl StepStats {
    pub fn when(&self) -> &str {
        self.set.when.text()
    }

    pub fn never_applied(&self) -> bool {
        self.judged.count == self.judged.faults
    }

    pub fn is_stale(&self) -> bool {
        let limits = self.set.limits;
        limits.alarm_low.or(limits.alarm_high).is_some() && self.silent > self.lasted / 2
    }

    /// Describes its limits, as in `0.9 to 1.1`.
    pub fn limits(&self) -> String {
        let limits = self.set.limits;
        let band = |low: Option<f64>, high: Option<f64>| match (
            low.map(format_value),
            high.map(format_value),
        ) {
            (Some(low), Some(high)) => Some(format!("{low} to {high}")),
            (Some(low), None) => Some(format!("at least {low}")),
            (None, high) => high.map(|high| format!("at most {high}")),
        };
        let warnings = band(limits.warn_low, limits.warn_high).map(|it| format!("no warning {it}"));
        let bands = band(limits.alarm_low, limits.alarm_high).or(warnings);
        bands.unwrap_or_else(|| "no limits".to_owned())
    }

    /// Returns the result in a word or two, for a report's table.
    pub fn result(&self) -> &'static str {
        match self.broken {
            Some(Level::Alarm) => "FAIL",
            _ if self.never_applied() => "never applied",
            _ if self.is_stale() => "stale",
            Some(Level::Warning) => "warning",
            None => "pass",
        }
    }
}

/// The number of samples for which a `when` could not be evaluated, and the first set that this affected.
pub(crate) struct Undecided {
    pub count: u64,
    pub set: LimitSet,
}

/// All the limit sets of one channel, and which of them applies at present.
#[derive(Default)]
pub(crate) struct StepList {
    pub all: Vec<StepStats>,
    pub undecided: Option<Undecided>,
    present: Option<u8>,
    /// The channel's armed time and silent time when the present set began to apply.
    mark: (Duration, Duration),
}

impl StepList {
    pub fn get(&self, set: Option<u8>) -> Option<&StepStats> {
        self.all.get(usize::from(set?))
    }

    fn get_mut(&mut self, set: Option<u8>) -> Option<&mut StepStats> {
        self.all.get_mut(usize::from(set?))
    }

    /// Adopts the sets of a new bench file. A set whose `when` is unchanged keeps its statistics.
    pub(super) fn reconfigure(&mut self, sets: &[LimitSet]) {
        let mut before = std::mem::take(&mut self.all);
        for set in sets.iter().cloned() {
            let same = before.iter().position(|it| it.when() == set.when.text());
            self.all.push(match same.map(|at| before.swap_remove(at)) {
                Some(step) => StepStats { set, ..step },
                None => StepStats {
                    set,
                    judged: SampleStats::default(),
                    broken: None,
                    lasted: Duration::ZERO,
                    silent: Duration::ZERO,
                },
            });
        }
    }

    /// Records that `set` applies from `now` on.
    pub(super) fn enter(&mut self, set: Option<u8>, now: Moment, coverage: &mut Coverage) {
        if set == self.present {
            return;
        }
        let (armed, silent) = coverage.until(now);
        let before = std::mem::replace(&mut self.mark, (armed, silent));
        if let Some(step) = self.get_mut(self.present) {
            step.lasted += armed.saturating_sub(before.0);
            step.silent += silent.saturating_sub(before.1);
        }
        self.present = set;
    }

    /// Adds an armed sample. `unknown` is the set whose `when` could not be evaluated for it, if any.
    pub(super) fn add(&mut self, sample: JudgedSample, unknown: Option<u8>) {
        if let Some(step) = self.get_mut(sample.set) {
            step.judged.add(sample);
        }
        if let Some(StepStats { set, .. }) = unknown.and_then(|set| self.all.get(usize::from(set)))
        {
            let first = || Undecided {
                count: 0,
                set: set.clone(),
            };
            self.undecided.get_or_insert_with(first).count += 1;
        }
    }

    pub(super) fn add_violation(&mut self, violation: Violation) {
        if let Some(step) = self.get_mut(violation.set) {
            step.broken = step.broken.max(Some(violation.level));
        }
    }
}
