//! Starts and ends recording segments, and moves captured batches to the writer thread.
//!
//! It also counts the samples that were lost before they reached the bench, and raises an alarm while the
//! disk is failing. When a run starts, stops or resumes is decided by `runs`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

use super::capture::{CaptureBuffer, CapturedBatch};
use super::conversion::Converter;
use super::files::{SegmentFiles, SegmentHeader};
use super::format::{ALARM_NAME, GapCause, JournalEvent, Ruling, SegmentStart, VERSION};
use super::growth::Growth;
use super::resume::{InterruptedRun, interrupted_run, marker, new_run_id};
use super::threads::{TOO_SLOW, WriterThreads};
use super::writer::{RecordingStatus, SegmentWriter};
use crate::base::clock::Moment;
use crate::input::Sources;
use crate::model::bench::Bench;
use crate::model::live::Live;
use crate::setup::ActiveConfig;
use crate::setup::Record;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a stop waits for the disk, so that a hung disk cannot hang a request or a shutdown.
const STOP_TIMEOUT: Duration = Duration::from_secs(8);
/// How long a shutdown waits for the last files to become Parquet. Any that are left are converted at the next start.
const CONVERSION_TIMEOUT: Duration = Duration::from_secs(2);

/// Why a segment starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StartReason {
    /// A user asked for it. An unusable folder is returned as an error.
    Requested,
    /// The daemon was recording before a restart. An unusable folder raises an alarm, and is retried.
    Resumed,
    /// The `record` setting changed. An unusable folder is handled as for `Resumed`.
    Changed,
}

impl StartReason {
    /// Returns whether the segment belongs to the same run as the one before.
    fn continues_run(self, name: Option<&str>) -> bool {
        self == Self::Resumed || self == Self::Changed && name.is_some()
    }
}

/// What a run is started with. Each of its segments stores it.
#[derive(Clone, Default)]
pub(crate) struct RunSpec {
    pub name: Option<String>,
    /// The test that a script performs in it.
    pub test: Option<String>,
    /// When it ends as incomplete, unless it has been stopped.
    pub deadline: Option<Timestamp>,
}

impl From<SegmentHeader> for RunSpec {
    fn from(header: SegmentHeader) -> Self {
        Self {
            name: header.name,
            test: header.test,
            deadline: header.deadline,
        }
    }
}

/// Starts, feeds and stops the recording of one daemon.
pub(crate) struct Recorder {
    live: Arc<Live>,
    setup: Arc<ActiveConfig>,
    sources: Arc<Sources>,
    running: Mutex<Option<ActiveSegment>>,
    /// The ID of the latest run. It is locked while a segment starts, so that two cannot start at once.
    run_id: Mutex<String>,
    begun: Notify,
    converter: Arc<Converter>,
    status: Mutex<RecordingStatus>,
    /// Is given each segment that begins, to read it as it grows.
    follow: Box<dyn Fn(Arc<Growth>) + Send + Sync>,
}

struct ActiveSegment {
    threads: WriterThreads,
    continues_run: bool,
    run: RunSpec,
    /// The totals of samples lost before the bench at the last count, and the time of that count.
    counted: (Losses, Moment),
}

type Losses = [(GapCause, u64); 2];

impl Recorder {
    pub fn new(
        live: Arc<Live>,
        setup: Arc<ActiveConfig>,
        sources: Arc<Sources>,
        follow: impl Fn(Arc<Growth>) + Send + Sync + 'static,
    ) -> Self {
        Self {
            live,
            setup,
            sources,
            running: Mutex::default(),
            run_id: Mutex::default(),
            begun: Notify::new(),
            converter: Arc::default(),
            status: Mutex::default(),
            follow: Box::new(follow),
        }
    }

