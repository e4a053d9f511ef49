//! The state that a history's threads and queries share, and how they wake each other.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use super::capture::Batch;
use super::collector::Collector;
use super::disk::DbReader;
use super::recent::{self, WriteBuffer};
use super::summary::Id;
use crate::model::bench::Gauge;
use crate::model::live::Live;

/// This many new samples start a write before the next one is due.
const WRITE_AT_SAMPLES: usize = 30_000;
/// An SD card can take seconds over one write.
const LAST_WRITE_WAITS: Duration = Duration::from_secs(20);

/// The size and health of a history.
#[derive(Clone, Debug, Default)]
pub(crate) struct HistoryStatus {
    pub bytes: u64,
    /// The number of samples that thinning has dropped.
    pub left_out: u64,
    pub error: Option<String>,
    pub(super) is_failing: bool,
}

#[derive(Default)]
pub(crate) struct History {
    /// `None` for a replayed log, whose history is filled by `Filling`.
    pub(super) live: Option<Arc<Live>>,
    /// Locked before `recent` and the bench, so that batches stay in order.
    pub(super) collector: Mutex<Collector>,
    pub(super) recent: Mutex<WriteBuffer>,
    pub(super) readers: [Mutex<Option<DbReader>>; 2],
    /// Damage that a query has found, for the writer to handle.
    pub(super) damage: Mutex<Option<anyhow::Error>>,
    pub(super) work_is_due: Condvar,
    pub(super) has_written: Condvar,
    pub(super) is_finished: AtomicBool,
    pub(super) has_closed: Mutex<Option<oneshot::Receiver<()>>>,
    pub(super) max_bytes: AtomicU64,
    /// The damaged rows that queries have found. Each costs only its own samples.
    pub(super) lost_rows: Mutex<HashSet<Id>>,
    pub(super) folder: Option<PathBuf>,
    pub(super) status: Mutex<HistoryStatus>,
}

impl History {
    /// Returns the history's folder, unless it is temporary.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn set_max_bytes(&self, max_bytes: u64) {
        if self.max_bytes.swap(max_bytes, Relaxed) > max_bytes {
            // This forces a write, and so a clean-up, even on an idle bench.
            self.recent.lock().is_journal_stale = true;
        }
    }

    pub fn status(&self) -> HistoryStatus {
        let left_out = self.recent.lock().left_out;
        HistoryStatus {
            left_out,
            ..self.status.lock().clone()
        }
    }

    /// Moves the captured values into the write buffer, so that queries see everything up to now.
    pub fn gather(&self) {
        self.gather_from_live(false);
    }

    fn gather_from_live(&self, is_last: bool) {
        let Some(live) = &self.live else {
            return;
        };
        let mut collector = self.collector.lock();
        self.absorb(collector.take(live, is_last), |name| {
            live.visit(|bench, now| bench.gauge(name, now))
        });
    }

    pub(super) fn absorb(&self, batch: &mut Batch, gauge: impl Fn(&str) -> Option<Gauge>) {
        let mut recent = self.recent.lock();
        recent.absorb(batch, |name| gauge(name)?.settings.label.clone());
        if self.is_write_due(&recent) || recent.is_urgent {
            self.work_is_due.notify_all();
        }
    }

    /// Returns the most samples to buffer. A small history writes little at a time, since its journal and SQLite's
    /// write-ahead log count towards its size.
    pub(super) fn samples_at_once(&self) -> usize {
        usize::try_from(self.max_bytes.load(Relaxed) / 64).unwrap_or(usize::MAX)
    }

    pub(super) fn is_write_due(&self, recent: &WriteBuffer) -> bool {
        recent.unplanned >= self.samples_at_once().min(WRITE_AT_SAMPLES)
            || recent.notes.len().max(recent.limits.len()) >= recent::MAX_NOTES / 4
    }

    /// Waits for something to write, until `due` at the latest. An alarm brings `due` forward to `urgent_due`. Returns
    /// whether the next write is the last.
    pub(super) fn wait_for_work(&self, due: &mut Instant, urgent_due: Instant) -> bool {
        let mut recent = self.recent.lock();
        loop {
            if recent.is_urgent {
                *due = urgent_due.min(*due);
            }
            if self.is_finished.load(Relaxed)
                || self.is_write_due(&recent)
                || self.damage.lock().is_some()
                || self.work_is_due.wait_until(&mut recent, *due).timed_out()
            {
                return self.is_finished.load(Relaxed);
            }
        }
    }

    pub(super) fn rest_until(&self, due: Instant) {
        let goes_on = |_: &mut WriteBuffer| !self.is_finished.load(Relaxed);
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
