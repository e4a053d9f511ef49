//! Tracks samples that have reached the computer but not yet the bench.
//!
//! After a stall, the first thread to wake must not expire delays or declare channels silent while
//! the samples that would prevent that are still queued in a socket.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use slab::Slab;

use crate::base::clock::Moment;

const LOOK_EVERY: Duration = Duration::from_millis(5);
/// The longest wait in `caught_up`. It exceeds the interval at which the kernel's drop count is
/// read.
const CATCHING_UP: Duration = Duration::from_millis(600);

/// A queue whose entries have the time of their arrival.
pub trait Backlog: Send + Sync {
    /// Returns a lower bound on the arrival time of what is queued, if anything is. It must not
    /// block.
    fn waiting_since(&self) -> Option<Moment>;

    /// Whether it may have lost something that is yet to be counted.
    fn may_have_lost(&self) -> bool {
        false
    }
}

type Queues = Arc<Mutex<Slab<Arc<dyn Backlog>>>>;

#[derive(Default)]
pub struct Backlogs {
    queues: Queues,
    is_urgent: AtomicBool,
}

/// Keeps a [`Backlog`] listed until it is dropped.
pub struct Registration(Queues, usize);

impl Backlogs {
    pub fn list(&self, backlog: Arc<dyn Backlog>) -> Registration {
        Registration(self.queues.clone(), self.queues.lock().insert(backlog))
    }

    /// Says whether a command may be waiting for a sample, so that sources should not let samples gather.
    pub fn set_urgent(&self, is_urgent: bool) {
        self.is_urgent.store(is_urgent, Relaxed);
    }

    pub fn is_urgent(&self) -> bool {
        self.is_urgent.load(Relaxed)
    }

    /// Returns how far the bench's time may advance without overtaking a queued sample.
    pub fn taken_until(&self, now: Moment) -> Moment {
        let all = self.queues.lock();
        let waiting = all.iter().filter_map(|(_, it)| it.waiting_since());
        waiting.fold(now, Moment::min)
    }

    /// Waits, though not for long, until all that arrived by `now` has been taken or counted as lost.
    pub async fn caught_up(&self, now: Moment) {
        let may_have_lost = || self.queues.lock().iter().any(|(_, it)| it.may_have_lost());
        let waiting = async {
            // A serial port's thread gets its turn too.
            tokio::time::sleep(LOOK_EVERY).await;
            while self.taken_until(now) < now || may_have_lost() {
                tokio::time::sleep(LOOK_EVERY).await;
            }
        };
        // Under a flood the queues never empty, so the wait is bounded.
        let _ = tokio::time::timeout(CATCHING_UP, waiting).await;
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.lock().remove(self.1);
    }
}
