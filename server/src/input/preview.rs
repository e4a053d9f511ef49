//! Tries out a source before it is saved, for the viewer's form.
//!
//! A preview feeds a private bench, so its samples raise no alarm, are not stored and reach no
//! other viewer.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::decoders::RawBytes;
use super::stream::StreamControl;
use super::{Source, SourceKind, SourceReport, SourceState, Sources};
use crate::model::bench::{Bench, Gauge, Memory};
use crate::model::config::Config;
use crate::model::live::Live;

const MAX_CHANNELS: usize = 200;

pub struct Preview {
    source: Source,
    live: Arc<Live>,
    sources: Sources,
    bytes: Arc<Mutex<RawBytes>>,
    /// The running source that has released the same port for the length of the preview.
    displaced: Option<Arc<StreamControl>>,
}

impl Preview {
    /// Starts `source`. A running source that holds its port is released until the preview ends. It
    /// blocks.
    pub fn start(source: Source, running: &Sources) -> Result<Self, String> {
        let port = source.transport.udp_address().map(|address| address.port());
        let in_use = running.udp_addresses();
        if in_use.iter().any(|address| Some(address.port()) == port) {
            return Err("The bench listens on this port itself, so there is no preview. Saving moves it over.".to_owned());
        }
        let config = Config {
            max_channels: MAX_CHANNELS,
            ..Config::default()
        };
        let bench = Bench::new(Arc::new(config), Timestamp::now(), Memory::default());
        let live = Arc::new(Live::new(bench, std::time::Instant::now()));
        let mut all = Vec::from_iter(running.named().into_iter().map(|(_, source)| source));
        all.retain(|other| !source.transport.replaces(other));
        all.push(source.clone());
        let adapted = source.transport.adapted_to(&all);
        let mut preview = Self {
            displaced: displaced(&source, running),
            sources: Sources::new(live.clone()),
            bytes: Arc::default(),
            source,
            live,
        };
        preview.sources.context.raw_bytes = Some(preview.bytes.clone());
        if let Some(displaced) = &preview.displaced {
            displaced.release()?;
        }
        preview.sources.add(Source {
            transport: adapted.unwrap_or(preview.source.transport.clone()),
            ..preview.source.clone()
        })?;
        Ok(preview)
    }

    /// Switches to the settings of `source` if that needs no reopening, and returns whether it did.
    /// Reopening a serial port would restart an Arduino.
    pub fn go_on_as(&mut self, source: &Source) -> bool {
        if source.reads_like(&self.source) && source.column_prefix == self.source.column_prefix {
            return true;
        }
        if source.transport.kind() != SourceKind::Serial
            || !(*source.transport).equals(&*self.source.transport)
        {
            return false;
        }
        self.source = source.clone();
        for entry in &self.sources.list().entries {
            entry
                .intake
                .replace_decoder(source.decoder(), source.time.clone());
        }
        true
    }

    /// Returns whether it would take the place of the running source `other`.
    pub fn replaces(&self, other: &Source) -> bool {
        self.source.transport.replaces(other)
    }

    pub fn report(&self) -> Option<SourceReport> {
        self.sources.reports().pop()
    }

    pub fn gauges(&self) -> Vec<Gauge> {
        self.live.read(|bench, now| bench.gauges(now))
    }

    pub fn bytes(&self) -> RawBytes {
        self.bytes.lock().clone()
    }

    /// Returns whether one of the bench's own sources is paused for this preview.
    pub fn borrows(&self) -> bool {
        self.displaced.is_some()
    }
}

/// Blocks until the port is closed, and reopened by the source that it was taken from.
impl Drop for Preview {
    fn drop(&mut self) {
        for entry in &self.sources.list().entries {
            entry.control.as_ref().map(|control| control.release());
        }
        self.displaced.as_ref().map(|displaced| displaced.take());
    }
}

/// Finds the running source that holds the port that `source` needs, under any of its paths.
fn displaced(source: &Source, running: &Sources) -> Option<Arc<StreamControl>> {
    let real = |source: &Source| source.transport.port()?.canonicalize().ok();
    let list = running.list();
    let mut holders = list.entries.iter().filter(|entry| {
        source.transport.replaces(&entry.source)
            || real(source).is_some() && real(source) == real(&entry.source)
    });
    let holder = holders.find(|entry| entry.intake.report().state != SourceState::Released);
    holder?.control.clone()
}
