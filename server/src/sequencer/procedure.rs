//! Takes a test from its beginning, or from a restart, to its `finally`. Every path ends in [`Procedure::finish`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::commands::PreparedCommand;
use super::ending::Ending;
use super::finally::Finally;
use super::rig::{Checkpoint, Rig};
use super::signals::Signals;
use super::steps::Steps;
use super::watch::{Watch, active_alarms};
use crate::model::bench::Bench;
use crate::model::config::{ChannelSettings, Test};
use crate::model::envelope::Envelope;
use crate::model::measuring::{Fields, TestEvent};

/// How long `finally` waits for the command that ended the test, so that a Stop reaches its device first.
const STOP_PATIENCE: Duration = Duration::from_millis(100);
/// How long a test that resumes waits for the channels that could raise an alarm, and how often it looks.
const SAMPLE_PATIENCE: Duration = Duration::from_secs(3);
const SAMPLE_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Procedure<'a, R> {
    pub rig: &'a mut R,
    pub signals: &'a Arc<Signals>,
    /// The test's `finally`, which has been stored.
    pub finally: &'a [PreparedCommand],
    /// Whether a later start of this daemon could resume a test.
    pub can_resume: bool,
}

impl<R: Rig> Procedure<'_, R> {
    /// Runs a test whose recording has started, on a bench that has a [`Watch`].
    pub fn run(&mut self, test: &Arc<Test>, fields: Fields, envelope: Option<Arc<Envelope>>) {
        let began = TestEvent::Began {
            test: test.name.clone(),
            fields,
        };
        let is_unchanged = self.rig.bench(|bench, now| {
            bench.test_event(now, &began);
            if let Some(envelope) = envelope {
                bench.test_event(now, &TestEvent::Envelope(envelope));
            }
            bench.config().test(&test.name) == Some(test)
        });
        if !is_unchanged {
            (self.signals).end(Ending::Failed(
                "the bench file changed as it started".to_owned(),
            ));
        }
        let ending = self.steps(test, None);
        self.finish(ending, test.resume, Finally::of(self.finally));
    }

    /// Sends the `finally` of a test that a crash or a shutdown interrupted. Then it resumes the test if it may, and
    /// otherwise ends its run. `resumable` is the test and its checkpoint, or why there is none.
    pub fn recover(&mut self, resumable: Result<(Arc<Test>, Checkpoint), Ending>) {
        let mut finally = Finally::of(self.finally);
        finally.attempt(self.rig);
        let (test, checkpoint) = match resumable {
            Ok(resumable) => resumable,
            Err(ending) => return self.finish(self.signals.end(ending), false, finally),
        };
        match self.wait_to_resume(&test, checkpoint, &mut finally) {
            Ok(()) => {
                let ending = self.steps(&test, Some(checkpoint));
                self.finish(ending, true, Finally::of(self.finally));
            }
            Err(ending) => self.finish(self.signals.end(ending), true, finally),
        }
    }

    fn steps(&mut self, test: &Test, from: Option<Checkpoint>) -> Ending {
        // Even a bug must not leave the rig running.
        let run = AssertUnwindSafe(|| Steps::run(self.rig, self.signals, test, from));
        let ending = match catch_unwind(run) {
            Ok(outcome) => outcome.err().unwrap_or(Ending::Completed),
            Err(_) => Ending::internal_error(),
        };
        self.signals.end(ending)
    }

    /// Waits until `finally` has gone and the channels have had their chance to raise an alarm.
    fn wait_to_resume(
        &mut self,
        test: &Test,
        checkpoint: Checkpoint,
        finally: &mut Finally<'_>,
    ) -> Result<(), Ending> {
        let refuse = |cause: &str| {
            Err(Ending::Failed(format!(
                "it was not resumed, because {cause}"
            )))
        };
        let mut give_up = None;
        loop {
            self.signals.check()?;
            match Duration::try_from(self.rig.time().duration_since(checkpoint.alive)) {
                Ok(outage) if outage < test.resume_within => {}
                Ok(_) => return refuse("the outage was longer than resume_within"),
                Err(_) => return refuse("the clock has gone back"),
            }
            if !finally.is_sent() {
                finally.retry(self.rig);
                continue;
            }
            let (now, alarm, has_samples) = self.rig.bench(|bench, now| {
                (
                    now,
                    active_alarms(bench).next().cloned(),
                    has_first_samples(bench),
                )
            });
            // An alarm from before the restart may clear with its channel's first sample.
            if has_samples || now >= *give_up.get_or_insert(now + SAMPLE_PATIENCE) {
                return alarm.map_or(Ok(()), |it| refuse(&format!("{it} has an active alarm")));
            }
            self.rig.sleep(now + SAMPLE_INTERVAL);
        }
    }

    /// Leaves the rig safe, and ends the run unless a shutdown only interrupts a test that `resumes`.
    fn finish(&mut self, ending: Ending, resumes: bool, mut finally: Finally<'_>) {
        let is_suspended = ending == Ending::Shutdown && resumes && self.can_resume;
        if is_suspended {
            self.rig.tell(TestEvent::Interrupted);
        } else {
            self.rig.forget_checkpoint();
            self.rig.tell(TestEvent::Ended {
                aborted: ending.reason(),
            });
        }
        self.rig.show_ending(&ending);
        self.wait_for_stop(&ending);
        if finally.failure.is_none() {
            finally.attempt(self.rig);
        }
        self.rig
            .bench(|bench, _| drop(bench.remove_observer::<Watch>()));
        if !is_suspended {
            self.rig.stop_run(finally.failure.clone());
        }
        finally.persist(self.rig, self.signals);
        if finally.is_sent() && !is_suspended {
            self.rig.forget_finally();
        }
    }

    fn wait_for_stop(&mut self, ending: &Ending) {
        let stop = match ending {
            Ending::Command(name) => Some(name.clone()),
            Ending::Alarm(channel) => {
                (self.rig).bench(|bench, _| bench.settings_of(channel).on_alarm.clone())
            }
            _ => None,
        };
        let deadline = self.rig.now() + STOP_PATIENCE;
        while stop.as_ref().is_some_and(|it| !self.signals.was_sent(it))
            && self.rig.now() < deadline
        {
            self.rig.sleep(deadline);
        }
    }
}

/// Whether some channel has had a sample, and so has each one that could raise an alarm.
fn has_first_samples(bench: &Bench) -> bool {
    let is_guarded = |settings: &ChannelSettings| {
        let sets = settings
            .limit_sets()
            .iter()
            .filter(|set| set.when.step().is_none());
        let mut limits = sets.map(|set| set.limits).chain([settings.limits]);
        settings.required == Some(true) || limits.any(|it| it.alarm_low.or(it.alarm_high).is_some())
    };
    let now = bench.last_sample();
    let has_sample = |name| now.and_then(|now| bench.gauge(name, now)?.age).is_some();
    let mut guarded = bench
        .channels()
        .filter(|(_, settings)| is_guarded(settings));
    now.is_some() && guarded.all(|(name, _)| has_sample(name))
}
