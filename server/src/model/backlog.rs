//! What has reached the computer and not yet the bench.
//!
//! After a stall, whoever wakes first must not let delays run out and channels fall silent while
//! the samples that say otherwise are waiting in a socket.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use slab::Slab;

use crate::base::clock::Moment;

const LOOK_EVERY: Duration = Duration::from_millis(5);
/// Longer than the kernel's count of losses may go unread.
const CATCHING_UP: Duration = Duration::from_millis(600);

/// A queue whose entries have the time of their arrival.
pub trait Backlog: Send + Sync {
    /// If anything is waiting, a moment before which none of it arrived. It must not block.
    fn waiting_since(&self) -> Option<Moment>;

    /// Whether it may have lost something that is yet to be counted.
    fn may_have_lost(&self) -> bool {
        false
    }
}

#[derive(Clone, Default)]
pub struct Backlogs(Arc<Mutex<Slab<Arc<dyn Backlog>>>>);

/// Keeps a [`Backlog`] listed until it is dropped.
pub struct Listing(Backlogs, usize);

impl Backlogs {
    pub fn list(&self, backlog: Arc<dyn Backlog>) -> Listing {
        Listing(self.clone(), self.0.lock().insert(backlog))
    }

    /// How far time may pass without overtaking a sample.
    pub fn taken_until(&self, now: Moment) -> Moment {
        let all = self.0.lock();
        let waiting = all.iter().filter_map(|(_, it)| it.waiting_since());
        waiting.fold(now, Moment::min)
    }

    /// Waits, though not for long, until all that arrived by `now` has been taken or counted as lost.
    pub async fn caught_up(&self, now: Moment) {
        let may_have_lost = || self.0.lock().iter().any(|(_, it)| it.may_have_lost());
        let waiting = async {
            // A serial port's thread gets its turn too.
            tokio::time::sleep(LOOK_EVERY).await;
            while self.taken_until(now) < now || may_have_lost() {
                tokio::time::sleep(LOOK_EVERY).await;
            }
        };
        // A flood never lets up.
        let _ = tokio::time::timeout(CATCHING_UP, waiting).await;
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.0.0.lock().remove(self.1);
    }
}
