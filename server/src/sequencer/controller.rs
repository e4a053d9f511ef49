//! [`Sequencer`], through which the rest of the daemon starts, answers and ends tests, one at a time.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use super::ending::Ending;
use super::fields::RememberedFields;
use super::finally::ALARM_NAME;
use super::job::{Job, NewTest};
use super::live_rig::{Parts, Shared};
use super::signals::Signals;
use super::status::Status;
use super::store::Store;
use crate::base::names::nearest;
use crate::base::threads::spawn;
use crate::model::measuring::Fields;
use crate::recording::format::Ruling;
use crate::runs::{StoppedRun, parse_name};

/// How long a start waits for the last test's thread to tidy up.
const TIDYING_PATIENCE: Duration = Duration::from_secs(2);
/// How long an abort waits for `finally` and the verdict. It leaves time to respond before a request times out.
const ENDING_PATIENCE: Duration = Duration::from_secs(8);
/// How long a shutdown waits for `finally`, should a port or the disk hang.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(20);

/// A request to run a test.
pub(crate) struct StartRequest {
    pub test: String,
    /// The run's name. It defaults to the test's.
    pub name: Option<String>,
    pub fields: Fields,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("{0}")]
    NoSuchTest(String),
    #[error("{0}")]
    Invalid(String),
    /// The request is right, but the bench is not ready for it.
    #[error("{0}")]
    Refused(String),
}

/// Runs the tests of one daemon.
pub(crate) struct Sequencer {
    shared: Arc<Shared>,
    fields: RememberedFields,
    slot: Arc<Mutex<Slot>>,
}

#[derive(Default)]
struct Slot {
    /// The signals of the test whose thread is at work.
    signals: Option<Arc<Signals>>,
    is_shutting_down: bool,
}

/// Occupies the sequencer's one slot until it is dropped.
struct Turn {
    job: Job,
    slot: Arc<Mutex<Slot>>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut slot = self.slot.lock();
        slot.signals = None;
        self.job.shared.parts.live.backlogs.set_urgent(false);
        (self.job.shared.status)
            .send_modify(|status| (status.is_busy, status.running) = (false, None));
    }
}

impl Sequencer {
    /// Creates it, within the runtime. Nothing is sent before a start or a recovery.
    pub fn new(parts: Parts) -> Arc<Self> {
        let sequencer = Arc::new(Self {
            fields: RememberedFields::load(parts.folder.as_deref().filter(|_| parts.is_persistent)),
            shared: Arc::new(Shared {
                parts,
                runtime: Handle::current(),
                status: watch::Sender::default(),
                // A viewer may still show a question from before a restart.
                last_question: AtomicU64::new(Timestamp::now().as_millisecond().unsigned_abs()),
                stopped: Mutex::default(),
            }),
            slot: Arc::default(),
        });
        let weak = Arc::downgrade(&sequencer);
        (sequencer.shared.parts.sources).before_each_command(move |name| {
            (weak.upgrade()).inspect(|it| it.end(Ending::Command(name.to_owned())));
        });
        sequencer
    }

    pub fn status(&self) -> watch::Receiver<Status> {
        self.shared.status.subscribe()
    }

    pub fn remembered_fields(&self) -> Fields {
        self.fields.values()
    }

    /// Finds a test that a crash or a shutdown interrupted. Call it once, after the recording has resumed and before
    /// the sources start. Call the function that it returns once they have, to send that test's `finally`.
    pub fn recover(&self) -> impl FnOnce() -> Result<(), String> + use<> {
        let parts = &self.shared.parts;
        (parts.live).update(|bench, now| bench.report_fault(ALARM_NAME, false, now));
        let found = parts.folder.as_deref().and_then(Store::with_test);
        let found = found.and_then(|(store, stored)| {
            let turn = self.take_turn().ok()?;
            Some((turn.job.examine(store, stored, true), turn))
        });
        move || match found {
            Some((interrupted, turn)) => spawn("test", move || {
                turn.job.recover(interrupted);
                drop(turn);
            })
            .map(drop),
            None => Ok(()),
        }
    }

    /// Starts a test, and returns the ID of its run.
    pub async fn start(self: &Arc<Self>, request: StartRequest) -> Result<String, StartError> {
        let started = self.try_start(request).await;
        started.inspect_err(|error| self.show_refusal(error))
    }

    /// Replaces the last unit's results with the reason why the next was not tested. A running test is left alone.
    fn show_refusal(&self, error: &StartError) {
        let is_idle = self.shared.status.send_if_modified(|status| {
            let is_idle = status.running.is_none();
            if is_idle {
                (status.last, status.refusal) = (None, Some(error.to_string()));
            }
            is_idle
        });
        if is_idle {
            self.shared.parts.runs.withdraw_verdict();
        }
    }

