//! The sources that run, kept in step with the bench file.

use std::any::Any;
use std::mem;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::intake::{Context, Intake, Link};
use super::source::{Launch, Source, Started};
use super::stream::Control;

#[derive(Default)]
pub(super) struct Running {
    entries: Vec<Entry>,
}

struct Entry {
    source: Source,
    started: Started,
    /// One that could not start is tried again at each change.
    has_failed: bool,
}

/// What others may see and use of [`Running`].
#[derive(Default)]
pub(super) struct Roster {
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub source: Source,
    pub intake: Arc<Intake>,
    pub control: Option<Arc<Control>>,
    pub udp_address: Option<SocketAddr>,
}

impl Roster {
    /// The port with this name, or else this path.
    pub fn port(&self, name: &str) -> Result<&Arc<Control>, String> {
        let ports = self
            .members
            .iter()
            .filter(|member| member.control.is_some());
        let by_name = ports.clone().find(|port| **port.intake.name() == *name);
        let by_path = || {
            ports
                .clone()
                .find(|port| port.source.transport.port() == Some(Path::new(name)))
        };
        let port = by_name
            .or_else(by_path)
            .and_then(|port| port.control.as_ref());
        port.ok_or_else(|| format!("no serial, TCP or Modbus source is called {name:?}"))
    }
}

impl Running {
    /// Gives the first failure; the other sources start all the same.
    pub fn apply(&mut self, context: &Context, wanted: &[Source]) -> Result<(), String> {
        let wanted: Vec<_> = wanted.iter().map(|source| among(source, wanted)).collect();
        let kept = self.keep(&wanted);
        let mut outcome = Ok(());
        for (source, kept) in wanted.into_iter().zip(kept) {
            match kept {
                Some(entry) if entry.source == source => self.entries.push(entry),
                kept => {
                    let previous = kept.map(|entry| entry.started.worker);
                    outcome = outcome.and(self.start(context, source, previous));
                }
            }
        }
        outcome
    }

    /// One that fails is listed as lost.
    pub fn start(
        &mut self,
        context: &Context,
        source: Source,
        previous: Option<Box<dyn Any + Send>>,
    ) -> Result<(), String> {
        let launch = Launch {
            context,
            source: &source,
            previous,
        };
        let (started, outcome) = match source.transport.start(launch) {
            Ok(started) => (started, Ok(())),
            Err(cause) => {
                let lost = Link::Lost(format!("{cause}; then save the bench file again"));
                let intake = Intake::new(context, &source, &*source.transport).starting_as(lost);
                (Started::new(Arc::new(intake), ()), Err(cause))
            }
        };
        self.entries.push(Entry {
            source,
            started,
            has_failed: outcome.is_err(),
        });
        outcome
    }

    pub fn members(&self) -> Vec<Member> {
        let member = |Entry {
                          source, started, ..
                      }: &Entry| Member {
            source: source.clone(),
            intake: started.intake.clone(),
            control: started.control.clone(),
            udp_address: started.udp_address,
        };
        self.entries.iter().map(member).collect()
    }

    /// Takes what each of `wanted` is or follows, and stops the rest, whose ports may be needed.
    fn keep(&mut self, wanted: &[Source]) -> Vec<Option<Entry>> {
        let mut old = mem::take(&mut self.entries);
        old.retain(|entry| !entry.has_failed);
        let take_match = |new: &Source| {
            let matches =
                |old: &mut Entry| old.source == *new || new.transport.replaces(&old.source);
            old.extract_if(.., matches).next()
        };
        wanted.iter().map(take_match).collect()
    }
}

fn among(source: &Source, all: &[Source]) -> Source {
    let mut source = source.clone();
    source.transport = source.transport.among(all).unwrap_or(source.transport);
    source
}
