//! What the sequencer is doing, for the routes, the screens and `check`.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::plan::Position;
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::config::{Step, Test};
use crate::model::measuring::{Fields, TestRecord};

#[derive(Clone, Default)]
pub(crate) struct Status {
    /// The test from its start until its run has been judged.
    pub running: Option<TestRun>,
    /// The one before, as it ended.
    pub last: Option<TestRun>,
    /// Why the latest start was refused, unless a test was running then or has started since.
    pub refusal: Option<String>,
    /// Why a `finally` has not been sent. It is being retried.
    pub unsent: Option<String>,
    /// Whether a test's thread is at work, so that no other test can start.
    pub is_busy: bool,
}

/// One run of a test.
#[derive(Clone)]
pub(crate) struct TestRun {
    pub id: String,
    pub name: String,
    pub test: Arc<Test>,
    pub fields: Fields,
    pub progress: Progress,
    /// Why it ended early.
    pub reason: Option<String>,
}

/// The part of a step that a test is in, or what it does before or after its steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "TestPhase")]
pub(crate) enum Phase {
    /// After a restart, it waits for the rig before it goes on.
    Resume,
    #[default]
    Send,
    Ask,
    Until,
    Settle,
    Hold,
    Finally,
    /// Its run is being judged, or has been.
    Done,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "TestQuestion")]
pub(crate) struct Question {
    pub number: u64,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Progress {
    pub position: Position,
    pub phase: Phase,
    pub question: Option<Question>,
    /// How much of the pass's nominal length was done when the phase began.
    pub(super) done: Duration,
    /// When the phase began, and its length, if that is known.
    pub(super) timed: Option<(Moment, Duration)>,
}

impl Progress {
    /// Returns how much of the pass's nominal length is done at `now`.
    fn done_at(&self, now: Moment) -> Duration {
        let in_phase = self.timed.map(|(began, length)| length.min(now - began));
        self.done + in_phase.unwrap_or_default()
    }

    /// Stops it at `now`, where the test ended.
    pub(super) fn halt(&mut self, now: Moment) {
        (self.done, self.timed) = (self.done_at(now), None);
        (self.phase, self.question) = (Phase::Finally, None);
    }
}

impl TestRun {
    pub fn step(&self) -> &Step {
        &self.test.steps[self.progress.position.step]
    }

    /// Returns the value of the step's sweep.
    pub fn at(&self) -> Option<f64> {
        self.step().at(self.progress.position.pass)
    }

    /// Whether its steps are over.
    pub fn has_ended(&self) -> bool {
        matches!(self.progress.phase, Phase::Finally | Phase::Done)
    }

    /// Returns how much of the whole test is done at `now`, from 0 to 1.
    pub fn fraction(&self, now: Moment) -> f64 {
        if self.has_ended() && self.reason.is_none() {
            return 1.0;
        }
        (self.progress.position).progress(&self.test, self.progress.done_at(now))
    }

    /// Returns its results. Until the bench has heard of this test, its record is still the last one's.
    pub fn record<'a>(&self, bench: &'a Bench) -> Option<&'a TestRecord> {
        let record = bench.test_record();
        record.filter(|_| bench.measurer().is_some() || self.has_ended())
    }

    /// Returns when the present phase will end, if that is known.
    pub(super) fn phase_end(&self) -> Option<Moment> {
        self.progress.timed.map(|(began, length)| began + length)
    }
}
