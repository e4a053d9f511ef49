//! Sends a channel's `on_alarm` command when its alarm trips.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::threads::spawn;
use crate::input::{Command, Sources};
use crate::model::config::Rules;
use crate::model::live::Live;

/// The least time between two sends of one command, so that a flapping alarm cannot flood a device.
/// Trips within it are merged into one more send at its end.
const GAP: Duration = Duration::from_millis(250);

/// Sends `on_alarm` commands, each on a thread of its own, so that a stuck port delays no other.
pub(super) struct AlarmCommands {
    live: Arc<Live>,
    sources: Arc<Sources>,
    commands: Mutex<Vec<Command>>,
    /// The state of each command, by its name.
    states: Mutex<BTreeMap<String, CommandState>>,
    /// Locked while a configuration change is being applied.
    pub reconfiguring: Mutex<()>,
}

#[derive(Default)]
struct CommandState {
    is_sending: bool,
    /// The command to send next, and the channel that asked for it.
    pending: Option<(Command, Arc<str>)>,
    /// The channel whose sending failed, and why.
    failure: Option<(Arc<str>, String)>,
}

impl AlarmCommands {
    pub fn new(live: Arc<Live>, sources: Arc<Sources>) -> Arc<Self> {
        Arc::new(Self {
            live,
            sources,
            commands: Mutex::default(),
            states: Mutex::default(),
            reconfiguring: Mutex::default(),
        })
    }

    pub fn set_commands(&self, commands: &[Command]) {
        *self.commands.lock() = commands.to_vec();
    }

    /// Sends the command of `channel`, if it has one.
    pub fn fire(self: &Arc<Self>, channel: &Arc<str>, rules: &Rules) {
        let Some(name) = rules.settings_for(channel).on_alarm else {
            return;
        };
        let commands = self.commands.lock();
        let Some(command) = commands.iter().find(|command| command.name == name) else {
            return;
        };
        let mut states = self.states.lock();
        let state = states.entry(name.clone()).or_default();
        state.pending = Some((command.clone(), channel.clone()));
        if !state.is_sending {
            let alarm_commands = self.clone();
            match spawn("on_alarm", move || alarm_commands.send_pending(&name)) {
                Ok(_) => state.is_sending = true,
                Err(cause) => state.failure = Some(failure_of(command, channel.clone(), &cause)),
            }
        }
    }

    /// Stops showing a failure once somebody has seen the alarm that it belongs to.
    pub fn acknowledge(&self, channel: &str) {
        for state in self.states.lock().values_mut() {
            if state
                .failure
                .take_if(|(failed, _)| **failed == *channel)
                .is_some()
            {
                self.live.wake();
            }
        }
    }

    /// Describes a command that could not be sent.
    pub fn failure(&self) -> Option<String> {
        let states = self.states.lock();
        states
            .values()
            .find_map(|state| Some(state.failure.as_ref()?.1.clone()))
    }

    fn send_pending(&self, name: &str) {
        while let Some((command, channel)) = self.with_state(name, CommandState::next) {
            let failure = match self.send(&command) {
                Ok(()) => {
                    tracing::info!("sent {name} for the alarm of {channel}");
                    None
                }
                Err(cause) => Some(failure_of(&command, channel, &cause)),
            };
            let before = self.with_state(name, |state| {
                std::mem::replace(&mut state.failure, failure.clone())
            });
            if let Some((_, text)) = failure.as_ref().filter(|_| before != failure) {
                tracing::error!("{text}");
            }
            self.live.wake();
            std::thread::sleep(GAP);
        }
    }

    /// Sends at once. If that fails during a configuration change, which may be about to open the
    /// command's port, it tries again when the change is complete.
    fn send(&self, command: &Command) -> Result<(), String> {
        let is_reconfiguring = self.reconfiguring.is_locked();
        match self.sources.send_blocking(command) {
            Err(_) if is_reconfiguring => {
                drop(self.reconfiguring.lock());
                self.sources.send_blocking(command)
            }
            outcome => outcome,
        }
    }

    fn with_state<R>(&self, name: &str, work: impl FnOnce(&mut CommandState) -> R) -> R {
        work(self.states.lock().entry(name.to_owned()).or_default())
    }
}

impl CommandState {
    fn next(&mut self) -> Option<(Command, Arc<str>)> {
        self.is_sending = self.pending.is_some();
        self.pending.take()
    }
}

fn failure_of(command: &Command, channel: Arc<str>, cause: &str) -> (Arc<str>, String) {
    (channel, format!("{} not sent: {cause}", command.name))
}
