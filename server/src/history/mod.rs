//! Keeps every value of a bench, and answers for any range of them.
//!
//! A tap gathers values under the bench's lock. One thread moves them into memory that queries see,
//! and another compresses and writes them, so a slow disk delays neither the bench nor the present.

mod blocks;
mod capture;
mod checked;
mod chunk;
mod codec;
mod columns;
mod disk;
mod even_times;
mod extremes;
mod filling;
mod gathering;
mod notes;
mod packed;
mod queries;
mod recall;
mod recent;
mod scaled;
mod series;
mod summary;
#[cfg(test)]
mod tests;
mod view;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

pub(crate) use columns::Column;
pub(crate) use filling::Filling;
pub(crate) use notes::{Note, What};
pub(crate) use queries::Plot;
pub(crate) use recent::Description;
pub(crate) use series::{Micros, Point, Series};
pub(crate) use view::Listed;

use crate::base::threads::spawn;
use crate::model::bench::Gauge;
use crate::model::live::Live;
use capture::{Batch, Capture, ROWS};
use disk::Reader;
use gathering::Gathering;
use recent::Recent;
use writer::{Complaint, Writer};

/// The writer does not wait for its time with this many new samples.
const WRITE_AT_SAMPLES: usize = 30_000;
/// An SD card can take seconds over one write.
const LAST_WRITE_WAITS: Duration = Duration::from_secs(20);

/// How a history is doing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub bytes: u64,
    /// The samples that thinning left out.
    pub left_out: u64,
    pub error: Option<String>,
    is_failing: bool,
}

pub(crate) struct History {
    /// A log's history has none: it is filled by a [`Filling`].
    live: Option<Arc<Live>>,
    /// Taken before `recent` and the bench's lock, so that batches stay in order.
    gathering: Mutex<Gathering>,
    recent: Mutex<Recent>,
    readers: [Mutex<Option<Reader>>; 2],
    /// What a reader found, for the writer to act on.
    damage: Mutex<Option<anyhow::Error>>,
    work_is_due: Condvar,
    has_written: Condvar,
    is_finished: AtomicBool,
    has_closed: Mutex<Option<oneshot::Receiver<()>>>,
    max_bytes: AtomicU64,
    /// No sample of an earlier run is later than this.
    earlier_runs_end: Micros,
    folder: Option<PathBuf>,
    status: Mutex<Status>,
}

impl From<&Gauge> for Description {
    fn from(gauge: &Gauge) -> Self {
        Self {
            label: gauge.settings.label.clone(),
            unit: gauge.unit.clone().filter(|unit| !unit.is_empty()),
        }
    }
}

impl History {
    /// Opens the history in `place`, or a temporary one, and keeps the values of `live` from now on.
    pub fn start(
        place: Option<&Path>,
        max_bytes: u64,
        live: Option<Arc<Live>>,
        complain: Complaint,
    ) -> Result<Arc<Self>, String> {
        let (close, has_closed) = oneshot::channel();
        let mut own = Self {
            live,
            gathering: Mutex::default(),
            recent: Mutex::default(),
            readers: Default::default(),
            damage: Mutex::default(),
            work_is_due: Condvar::new(),
            has_written: Condvar::new(),
            is_finished: AtomicBool::new(false),
            has_closed: Mutex::new(Some(has_closed)),
            max_bytes: AtomicU64::new(max_bytes),
            earlier_runs_end: Micros::MAX,
            folder: None,
            status: Mutex::default(),
        };
        let writer = Writer::open(&own, place, complain);
        own.earlier_runs_end = writer.latest_time().unwrap_or(Micros::MAX);
        own.folder = writer.lasting_folder().map(Into::into);
        let own = Arc::new(own);
        let history = own.clone();
        spawn("history-writer", move || {
            writer.run(&history);
            close.send(()).ok();
        })?;
        if let Some(live) = &own.live {
            live.visit(|bench, _| Capture::add_to(bench, ROWS));
            let history = own.clone();
            spawn("history", move || {
                while !history.is_finished.load(Relaxed) {
                    let pause = history.gathering.lock().pause();
                    std::thread::sleep(pause);
                    history.gather();
                }
            })?;
            let (history, live) = (own.clone(), live.clone());
            spawn("history-recall", move || {
                if let Err(error) = recall::recall(&history, &live) {
                    tracing::warn!(
                        "the trends begin empty, since the history cannot be read: {error}"
                    );
                }
            })?;
        }
        Ok(own)
    }

    /// Where it is, if it outlasts the run.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn set_max_bytes(&self, max_bytes: u64) {
        if self.max_bytes.swap(max_bytes, Relaxed) > max_bytes {
            // That makes a write, even on an idle bench.
            self.recent.lock().is_journal_stale = true;
        }
    }

    pub fn status(&self) -> Status {
        let left_out = self.recent.lock().left_out;
        Status {
            left_out,
            ..self.status.lock().clone()
        }
    }

    /// Lets queries see all that the bench has taken so far.
    pub fn gather(&self) {
        self.gather_from_live(false);
    }

    fn gather_from_live(&self, is_last: bool) {
        let Some(live) = &self.live else {
            return;
        };
        let mut gathering = self.gathering.lock();
        self.absorb(gathering.take(live, is_last), |name| {
            live.visit(|bench, now| bench.gauge(name, now))
        });
    }

    fn absorb(&self, batch: &mut Batch, gauge: impl Fn(&str) -> Option<Gauge>) {
        let mut recent = self.recent.lock();
        recent.absorb(batch, |name| gauge(name).as_ref().map(Description::from));
        if self.is_write_due(&recent) {
            self.work_is_due.notify_all();
        }
    }

    /// A small history writes little at a time, since its journal and log count towards its size.
    fn samples_at_once(&self) -> usize {
        usize::try_from(self.max_bytes.load(Relaxed) / 64).unwrap_or(usize::MAX)
    }

    fn is_write_due(&self, recent: &Recent) -> bool {
        recent.unplanned >= self.samples_at_once().min(WRITE_AT_SAMPLES)
            || recent.notes.len() >= recent::MAX_NOTES / 4
    }

    /// Waits until `due` at the latest, and tells whether the next write is the last.
    fn wait_for_work(&self, due: Instant) -> bool {
        let is_idle = |recent: &mut Recent| {
            !self.is_write_due(recent)
                && !self.is_finished.load(Relaxed)
                && self.damage.lock().is_none()
        };
        let mut recent = self.recent.lock();
        self.work_is_due.wait_while_until(&mut recent, is_idle, due);
        self.is_finished.load(Relaxed)
    }

    fn rest_until(&self, due: Instant) {
        let goes_on = |_: &mut Recent| !self.is_finished.load(Relaxed);
        let mut recent = self.recent.lock();
        self.work_is_due.wait_while_until(&mut recent, goes_on, due);
    }

    /// Writes what is left, and closes the file.
    pub async fn finish(&self) {
        let Some(has_closed) = self.has_closed.lock().take() else {
            return;
        };
        self.gather_from_live(true);
        {
            let _no_wait_begins = self.recent.lock();
            self.is_finished.store(true, Relaxed);
            self.work_is_due.notify_all();
        }
        let closed = tokio::time::timeout(LAST_WRITE_WAITS, has_closed);
        if closed.await.is_err() {
            tracing::warn!("the disk did not take the end of the history");
        }
    }
}
