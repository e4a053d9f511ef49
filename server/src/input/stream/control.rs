//! What a stream's thread shares with those who release it, take it and write to it.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// How long anyone waits for the thread to carry out a wish.
const MAX_WAIT: Duration = Duration::from_secs(3);

/// What the thread should do with its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wish {
    Hold,
    Release,
    Stop,
}

struct Wishes {
    wanted: Wish,
    /// The last one carried out. A failed attempt to open the port counts for `Hold`.
    granted: Option<Wish>,
}

pub struct Control {
    name: Arc<str>,
    wishes: Mutex<Wishes>,
    changed: Condvar,
    writer: Mutex<Option<Box<dyn Write + Send>>>,
    commands_sent: AtomicUsize,
}

/// Commands fail once this is dropped.
pub struct Opened<'a>(&'a Control);

impl Drop for Opened<'_> {
    fn drop(&mut self) {
        self.0.set_writer(None);
    }
}

impl Control {
    /// For one of the connections that a listener has accepted.
    pub fn of_peer(name: Arc<str>) -> Self {
        Self::new(name, Wish::Hold)
    }

    pub(super) fn new(name: Arc<str>, wanted: Wish) -> Self {
        Self {
            name,
            wishes: Mutex::new(Wishes {
                wanted,
                granted: None,
            }),
            changed: Condvar::new(),
            writer: Mutex::new(None),
            commands_sent: AtomicUsize::new(0),
        }
    }

    /// Closes the port, and returns once it is free.
    pub fn release(&self) -> Result<(), String> {
        self.wish(Wish::Release);
        self.wait_until_granted()
    }

    /// Opens the port again, and returns once that has been tried.
    pub fn take(&self) -> Result<(), String> {
        self.wish(Wish::Hold);
        self.wait_until_granted()
    }

    /// Ends its thread for good.
    pub fn stop(&self) {
        self.wish(Wish::Stop);
    }

    /// Whether its thread should keep the port open.
    pub fn is_held(&self) -> bool {
        self.wanted() == Wish::Hold
    }

    /// Says that the port is open, and gives the way for commands until the guard is dropped.
    pub fn open(&self, writer: Box<dyn Write + Send>) -> Opened<'_> {
        self.set_writer(Some(writer));
        self.grant(Wish::Hold);
        Opened(self)
    }

    /// Sleeps until the port is no longer wanted, or `at_most` has passed.
    pub fn rest_while_held(&self, at_most: Duration) {
        self.rest(Wish::Hold, at_most);
    }

    /// Writes a command to the port.
    pub fn send(&self, bytes: &[u8]) -> Result<(), String> {
        // Counted first, so that the poller knows of the command before its reply can come.
        self.commands_sent.fetch_add(1, Ordering::SeqCst);
        self.write(bytes)
    }

    pub fn wait_until_granted(&self) -> Result<(), String> {
        let mut wishes = self.wishes.lock();
        let is_open = |wishes: &mut Wishes| wishes.granted != Some(wishes.wanted);
        let wait = self
            .changed
            .wait_while_until(&mut wishes, is_open, Instant::now() + MAX_WAIT);
        if wait.timed_out() {
            return Err(format!("the driver of {} does not answer", self.name));
        }
        Ok(())
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), String> {
        let name = &self.name;
        match &mut *self.writer.lock() {
            Some(port) => port
                .write_all(bytes)
                .map_err(|error| format!("cannot write to {name}: {error}")),
            None if self.wanted() == Wish::Release => Err(format!("{name} is released")),
            None => Err(format!("{name} is not connected")),
        }
    }

    pub(super) fn set_writer(&self, port: Option<Box<dyn Write + Send>>) {
        *self.writer.lock() = port;
    }

    /// The commands sent since this was last asked.
    pub(super) fn take_commands_sent(&self) -> usize {
        self.commands_sent.swap(0, Ordering::SeqCst)
    }

    pub(super) fn wanted(&self) -> Wish {
        self.wishes.lock().wanted
    }

    /// Nothing overrides `Stop`.
    pub(super) fn wish(&self, wanted: Wish) {
        let mut wishes = self.wishes.lock();
        if wishes.wanted != Wish::Stop {
            wishes.wanted = wanted;
        }
        self.changed.notify_all();
    }

    pub(super) fn grant(&self, granted: Wish) {
        self.wishes.lock().granted = Some(granted);
        self.changed.notify_all();
    }

    /// Sleeps until the wish is no longer `present`, or `at_most` has passed.
    pub(super) fn rest(&self, present: Wish, at_most: Duration) {
        let is_same = |wishes: &mut Wishes| wishes.wanted == present;
        self.changed
            .wait_while_for(&mut self.wishes.lock(), is_same, at_most);
    }
}
