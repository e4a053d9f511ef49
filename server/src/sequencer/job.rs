//! The work of a test's thread: preparing a new test or an interrupted one, and handing it to the procedure.

use std::path;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};

use super::checkpoint_file::{CheckpointWriter, SavedCheckpoint};
use super::commands::{TestCommands, used_by};
use super::ending::Ending;
use super::live_rig::{LiveRig, Shared};
use super::procedure::Procedure;
use super::signals::Signals;
use super::status::{Phase, Progress, TestRun};
use super::store::{Store, StoredTest};
use super::watch::{Watch, blocking_alarm};
use crate::base::clock::Moment;
use crate::import::read_envelope;
use crate::model::config::Test;
use crate::model::envelope::Envelope;
use crate::model::measuring::{Fields, TestEvent};
use crate::setup::{Setup, copy_for_recording};

/// One test's use of the daemon.
pub(super) struct Job {
    pub shared: Arc<Shared>,
    pub signals: Arc<Signals>,
}

/// A test that has been asked for.
pub(super) struct NewTest {
    pub setup: Arc<Setup>,
    pub test: Arc<Test>,
    pub name: String,
    pub fields: Fields,
}

/// A test that a crash or a shutdown interrupted.
pub(super) struct Interrupted {
    store: Store,
    stored: StoredTest,
    /// Whether its run is being recorded again.
    has_run: bool,
    resumable: Result<(Arc<Test>, SavedCheckpoint), Ending>,
}

impl Job {
    /// Runs a test to its end. `started` gets the run's ID before the first step, or why there is no run.
    pub fn run(&self, new: NewTest, started: impl FnOnce(anyhow::Result<String>)) {
        let Some(folder) = &self.shared.parts.folder else {
            return self.run_with(None, new, started);
        };
        match Store::open(folder).and_then(|store| Ok((store.load()?, store))) {
            Err(error) => started(Err(error)),
            Ok((None, store)) => self.run_with(Some(&store), new, started),
            // Another process has crashed since this one started.
            Ok((Some(stored), store)) => {
                started(Err(anyhow!(
                    "the `finally` of an earlier test is being sent: try again"
                )));
                self.recover(self.examine(store, stored, false));
            }
        }
    }

    fn run_with(
        &self,
        store: Option<&Store>,
        new: NewTest,
        started: impl FnOnce(anyhow::Result<String>),
    ) {
        let parts = &self.shared.parts;
        let commands = TestCommands::of(&new.test, &new.setup, &parts.sources);
        let envelope = match self.envelope_of(&new.test) {
            Ok(envelope) => envelope,
            Err(error) => return started(Err(error)),
        };
        let (id, stored) = match self.begin(store, &new, &commands) {
            Ok(begun) => begun,
            Err(error) => {
                parts
                    .live
                    .visit(|bench, _| drop(bench.remove_observer::<Watch>()));
                return started(Err(error));
            }
        };
        self.publish(&id, &new.test, &stored, Progress::default());
        started(Ok(id.clone()));
        let mut rig = LiveRig::new(&self.shared, &self.signals, store, &stored);
        rig.commands = commands;
        rig.checkpoints = store
            .filter(|_| new.test.resume)
            .and_then(|store| CheckpointWriter::start(&store.folder, id));
        self.drive(rig, &stored, |it| it.run(&new.test, new.fields, envelope));
    }

    /// Reads the test's envelope, and fails if a channel is known to be in another unit than its band.
    fn envelope_of(&self, test: &Test) -> anyhow::Result<Option<Arc<Envelope>>> {
        let envelope = read_envelope(test)?;
        if let Some(envelope) = &envelope {
            let live = &self.shared.parts.live;
            let fit = live.visit(|bench, _| bench.check_units(&envelope.bands));
            fit.map_err(|why| anyhow!("the envelope {:?} cannot be used: {why}", envelope.file))?;
        }
        Ok(envelope)
    }

    /// Fails if a disconnected source keeps an `on_alarm` from protecting the rig. Limits alone do not count, since
    /// their source may be the unit's own port, which appears only once the test has switched the unit on.
    fn check_sources(&self) -> anyhow::Result<()> {
        let parts = &self.shared.parts;
        let sources = parts.sources.summary();
        for source in sources.lost.iter().chain(&sources.released) {
            if let Some(channel) = parts.live.visit(|bench, _| bench.cut_out_fed_by(source)) {
                bail!(
                    "{source} is disconnected, so the `on_alarm` of {channel} could not act: reconnect it"
                );
            }
        }
        Ok(())
    }

