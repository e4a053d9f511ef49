//! The task that saves the state file whenever the bench's persistent state changes.
//!
//! Changes are tracked by a revision number, so a request can wait until its own change is on the disk.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::file::{BestScores, StateFile, VERSION};
use super::write_budget::WriteBudget;
use crate::model::bench::{FirstUnits, Memory, TaredUnder};
use crate::model::live::Live;

const SAVE_AT_MOST_EVERY: Duration = Duration::from_millis(200);
const RETRY_AFTER: Duration = Duration::from_secs(2);
/// A save that takes longer is reported as hung. An SD card can take seconds over one write.
const HUNG_AFTER: Duration = Duration::from_secs(5);

pub(crate) struct Saver {
    path: PathBuf,
    /// The lock file, from the first save on.
    lock_file: Arc<Mutex<Option<File>>>,
    token: Option<String>,
    live: Arc<Live>,
    scores: watch::Receiver<BestScores>,
    /// The scores of the last attempt to save.
    tried_scores: watch::Sender<BestScores>,
    /// The revision of the last attempt to save, whether it worked or not.
    tried: watch::Sender<u64>,
    /// The newest revision that a caller has waited for. Saving it does not wait for the write budget.
    awaited: AtomicU64,
}

impl Saver {
    pub fn new(
        path: PathBuf,
        token: Option<String>,
        scores: watch::Receiver<BestScores>,
        live: Arc<Live>,
    ) -> Self {
        let tried = watch::Sender::new(live.read(|bench, _| bench.memory_revision()));
        let tried_scores = watch::Sender::new(scores.borrow().clone());
        Self {
            path,
            lock_file: Arc::default(),
            token,
            live,
            scores,
            tried_scores,
            tried,
            awaited: AtomicU64::new(0),
        }
    }

    /// Saves after each change, and retries after a failure. A new token is saved at once. It never returns.
    pub async fn run(&self, has_new_token: bool) {
        let mut revisions = self.live.memory_revision();
        let mut scores = self.scores.clone();
        let mut budget = WriteBudget::new();
        let mut saved_units = FirstUnits::new();
        let mut is_saved = !has_new_token;
        let mut integrals = self.live.read(|bench, _| bench.integrals_revision());
        loop {
            if is_saved {
                // Both senders live as long as the daemon.
                tokio::select! {
                    _ = revisions.wait_for(|revision| *revision != *self.tried.borrow()) => {}
                    _ = scores.changed() => is_saved = false,
                }
            }
            let (memory, tared_under, revision, now) = self.live.read(|bench, now| {
                (
                    bench.memory(),
                    bench.tared_under(),
                    bench.memory_revision(),
                    now,
                )
            });
            let is_awaited = self.awaited.load(Ordering::Relaxed) > *self.tried.borrow();
            let newest = self.live.read(|bench, _| bench.integrals_revision());
            let has_integrated = std::mem::replace(&mut integrals, newest) != newest;
            let units = self.live.read(|bench, _| bench.first_units().clone());
            let has_new_unit = std::mem::replace(&mut saved_units, units) != saved_units;
            let is_urgent = !is_saved || is_awaited || has_integrated || has_new_unit;
            if is_urgent || budget.allows(&memory, now) {
                let saved = self.save(memory.clone(), tared_under).await;
                self.tried.send_replace(revision);
                is_saved = saved.is_some();
                budget.charge(&memory, saved.unwrap_or(0), now);
            }
            sleep(if is_saved {
                SAVE_AT_MOST_EVERY
            } else {
                RETRY_AFTER
            })
            .await;
        }
    }

    /// Waits until the present state has been saved, so that what a client is told survives a crash.
    ///
    /// It also returns if the save fails, or after `at_most`.
    pub async fn settled(&self, at_most: Duration) {
        let revision = self.live.visit(|bench, now| {
            bench.advance(now);
            bench.save_integrals();
            bench.memory_revision()
        });
        self.awaited.fetch_max(revision, Ordering::Relaxed);
        let (mut tried, mut tried_scores) = (self.tried.subscribe(), self.tried_scores.subscribe());
        let scores = self.scores.clone();
        let saved = async {
            // Both senders are fields of `self`, so neither wait can fail.
            let _ = tried.wait_for(|tried| *tried >= revision).await;
            let _ = (tried_scores.wait_for(|tried| *tried == *scores.borrow())).await;
        };
        let _ = timeout(at_most, saved).await;
    }

    /// Saves the file and returns its size. A failure is shown on the status line.
    async fn save(&self, memory: Memory, tared_under: TaredUnder) -> Option<usize> {
        let scores = self.scores.borrow().clone();
        let state = StateFile {
            version: VERSION,
            token: self.token.clone(),
            memory,
            tared_under,
            integrals: self.live.read(|bench, _| bench.integrals()),
            units: self.live.read(|bench, _| bench.first_units().clone()),
            high_scores: scores.clone(),
        };
        let (path, lock_file) = (self.path.clone(), self.lock_file.clone());
        let mut saving =
            tokio::task::spawn_blocking(move || state.save(&path, &mut lock_file.lock()));
        let saved = match timeout(HUNG_AFTER, &mut saving).await {
            Ok(saved) => saved,
            Err(_) => {
                self.set_failure(Some("the disk does not answer".to_owned()));
                saving.await
            }
        };
        let saved = saved.unwrap_or_else(|error| Err(error.into()));
        self.set_failure(saved.as_ref().err().map(ToString::to_string));
        self.tried_scores.send_replace(scores);
        saved.ok()
    }

    /// Shows or clears the failure on the status line, and logs only the first of a series.
    fn set_failure(&self, cause: Option<String>) {
        let failure = cause.map(|cause| format!("State not saved: {cause}"));
        let is_new = !self.live.status().failures.contains_key("state");
        if let Some(failure) = failure.as_ref().filter(|_| is_new) {
            tracing::warn!("{failure} ({})", self.path.display());
        }
        self.live.set_failure("state", failure);
    }
}