    /// Clears the recorder's persistent state at start-up. Returns the run that a start with
    /// [`StartReason::Resumed`] continues, if there is one.
    pub fn recover(&self) -> Option<InterruptedRun> {
        let marker = self.live.update(|bench, now| {
            bench.report_fault(ALARM_NAME, false, now);
            let marker = bench.memory().recording;
            bench.set_recording(None);
            marker
        });
        let folder = self.setup.get().record.as_ref()?.dir.clone();
        self.converter.search(&folder);
        let run = interrupted_run(&folder, &marker?)?;
        self.run_id.lock().clone_from(&run.id);
        Some(run)
    }

    /// Starts a segment at `since`, by default now, unless one is active. Returns whether it did. Blocks on the disk.
    pub fn start(
        &self,
        reason: StartReason,
        run: RunSpec,
        since: Option<Moment>,
    ) -> anyhow::Result<bool> {
        let mut run_id = self.run_id.lock();
        if self.is_active() {
            return self.check_name(run.name.as_deref()).map(|()| false);
        }
        let (settings, mut writer, counted) = self
            .live
            .update(|bench, now| {
                let settings = self.setup.get().record.clone()?;
                let since = since.unwrap_or_else(|| bench.advance_to_action(now));
                let writer = start_capture(bench, &settings, reason, run.clone(), since);
                Some((settings, writer, (losses(bench, &self.sources), since)))
            })
            .context(
                "there is no folder to record to: write record = \"recordings\" in the bench file",
            )?;
        let continues_run = reason.continues_run(run.name.as_deref());
        if !continues_run {
            *run_id = new_run_id();
        }
        self.converter.search(&settings.dir);
        writer.set_origin(run_id.clone(), self.setup.options.location.path());
        let opened = match reason {
            StartReason::Requested => writer.open().map(drop),
            StartReason::Resumed | StartReason::Changed => Ok(()),
        };
        let status = writer.status.clone();
        (self.follow)(writer.growth.0.clone());
        let threads = opened
            .with_context(|| format!("cannot record to the folder {}", settings.dir.display()))
            .and_then(|()| {
                WriterThreads::start(settings.clone(), writer, self.converter.clone())
                    .map_err(|cause| anyhow!(cause))
            });
        self.live.update(|bench, _| match threads {
            Ok(_) => bench.set_recording(Some(marker(&settings.dir, &run_id))),
            Err(_) => drop(bench.remove_observer::<CaptureBuffer>()),
        });
        *self.running.lock() = Some(ActiveSegment {
            threads: threads?,
            continues_run,
            run,
            counted,
        });
        self.publish(status);
        self.live.post_status(|line| line.recording = true);
        self.begun.notify_one();
        Ok(true)
    }

    /// Fails if `name` is given and another run is being recorded, so that no unit gets another's samples.
    pub fn check_name(&self, name: Option<&str>) -> anyhow::Result<()> {
        match self
            .running
            .lock()
            .as_ref()
            .map(|it| it.run.name.as_deref())
        {
            Some(own) if name.is_none() || name == own => Ok(()),
            Some(Some(own)) => bail!("the run {own:?} is being recorded"),
            Some(None) => bail!("a run without a name is being recorded"),
            None => Ok(()),
        }
    }

    /// Returns the name of the run being recorded.
    pub fn name(&self) -> Option<String> {
        self.running.lock().as_ref()?.run.name.clone()
    }

