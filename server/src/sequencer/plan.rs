//! The order of a test's steps, and what follows from a position among them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ramp;
use crate::model::config::{SendCommand, Step, Test};

/// What the progress allows for a question or an `until`, whose length is not known beforehand.
const NOMINAL_WAIT: Duration = Duration::from_secs(1);
/// What it allows for a step's commands, so that every step moves the bar.
const NOMINAL_SENDS: Duration = Duration::from_millis(10);

/// One pass through one step. Each index counts from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Position {
    pub cycle: u32,
    pub step: usize,
    /// The index of the sweep's value.
    pub pass: usize,
}

impl Position {
    /// Whether `test` has such a pass.
    pub(super) fn is_in(self, test: &Test) -> bool {
        let step = test.steps.get(self.step);
        self.cycle < test.repeat && step.is_some_and(|step| self.pass < step.passes())
    }

    pub(super) fn next(self, test: &Test) -> Option<Self> {
        let Self { cycle, step, pass } = self;
        let candidates = [
            (cycle, step, pass + 1),
            (cycle, step + 1, 0),
            (cycle + 1, 0, 0),
        ];
        let positions = candidates.map(|(cycle, step, pass)| Self { cycle, step, pass });
        positions.into_iter().find(|it| it.is_in(test))
    }

    /// Returns how much of `test` is done, from 0 to 1, after `done` of this pass's [`length`].
    pub(super) fn progress(self, test: &Test, done: Duration) -> f64 {
        let seconds = |step: &Step, passes: usize| length(step).as_secs_f64() * passes as f64;
        let all_of = |steps: &[Step]| steps.iter().map(|it| seconds(it, it.passes())).sum::<f64>();
        let cycle = all_of(&test.steps);
        let before = cycle * f64::from(self.cycle)
            + all_of(&test.steps[..self.step])
            + seconds(&test.steps[self.step], self.pass);
        ((before + done.as_secs_f64()) / (cycle * f64::from(test.repeat))).min(1.0)
    }

    /// Returns the last send of each command before this pass, in the order in which they went. `ramped` is how far
    /// the pass's own ramp had come.
    pub(super) fn earlier_sends(self, test: &Test, ramped: Option<Duration>) -> Vec<SendCommand> {
        let last_cycle = test.steps.iter().filter(|_| self.cycle > 0);
        let mut all = Vec::new();
        for step in last_cycle.chain(&test.steps[..self.step]) {
            all.extend(opening_sends(step, step.passes() - 1));
            all.extend(step.hold.and_then(|hold| ramp_send(step, hold)));
        }
        all.extend(ramped.and_then(|ramped| ramp_send(&test.steps[self.step], ramped)));
        let mut last: Vec<SendCommand> = Vec::new();
        for send in all {
            last.retain(|earlier| earlier.command != send.command);
            last.push(send);
        }
        last
    }
}

/// Returns the commands that a pass begins with: its sweep's value, and then its `send`.
pub(super) fn opening_sends(step: &Step, pass: usize) -> impl Iterator<Item = SendCommand> {
    let swept = step.sweep.as_ref().map(|sweep| SendCommand {
        command: sweep.command.clone(),
        value: step.at(pass),
    });
    swept.into_iter().chain(step.send.iter().cloned())
}

/// Returns the command of the step's ramp at `elapsed` into its hold, if it has a ramp.
pub(super) fn ramp_send(step: &Step, elapsed: Duration) -> Option<SendCommand> {
    let ramp = step.ramp.as_ref()?;
    Some(SendCommand {
        command: ramp.command.clone(),
        value: Some(ramp::setpoint(ramp, step.hold?, elapsed)),
    })
}

/// Returns the time that the progress allows for a pass before its `settle`.
pub(super) fn opening_length(step: &Step) -> Duration {
    NOMINAL_SENDS + NOMINAL_WAIT * (u32::from(step.ask.is_some()) + u32::from(step.until.is_some()))
}

/// Returns the time that the progress allows for a whole pass.
pub(super) fn length(step: &Step) -> Duration {
    opening_length(step) + step.settle.unwrap_or_default() + step.hold.unwrap_or_default()
}
