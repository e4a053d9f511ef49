//! The bench of a running daemon, shared by the sources that feed it and the tasks that show it.

use std::sync::OnceLock;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};

use crate::base::clock::Moment;
use crate::model::backlog::Backlogs;
use crate::model::bench::{AlarmEvent, Bench};
use crate::model::status::StatusLine;

/// Enough for every channel of a full table to trip and clear in one batch.
const EVENT_BACKLOG: usize = 8192;

/// Tells the time of a run. A replay brings its own.
pub trait Clock: Send + Sync {
    /// The present moment.
    fn now(&self) -> Moment;
}

/// Real time, from this instant on.
impl Clock for Instant {
    fn now(&self) -> Moment {
        Moment::START + self.elapsed()
    }
}

/// Real time that also counts while the computer sleeps, so that values age and times stay true.
#[cfg(unix)] // Elsewhere this is the standard type.
impl Clock for boot_time::Instant {
    fn now(&self) -> Moment {
        Moment::START + self.elapsed()
    }
}

/// A [`Bench`] behind the daemon's one lock, which is taken for a batch and never for a sample.
pub struct Live {
    bench: Mutex<Bench>,
    clock: Box<dyn Clock>,
    pub(crate) backlogs: Backlogs,
    status: Mutex<StatusLine>,
    changed: Notify,
    /// Created for the first subscriber, because it allocates its whole capacity at once.
    events: OnceLock<broadcast::Sender<AlarmEvent>>,
    memory_revision: watch::Sender<u64>,
}

impl Live {
    /// Runs `bench` on `clock`.
    pub fn new(bench: Bench, clock: impl Clock + 'static) -> Self {
        Self {
            memory_revision: watch::Sender::new(bench.memory_revision()),
            bench: Mutex::new(bench),
            clock: Box::new(clock),
            backlogs: Backlogs::default(),
            status: Mutex::default(),
            changed: Notify::new(),
            events: OnceLock::new(),
        }
    }

    /// The present moment.
    pub fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Changes the bench, and wakes the screen.
    pub fn update<R>(&self, change: impl FnOnce(&mut Bench, Moment) -> R) -> R {
        let result = self.locked(change);
        self.wake();
        result
    }

    /// Looks at the bench as it is now, with its timers run.
    pub fn read<R>(&self, look: impl FnOnce(&Bench, Moment) -> R) -> R {
        self.locked(|bench, now| {
            bench.advance(self.backlogs.taken_until(now));
            look(bench, now)
        })
    }

    /// Runs `work` on the bench without waking the screen, for work that changes nothing visible.
    pub(crate) fn visit<R>(&self, work: impl FnOnce(&mut Bench, Moment) -> R) -> R {
        self.locked(work)
    }

    fn locked<R>(&self, work: impl FnOnce(&mut Bench, Moment) -> R) -> R {
        let mut bench = self.bench.lock();
        let result = work(&mut bench, self.clock.now());
        for event in bench.take_events() {
            // It fails only when nobody listens.
            self.events.get().map(|events| events.send(event));
        }
        let revision = bench.memory_revision();
        self.memory_revision
            .send_if_modified(|known| std::mem::replace(known, revision) != revision);
        result
    }

    /// Returns a copy of the posted status.
    pub fn status(&self) -> StatusLine {
        self.status.lock().clone()
    }

    /// Changes the posted status, and wakes the screen.
    pub fn post_status(&self, change: impl FnOnce(&mut StatusLine)) {
        change(&mut self.status.lock());
        self.wake();
    }

    /// Posts the failure of one `part` of the daemon, or clears it with `None`.
    pub fn set_failure(&self, part: &'static str, failure: Option<String>) {
        self.post_status(|status| {
            match failure {
                Some(failure) => status.failures.insert(part, failure),
                None => status.failures.remove(part),
            };
        });
    }

    /// Requests a redraw, after a change to something on the screen other than the bench.
    pub fn wake(&self) {
        self.changed.notify_one();
    }

    /// Waits for a change. Only the task that draws may call it.
    pub(crate) async fn changed(&self) {
        self.changed.notified().await;
    }

    /// Alarm events from now on.
    pub fn events(&self) -> broadcast::Receiver<AlarmEvent> {
        let events = self
            .events
            .get_or_init(|| broadcast::Sender::new(EVENT_BACKLOG));
        events.subscribe()
    }

    /// Follows [`Bench::memory_revision`].
    pub fn memory_revision(&self) -> watch::Receiver<u64> {
        self.memory_revision.subscribe()
    }
}