    /// Returns when the run being recorded times out.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.running.lock().as_ref()?.run.deadline
    }

    /// Adds a verdict that does not come from the samples to the run being recorded.
    pub fn add_ruling(&self, ruling: Ruling) {
        self.live.update(|bench, now| {
            let now = bench.advance_to_action(now);
            if let Some(capture) = bench.observer::<CaptureBuffer>() {
                capture.add_event(now, JournalEvent::Verdict(ruling));
            }
        });
    }

    /// Stops recording, and waits until everything is written. Returns the final status if a segment was active.
    pub async fn stop(&self) -> Option<RecordingStatus> {
        self.live.update(|bench, _| bench.set_recording(None));
        self.close(false).await
    }

    /// Stops recording so that it resumes at the daemon's next start. Waits until everything is written, and briefly
    /// for its conversion.
    pub async fn suspend(&self) {
        self.close(true).await;
        let converter = self.converter.clone();
        // It fails only if the runtime is shutting down.
        let _ = tokio::task::spawn_blocking(move || converter.wait(CONVERSION_TIMEOUT)).await;
    }

    async fn close(&self, is_interrupted: bool) -> Option<RecordingStatus> {
        let ended = self.end_segment(is_interrupted)?;
        let status = match tokio::time::timeout(STOP_TIMEOUT, ended).await {
            Ok(Ok(status)) => status,
            _ => RecordingStatus {
                error: Some(TOO_SLOW.to_owned()),
                ..self.status()
            },
        };
        // Raise and then clear, so that a failure in the last write stays listed until it is acknowledged.
        if !self.is_active() {
            self.publish(status.clone());
            self.clear_error();
        }
        Some(status)
    }

    fn end_segment(&self, is_interrupted: bool) -> Option<oneshot::Receiver<RecordingStatus>> {
        let mut running = self.running.lock();
        let mut ending = running.take()?;
        let last = self.live.update(|bench, now| {
            ending.count_losses(bench, &self.sources, now);
            let now = bench.advance_to_action(now);
            let capture = bench.remove_observer::<CaptureBuffer>();
            bench.release_all();
            Some(capture?.take_last_batch(now))
        });
        drop(running);
        self.live.post_status(|line| line.recording = false);
        Some(ending.threads.end(CapturedBatch {
            is_interrupted,
            ..last?
        }))
    }

    pub fn is_active(&self) -> bool {
        self.running.lock().is_some()
    }

    /// Returns the files of the active segment, once they are created.
    pub fn active_segment(&self) -> Option<SegmentFiles> {
        self.running.lock().as_ref()?.threads.status().segment
    }

    /// Whether a segment is active that is not the first of its run.
    pub fn continues_run(&self) -> bool {
        (self.running.lock().as_ref()).is_some_and(|it| it.continues_run)
    }

    /// Returns the status of the active segment, or else of the last one.
    pub fn status(&self) -> RecordingStatus {
        self.status.lock().clone()
    }

    /// Hands batches to the writer and monitors it. Never returns.
    pub async fn run(&self) {
        // Catch SIGXFSZ, so that reaching a file size limit fails the write instead of killing the daemon.
        #[cfg(unix)]
        let _too_large = tokio::signal::unix::signal((nix::sys::signal::SIGXFSZ as i32).into());
        loop {
            while self.is_active() {
                tokio::time::sleep(POLL_INTERVAL).await;
                self.poll();
            }
            self.begun.notified().await;
        }
    }

    /// Hands over one batch, publishes the status, and starts a new segment if the settings have changed.
    fn poll(&self) {
        let mut guard = self.running.lock();
        let Some(running) = guard.as_mut() else {
            return;
        };
        // Reading runs the expired timers, so that their events are in this batch.
        self.live.read(|_, _| ());
        let settings = self.setup.get().record.clone();
        let is_busy = running.threads.is_busy();
        let mut status = running.threads.status();
        let overflow = self.live.visit(|bench, now| {
            running.count_losses(bench, &self.sources, now);
            let capture = bench.observer::<CaptureBuffer>()?;
            let overflow = capture.batch.gaps.count(GapCause::Unwritten);
            if !is_busy {
                running.threads.hand_over(capture.take_batch(now));
            }
            Some(overflow).filter(|&overflow| overflow > 0)
        });
        if let Some(overflow) = overflow {
            status.unwritten += overflow;
            status.error.get_or_insert_with(|| TOO_SLOW.to_owned());
        }
        let has_changed = settings.as_ref() != Some(&running.threads.settings);
        let moved = has_changed.then(|| running.run.clone());
        drop(guard);
        self.publish(status);
        if let Some(run) = moved {
            self.end_segment(true);
            self.live.update(|bench, _| bench.set_recording(None));
            if let Err(error) = self.start(StartReason::Changed, run, None) {
                tracing::warn!("the recording has stopped: {error:#}");
                self.clear_error();
            }
        }
    }

    fn clear_error(&self) {
        self.publish(RecordingStatus {
            error: None,
            ..self.status()
        });
    }

    /// Stores the status, raises or clears the recorder's alarm, and shows any error on the status line.
    fn publish(&self, status: RecordingStatus) {
        let mut known = self.status.lock();
        let before = std::mem::replace(&mut *known, status.clone());
        // The writer may not have counted the buffer's last overflow yet, so never let the count go down.
        if status.written > 0 || status.error.is_some() {
            known.unwritten = known.unwritten.max(before.unwritten);
        }
        drop(known);
        let (error, unwritten) = (status.error, status.unwritten);
        if error.is_none() && before.error.is_none() {
            return;
        }
        match &error {
            Some(error) if before.error.is_none() => tracing::warn!("cannot record: {error}"),
            Some(_) => {}
            None => tracing::warn!("{unwritten} samples were not recorded"),
        }
        let detail = error
            .as_ref()
            .map(|error| format!("cannot record: {error}"));
        self.live
            .update(|bench, now| bench.report_failure(ALARM_NAME, detail.as_deref(), now));
        let failure = error.map(|error| format!("{unwritten} unrecorded: {error}"));
        self.live.set_failure("recording", failure);
    }
}

