//! Lets other threads release a stream's port, reopen it and write commands to it.
//!
//! Only the stream's own thread opens and closes the port. Others post a request, and wait for that
//! thread to confirm it.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// How long a caller waits for the stream's thread to carry out a request.
const MAX_WAIT: Duration = Duration::from_secs(3);
/// Bounds the list of commands on a stream that is not polled.
const MAX_COMMANDS_KEPT: usize = 256;

/// What the thread should do with its port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PortRequest {
    Open,
    Release,
    Stop,
}

struct Requests {
    wanted: PortRequest,
    /// The last request that was carried out. A failed attempt to open the port confirms `Open`
    /// too.
    confirmed: Option<PortRequest>,
}

/// The state that a stream's thread shares with other threads.
pub struct StreamControl {
    name: Mutex<Arc<str>>,
    requests: Mutex<Requests>,
    changed: Condvar,
    writer: Mutex<Option<Box<dyn Write + Send>>>,
    /// The latest commands, until a poller takes them.
    commands_sent: Mutex<VecDeque<Vec<u8>>>,
}

/// Removes the stream's writer when it is dropped, so that later commands fail.
pub struct WriterGuard<'a>(&'a StreamControl);

impl Drop for WriterGuard<'_> {
    fn drop(&mut self) {
        self.0.set_writer(None);
    }
}

impl StreamControl {
    /// Creates the control of one connection that a TCP listener has accepted.
    pub fn for_peer(name: Arc<str>) -> Self {
        Self::new(name, PortRequest::Open)
    }

    pub(super) fn new(name: Arc<str>, wanted: PortRequest) -> Self {
        Self {
            name: Mutex::new(name),
            requests: Mutex::new(Requests {
                wanted,
                confirmed: None,
            }),
            changed: Condvar::new(),
            writer: Mutex::new(None),
            commands_sent: Mutex::default(),
        }
    }

    /// Changes the name that its errors use.
    pub fn rename(&self, name: Arc<str>) {
        *self.name.lock() = name;
    }

    /// Closes the port, and returns once it is free.
    pub fn release(&self) -> Result<(), String> {
        self.request(PortRequest::Release);
        self.wait_until_confirmed()
    }

    /// Opens the port again, and returns once that has been tried.
    pub fn take(&self) -> Result<(), String> {
        self.request(PortRequest::Open);
        self.wait_until_confirmed()
    }

    /// Ends the stream's thread for good.
    pub fn stop(&self) {
        self.request(PortRequest::Stop);
    }

    /// Returns whether the stream's thread should keep the port open.
    pub fn should_stay_open(&self) -> bool {
        self.wanted() == PortRequest::Open
    }

    /// Confirms that the port is open. Commands go to `writer` until the guard is dropped.
    pub fn open(&self, writer: Box<dyn Write + Send>) -> WriterGuard<'_> {
        self.set_writer(Some(writer));
        self.confirm(PortRequest::Open);
        WriterGuard(self)
    }

    /// Sleeps until the port should be closed, or `at_most` has passed.
    pub fn sleep_while_open(&self, at_most: Duration) {
        self.sleep_while(PortRequest::Open, at_most);
    }

    /// Writes a command to the port.
    pub fn send(&self, bytes: &[u8]) -> Result<(), String> {
        // Listed first, so that the poller knows of the command before its reply can come.
        let mut commands = self.commands_sent.lock();
        commands.truncate(MAX_COMMANDS_KEPT - 1);
        commands.push_front(bytes.to_vec());
        drop(commands);
        self.write(bytes)
    }

    /// Blocks until the latest request has been carried out.
    pub fn wait_until_confirmed(&self) -> Result<(), String> {
        let mut requests = self.requests.lock();
        let is_open = |requests: &mut Requests| requests.confirmed != Some(requests.wanted);
        let wait = self
            .changed
            .wait_while_until(&mut requests, is_open, Instant::now() + MAX_WAIT);
        if wait.timed_out() {
            return Err(format!(
                "the driver of {} does not answer",
                self.name.lock()
            ));
        }
        Ok(())
    }

    /// Writes bytes that are not a command, such as a query.
    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), String> {
        let name = self.name.lock().clone();
        match &mut *self.writer.lock() {
            Some(port) => port
                .write_all(bytes)
                .map_err(|error| format!("cannot write to {name}: {error}")),
            None if self.wanted() == PortRequest::Release => Err(format!("{name} is released")),
            None => Err(format!("{name} is not connected")),
        }
    }

    pub(super) fn set_writer(&self, port: Option<Box<dyn Write + Send>>) {
        *self.writer.lock() = port;
    }

    /// Returns the commands that were sent since the last call.
    pub(super) fn take_commands_sent(&self) -> VecDeque<Vec<u8>> {
        std::mem::take(&mut self.commands_sent.lock())
    }

    pub(super) fn wanted(&self) -> PortRequest {
        self.requests.lock().wanted
    }

    /// Posts a request. Nothing overrides `Stop`.
    pub(super) fn request(&self, wanted: PortRequest) {
        let mut requests = self.requests.lock();
        if requests.wanted != PortRequest::Stop {
            requests.wanted = wanted;
        }
        self.changed.notify_all();
    }

    pub(super) fn confirm(&self, confirmed: PortRequest) {
        self.requests.lock().confirmed = Some(confirmed);
        self.changed.notify_all();
    }

    /// Sleeps until the request differs from `present`, or `at_most` has passed.
    pub(super) fn sleep_while(&self, present: PortRequest, at_most: Duration) {
        let is_same = |requests: &mut Requests| requests.wanted == present;
        self.changed
            .wait_while_for(&mut self.requests.lock(), is_same, at_most);
    }
}
