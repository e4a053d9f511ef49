//! A test's commands as they were when it started, so that an edit of the bench file changes neither what they say
//! nor which device gets them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::keys;
use crate::input::{Command, Destination, Source, Sources};
use crate::model::bench::{Bench, Memory};
use crate::model::config::{SendCommand, Test};
use crate::model::live::Live;
use crate::setup::Setup;

/// The device that a command goes to.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Device {
    pub to: Destination,
    /// The port or the address of the source that `to` named. It outlasts a change of the source's name.
    pub endpoint: Option<String>,
}

/// One command with its value, and all that is needed to send it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct PreparedCommand {
    pub name: String,
    pub value: Option<f64>,
    pub device: Device,
    pub bytes: Vec<u8>,
}

/// The commands that one test uses, by name.
#[derive(Default)]
pub(super) struct TestCommands(HashMap<String, (Command, Device)>);

impl TestCommands {
    pub fn of(test: &Test, setup: &Setup, sources: &Sources) -> Self {
        let entries = used_by(test, setup).map(|command| {
            (
                command.name.clone(),
                (command.clone(), Device::at(&command.to, sources)),
            )
        });
        Self(entries.collect())
    }

    pub fn prepare(&self, send: &SendCommand) -> Result<PreparedCommand, String> {
        let (command, device) = self
            .0
            .get(&send.command)
            .ok_or("the bench file has no such command")?;
        Ok(PreparedCommand {
            name: command.name.clone(),
            value: send.value,
            device: device.clone(),
            bytes: command.bytes(send.value)?,
        })
    }
}

/// Returns the commands of `setup` that `test` sends.
pub(super) fn used_by<'a>(test: &'a Test, setup: &'a Setup) -> impl Iterator<Item = &'a Command> {
    let of_steps = test.steps.iter().flat_map(|step| {
        let sends = step.send.iter().map(|send| &send.command);
        let sends = sends.chain(step.sweep.iter().map(|sweep| &sweep.command));
        sends.chain(step.ramp.iter().map(|ramp| &ramp.command))
    });
    let names = of_steps.chain(test.finally.iter().map(|send| &send.command));
    let names = HashSet::<&String>::from_iter(names);
    (setup.commands.iter()).filter(move |command| names.contains(&command.name))
}

/// Returns an empty set of sources whose samples do not reach the daemon's bench.
pub(super) fn detached_sources() -> Sources {
    let bench = Bench::new(Arc::default(), Timestamp::now(), Memory::default());
    Sources::new(Arc::new(Live::new(bench, Instant::now())))
}

fn endpoint(source: &Source) -> Option<String> {
    let transport = &source.transport;
    let port = transport.port().map(keys::absolute);
    (transport.kind().takes_commands()).then(|| port.unwrap_or_else(|| transport.address()))
}

impl Device {
    pub fn at(to: &Destination, sources: &Sources) -> Self {
        Self {
            to: to.clone(),
            endpoint: sources.source_at(to).as_ref().and_then(endpoint),
        }
    }

    /// Commands may name one port by its name or by its path.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.to == other.to || self.endpoint.is_some() && self.endpoint == other.endpoint
    }

    /// Returns the name under which `sources` reach it at present, if they do.
    pub fn among(&self, sources: &Sources) -> Option<Destination> {
        if self.endpoint.is_none() || *self == Self::at(&self.to, sources) {
            return Some(self.to.clone());
        }
        let mut named = sources.named().into_iter();
        let (name, _) = named.find(|(_, source)| endpoint(source) == self.endpoint)?;
        Some(Destination::Serial(name.to_string()))
    }
}

impl PreparedCommand {
    /// Sends it to its device even if the bench file no longer has that, by opening the source of the `earlier` file
    /// for a moment. If the device cannot be reached and the `present` file sends the command elsewhere, it goes there.
    pub fn deliver(
        &self,
        sources: &Sources,
        present: &Setup,
        earlier: impl FnOnce() -> Result<Setup, String>,
    ) -> Result<(), String> {
        let outcome = match self.device.among(sources) {
            Some(to) => sources.send_finally(&to, &self.bytes),
            None => earlier().and_then(|setup| self.send_through(setup.sources)),
        };
        let moved = (present.commands.iter())
            .find(|command| command.name == self.name)
            .filter(|command| {
                Device::at(&command.to, sources).among(sources) != self.device.among(sources)
            });
        match moved {
            Some(command) if outcome.is_err() => {
                sources.send_finally(&command.to, &self.bytes).or(outcome)
            }
            _ => outcome,
        }
    }

    fn send_through(&self, mut earlier: Vec<Source>) -> Result<(), String> {
        earlier.retain(|source| endpoint(source) == self.device.endpoint);
        earlier.truncate(1);
        let sources = detached_sources();
        sources.configure(&earlier)?;
        sources.wait_until_tried();
        let to = self
            .device
            .among(&sources)
            .ok_or("its source is no longer in the bench file")?;
        sources.send_finally(&to, &self.bytes)
    }
}
