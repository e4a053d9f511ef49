//! Everything outside itself that a test's logic acts on.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::commands::PreparedCommand;
use super::ending::Ending;
use super::plan::Position;
use super::status::Progress;
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::config::SendCommand;
use crate::model::measuring::TestEvent;

/// Where a test with `resume` goes on after a restart.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Checkpoint {
    pub position: Position,
    /// The time into the hold of the last setpoint that the step's ramp has sent.
    pub ramped: Option<Duration>,
    /// When the test was last known to run.
    pub alive: Timestamp,
}

/// The clock, the bench, the devices, the disk and the screens of one test.
pub(super) trait Rig {
    fn now(&self) -> Moment;

    /// Returns the date and time.
    fn time(&self) -> Timestamp;

    /// Blocks until `deadline`, or until the test's signals are woken. It may return sooner.
    fn sleep(&mut self, deadline: Moment);

    fn bench<R>(&mut self, work: impl FnOnce(&mut Bench, Moment) -> R) -> R;

    /// Whether every sample that reached the computer before `moment` has reached the bench.
    fn has_caught_up(&self, moment: Moment) -> bool;

    /// Sends a step's command, unless the test's signals have an ending at the moment of writing.
    fn send(&mut self, send: &SendCommand) -> Result<(), Ending>;

    /// Waits until no command of a step can turn out to have been refused.
    fn confirm_sends(&mut self) -> Result<(), Ending>;

    /// Sends commands of `finally`, which no ending holds back, and returns the outcome of each.
    fn send_finally(&mut self, commands: &[&PreparedCommand]) -> Vec<Result<(), String>>;

    /// Stores a checkpoint without waiting for the disk.
    fn save(&mut self, checkpoint: Checkpoint);

    /// Deletes the checkpoint, so that the test cannot resume.
    fn forget_checkpoint(&mut self);

    /// Deletes the stored `finally`, which has been sent.
    fn forget_finally(&mut self);

    /// Stops and judges the test's run, as incomplete if it has a `defect`.
    fn stop_run(&mut self, defect: Option<String>);

    fn show(&mut self, progress: Progress);

    /// Says why the test has ended early, if it has.
    fn show_ending(&mut self, ending: &Ending);

    /// Says why `finally` has not been sent, or that it has.
    fn show_unsent(&mut self, failure: Option<&str>);

    /// Returns a number that no earlier question has had.
    fn question_number(&mut self) -> u64;

    /// Tells the bench of an event, and returns when it took effect.
    fn tell(&mut self, event: TestEvent) -> Moment {
        self.bench(|bench, now| bench.test_event(now, &event))
    }
}
