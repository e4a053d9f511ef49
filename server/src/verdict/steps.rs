//! Statistics for each of a channel's limit sets. Reports call a limit set a step, as in a test sequence.

use super::sample_stats::SampleStats;
use super::trace::JudgedSample;
use crate::model::bench::{Level, Violation};
use crate::model::config::LimitSet;

/// The statistics of one limit set.
pub(crate) struct StepStats {
    pub set: LimitSet,
    pub judged: SampleStats,
    /// The highest level at which one of its limits was broken.
    pub broken: Option<Level>,
    /// Whether the gap that makes its channel incomplete was in it.
    pub has_gap: bool,
    /// Whether its `step` belongs to a test that the run did not have.
    pub is_for_other_test: bool,
    /// Its `when` as reports word it, with labels and state names.
    pub condition: String,
}

impl StepStats {
    pub fn never_applied(&self) -> bool {
        self.judged.count == self.judged.faults
    }

    /// Returns the result in a word or two, for a report's table.
    pub fn result(&self) -> &'static str {
        match self.broken {
            Some(Level::Alarm) => "FAIL",
            _ if self.is_for_other_test => "step not run",
            _ if self.never_applied() => "never applied",
            _ if self.has_gap => "gap",
            Some(Level::Warning) => "warning",
            None => "pass",
        }
    }
}

/// The number of samples for which a `when` could not be evaluated, and the first such `when`.
pub(crate) struct Undecided {
    pub count: u64,
    pub condition: String,
}

/// All the limit sets of one channel, and which of them applies at present.
#[derive(Default)]
pub(crate) struct StepList {
    pub all: Vec<StepStats>,
    /// The samples to which no set applied.
    pub outside: SampleStats,
    pub undecided: Option<Undecided>,
    pub(super) present: Option<u8>,
}

impl StepList {
    pub fn get(&self, set: Option<u8>) -> Option<&StepStats> {
        self.all.get(usize::from(set?))
    }

    pub(super) fn get_mut(&mut self, set: Option<u8>) -> Option<&mut StepStats> {
        self.all.get_mut(usize::from(set?))
    }

    /// Adopts the sets of a new bench file. A set whose `when` is unchanged keeps its statistics.
    pub(super) fn reconfigure(&mut self, sets: &[LimitSet]) {
        let mut before = std::mem::take(&mut self.all);
        for set in sets.iter().cloned() {
            let same = before.iter().position(|it| it.set.when == set.when);
            self.all.push(match same.map(|at| before.swap_remove(at)) {
                Some(step) => StepStats { set, ..step },
                None => StepStats {
                    condition: set.when.text().into_owned(),
                    set,
                    judged: SampleStats::default(),
                    broken: None,
                    has_gap: false,
                    is_for_other_test: false,
                },
            });
        }
    }

    /// Adds an armed sample. `unknown` is the set whose `when` could not be evaluated for it, if any.
    pub(super) fn add(&mut self, sample: JudgedSample, unknown: Option<u8>) {
        match self.get_mut(sample.set) {
            Some(step) => step.judged.add(sample),
            None => self.outside.add(sample),
        }
        if let Some(StepStats { condition, .. }) =
            unknown.and_then(|set| self.all.get(usize::from(set)))
        {
            let first = || Undecided {
                count: 0,
                condition: condition.clone(),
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
