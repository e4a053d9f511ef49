//! What has reached the computer and not yet the bench.
//!
//! After a stall, whoever wakes first must not let delays run out and channels fall silent while
//! the samples that say otherwise are waiting in a socket.

use std::sync::Arc;

use parking_lot::Mutex;
use slab::Slab;

use crate::base::clock::Moment;

/// A queue whose entries have the time of their arrival.
pub trait Backlog: Send + Sync {
    /// If anything is waiting, a moment before which none of it arrived. It must not block.
    fn waiting_since(&self) -> Option<Moment>;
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
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.0.0.lock().remove(self.1);
    }
}
