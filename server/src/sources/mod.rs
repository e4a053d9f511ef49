//! Where measurements come from: UDP, serial ports, standard input and MQTT.
//!
//! Each source has a thread, which takes the bench's lock once for each batch that it reads.

mod command;
mod intake;
mod mqtt;
mod rate;
mod report;
mod running;
mod serial;
mod stdin;
mod udp;

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;

pub use report::{Reject, SourceKind, SourceReport, SourceState, Summary, Tally};
pub use serial::{PortInfo, open_port, ports};

use crate::config::{Command, Config};
use crate::live::Live;
use intake::Context;
use running::{Roster, Running};
use serial::Control;

/// All the sources of a daemon. Dropping it stops them, but for standard input.
pub struct Sources {
    context: Context,
    running: Mutex<Running>,
    /// Apart from `running`, so that drawing never waits for a source to start or stop.
    roster: Mutex<Arc<Roster>>,
}

impl Sources {
    /// No sources yet, ready to feed `live`.
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            context: Context::new(live),
            running: Mutex::default(),
            roster: Mutex::default(),
        }
    }

    /// Starts, stops and restarts sources to match `config`, and leaves the unchanged ones alone.
    ///
    /// A UDP address that cannot be had is an error, and is listed as lost; the rest is applied.
    pub fn apply(&self, config: &Config) -> Result<(), String> {
        self.change(|running| running.apply(&self.context, config))
    }

    /// Reads standard input too.
    pub fn read_stdin(&self) -> Result<(), String> {
        self.change(|running| running.read_stdin(&self.context))
    }

    /// Blocks until each serial port has been tried, so that what is written next is read whole.
    pub fn wait_until_tried(&self) {
        for port in &self.roster().ports {
            port.control.wait_until_granted().ok();
        }
    }

    /// The addresses that are listened on, with their real ports.
    pub fn udp_addresses(&self) -> Vec<SocketAddr> {
        self.roster().udp_addresses.clone()
    }

    /// Each source in full.
    pub fn reports(&self) -> Vec<SourceReport> {
        self.roster()
            .intakes
            .iter()
            .map(|intake| intake.report())
            .collect()
    }

    /// What the bottom row and the totals need.
    pub fn summary(&self) -> Summary {
        let mut summary = self.context.totals();
        for intake in &self.roster().intakes {
            intake.add_to(&mut summary);
        }
        summary
    }

    /// Whether a serial source has this name or path.
    pub fn has_port(&self, name: &str) -> bool {
        self.port(name).is_ok()
    }

    /// Closes a serial port for another program to use, and returns once it is free.
    pub async fn release(&self, name: &str) -> Result<(), String> {
        let port = self.port(name)?;
        off_runtime(move || port.release()).await
    }

    /// Opens a released port again. One that is missing is retried like any lost port.
    pub async fn take(&self, name: &str) -> Result<(), String> {
        let port = self.port(name)?;
        off_runtime(move || port.take()).await
    }

    /// Sends a command, and says why if it did not go.
    pub async fn send(&self, command: &Command) -> Result<(), String> {
        let (roster, command) = (self.roster(), command.clone());
        off_runtime(move || command::send(&command, &roster)).await
    }

    /// [`Self::send`], for a thread that may wait.
    pub(crate) fn send_blocking(&self, command: &Command) -> Result<(), String> {
        command::send(command, &self.roster())
    }

    fn port(&self, name: &str) -> Result<Arc<Control>, String> {
        self.roster().port(name).cloned()
    }

    fn roster(&self) -> Arc<Roster> {
        self.roster.lock().clone()
    }

    fn change(
        &self,
        change: impl FnOnce(&mut Running) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut running = self.running.lock();
        let outcome = change(&mut running);
        *self.roster.lock() = Arc::new(running.roster());
        self.context.live.wake();
        outcome
    }
}

/// Starts a named thread.
pub(crate) fn spawn(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> Result<JoinHandle<()>, String> {
    let thread = std::thread::Builder::new()
        .name(name.to_owned())
        .spawn(work);
    thread.map_err(|error| format!("cannot start the {name} thread: {error}"))
}

async fn off_runtime(
    work: impl FnOnce() -> Result<(), String> + Send + 'static,
) -> Result<(), String> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| error.to_string())?
}
