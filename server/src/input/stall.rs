//! Detects when the whole daemon has stalled: stopped, swapped out or asleep.
//!
//! A thread that waits for bytes cannot tell a stall from silence, so a watchdog thread ticks
//! regularly, and a long gap between two ticks is a stall.

use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::model::bench::Stall;
use crate::model::live::Live;

const TICK: Duration = Duration::from_millis(100);
/// Shorter gaps are ordinary scheduling delays on a busy computer.
const SHORTEST_STALL: Duration = Duration::from_millis(500);

/// Returns the stall from `from` to `to`, if that is long enough to be one.
pub(super) fn between(from: Moment, to: Moment) -> Option<Stall> {
    (to - from >= SHORTEST_STALL).then_some(Stall { from, to })
}

/// The watchdog. It starts only once a source needs it, so a daemon that reads only UDP, which the
/// kernel dates, is not woken.
pub(super) struct StallDetector {
    live: Arc<Live>,
    started: Once,
    ticks: Mutex<Ticks>,
}

#[derive(Default)]
struct Ticks {
    last: Option<Moment>,
    last_stall: Option<Stall>,
}

impl StallDetector {
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            live,
            started: Once::new(),
            ticks: Mutex::default(),
        }
    }

    /// Starts the watchdog thread, unless it already runs.
    pub fn start(self: &Arc<Self>) {
        self.started.call_once(|| {
            let stall_detector = Arc::downgrade(self);
            self.ticks.lock().last = Some(self.live.now());
            if let Err(cause) = spawn("pulse", move || keep_ticking(&stall_detector)) {
                self.ticks.lock().last = None;
                tracing::warn!("stalls will not be noticed: {cause}");
            }
        });
    }

    /// Returns the last stall. The call also counts as a tick, so a reader that wakes before the
    /// watchdog still sees the stall.
    pub fn last_stall(&self) -> Option<Stall> {
        let (ticks, now) = (&mut *self.ticks.lock(), self.live.now());
        let last = std::mem::replace(ticks.last.as_mut()?, now);
        ticks.last_stall = between(last, now).or(ticks.last_stall);
        ticks.last_stall
    }
}

fn keep_ticking(stall_detector: &Weak<StallDetector>) {
    while stall_detector
        .upgrade()
        .map(|stall_detector| stall_detector.last_stall())
        .is_some()
    {
        std::thread::sleep(TICK);
    }
}