impl ActiveSegment {
    /// Records as gaps the samples that were lost before the bench since the last count.
    fn count_losses(&mut self, bench: &mut Bench, sources: &Sources, now: Moment) {
        let totals = losses(bench, sources);
        let (before, since) = std::mem::replace(&mut self.counted, (totals, now));
        if let Some(capture) = bench.observer::<CaptureBuffer>() {
            let (from, to) = (capture.micros(since), capture.micros(now));
            for ((cause, total), (_, before)) in totals.into_iter().zip(before) {
                let lost = total.saturating_sub(before);
                capture.batch.gaps.add(cause, lost, from, to);
            }
        }
    }
}

fn losses(bench: &Bench, sources: &Sources) -> Losses {
    [
        (GapCause::Dropped, sources.summary().dropped.count),
        (GapCause::Refused, bench.refused()),
    ]
}

/// Attaches the capture buffer to `bench`, and returns a writer that has the bench's present state.
pub(super) fn start_capture(
    bench: &mut Bench,
    settings: &Record,
    reason: StartReason,
    run: RunSpec,
    since: Moment,
) -> SegmentWriter {
    let text = bench.config().text.clone();
    let mut capture = CaptureBuffer::new(bench.time(Moment::START), text.clone());
    for shelf in bench.alarms().shelves() {
        let (channel, until) = (shelf.channel, shelf.until);
        capture.add_event(since, JournalEvent::Shelve { channel, until });
    }
    for recollection in bench.recollections() {
        capture.add_event(since, JournalEvent::Memory(recollection.into()));
    }
    bench.describe_sources(&mut capture, since);
    bench.add_observer(capture);
    let start = SegmentStart {
        version: VERSION,
        program: concat!("blockgauge ", env!("CARGO_PKG_VERSION")).to_owned(),
        bench: None,
        bench_bytes: None,
        run: None,
        tares: bench.memory().tares,
        units: bench.first_units().clone(),
        resumed: reason.continues_run(run.name.as_deref()),
        name: run.name,
        test: run.test,
        deadline: run.deadline,
        around_alarms_s: settings.around_alarms.map(|margin| margin.as_secs_f64()),
        marks_records: true,
        alarms: Some(Box::new(bench.alarms().as_it_stands())),
    };
    SegmentWriter::new(settings, start, bench.time(since), &text)
}
