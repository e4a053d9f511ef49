//! The results of one test, in memory that does not grow with its `repeat`.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::event::Fields;
use crate::base::number::plain;
use crate::model::config::Test;
use crate::model::envelope::BandedHold;
use crate::model::verdict_kind::VerdictKind;

/// Beyond this many results, later cycles keep only those that did not pass.
const MAX_LISTED: usize = 10_000;
/// Beyond this many, they keep only the first of each kind.
const MAX_WITH_PROBLEMS: usize = MAX_LISTED + 1000;

/// One number that a test measured, or one other thing that it checked.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(default)]
pub(crate) struct Measurement {
    pub step: String,
    pub name: String,
    /// The value of the step's sweep.
    pub at: Option<f64>,
    /// Counts from 1. It is null unless the test has a `repeat`.
    pub cycle: Option<u32>,
    /// It is null if nothing was measured.
    pub value: Option<f64>,
    pub unit: Option<String>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub result: VerdictKind,
    /// Why it failed or is incomplete.
    pub reason: Option<String>,
}

impl Measurement {
    /// Names its limit, the same for each value of a sweep and each cycle: `load: output`.
    pub fn limit_name(&self) -> String {
        format!("{}: {}", self.step, self.name)
    }

    /// Names its step, as in `load at 1.5, cycle 3`.
    pub fn place(&self) -> String {
        let at = self.at.map(|at| format!(" at {}", plain(at)));
        let cycle = self.cycle.map(|cycle| format!(", cycle {cycle}"));
        [
            self.step.clone(),
            at.unwrap_or_default(),
            cycle.unwrap_or_default(),
        ]
        .concat()
    }

    /// Names it within its run, as in `load at 1.5: output`.
    pub fn title(&self) -> String {
        format!("{}: {}", self.place(), self.name)
    }

    /// Returns its title and its reason in one line, if it failed or is incomplete.
    pub fn problem(&self) -> Option<String> {
        Some(format!("{}: {}", self.title(), self.reason.as_ref()?))
    }
}

/// Results in the order in which they were found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Results {
    earlier: Vec<Measurement>,
    /// Those of the present cycle, or of the last if the test is over.
    pub cycle: Vec<Measurement>,
    /// How many of the earlier cycles' were left out.
    pub unlisted: u64,
    /// Each limit that has a result in `earlier`, with that result's word.
    kinds: HashSet<(String, &'static str)>,
}

impl Results {
    pub fn iter(&self) -> impl Iterator<Item = &Measurement> {
        self.earlier.iter().chain(&self.cycle)
    }

    pub(super) fn end_cycle(&mut self) {
        for found in self.cycle.drain(..) {
            let is_first = self.kinds.insert((found.limit_name(), found.result.word()));
            let room = match found.reason {
                Some(_) => MAX_WITH_PROBLEMS,
                None => MAX_LISTED,
            };
            if is_first || self.earlier.len() < room {
                self.earlier.push(found);
            } else {
                self.unlisted += 1;
            }
        }
    }

    /// Drops the results from index `first` of the cycle on, because their step runs again. A failure stands.
    pub(super) fn retract(&mut self, first: usize) {
        let later = self.cycle.split_off(first.min(self.cycle.len()));
        let failures = later
            .into_iter()
            .filter(|it| it.result == VerdictKind::Fail);
        self.cycle.extend(failures);
    }
}

/// Everything that one test has found so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct TestRecord {
    pub test: String,
    pub fields: Fields,
    /// `None` if the bench file has no such test.
    pub definition: Option<Arc<Test>>,
    /// The names of its steps.
    pub steps: Vec<String>,
    /// The [fingerprint](crate::model::envelope::fingerprint) of its steps.
    pub fingerprint: String,
    /// Whether it has ended after all of its steps.
    pub is_complete: bool,
    /// The latest holds that its envelope judged, for plots.
    pub banded: VecDeque<BandedHold>,
    pub measurements: Results,
    /// Its questions and envelopes, and each `until` that timed out.
    pub checks: Results,
    /// What makes it incomplete as a whole, such as an abort.
    pub defects: Vec<String>,
    pub remarks: Vec<String>,
}
