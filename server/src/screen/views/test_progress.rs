//! The state of a running test, as the screen shows it.

use std::time::Duration;

use crate::model::verdict_kind::VerdictKind;

/// A running test at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TestProgress {
    /// The run's name, which is usually the unit's serial number.
    pub name: String,
    pub step: String,
    /// The value of the step's sweep.
    pub at: Option<f64>,
    /// The step's number, from 1, and how many steps a cycle has.
    pub steps: (usize, usize),
    /// The cycle's number, from 1, and how many cycles the test has.
    pub cycles: (usize, usize),
    /// How much of the whole test is done, from 0 to 1.
    pub progress: f64,
    /// A later progress, and how long it takes to get there. The bar moves evenly towards it.
    pub ahead: Option<(f64, Duration)>,
    pub question: Option<TestQuestion>,
    /// The latest results, oldest first. The screen has room for [`Self::RESULTS_SHOWN`].
    pub results: Vec<TestResult>,
    /// How many of all the results so far have failed.
    pub failed: usize,
}

impl TestProgress {
    pub const RESULTS_SHOWN: usize = 3;

    /// Returns the progress when `elapsed` has passed since this moment.
    pub fn progress_after(&self, elapsed: Duration) -> f64 {
        match self.ahead {
            Some((later, takes)) if elapsed < takes => {
                self.progress + (later - self.progress) * elapsed.div_duration_f64(takes)
            }
            Some((later, _)) => later,
            None => self.progress,
        }
    }
}

/// A question that waits for its answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TestQuestion {
    /// Distinguishes it from every other question, so that a late answer cannot count for the next one.
    pub number: u64,
    pub text: String,
}

/// One measurement.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TestResult {
    pub name: String,
    /// The value of its step's sweep.
    pub at: Option<f64>,
    pub value: Option<f64>,
    pub unit: String,
    pub result: VerdictKind,
}
