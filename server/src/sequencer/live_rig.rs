//! The [`Rig`] of a running daemon. It blocks, so it belongs on the test's own thread.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::timeout;

use super::checkpoint_file::{CheckpointWriter, SavedCheckpoint};
use super::commands::{Device, PreparedCommand, TestCommands};
use super::ending::Ending;
use super::rig::{Checkpoint, Rig};
use super::signals::Signals;
use super::status::{Phase, Progress, Status, TestRun};
use super::store::{Store, StoredTest};
use super::stuck_ports::{deliver_all, unless_ended};
use crate::base::clock::Moment;
use crate::input::{Delivery, Destination, SentDatagram, Sources};
use crate::model::bench::Bench;
use crate::model::config::SendCommand;
use crate::model::live::Live;
use crate::recording::format::Ruling;
use crate::runs::{RunController, StoppedRun, VerdictKind};
use crate::setup::ActiveConfig;

/// How long a test waits for its verdict. A longer judging goes on by itself.
const VERDICT_PATIENCE: Duration = Duration::from_secs(5);
/// A recording pauses for less than this when its settings change.
const RECORDING_PATIENCE: Duration = Duration::from_millis(200);

/// The parts of the daemon that tests use.
pub(crate) struct Parts {
    pub live: Arc<Live>,
    pub setup: Arc<ActiveConfig>,
    pub sources: Arc<Sources>,
    pub runs: Arc<RunController>,
    /// The value that each command was last sent with.
    pub sent: Arc<Mutex<BTreeMap<String, f64>>>,
    /// Where a test's `finally` is stored, unless this daemon keeps no state.
    pub folder: Option<PathBuf>,
    /// Whether its runs and the tests' fields outlast a restart, which those of a check do not.
    pub is_persistent: bool,
}

/// What the sequencer shares with the thread of each test.
pub(super) struct Shared {
    pub parts: Parts,
    pub runtime: Handle,
    pub status: watch::Sender<Status>,
    pub last_question: AtomicU64,
    /// The last test's run, until somebody takes it.
    pub stopped: Mutex<Option<StoppedRun>>,
}

impl Shared {
    /// Deletes the running test's checkpoint, if it keeps one.
    pub fn forget_checkpoint(&self) {
        let resumes = (self.status.borrow().running.as_ref()).is_some_and(|run| run.test.resume);
        if let Some(folder) = self.parts.folder.as_ref().filter(|_| resumes) {
            SavedCheckpoint::delete(folder);
        }
    }

    fn note_sent(&self, PreparedCommand { name, value, .. }: &PreparedCommand, began: Moment) {
        (self.parts.live).visit(|bench, _| bench.note_command(name, *value, began));
        let sent = value.map(|value| (name.clone(), value));
        self.parts.sent.lock().extend(sent);
    }
}

pub(super) struct LiveRig<'a> {
    shared: &'a Arc<Shared>,
    signals: &'a Arc<Signals>,
    store: Option<&'a Store>,
    stored: &'a StoredTest,
    pub commands: TestCommands,
    pub checkpoints: Option<CheckpointWriter>,
    /// Whether the run that is being recorded is this test's.
    pub has_run: bool,
    /// The datagrams that may yet be refused, oldest first, with their commands' names.
    unconfirmed: VecDeque<(String, Device, SentDatagram)>,
    unrecorded_since: Option<Moment>,
}

impl<'a> LiveRig<'a> {
    pub fn new(
        shared: &'a Arc<Shared>,
        signals: &'a Arc<Signals>,
        store: Option<&'a Store>,
        stored: &'a StoredTest,
    ) -> Self {
        Self {
            shared,
            signals,
            store,
            stored,
            commands: TestCommands::default(),
            checkpoints: None,
            has_run: true,
            unconfirmed: VecDeque::new(),
            unrecorded_since: None,
        }
    }

    fn live(&self) -> &'a Live {
        &self.shared.parts.live
    }

    fn change_run(&self, change: impl FnOnce(&mut TestRun)) {
        (self.shared.status).send_modify(|status| status.running.as_mut().map_or((), change));
    }

    /// Fails if a datagram has been refused. It first gives the datagrams that are `awaited` their full time.
    fn check_datagrams(&mut self, awaited: impl Fn(&Device) -> bool) -> Result<(), Ending> {
        for (name, device, datagram) in std::mem::take(&mut self.unconfirmed) {
            if awaited(&device) {
                datagram
                    .wait()
                    .map_err(|cause| Ending::unsent(&name, &cause))?;
            }
            let is_settled = datagram.time_left().is_zero();
            datagram
                .check()
                .map_err(|cause| Ending::unsent(&name, &cause))?;
            if !is_settled {
                self.unconfirmed.push_back((name, device, datagram));
            }
        }
        Ok(())
    }

    /// Ends the test if something other than itself has stopped its recording.
    fn check_recording(&mut self, now: Moment) {
        let is_lost = self.has_run && !self.live().status().recording;
        self.unrecorded_since = is_lost.then(|| self.unrecorded_since.unwrap_or(now));
        if (self.unrecorded_since).is_some_and(|since| now >= since + RECORDING_PATIENCE) {
            self.has_run = false;
            self.signals.end(Ending::RecordingStopped);
        }
    }
}

