//! How each of a channel's limit sets fared.

use std::time::Duration;

use super::account::Figures;
use super::channel::figure;
use super::coverage::Coverage;
use super::trace::Sample;
use crate::base::clock::Moment;
use crate::model::bench::{Level, Violation};
use crate::model::config::LimitSet;

pub(crate) struct Step {
    pub set: LimitSet,
    pub judged: Figures,
    /// The worst of its limits that was broken.
    pub broken: Option<Level>,
    /// For how long it applied, and for how much of that there was no fresh value.
    pub lasted: Duration,
    pub silent: Duration,
}

impl Step {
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

    /// Its limits, such as `0.9 to 1.1`.
    pub fn limits(&self) -> String {
        let limits = self.set.limits;
        let band = |low: Option<f64>, high: Option<f64>| match (low.map(figure), high.map(figure)) {
            (Some(low), Some(high)) => Some(format!("{low} to {high}")),
            (Some(low), None) => Some(format!("at least {low}")),
            (None, high) => high.map(|high| format!("at most {high}")),
        };
        let warnings = band(limits.warn_low, limits.warn_high).map(|it| format!("no warning {it}"));
        let bands = band(limits.alarm_low, limits.alarm_high).or(warnings);
        bands.unwrap_or_else(|| "no limits".to_owned())
    }

    /// Its result, in a word or two.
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

/// The samples for which a `when` could not be evaluated, and the first such `when`.
pub(crate) struct Undecided {
    pub count: u64,
    pub set: LimitSet,
}

#[derive(Default)]
pub(crate) struct Steps {
    pub all: Vec<Step>,
    pub undecided: Option<Undecided>,
    present: Option<u8>,
    /// The channel's armed and silent time when that began.
    mark: (Duration, Duration),
}

impl Steps {
    pub fn get(&self, set: Option<u8>) -> Option<&Step> {
        self.all.get(usize::from(set?))
    }

    fn get_mut(&mut self, set: Option<u8>) -> Option<&mut Step> {
        self.all.get_mut(usize::from(set?))
    }

    /// Takes the sets of a bench file. One whose `when` stays keeps its figures.
    pub(super) fn reconfigure(&mut self, sets: &[LimitSet]) {
        let mut before = std::mem::take(&mut self.all);
        for set in sets.iter().cloned() {
            let same = before.iter().position(|it| it.when() == set.when.text());
            self.all.push(match same.map(|at| before.swap_remove(at)) {
                Some(step) => Step { set, ..step },
                None => Step {
                    set,
                    judged: Figures::default(),
                    broken: None,
                    lasted: Duration::ZERO,
                    silent: Duration::ZERO,
                },
            });
        }
    }

    /// Notes that `set` applies from `now` on.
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

    /// Takes an armed sample, with the set whose `when` was `unknown` for it.
    pub(super) fn add(&mut self, sample: Sample, unknown: Option<u8>) {
        if let Some(step) = self.get_mut(sample.set) {
            step.judged.add(sample);
        }
        if let Some(Step { set, .. }) = unknown.and_then(|set| self.all.get(usize::from(set))) {
            let first = || Undecided {
                count: 0,
                set: set.clone(),
            };
            self.undecided.get_or_insert_with(first).count += 1;
        }
    }

    pub(super) fn find(&mut self, wrong: Violation) {
        if let Some(step) = self.get_mut(wrong.set) {
            step.broken = step.broken.max(Some(wrong.level));
        }
    }
}
