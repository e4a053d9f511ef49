//! A source on trial. It feeds a bench of its own, so nothing of it is judged, kept or shown to others.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::decoders::{Decoder, Decoding, Handshake, RawBytes};
use super::stream::Control;
use super::{Source, SourceKind, SourceReport, SourceState, Sources, Transport};
use crate::model::bench::{Bench, Gauge, Memory};
use crate::model::config::Config;
use crate::model::live::Live;

const MAX_CHANNELS: usize = 200;

pub struct Preview {
    source: Source,
    /// Its transport as it would be beside the bench's other sources.
    transport: Arc<dyn Transport>,
    live: Arc<Live>,
    sources: Sources,
    bytes: Arc<Mutex<RawBytes>>,
    /// The bench's own source that has let go of the same port.
    lender: Option<Arc<Control>>,
}

impl Preview {
    /// Starts `source`. If one of `running` has its port, that lets go until the preview ends. It blocks.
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
        let mut all = running.configured();
        all.retain(|other| !source.transport.replaces(other));
        all.push(source.clone());
        let preview = Self {
            transport: source
                .transport
                .among(&all)
                .unwrap_or(source.transport.clone()),
            lender: lender(&source, running),
            sources: Sources::new(live.clone()),
            bytes: Arc::default(),
            source,
            live,
        };
        if let Some(lender) = &preview.lender {
            lender.release()?;
        }
        preview.sources.add(Source {
            decoding: Arc::new(preview.watched()),
            transport: preview.transport.clone(),
            ..preview.source.clone()
        })?;
        Ok(preview)
    }

    /// Goes on as `source` if it can do so on its open port, since each opening restarts an Arduino.
    pub fn go_on_as(&mut self, source: &Source) -> bool {
        let renamed = Source {
            name: self.source.name.clone(),
            ..source.clone()
        };
        if *source == self.source || renamed == self.source && !self.transport.names_columns() {
            return true;
        }
        if source.transport.kind() != SourceKind::Serial
            || !(*source.transport).equals(&*self.source.transport)
        {
            return false;
        }
        self.source = source.clone();
        let name = (source.name.clone()).unwrap_or_else(|| self.transport.default_name());
        let columns_after = self.transport.names_columns().then_some(&*name);
        for member in &self.sources.roster().members {
            member
                .intake
                .read_anew(&self.watched(), columns_after, source.time.clone());
        }
        true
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

    /// Whether the bench goes without one of its sources meanwhile.
    pub fn borrows(&self) -> bool {
        self.lender.is_some()
    }

    fn watched(&self) -> Watched {
        Watched {
            inner: self.source.decoding.clone(),
            bytes: self.bytes.clone(),
        }
    }
}

/// Returns once the port is free, or back with the bench.
impl Drop for Preview {
    fn drop(&mut self) {
        for member in &self.sources.roster().members {
            member.control.as_ref().map(|control| control.release());
        }
        self.lender.as_ref().map(|lender| lender.take());
    }
}

fn lender(source: &Source, running: &Sources) -> Option<Arc<Control>> {
    let real = |source: &Source| source.transport.port()?.canonicalize().ok();
    let roster = running.roster();
    let mut holders = roster.members.iter().filter(|member| {
        source.transport.replaces(&member.source)
            || real(source).is_some() && real(source) == real(&member.source)
    });
    let holder = holders.find(|member| member.intake.report().state != SourceState::Released);
    holder?.control.clone()
}

/// A decoding whose decoder also keeps a copy of the last bytes.
#[derive(Debug)]
struct Watched {
    inner: Arc<dyn Decoding>,
    bytes: Arc<Mutex<RawBytes>>,
}

impl PartialEq for Watched {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner)
    }
}

impl Decoding for Watched {
    fn decoder(&self, columns_after: Option<&str>) -> Decoder {
        self.inner
            .decoder(columns_after)
            .with_capture(self.bytes.clone())
    }

    fn handshake(&self) -> Handshake {
        self.inner.handshake()
    }
}
