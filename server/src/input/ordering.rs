//! Keeps the commands to each device in the order in which they were given.
//!
//! A request can be delayed on its way, and arrive after a later one or after an alarm's command.
//! It is then refused, since a throttle value that follows Stop would start the motor again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

/// When a command was given, and how.
#[derive(Clone, Copy, Debug)]
pub struct Issued {
    pub at: Instant,
    /// Whether `at` is the time of a person's act or of an alarm, and not just a request's arrival.
    pub is_dated: bool,
    pub has_value: bool,
}

/// Why a command did not reach its device.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("it was delayed, and a later command has gone to the device first")]
    Overtaken,
    #[error("{0}")]
    Failed(String),
}

/// The order of the commands to each device, by the device's address.
#[derive(Default)]
pub(super) struct CommandOrders(Mutex<HashMap<String, Arc<CommandOrder>>>);

impl CommandOrders {
    pub fn of(&self, address: String) -> Arc<CommandOrder> {
        self.0.lock().entry(address).or_default().clone()
    }
}

/// The order of the commands to one device.
#[derive(Default)]
pub(super) struct CommandOrder {
    latest: Mutex<Latest>,
    /// Held from the check of a command until it has been written.
    writing: Mutex<()>,
}

#[derive(Default)]
struct Latest {
    of_all: Option<Instant>,
    dated: Option<Instant>,
}

impl Latest {
    fn note(&mut self, issued: Issued) {
        self.of_all = self.of_all.max(Some(issued.at));
        if issued.is_dated {
            self.dated = self.dated.max(Some(issued.at));
        }
    }

    fn overtakes(&self, issued: Issued) -> bool {
        // A program that keeps sending must not lock out the Stop button of a distant viewer.
        let latest = if issued.has_value {
            self.of_all
        } else {
            self.dated
        };
        latest > Some(issued.at)
    }
}

impl CommandOrder {
    /// Calls `write`, unless a command that was given later has gone first.
    pub fn send(
        &self,
        issued: Issued,
        write: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), SendError> {
        let _writing = self.writing.lock();
        let mut latest = self.latest.lock();
        if latest.overtakes(issued) {
            return Err(SendError::Overtaken);
        }
        latest.note(issued);
        drop(latest);
        write().map_err(SendError::Failed)
    }

    /// Calls `write` for an alarm's command, which is never refused, and overtakes all that wait.
    pub fn send_for_alarm(&self, write: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
        self.latest.lock().note(Issued {
            at: Instant::now(),
            is_dated: true,
            has_value: false,
        });
        let _writing = self.writing.lock();
        write()
    }

    /// Calls `write` for a test's command. It overtakes none, since any other command ends the test.
    pub fn send_for_test<R>(&self, write: impl FnOnce() -> R) -> R {
        let _writing = self.writing.lock();
        write()
    }
}
