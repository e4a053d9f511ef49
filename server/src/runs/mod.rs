//! The runs in the folder of recordings: listing them, and judging each once.
//!
//! A run is a take, with those that resumed it after a restart. It is judged from its files, so
//! that its verdict is the one that `check` gives them.

mod index;
mod outcome;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use jiff::Timestamp;
use parking_lot::Mutex;

pub(crate) use outcome::{Outcome, Word};

use crate::base::threads::spawn;
use crate::import::Log;
use crate::recording::Recorder;
use crate::recording::format::TakeFiles;
use index::Index;

/// Room for all that a large QR code holds.
const MAX_NAME_BYTES: usize = 4096;

pub(crate) fn parse_name(name: &str) -> Result<String, String> {
    match name.len() {
        ..=MAX_NAME_BYTES => Ok(name.to_owned()),
        _ => Err(format!("a run's name has {MAX_NAME_BYTES} bytes at most")),
    }
}

#[derive(Clone)]
pub(crate) struct Run {
    pub name: Option<String>,
    pub started: Timestamp,
    first: TakeFiles,
    sequels: Vec<TakeFiles>,
    /// There is none while it is being recorded or judged.
    pub outcome: Option<Arc<Outcome>>,
    pub is_recording: bool,
}

impl Run {
    pub fn id(&self) -> &str {
        &self.first.stem
    }

    fn last(&self) -> &TakeFiles {
        self.sequels.last().unwrap_or(&self.first)
    }

    pub fn log(&self) -> Log {
        Log {
            path: self.first.events(),
            sequels: self.sequels.iter().map(TakeFiles::events).collect(),
            keeps_runs_apart: true,
            ..Log::default()
        }
    }
}

/// Each of its methods but [`Self::stopping`] waits for the disk.
#[derive(Default)]
pub(crate) struct Runs {
    index: Mutex<Index>,
    stoppings: AtomicUsize,
    is_catching_up: AtomicBool,
}

/// While there is one, a take may look cut off that is only being closed.
pub(crate) struct Stopping(Arc<Runs>);

impl Drop for Stopping {
    fn drop(&mut self) {
        self.0.stoppings.fetch_sub(1, SeqCst);
    }
}

impl Runs {
    pub fn stopping(self: &Arc<Self>) -> Stopping {
        self.stoppings.fetch_add(1, SeqCst);
        Stopping(self.clone())
    }

    /// Those in `folder` that are `wanted`, the newest first. Any without a verdict get one in the background.
    pub fn list(
        self: &Arc<Self>,
        folder: &Path,
        recorder: &Recorder,
        wanted: impl Fn(&Run) -> bool,
    ) -> Vec<Run> {
        let mut index = self.index.lock();
        let runs = index.refreshed(folder);
        let open = recorder.is_active().then(|| recorder.progress().take);
        let is_settled = open != Some(None) && self.stoppings.load(SeqCst) == 0;
        let (open, mut unjudged, mut listed) = (open.flatten(), Vec::new(), Vec::new());
        for run in runs.iter_mut().rev() {
            run.is_recording = open.as_ref() == Some(run.last());
            if run.is_recording {
                run.outcome = None;
            } else if run.outcome.is_none() && is_settled {
                unjudged.push(run.clone());
            }
            if wanted(run) {
                listed.push(run.clone());
            }
        }
        drop(index);
        self.catch_up(unjudged);
        listed
    }

    /// Judges the runs that a crash, a `check` or an earlier Blockgauge left, one at a time.
    fn catch_up(self: &Arc<Self>, unjudged: Vec<Run>) {
        if unjudged.is_empty() || self.is_catching_up.swap(true, SeqCst) {
            return;
        }
        let own = self.clone();
        let started = spawn("runs", move || {
            unjudged.into_iter().for_each(|run| drop(own.judge(run)));
            own.is_catching_up.store(false, SeqCst);
        });
        if let Err(cause) = started {
            tracing::warn!("cannot judge past runs: {cause}");
            self.is_catching_up.store(false, SeqCst);
        }
    }

    /// Judges the run that ended with `take`, unless its files are gone.
    pub fn conclude(&self, take: &TakeFiles) -> Option<Run> {
        let mut index = self.index.lock();
        index.doubt();
        let mut runs = index.refreshed(&take.folder).iter();
        let run = runs.rfind(|run| run.last() == take)?.clone();
        drop(index);
        Some(self.judge(run))
    }

    fn judge(&self, mut run: Run) -> Run {
        (run.outcome, run.is_recording) = (Some(Arc::new(Outcome::of(&run))), false);
        self.index.lock().note(&run);
        run
    }
}
