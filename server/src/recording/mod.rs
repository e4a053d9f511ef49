//! Records every sample of a live bench.
//!
//! A tap gathers samples under the bench's lock. Ten times a second the [`Recorder`] hands them to
//! a thread that writes, if that is free, so a disk can delay nothing but the recording.

mod around;
mod capture;
pub(crate) mod format;
mod journal;
mod lines;
mod rows;
mod samples;
mod take;
#[cfg(test)]
mod tests;
mod writer;

use std::path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

pub(crate) use writer::Progress;

use crate::base::clock::Moment;
use crate::input::Sources;
use crate::model::bench::Bench;
use crate::model::live::Live;
use crate::setup::ActiveConfig;
use crate::setup::Record;
use capture::{Batch, Capture};
use format::{GapCause, Start, TakeFiles, VERSION, What};
use take::Take;
use writer::Writer;

/// What the recording is called in the alarm list.
pub(crate) const ALARM_NAME: &str = "[recording]";

const HAND_OVER_EVERY: Duration = Duration::from_millis(100);
/// A disk that hangs must not hang a request, or the daemon's end.
const WAIT_AT_MOST: Duration = Duration::from_secs(8);

/// Why a take begins.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    /// Somebody asked, and is told if the folder cannot be used.
    Asked,
    /// One was running before a restart. A folder that cannot be used is an alarm, and is tried again.
    Resumed,
    /// The `record` key changed. Likewise.
    Changed,
}

/// Starts, feeds and stops the recording of one daemon.
pub(crate) struct Recorder {
    live: Arc<Live>,
    setup: Arc<ActiveConfig>,
    sources: Arc<Sources>,
    running: Mutex<Option<Running>>,
    /// Held while a take begins.
    beginning: Mutex<()>,
    begun: Notify,
    progress: Mutex<Progress>,
}

struct Running {
    take: Take,
    name: Option<String>,
    /// The losses before the bench as last counted, and when that was.
    counted: (Losses, Moment),
}

type Losses = [(GapCause, u64); 2];

impl Recorder {
    pub fn new(live: Arc<Live>, setup: Arc<ActiveConfig>, sources: Arc<Sources>) -> Self {
        Self {
            live,
            setup,
            sources,
            running: Mutex::default(),
            beginning: Mutex::default(),
            begun: Notify::new(),
            progress: Mutex::default(),
        }
    }

    /// At the daemon's start: records if `is_asked`, or if it was recording when it ended.
    pub fn begin(&self, is_asked: bool, name: Option<String>) -> anyhow::Result<()> {
        let was_running = self.live.update(|bench, now| {
            bench.report_fault(ALARM_NAME, false, now);
            let folder = self.setup.get().record.as_ref().map(folder_name);
            let was_running = folder.is_some() && folder == bench.memory().recording;
            bench.set_recording(None);
            was_running
        });
        match (is_asked, was_running) {
            (_, true) => self.start_take(Occasion::Resumed, self.last_name(), Some(Moment::START)),
            (true, false) => self.start_take(Occasion::Asked, name, Some(Moment::START)),
            (false, false) => Ok(()),
        }
    }

    /// The name of the folder's last take.
    fn last_name(&self) -> Option<String> {
        let takes = TakeFiles::all_in(&self.setup.get().record.as_ref()?.dir).ok()?;
        takes.last()?.0.head()?.name
    }

    /// Starts to record, unless it does already. It blocks.
    pub fn start(&self, name: Option<String>) -> anyhow::Result<()> {
        self.start_take(Occasion::Asked, name, None)
    }

