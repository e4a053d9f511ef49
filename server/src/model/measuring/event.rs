//! What a running test tells the bench. A recording stores these events, and a replay needs nothing else.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::clock::Moment;
use crate::model::envelope::Envelope;

/// The values of a test's `fields`, by name.
pub(crate) type Fields = BTreeMap<String, String>;

/// One event of a test. Those of a step come in the order of the variants.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum TestEvent {
    /// The bench keeps the `[[test]]` of this name as it is at this moment, until the test ends.
    Began { test: String, fields: Fields },
    /// The daemon is shutting down, and the test may resume. Nothing is measured until then.
    Interrupted,
    /// The test goes on after a restart. The step that was interrupted begins again.
    Resumed { test: String, fields: Fields },
    /// The test's envelope, before its first step. A recording thereby has a copy. A test keeps its first.
    Envelope(Arc<Envelope>),
    /// Comes before the step's commands. `at` is a sweep's value, and `cycle` counts from 1.
    StepBegan {
        step: String,
        at: Option<f64>,
        cycle: u32,
    },
    /// The step's question was answered. `None` is a time-out.
    Answered { yes: Option<bool> },
    /// The step began to wait for its `until`.
    WaitBegan,
    /// The `until` came true after `seconds`, or its time-out ended it.
    WaitEnded { seconds: f64, met: bool },
    /// A hold of `seconds` began. A ramp that is resumed has `skipped` the seconds that it ran before.
    HoldBegan { seconds: f64, skipped: f64 },
    /// The hold's time is over and its samples have arrived, so it is judged.
    HoldEnded,
    /// The test is over. `aborted` says why, if that was before the end of its last step.
    Ended { aborted: Option<String> },
}

impl TestEvent {
    /// Returns when a hold of `seconds` that began at `from` is over.
    pub fn end_of_hold(from: Moment, seconds: f64) -> Moment {
        from + Duration::from_micros((seconds * 1e6).round() as u64)
    }
}
