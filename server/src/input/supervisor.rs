//! Starts, stops and restarts sources, so that those that run match the bench file.
//!
//! An unchanged source is left alone, and a stream is renamed without closing it. Any other changed
//! source inherits the port or socket of its predecessor.

use std::any::Any;
use std::mem;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::intake::{Intake, IntakeContext, LinkState};
use super::source::{Source, StartContext, Started};
use super::stream::StreamControl;

#[derive(Default)]
pub(super) struct Supervisor {
    supervised: Vec<Supervised>,
}

struct Supervised {
    running: RunningSource,
    /// Dropping it stops the source. It is `None` for one that could not start, which is tried again
    /// at each change of the bench file.
    worker: Option<Box<dyn Any + Send>>,
}

/// A snapshot of the running sources, which other threads use without locking the supervisor.
#[derive(Default)]
pub(super) struct SourceList {
    pub entries: Vec<RunningSource>,
}

/// A running source's settings, and the handles that report on it and control it.
#[derive(Clone)]
pub(super) struct RunningSource {
    pub source: Source,
    pub intake: Arc<Intake>,
    pub control: Option<Arc<StreamControl>>,
    pub udp_address: Option<SocketAddr>,
}

impl RunningSource {
    /// Takes the names of `source` if it is a stream that differs in nothing else, and returns
    /// whether it did. Opening a serial port again would restart an Arduino.
    fn rename_to(&mut self, source: &Source) -> bool {
        let is_stream = source.transport.kind().takes_commands();
        if !is_stream || !self.source.reads_like(source) {
            return false;
        }
        let name = Arc::<str>::from(source.shown_name());
        if let Some(control) = &self.control {
            control.rename(name.clone());
        }
        self.intake.rename(name, source.columns_after());
        self.source = source.clone();
        true
    }
}

impl SourceList {
    /// Finds the stream with this name, or else with this path.
    pub fn stream(&self, name: &str) -> Option<&RunningSource> {
        let mut streams = self.entries.iter().filter(|entry| entry.control.is_some());
        let by_name = streams.clone().find(|it| *it.intake.name() == *name);
        by_name.or_else(|| streams.find(|it| it.source.transport.port() == Some(Path::new(name))))
    }

    /// Returns the control of [`Self::stream`].
    pub fn port(&self, name: &str) -> Result<&Arc<StreamControl>, String> {
        let port = self.stream(name).and_then(|port| port.control.as_ref());
        port.ok_or_else(|| format!("no serial, TCP or Modbus source is called {name:?}"))
    }
}

impl Supervisor {
    /// Makes the running sources match `wanted`. Returns the first failure; the other sources still
    /// start.
    pub fn apply(&mut self, context: &IntakeContext, wanted: &[Source]) -> Result<(), String> {
        let wanted: Vec<_> = wanted
            .iter()
            .map(|source| adapted_to(source, wanted))
            .collect();
        let kept = self.take_reusable(context, &wanted);
        let mut outcome = Ok(());
        for (source, mut kept) in wanted.into_iter().zip(kept) {
            let goes_on = |Supervised { running, .. }: &mut Supervised| {
                running.source == source || running.rename_to(&source)
            };
            match kept.take_if(goes_on) {
                Some(entry) => self.supervised.push(entry),
                None => {
                    let previous = kept.and_then(|entry| entry.worker);
                    outcome = outcome.and(self.start(context, source, previous));
                }
            }
        }
        outcome
    }

    /// Starts `source`, handing it the worker of the source that it replaces. If it fails, it is
    /// listed as lost.
    pub fn start(
        &mut self,
        context: &IntakeContext,
        source: Source,
        previous: Option<Box<dyn Any + Send>>,
    ) -> Result<(), String> {
        // A source of this name may have been removed, or have failed to start.
        let name = Arc::from(source.shown_name());
        context.note_lost(&name, false);
        let startup = StartContext {
            context,
            source: &source,
            previous,
        };
        let (started, outcome) = match source.transport.start(startup) {
            Ok(started) => (started, Ok(())),
            Err(cause) => {
                context.note_lost(&name, true);
                let lost = LinkState::Lost(format!("{cause}; then save the bench file again"));
                let intake = source.intake(context, &*source.transport).starting_as(lost);
                (Started::new(Arc::new(intake), ()), Err(cause))
            }
        };
        let running = RunningSource {
            source,
            intake: started.intake,
            control: started.control,
            udp_address: started.udp_address,
        };
        let worker = outcome.is_ok().then_some(started.worker);
        self.supervised.push(Supervised { running, worker });
        outcome
    }

    pub fn list(&self) -> SourceList {
        let entries = self.supervised.iter().map(|entry| entry.running.clone());
        SourceList {
            entries: entries.collect(),
        }
    }

    /// Returns, for each of `wanted`, the running source that it equals or replaces. The rest are
    /// stopped first, because their ports may be needed.
    fn take_reusable(
        &mut self,
        context: &IntakeContext,
        wanted: &[Source],
    ) -> Vec<Option<Supervised>> {
        let mut old = mem::take(&mut self.supervised);
        old.retain(|entry| entry.worker.is_some());
        let take_match = |new: &Source| {
            let matches = |Supervised { running: old, .. }: &mut Supervised| {
                old.source == *new || new.transport.replaces(&old.source)
            };
            old.extract_if(.., matches).next()
        };
        let reusable = wanted.iter().map(take_match).collect();
        for removed in old {
            // A run must not take the silence of its channels for values that do not change.
            let name = removed.running.intake.name();
            drop(removed);
            context.note_lost(&name, true);
        }
        reusable
    }
}

fn adapted_to(source: &Source, all: &[Source]) -> Source {
    let mut source = source.named_among(all);
    source.transport = source.transport.adapted_to(all).unwrap_or(source.transport);
    source
}
