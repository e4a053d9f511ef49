//! Loads a log into a history for a replay. Unlike live data a log can wait for the disk, so it is never thinned.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::History;
use super::capture::{Batch, Capture, USUAL_ROWS};
use super::collector::GATHER_EVERY;
use crate::base::clock::Moment;
use crate::model::bench::Bench;

pub(crate) struct Filling {
    history: Arc<History>,
    batch: Batch,
}

impl Filling {
    /// Starts capturing `bench`, into which the log is about to be played.
    pub fn new(history: Arc<History>, bench: &mut Bench) -> Self {
        Capture::add_to(bench, usize::MAX, None);
        Self {
            history,
            batch: Batch::default(),
        }
    }

    pub fn step(&mut self, bench: &mut Bench, now: Moment) {
        if bench
            .observer()
            .is_some_and(|capture: &mut Capture| capture.waiting() >= USUAL_ROWS / 2)
        {
            self.take(bench, now, false);
        }
    }

    pub fn end(mut self, bench: &mut Bench, now: Moment) {
        self.take(bench, now, true);
    }

    fn take(&mut self, bench: &mut Bench, now: Moment, is_last: bool) {
        let history = &self.history;
        Capture::take(bench, now, &mut self.batch, usize::MAX, is_last);
        history.absorb(&mut self.batch, |name| bench.gauge(name, now));
        let mut recent = history.recent.lock();
        while history.is_write_due(&recent)
            && !history.is_finished.load(Relaxed)
            && !history.status.lock().is_failing
        {
            history.has_written.wait_for(&mut recent, GATHER_EVERY);
        }
    }
}