    fn start_take(
        &self,
        occasion: Occasion,
        name: Option<String>,
        since: Option<Moment>,
    ) -> anyhow::Result<()> {
        let _alone = self.beginning.lock();
        if self.is_active() {
            return self.check_name(name.as_deref());
        }
        let (settings, mut writer, counted) = self
            .live
            .update(|bench, now| {
                let settings = self.setup.get().record.clone()?;
                let since = since.unwrap_or_else(|| bench.advance_to_action(now));
                let writer = tap_into(bench, &settings, occasion, name.clone(), since);
                Some((settings, writer, (losses(bench, &self.sources), since)))
            })
            .context(
                "there is no folder to record to: write record = \"recordings\" in the bench file",
            )?;
        let opened = match occasion {
            Occasion::Asked => writer.open().map(drop),
            Occasion::Resumed | Occasion::Changed => Ok(()),
        };
        let progress = writer.progress.clone();
        let take = opened
            .with_context(|| format!("cannot record to the folder {}", settings.dir.display()))
            .and_then(|()| Take::start(settings.clone(), writer).map_err(|cause| anyhow!(cause)));
        self.live.update(|bench, _| match take {
            Ok(_) => bench.set_recording(Some(folder_name(&settings))),
            Err(_) => drop(bench.remove_observer::<Capture>()),
        });
        *self.running.lock() = Some(Running {
            take: take?,
            name,
            counted,
        });
        self.publish(progress);
        self.live.post_status(|status| status.recording = true);
        self.begun.notify_one();
        Ok(())
    }

    /// Fails if `name` is given and another run is being recorded, so that no unit gets another's samples.
    pub fn check_name(&self, name: Option<&str>) -> anyhow::Result<()> {
        match self.running.lock().as_ref().map(|it| it.name.as_deref()) {
            Some(own) if name.is_none() || name == own => Ok(()),
            Some(Some(own)) => bail!("the run {own:?} is being recorded"),
            Some(None) => bail!("a run without a name is being recorded"),
            None => Ok(()),
        }
    }

    /// That of the run being recorded.
    pub fn name(&self) -> Option<String> {
        self.running.lock().as_ref()?.name.clone()
    }

    /// Stops for good, waits until all is written, and tells how the take fared if there was one.
    pub async fn stop(&self) -> Option<Progress> {
        self.live.update(|bench, _| bench.set_recording(None));
        self.close(false).await
    }

    /// Stops until the next start of the daemon, and waits until all is written.
    pub async fn finish(&self) {
        self.close(true).await;
    }

    async fn close(&self, is_interrupted: bool) -> Option<Progress> {
        let ended = self.end_take(is_interrupted)?;
        let progress = match tokio::time::timeout(WAIT_AT_MOST, ended).await {
            Ok(Ok(progress)) => progress,
            _ => Progress {
                error: Some("the disk is too slow".to_owned()),
                ..self.progress()
            },
        };
        // An alarm about its last moments stays listed until it is acknowledged.
        if !self.is_active() {
            self.publish(progress.clone());
            self.publish(Progress {
                error: None,
                ..progress.clone()
            });
        }
        Some(progress)
    }

    fn end_take(&self, is_interrupted: bool) -> Option<oneshot::Receiver<Progress>> {
        let mut running = self.running.lock();
        let mut ending = running.take()?;
        let last = self.live.update(|bench, now| {
            ending.count_losses(bench, &self.sources, now);
            let now = bench.advance_to_action(now);
            Some(bench.remove_observer::<Capture>()?.take(now))
        });
        drop(running);
        self.live.post_status(|status| status.recording = false);
        Some(ending.take.end(Batch {
            is_interrupted,
            ..last?
        }))
    }

    pub fn is_active(&self) -> bool {
        self.running.lock().is_some()
    }

    /// How the present take, or else the last, has fared.
    pub fn progress(&self) -> Progress {
        self.progress.lock().clone()
    }

    /// Keeps the writer fed and watched, for ever.
    pub async fn run(&self) {
        // Past a limit on the size of files a write must fail, not end the daemon.
        #[cfg(unix)]
        let _too_large = tokio::signal::unix::signal((nix::sys::signal::SIGXFSZ as i32).into());
        loop {
            while self.is_active() {
                tokio::time::sleep(HAND_OVER_EVERY).await;
                self.tend();
            }
            self.begun.notified().await;
        }
    }

