//! Runs a test's steps. Every wait and every command fails with the test's ending, once it has one.

use std::time::Duration;

use super::ending::Ending;
use super::plan::{self, Position};
use super::ramp;
use super::rig::{Checkpoint, Rig};
use super::signals::Signals;
use super::status::{Phase, Progress, Question};
use crate::base::clock::Moment;
use crate::model::config::{Ramp, SendCommand, Step, Test};
use crate::model::measuring::{Measurer, TestEvent};

/// The longest sleep. A checkpoint follows each, and the clock goes on while the computer sleeps but timers do not.
const MAX_SLEEP: Duration = Duration::from_millis(250);
/// How long a time-out waits for samples that arrived in time and are still queued, and how often it looks.
const BACKLOG_PATIENCE: Duration = Duration::from_secs(1);
const BACKLOG_INTERVAL: Duration = Duration::from_millis(2);

type Outcome<T = ()> = Result<T, Ending>;

pub(super) struct Steps<'a, R> {
    rig: &'a mut R,
    signals: &'a Signals,
    test: &'a Test,
    position: Position,
    /// The time into the hold of the ramp's last setpoint.
    ramped: Option<Duration>,
}

impl<'a, R: Rig> Steps<'a, R> {
    /// Runs `test` from its first step, or from a checkpoint, until its last is done.
    pub fn run(
        rig: &'a mut R,
        signals: &'a Signals,
        test: &'a Test,
        from: Option<Checkpoint>,
    ) -> Outcome {
        let (position, ramped) = from.map(|it| (it.position, it.ramped)).unwrap_or_default();
        let mut steps = Self {
            rig,
            signals,
            test,
            position,
            ramped,
        };
        for send in position.earlier_sends(test, ramped) {
            steps.send(&send)?;
        }
        loop {
            steps.pass(&test.steps[steps.position.step])?;
            match steps.position.next(test) {
                Some(next) => (steps.position, steps.ramped) = (next, None),
                None => return steps.rig.confirm_sends(),
            }
        }
    }

    fn pass(&mut self, step: &Step) -> Outcome {
        self.signals.check()?;
        self.rig.tell(TestEvent::StepBegan {
            step: step.name.clone(),
            at: step.at(self.position.pass),
            cycle: self.position.cycle + 1,
        });
        // A device may react before a command's write has returned, so the wait begins first.
        let is_waiting = step.until.is_some() && step.ask.is_none();
        let wait_began = is_waiting.then(|| self.rig.tell(TestEvent::WaitBegan));
        self.show(Phase::Send, Duration::ZERO, None);
        self.save();
        for send in plan::opening_sends(step, self.position.pass) {
            self.send(&send)?;
        }
        if let Some(text) = &step.ask {
            self.ask(step, text)?;
        }
        if step.until.is_some() {
            let began = wait_began.unwrap_or_else(|| self.rig.tell(TestEvent::WaitBegan));
            self.until(step, began)?;
        }
        let (opening, settle) = (plan::opening_length(step), step.settle.unwrap_or_default());
        if !settle.is_zero() {
            let began = self.rig.now();
            self.show(Phase::Settle, opening, Some((began, settle)));
            self.wait_until(began + settle)?;
        }
        step.hold
            .map_or(Ok(()), |hold| self.hold(step, hold, opening + settle))
    }

    fn ask(&mut self, step: &Step, text: &str) -> Outcome {
        let (number, began) = (self.rig.question_number(), self.rig.now());
        self.signals.set_question(Some(number));
        self.rig.show(Progress {
            position: self.position,
            phase: Phase::Ask,
            question: Some(Question {
                number,
                text: text.to_owned(),
            }),
            ..Progress::default()
        });
        let deadline = began + step.timeout.unwrap_or(Duration::MAX);
        let yes = loop {
            self.signals.check()?;
            match self.signals.given_answer() {
                None if self.rig.now() < deadline => self.sleep(deadline),
                answer => break answer,
            }
        };
        self.signals.set_question(None);
        self.rig.tell(TestEvent::Answered { yes });
        match yes {
            Some(true) => Ok(()),
            Some(false) => Err(Ending::Failed(format!("the answer to {text:?} was no"))),
            None => Err(Ending::Failed(format!("nobody answered {text:?} in time"))),
        }
    }