    async fn try_start(self: &Arc<Self>, request: StartRequest) -> Result<String, StartError> {
        let is_settled = |it: &Status| !it.is_busy || it.running.is_some() || it.unsent.is_some();
        self.wait(TIDYING_PATIENCE, is_settled).await;
        let new = self.check(request)?;
        let turn = self.take_turn().map_err(StartError::Refused)?;
        let (own, (reply, started)) = (self.clone(), oneshot::channel());
        let work = move || {
            let (fields, config) = (new.fields.clone(), new.setup.bench.clone());
            turn.job.run(new, |started| {
                if started.is_ok() {
                    own.fields.remember(&fields, &config);
                }
                reply.send(started).ok();
            });
            drop(turn);
        };
        spawn("test", work).map_err(StartError::Refused)?;
        let started = started.await.unwrap_or_else(|error| Err(error.into()));
        started.map_err(|error| StartError::Refused(format!("{error:#}")))
    }

    fn check(
        &self,
        StartRequest { test, name, fields }: StartRequest,
    ) -> Result<NewTest, StartError> {
        let setup = self.shared.parts.setup.get();
        let Some(test) = setup.bench.test(&test).cloned() else {
            let names = setup.bench.tests.iter().map(|test| &*test.name);
            let hint = nearest(&test, names).map(|nearest| format!(": did you mean {nearest:?}?"));
            let hint = hint.unwrap_or_default();
            return Err(StartError::NoSuchTest(format!(
                "the bench file has no test \"{test:.128}\"{hint}"
            )));
        };
        let name = name.filter(|name| !name.is_empty());
        Ok(NewTest {
            name: parse_name(name.as_ref().unwrap_or(&test.name)).map_err(StartError::Invalid)?,
            fields: self
                .fields
                .complete(&test, fields)
                .map_err(StartError::Invalid)?,
            test,
            setup,
        })
    }

    fn take_turn(&self) -> Result<Turn, String> {
        let mut slot = self.slot.lock();
        if slot.is_shutting_down {
            return Err("Blockgauge is shutting down".to_owned());
        }
        if slot.signals.is_some() {
            return Err(match &self.shared.status.borrow().unsent {
                Some(failure) => {
                    format!("the last test's `finally` is still being tried: {failure}")
                }
                None => "a test is running: wait for it, or abort it".to_owned(),
            });
        }
        self.shared
            .status
            .send_modify(|status| status.is_busy = true);
        self.shared.parts.live.backlogs.set_urgent(true);
        let job = Job {
            shared: self.shared.clone(),
            signals: slot.signals.insert(Arc::default()).clone(),
        };
        Ok(Turn {
            job,
            slot: self.slot.clone(),
        })
    }

    /// Answers the question with this number, and returns whether it was waiting for an answer.
    pub fn answer(&self, question: u64, yes: bool) -> bool {
        let signals = self.slot.lock().signals.clone();
        let is_taken = signals.is_some_and(|signals| signals.answer(question, yes));
        // Whoever asks for the status next must not see the question again.
        self.shared.status.send_if_modified(|status| {
            let shown = status
                .running
                .as_mut()
                .map(|run| &mut run.progress.question);
            shown
                .and_then(|shown| shown.take_if(|it| is_taken && it.number == question))
                .is_some()
        });
        is_taken
    }

    /// Ends the running test, if there is one. It does not wait for `finally`.
    pub fn abort(&self) {
        self.end(Ending::Aborted);
    }

    /// The test's own thread may be held up, so the checkpoint is deleted here, before a Stop goes to its device.
    fn end(&self, ending: Ending) {
        let signals = self.slot.lock().signals.clone();
        if let Some(signals) = signals {
            signals.end(ending);
            self.shared.forget_checkpoint();
        }
    }

    /// Waits, though not for long, until the running test has tried its `finally` and has its verdict.
    pub async fn ended(&self) {
        let has_ended = |it: &Status| !it.is_busy || it.running.is_none() && it.unsent.is_some();
        self.wait(ENDING_PATIENCE, has_ended).await;
    }

    /// Whether the run that is being recorded is a test's.
    pub fn is_running(&self) -> bool {
        self.shared.status.borrow().running.is_some()
    }

    /// Ends the running test because somebody stops its recording, and returns its run if that is judged in time.
    pub async fn stop_recording(&self, ruling: Option<Ruling>) -> Option<StoppedRun> {
        if let Some(ruling) = ruling {
            self.shared.parts.runs.recorder.add_ruling(ruling);
        }
        self.end(Ending::RecordingStopped);
        self.ended().await;
        self.shared.stopped.lock().take()
    }

    /// Ends the running test, waits for its `finally`, and lets no other start.
    pub async fn shut_down(&self) {
        self.slot.lock().is_shutting_down = true;
        let signals = self.slot.lock().signals.clone();
        signals.inspect(|signals| signals.shut_down(self.shared.parts.live.now()));
        self.wait(SHUTDOWN_PATIENCE, |status| !status.is_busy).await;
        if self.shared.status.borrow().unsent.is_some() {
            tracing::error!(
                "the rig may not be safe: the test's `finally` is sent at the next start"
            );
        }
    }

    async fn wait(&self, patience: Duration, until: impl Fn(&Status) -> bool) {
        let mut status = self.status();
        // Each caller goes on either way.
        let _ = timeout(patience, status.wait_for(until)).await;
    }
}