    fn tend(&self) {
        let mut guard = self.running.lock();
        let Some(running) = guard.as_mut() else {
            return;
        };
        // Timers that are due reach the tap before its batch is taken.
        self.live.read(|_, _| ());
        let settings = self.setup.get().record.clone();
        let is_busy = running.take.is_busy();
        let mut progress = running.take.progress();
        let overflow = self.live.visit(|bench, now| {
            running.count_losses(bench, &self.sources, now);
            let capture = bench.observer::<Capture>()?;
            let overflow = capture.batch.gaps.count(GapCause::Unwritten);
            if !is_busy {
                running.take.hand_over(capture.take(now));
            }
            Some(overflow).filter(|&overflow| overflow > 0)
        });
        if let Some(overflow) = overflow {
            progress.unwritten += overflow;
            progress
                .error
                .get_or_insert_with(|| "the disk is too slow".to_owned());
        }
        let has_changed = settings.as_ref() != Some(&running.take.settings);
        drop(guard);
        self.publish(progress);
        if has_changed {
            let name = self.name();
            self.end_take(true);
            self.live.update(|bench, _| bench.set_recording(None));
            if let Err(error) = self.start_take(Occasion::Changed, name, None) {
                tracing::warn!("the recording has stopped: {error:#}");
                self.publish(Progress {
                    error: None,
                    ..self.progress()
                });
            }
        }
    }

    /// Raises or clears the alarm, and says why on the bottom row.
    fn publish(&self, progress: Progress) {
        let mut known = self.progress.lock();
        let before = std::mem::replace(&mut *known, progress.clone());
        // The writer may not yet have counted what was last seen waiting for it.
        if progress.written > 0 || progress.error.is_some() {
            known.unwritten = known.unwritten.max(before.unwritten);
        }
        drop(known);
        let Progress {
            error, unwritten, ..
        } = progress;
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

impl Running {
    /// Notes what was lost on the way to the bench since the last count.
    fn count_losses(&mut self, bench: &mut Bench, sources: &Sources, now: Moment) {
        let totals = losses(bench, sources);
        let (before, since) = std::mem::replace(&mut self.counted, (totals, now));
        if let Some(capture) = bench.observer::<Capture>() {
            let (from, to) = (capture.micros(since), capture.micros(now));
            for ((cause, total), (_, before)) in totals.into_iter().zip(before) {
                capture
                    .batch
                    .gaps
                    .add(cause, total.saturating_sub(before), from, to);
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

/// Captures from now on, and gives a writer that knows how the bench stands.
fn tap_into(
    bench: &mut Bench,
    settings: &Record,
    occasion: Occasion,
    name: Option<String>,
    since: Moment,
) -> Writer {
    let text = bench.config().text.clone();
    let mut capture = Capture::new(bench.time(Moment::START), text.clone());
    for shelf in bench.alarms().shelves() {
        let (channel, until) = (shelf.channel, shelf.until);
        capture.note(since, What::Shelve { channel, until });
    }
    for recollection in bench.recollections() {
        capture.note(since, What::Memory(recollection.into()));
    }
    bench.add_observer(capture);
    let start = Start {
        version: VERSION,
        program: concat!("blockgauge ", env!("CARGO_PKG_VERSION")).to_owned(),
        bench: None,
        tares: bench.memory().tares,
        units: bench.first_units().clone(),
        resumed: occasion == Occasion::Resumed || occasion == Occasion::Changed && name.is_some(),
        name,
        around_alarms_s: settings.around_alarms.map(|reach| reach.as_secs_f64()),
        marks_records: true,
        alarms: Some(Box::new(bench.alarms().as_it_stands())),
    };
    Writer::new(settings, start, bench.time(since), &text)
}

fn folder_name(settings: &Record) -> String {
    let folder = path::absolute(&settings.dir).unwrap_or_else(|_| settings.dir.clone());
    folder.to_string_lossy().into_owned()
}
