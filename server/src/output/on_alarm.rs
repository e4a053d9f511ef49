//! Sends a channel's `on_alarm` command when its alarm trips.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::threads::spawn;
use crate::input::{Command, Sources};
use crate::model::config::Rules;
use crate::model::live::Live;

/// The least time between two sendings of one command, so that a flapping alarm cannot flood a
/// device. Trips within it are answered by one more sending at its end.
const GAP: Duration = Duration::from_millis(250);

/// Each command goes out on a thread of its own, so that a stuck port delays no other.
pub(super) struct Trigger {
    live: Arc<Live>,
    sources: Arc<Sources>,
    commands: Mutex<Vec<Command>>,
    /// By the command's name.
    runs: Mutex<BTreeMap<String, Run>>,
}

#[derive(Default)]
struct Run {
    is_sending: bool,
    /// The command to send next, and the channel that asked for it.
    wanted: Option<(Command, Arc<str>)>,
    /// The channel whose sending failed, and why.
    failure: Option<(Arc<str>, String)>,
}

impl Trigger {
    pub fn new(live: Arc<Live>, sources: Arc<Sources>) -> Arc<Self> {
        Arc::new(Self {
            live,
            sources,
            commands: Mutex::default(),
            runs: Mutex::default(),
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
        let mut runs = self.runs.lock();
        let run = runs.entry(name.clone()).or_default();
        run.wanted = Some((command.clone(), channel.clone()));
        if !run.is_sending {
            let trigger = self.clone();
            match spawn("on_alarm", move || trigger.send_while_wanted(&name)) {
                Ok(_) => run.is_sending = true,
                Err(cause) => run.failure = Some(failure_of(command, channel.clone(), &cause)),
            }
        }
    }

    /// Stops showing a failure once somebody has seen the alarm that it belongs to.
    pub fn acknowledge(&self, channel: &str) {
        for run in self.runs.lock().values_mut() {
            if run
                .failure
                .take_if(|(failed, _)| **failed == *channel)
                .is_some()
            {
                self.live.wake();
            }
        }
    }

    /// A command that did not go.
    pub fn failure(&self) -> Option<String> {
        let runs = self.runs.lock();
        runs.values()
            .find_map(|run| Some(run.failure.as_ref()?.1.clone()))
    }

    fn send_while_wanted(&self, name: &str) {
        while let Some((command, channel)) = self.with_run(name, Run::next) {
            let failure = match self.sources.send_blocking(&command) {
                Ok(()) => {
                    tracing::info!("sent {name} for the alarm of {channel}");
                    None
                }
                Err(cause) => Some(failure_of(&command, channel, &cause)),
            };
            let before = self.with_run(name, |run| {
                std::mem::replace(&mut run.failure, failure.clone())
            });
            if let Some((_, text)) = failure.as_ref().filter(|_| before != failure) {
                tracing::error!("{text}");
            }
            self.live.wake();
            std::thread::sleep(GAP);
        }
    }

    fn with_run<R>(&self, name: &str, work: impl FnOnce(&mut Run) -> R) -> R {
        work(self.runs.lock().entry(name.to_owned()).or_default())
    }
}

impl Run {
    fn next(&mut self) -> Option<(Command, Arc<str>)> {
        self.is_sending = self.wanted.is_some();
        self.wanted.take()
    }
}

fn failure_of(command: &Command, channel: Arc<str>, cause: &str) -> (Arc<str>, String) {
    (channel, format!("{} not sent: {cause}", command.name))
}
