//! The boards' share of the status line, which names the failure of the first board that has one.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::model::live::Live;

/// The current failures, by the order in which their boards were started.
pub(super) type Failures = Arc<Mutex<BTreeMap<u64, String>>>;

/// One board's entry in [`Failures`]. Dropping it clears the entry.
pub(super) struct FailureSlot {
    live: Arc<Live>,
    all: Failures,
    board: u64,
}

impl FailureSlot {
    pub fn new(live: Arc<Live>, all: Failures) -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let board = STARTED.fetch_add(1, Ordering::Relaxed);
        Self { live, all, board }
    }

    pub fn set(&self, failure: Option<String>) {
        let mut all = self.all.lock();
        match failure {
            Some(failure) => all.insert(self.board, format!("LCD {failure}")),
            None => all.remove(&self.board),
        };
        self.live.set_failure("lcd", all.values().next().cloned());
    }
}

impl Drop for FailureSlot {
    fn drop(&mut self) {
        self.set(None);
    }
}