impl Rig for LiveRig<'_> {
    fn now(&self) -> Moment {
        self.live().now()
    }

    fn time(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&mut self, deadline: Moment) {
        self.check_recording(self.now());
        let oldest = self.unconfirmed.front().map(|(.., it)| it.time_left());
        let left = deadline - self.now();
        self.signals.wait(left.min(oldest.unwrap_or(left)));
        if let Err(ending) = self.check_datagrams(|_| false) {
            self.signals.end(ending);
        }
    }

    fn bench<R>(&mut self, work: impl FnOnce(&mut Bench, Moment) -> R) -> R {
        self.live().visit(work)
    }

    fn has_caught_up(&self, moment: Moment) -> bool {
        self.live().backlogs.taken_until(moment) >= moment
    }

    fn send(&mut self, send: &SendCommand) -> Result<(), Ending> {
        let unsent = |cause: String| Ending::unsent(&send.command, &cause);
        let command = self.commands.prepare(send).map_err(unsent)?;
        // One device's command may be what makes another's safe.
        self.check_datagrams(|device| *device != command.device)?;
        let to = command.device.among(&self.shared.parts.sources);
        let to =
            to.ok_or_else(|| unsent("its source is no longer in the bench file".to_owned()))?;
        // A port can be stuck, and a host's name slow to look up.
        let may_block = !matches!(&to, Destination::Udp(to) if to.parse::<SocketAddr>().is_ok());
        let device = command.device.clone();
        let (shared, signals, began) = (self.shared.clone(), self.signals.clone(), self.now());
        let write = move || {
            let may_send = || signals.check().is_ok();
            let delivery = (shared.parts.sources).send_if(&to, &command.bytes, &may_send)?;
            if !matches!(delivery, Delivery::Withheld) {
                shared.note_sent(&command, began);
            }
            Ok(delivery)
        };
        let delivery = match may_block {
            true => unless_ended(self.signals, write)?,
            false => write(),
        };
        match delivery.map_err(unsent)? {
            Delivery::Withheld => return self.signals.check(),
            Delivery::Written => {}
            Delivery::Unconfirmed(datagram) => {
                (self.unconfirmed).push_back((send.command.clone(), device, datagram));
            }
        }
        Ok(())
    }

    fn confirm_sends(&mut self) -> Result<(), Ending> {
        self.check_datagrams(|_| true)
    }

    fn send_finally(&mut self, commands: &[&PreparedCommand]) -> Vec<Result<(), String>> {
        let (shared, stored) = (self.shared, self.stored);
        deliver_all(commands, |command| {
            let (parts, began) = (&shared.parts, shared.parts.live.now());
            command.deliver(&parts.sources, &parts.setup.get(), || stored.setup())?;
            shared.note_sent(command, began);
            Ok(())
        })
    }

    fn save(&mut self, checkpoint: Checkpoint) {
        if let Some(checkpoints) = &self.checkpoints {
            checkpoints.save(checkpoint);
        }
    }

    fn forget_checkpoint(&mut self) {
        self.shared.forget_checkpoint();
    }

    fn forget_finally(&mut self) {
        self.store.into_iter().for_each(Store::clear);
    }

    fn stop_run(&mut self, defect: Option<String>) {
        self.change_run(|run| run.progress.phase = Phase::Done);
        let ruling = defect.map(|reason| Ruling {
            verdict: VerdictKind::Incomplete,
            reason,
        });
        let stop = async {
            let judging = self
                .shared
                .parts
                .runs
                .stop(Some(&self.stored.name), ruling)
                .await;
            timeout(VERDICT_PATIENCE, judging.ok()?).await.ok()?.ok()?
        };
        if self.has_run {
            *self.shared.stopped.lock() = self.shared.runtime.block_on(stop);
        }
        self.has_run = false;
        (self.shared.status).send_modify(|status| {
            status.last = status.running.take().or(status.last.take());
        });
    }

    fn show(&mut self, progress: Progress) {
        self.change_run(|run| run.progress = progress);
    }

    fn show_ending(&mut self, ending: &Ending) {
        let now = self.now();
        self.change_run(|run| {
            run.progress.halt(now);
            run.reason = ending.reason();
        });
    }

    fn show_unsent(&mut self, failure: Option<&str>) {
        match failure {
            Some(failure) => tracing::error!("the rig may not be safe: {failure}; trying again"),
            None => tracing::info!("the test's `finally` has been sent"),
        }
        let failure = failure.map(str::to_owned);
        self.live().set_failure("finally", failure.clone());
        (self.shared.status).send_modify(|status| status.unsent = failure);
    }

    fn question_number(&mut self) -> u64 {
        self.shared.last_question.fetch_add(1, SeqCst) + 1
    }
}