    fn until(&mut self, step: &Step, began: Moment) -> Outcome {
        self.show(Phase::Until, Duration::ZERO, None);
        let timeout = step.timeout.unwrap_or_default();
        let deadline = began + timeout;
        let took = loop {
            let now = self.rig.now();
            let is_over = now >= deadline
                && (self.rig.has_caught_up(deadline) || now >= deadline + BACKLOG_PATIENCE);
            let took = self
                .rig
                .bench(|bench, _| bench.measurer().and_then(Measurer::until_met));
            self.signals.check()?;
            match took {
                None if now < deadline => self.sleep(deadline),
                None if !is_over => self.sleep(now + BACKLOG_INTERVAL),
                took => break took.filter(|&took| took <= timeout),
            }
        };
        self.rig.tell(TestEvent::WaitEnded {
            seconds: took.unwrap_or(timeout).as_secs_f64(),
            met: took.is_some(),
        });
        let timed_out = || Ending::Failed(format!("step {:?} timed out", step.name));
        took.map(drop).ok_or_else(timed_out)
    }

    /// Holds for `hold`, or for what a resumed ramp has left of it. `before` is the pass's nominal length so far.
    fn hold(&mut self, step: &Step, hold: Duration, before: Duration) -> Outcome {
        let skipped = self.ramped.unwrap_or_default().min(hold);
        let began = self.rig.tell(TestEvent::HoldBegan {
            seconds: (hold - skipped).as_secs_f64(),
            skipped: skipped.as_secs_f64(),
        });
        self.show(Phase::Hold, before + skipped, Some((began, hold - skipped)));
        if let Some(ramp) = &step.ramp {
            self.ramp(step, ramp, hold, (began, skipped))?;
        }
        self.wait_until(began + (hold - skipped))?;
        while let Some(latest) = self.rig.bench(|bench, now| bench.hold_wait(now)) {
            self.sleep(latest);
            self.signals.check()?;
        }
        self.rig.tell(TestEvent::HoldEnded);
        Ok(())
    }

    fn ramp(
        &mut self,
        step: &Step,
        ramp: &Ramp,
        hold: Duration,
        (began, skipped): (Moment, Duration),
    ) -> Outcome {
        let mut due = skipped;
        while let Some(send) = plan::ramp_send(step, due) {
            self.wait_until(began + (due - skipped))?;
            self.send(&send)?;
            self.ramped = Some(due);
            self.save();
            if due == hold {
                break;
            }
            due = ramp::next_due(ramp, hold, due, skipped + (self.rig.now() - began));
        }
        Ok(())
    }

    fn send(&mut self, send: &SendCommand) -> Outcome {
        self.signals.check()?;
        self.rig.send(send)
    }

    fn wait_until(&mut self, deadline: Moment) -> Outcome {
        while self.signals.check().is_ok() && self.rig.now() < deadline {
            self.sleep(deadline);
        }
        self.signals.check()
    }

    fn sleep(&mut self, deadline: Moment) {
        self.save();
        self.rig.sleep(deadline.min(self.rig.now() + MAX_SLEEP));
    }

    fn save(&mut self) {
        if self.test.resume {
            self.rig.save(Checkpoint {
                position: self.position,
                ramped: self.ramped,
                alive: self.rig.time(),
            });
        }
    }

    fn show(&mut self, phase: Phase, done: Duration, timed: Option<(Moment, Duration)>) {
        self.rig.show(Progress {
            position: self.position,
            phase,
            question: None,
            done,
            timed,
        });
    }
}