    /// Stores the test's `finally` and starts its run, unless something forbids the test.
    fn begin(
        &self,
        store: Option<&Store>,
        new: &NewTest,
        commands: &TestCommands,
    ) -> anyhow::Result<(String, StoredTest)> {
        let (parts, test) = (&self.shared.parts, &new.test);
        // From this moment on an alarm ends the test, so none can slip in before the first step.
        let alarm = parts.live.visit(|bench, now| {
            Watch::add_to(bench, self.signals.clone(), test, now);
            blocking_alarm(bench, test, now)
        });
        if let Some(channel) = alarm {
            bail!("{channel} has an active alarm: clear and acknowledge it, or shelve it");
        }
        self.check_sources()?;
        match parts.runs.recorder.name() {
            Some(name) => bail!("the run {name:?} is being recorded: stop it first"),
            None if parts.runs.recorder.is_active() => {
                bail!("a recording is running: stop it first")
            }
            None => {}
        }
        let finally = test.finally.iter().map(|send| commands.prepare(send));
        let bench_path = parts
            .setup
            .options
            .location
            .path()
            .and_then(|it| path::absolute(it).ok());
        let stored = StoredTest {
            test: test.name.clone(),
            name: new.name.clone(),
            fields: new.fields.clone(),
            finally: finally
                .collect::<Result<_, _>>()
                .map_err(anyhow::Error::msg)?,
            bench_text: copy_for_recording(&new.setup.bench.text),
            bench_path: bench_path.unwrap_or_default().display().to_string(),
        };
        store.map_or(Ok(()), |store| store.save(&stored))?;
        let recording =
            self.shared
                .runtime
                .block_on(parts.runs.start(Some(new.name.clone()), None, None));
        let segment = recording.and_then(|_| {
            (parts.runs.recorder.active_segment()).context("its recording was stopped")
        });
        let segment = segment.inspect_err(|_| store.into_iter().for_each(Store::clear))?;
        Ok((segment.stem, stored))
    }

    /// Decides whether a stored test could resume, and tells the bench of the restart if its run goes on. `is_start`
    /// means that the daemon has just resumed its recording, and that no source runs yet.
    pub fn examine(&self, store: Store, stored: StoredTest, is_start: bool) -> Interrupted {
        let parts = &self.shared.parts;
        let has_run = is_start
            && parts.is_persistent
            && parts.runs.recorder.name().as_ref() == Some(&stored.name);
        let saved = SavedCheckpoint::load(&store.folder).filter(|_| has_run);
        let resumable = saved.ok_or(Ending::Shutdown).and_then(|saved| {
            let test = unchanged_test(&stored, &parts.setup.get());
            let test = test.filter(|test| saved.checkpoint.position.is_in(test));
            let edited = "it was not resumed, because it or its commands have been edited";
            Ok((
                test.ok_or_else(|| Ending::Failed(edited.to_owned()))?,
                saved,
            ))
        });
        if has_run {
            let resumed = TestEvent::Resumed {
                test: stored.test.clone(),
                fields: stored.fields.clone(),
            };
            parts
                .live
                .update(|bench, _| bench.test_event(Moment::START, &resumed));
        }
        if let Ok((test, saved)) = &resumable {
            (parts.live).visit(|bench, now| Watch::add_to(bench, self.signals.clone(), test, now));
            // This is for the screen. The verdict goes by the copy that the recording began with.
            if let Ok(Some(envelope)) = read_envelope(test) {
                let event = TestEvent::Envelope(envelope);
                (parts.live).visit(|bench, _| bench.test_event(Moment::START, &event));
            }
            let progress = Progress {
                position: saved.checkpoint.position,
                phase: Phase::Resume,
                ..Progress::default()
            };
            self.publish(&saved.run_id, test, &stored, progress);
        }
        Interrupted {
            store,
            stored,
            has_run,
            resumable,
        }
    }

    /// Sends the `finally` of an interrupted test, and resumes or ends it.
    pub fn recover(
        &self,
        Interrupted {
            store,
            stored,
            has_run,
            resumable,
        }: Interrupted,
    ) {
        let parts = &self.shared.parts;
        tracing::warn!(
            "the test {:?} was interrupted, so its `finally` is sent",
            stored.test
        );
        let mut rig = LiveRig::new(&self.shared, &self.signals, Some(&store), &stored);
        rig.has_run = has_run;
        let resumable = resumable.map(|(test, saved)| {
            rig.commands = TestCommands::of(&test, &parts.setup.get(), &parts.sources);
            rig.checkpoints = CheckpointWriter::start(&store.folder, saved.run_id);
            (test, saved.checkpoint)
        });
        self.drive(rig, &stored, |it| it.recover(resumable));
    }

    /// Runs `work` on the procedure, and then waits for its last checkpoint to reach the disk.
    fn drive<'a>(
        &self,
        mut rig: LiveRig<'a>,
        stored: &StoredTest,
        work: impl FnOnce(&mut Procedure<'_, LiveRig<'a>>),
    ) {
        let parts = &self.shared.parts;
        work(&mut Procedure {
            rig: &mut rig,
            signals: &self.signals,
            finally: &stored.finally,
            can_resume: parts.is_persistent && parts.folder.is_some(),
        });
        if let Some(checkpoints) = rig.checkpoints {
            checkpoints.close();
        }
    }

    fn publish(&self, id: &str, test: &Arc<Test>, stored: &StoredTest, progress: Progress) {
        let run = TestRun {
            id: id.to_owned(),
            name: stored.name.clone(),
            test: test.clone(),
            fields: stored.fields.clone(),
            progress,
            reason: None,
        };
        *self.shared.stopped.lock() = None;
        self.shared.status.send_modify(|status| {
            (status.running, status.last, status.refusal) = (Some(run), None, None);
        });
    }
}

/// Returns the stored test as `present` has it, unless it or what its commands send has changed.
fn unchanged_test(stored: &StoredTest, present: &Setup) -> Option<Arc<Test>> {
    let (earlier, test) = (stored.setup().ok()?, present.bench.test(&stored.test)?);
    let messages = |setup| Vec::from_iter(used_by(test, setup).map(|it| (&it.name, &it.message)));
    let is_same =
        earlier.bench.test(&stored.test) == Some(test) && messages(&earlier) == messages(present);
    is_same.then(|| test.clone())
}
