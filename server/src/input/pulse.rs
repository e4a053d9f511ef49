//! Notices when the whole daemon stood still: stopped, swapped out or asleep.
//!
//! A thread that waits for bytes cannot tell that from silence.

use std::sync::{Arc, Once, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::model::bench::Stall;
use crate::model::live::Live;

const BEAT: Duration = Duration::from_millis(100);
/// A busy computer keeps a thread waiting for less.
const SHORTEST_STALL: Duration = Duration::from_millis(500);

/// The stall from `from` to `to`, if that is long enough to be one.
pub(super) fn stall(from: Moment, to: Moment) -> Option<Stall> {
    (to - from >= SHORTEST_STALL).then_some(Stall { from, to })
}

/// It beats only once a source needs it, so a daemon that reads only UDP sleeps undisturbed.
pub(super) struct StallDetector {
    live: Arc<Live>,
    started: Once,
    beats: Mutex<Beats>,
}

#[derive(Default)]
struct Beats {
    last: Option<Moment>,
    last_stall: Option<Stall>,
}

impl StallDetector {
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            live,
            started: Once::new(),
            beats: Mutex::default(),
        }
    }

    pub fn start(self: &Arc<Self>) {
        self.started.call_once(|| {
            let pulse = Arc::downgrade(self);
            self.beats.lock().last = Some(self.live.now());
            if let Err(cause) = spawn("pulse", move || keep_beating(&pulse)) {
                self.beats.lock().last = None;
                tracing::warn!("stalls will not be noticed: {cause}");
            }
        });
    }

    /// The last stall, which may end only now, if the caller is the first to wake from it.
    pub fn last_stall(&self) -> Option<Stall> {
        let (beats, now) = (&mut *self.beats.lock(), self.live.now());
        let last = std::mem::replace(beats.last.as_mut()?, now);
        beats.last_stall = stall(last, now).or(beats.last_stall);
        beats.last_stall
    }
}

fn keep_beating(pulse: &Weak<StallDetector>) {
    while pulse.upgrade().map(|pulse| pulse.last_stall()).is_some() {
        std::thread::sleep(BEAT);
    }
}
