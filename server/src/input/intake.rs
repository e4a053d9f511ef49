//! What every kind of source has: a decoder, the way to the bench, and a state to report.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::decoders::{Decoder, Decoding, Handshake, Piece};
use super::pulse::{self, StallDetector};
use super::rate::RateMeter;
use super::source::{Source, Transport};
use super::{GarbledSource, Reject, SourceKind, SourceReport, SourceState, Summary};
use crate::base::clock::Moment;
use crate::model::bench::{Feed, Origin, Stall};
use crate::model::live::Live;
use crate::model::timing::{Clocks, Timing};

/// How long after its last bytes a source still counts as receiving.
const RECEIVING_FOR: Duration = Duration::from_secs(5);
/// Bytes that are read this soon after a stall may have waited through it.
const WAITED_WITHIN: Duration = Duration::from_millis(250);

/// What all sources share.
#[derive(Clone)]
pub struct Context {
    pub live: Arc<Live>,
    /// The counts, which outlive the sources that they came from.
    totals: Arc<Mutex<Summary>>,
    pulse: Arc<StallDetector>,
}

impl Context {
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            pulse: Arc::new(StallDetector::new(live.clone())),
            live,
            totals: Arc::default(),
        }
    }

    pub fn totals(&self) -> Summary {
        self.totals.lock().clone()
    }
}

/// Whether a source can receive.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// Its first attempt is under way.
    Opening,
    Open,
    /// With the cause and the mend.
    Lost(String),
    Released,
    Ended,
}

/// One source's way in. Its lock is taken inside the bench's or alone, never around it.
pub struct Intake {
    context: Context,
    name: Arc<str>,
    kind: SourceKind,
    has_baud_rate: bool,
    buffer_bytes: Option<usize>,
    pub handshake: Handshake,
    state: Mutex<State>,
}

struct State {
    decoder: Decoder,
    clocks: Clocks,
    address: String,
    link: Link,
    /// What is wrong although the link is open.
    trouble: Option<String>,
    last_bytes: Option<Moment>,
    /// When its thread last waited long for the bench, and so did not read.
    held_up: Option<Stall>,
    /// The last stall that its bytes waited through.
    stalled: Option<Stall>,
    rate: RateMeter,
    dropped: u64,
}

impl Intake {
    /// For `source`, with the name and address of `transport`.
    pub(super) fn new(context: &Context, source: &Source, transport: &dyn Transport) -> Self {
        let name = source
            .name
            .clone()
            .unwrap_or_else(|| transport.default_name());
        let decoder = source
            .decoding
            .decoder(transport.names_columns().then_some(&name));
        Self {
            context: context.clone(),
            name: name.into(),
            kind: transport.kind(),
            has_baud_rate: transport.port().is_some(),
            buffer_bytes: None,
            handshake: source.decoding.handshake(),
            state: Mutex::new(State {
                decoder,
                clocks: Clocks::new(source.time.clone()),
                address: transport.address(),
                link: Link::Open,
                trouble: None,
                last_bytes: None,
                held_up: None,
                stalled: None,
                rate: RateMeter::default(),
                dropped: 0,
            }),
        }
    }

    pub fn starting_as(mut self, link: Link) -> Self {
        self.state.get_mut().link = link;
        self
    }

    pub fn with_buffer(mut self, bytes: usize) -> Self {
        self.buffer_bytes = Some(bytes);
        self
    }

    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    pub fn has_baud_rate(&self) -> bool {
        self.has_baud_rate
    }

    pub fn now(&self) -> Moment {
        self.context.live.now()
    }

    /// Lets `read` give the decoder what has just been read, under the bench's lock.
    pub fn read(&self, read: impl FnOnce(&mut Decoder, &mut Feed<'_>, Moment)) {
        self.context.pulse.start();
        let (stood_still, arrived) = (self.context.pulse.last_stall(), self.now());
        let held_up = self.state.lock().held_up.take();
        let mut stalls = [stood_still, held_up].into_iter().flatten();
        if let Some(stall) = stalls.find(|stall| arrived - stall.to < WAITED_WITHIN) {
            self.note_stall(stall);
        }
        self.read_since(arrived, read);
        self.state.lock().held_up = pulse::stall(arrived, self.now());
    }

    #[cold]
    fn note_stall(&self, stall: Stall) {
        if self.state.lock().stalled.replace(stall) != Some(stall) {
            tracing::warn!("{}: {}", self.name, explain(stall));
            self.context.live.update(|bench, _| bench.note_stall(stall));
        }
    }

    /// The same, for bytes that the system says arrived at `arrived`.
    pub fn read_since(
        &self,
        arrived: Moment,
        read: impl FnOnce(&mut Decoder, &mut Feed<'_>, Moment),
    ) {
        self.context.live.update(|bench, now| {
            let state = &mut *self.state.lock();
            let counts = |decoder: &Decoder| (decoder.log().samples(), decoder.log().rejected());
            let (samples_before, rejected_before) = counts(&state.decoder);
            let origin = Origin {
                source: self.name.clone(),
                peer: None,
            };
            let mut feed = bench.feed_from(&mut state.clocks, origin, arrived, now);
            read(&mut state.decoder, &mut feed, now);
            drop(feed);
            let (samples, rejected) = counts(&state.decoder);

            state.last_bytes = Some(now);
            state.rate.add(samples - samples_before, now);
            let totals = &mut *self.context.totals.lock();
            totals.samples.add(samples - samples_before, now);
            // A rejection is taken back when the line proves to be a header.
            totals.rejected.count = totals.rejected.count + rejected - rejected_before;
            totals.most_rejected = totals.most_rejected.max(totals.rejected.count);
        });
    }

    /// Begins a stream of bytes with a framer of its own.
    pub fn connect(&self, peer: Option<IpAddr>) -> Connection<'_> {
        self.context.pulse.start();
        Connection {
            intake: self,
            number: self.state.lock().decoder.connect(peer),
            peer,
        }
    }

    pub fn set_link(&self, link: Link) {
        let before = std::mem::replace(&mut self.state.lock().link, link.clone());
        if before == link {
            return;
        }
        let (name, address) = (&self.name, self.state.lock().address.clone());
        match link {
            Link::Lost(cause) => tracing::warn!("{name}: {cause}"),
            Link::Open => tracing::info!("{name}: reading {}", address),
            Link::Released => tracing::info!("{name}: released"),
            Link::Ended => tracing::info!("{name}: ended"),
            Link::Opening => {}
        }
        self.context.live.wake();
    }

    pub fn set_address(&self, address: String) {
        self.state.lock().address = address;
    }

    /// Has a port on trial, which is one connection, read otherwise. Its bench forgets all that it had.
    pub(super) fn read_anew(
        &self,
        decoding: &dyn Decoding,
        columns_after: Option<&str>,
        time: Timing,
    ) {
        let mut decoder = decoding.decoder(columns_after);
        let connection = decoder.connect(None);
        decoder.opened(connection, true);
        self.context.live.update(|bench, now| {
            let state = &mut *self.state.lock();
            (state.decoder, state.clocks) = (decoder, Clocks::new(time));
            for name in Vec::from_iter(bench.channels().map(|(name, _)| name.clone())) {
                bench.forget(&name, now).ok();
            }
        });
    }

    pub fn set_trouble(&self, trouble: Option<String>) {
        let state = &mut *self.state.lock();
        if state.trouble != trouble {
            state.trouble = trouble;
            self.context.live.wake();
        }
    }

    /// Counts datagrams that the kernel lost.
    pub fn add_dropped(&self, lost: u64, advice: String) {
        let dropped_before = {
            let dropped = &mut self.state.lock().dropped;
            std::mem::replace(dropped, *dropped + lost)
        };
        if dropped_before == 0 {
            tracing::warn!("{}: {advice}", self.name);
        }
        self.set_trouble(Some(advice));
        self.context.totals.lock().dropped.add(lost, self.now());
        self.context.live.wake();
    }

    /// Adds what the totals do not hold.
    pub fn add_to(&self, summary: &mut Summary) {
        let state = self.state.lock();
        summary.rejected.last = summary
            .rejected
            .last
            .max(state.decoder.log().last_rejected());
        match state.link {
            Link::Lost(_) => summary.lost.push(self.name.clone()),
            Link::Released => summary.released.push(self.name.clone()),
            _ if self.is_garbled(&state) => summary.garbled.push(GarbledSource {
                name: self.name.clone(),
                has_baud_rate: self.has_baud_rate,
            }),
            _ => {}
        }
    }

    pub fn report(&self) -> SourceReport {
        let (state, now) = (self.state.lock(), self.now());
        let log = state.decoder.log();
        let is_receiving = state
            .last_bytes
            .is_some_and(|last| now - last < RECEIVING_FOR);
        SourceReport {
            name: self.name.clone(),
            kind: self.kind,
            address: state.address.clone(),
            state: match state.link {
                Link::Open if is_receiving => SourceState::Receiving,
                Link::Open | Link::Opening => SourceState::Waiting,
                Link::Lost(_) => SourceState::Lost,
                Link::Released => SourceState::Released,
                Link::Ended => SourceState::Ended,
            },
            detail: self.detail(&state),
            rate: state.rate.rate(now),
            format: log.format(),
            samples: log.samples(),
            rejected: log.rejected(),
            reasons: log
                .reasons()
                .map(|(reason, count)| (reason.to_string(), count))
                .collect(),
            dropped: state.dropped,
            buffer_bytes: self.buffer_bytes,
            lines: state.decoder.lines(),
            rejects: log
                .rejects_in_words()
                .map(|(record, reason)| Reject { record, reason })
                .collect(),
            clock: state.clocks.in_use(state.last_bytes),
        }
    }

    fn detail(&self, state: &State) -> Option<String> {
        match &state.link {
            Link::Opening => Some("opening".to_owned()),
            Link::Lost(cause) => Some(cause.clone()),
            Link::Open if let Some(trouble) = state.decoder.trouble() => Some(trouble),
            _ if self.is_garbled(state) => {
                let suspect = if self.has_baud_rate {
                    "the baud rate"
                } else {
                    "the sender's format"
                };
                Some(format!(
                    "bytes arrive but make no record. Check {suspect}, and that each line has an end"
                ))
            }
            _ => state.trouble.clone().or(state.stalled.map(explain)),
        }
    }

    fn is_garbled(&self, state: &State) -> bool {
        !matches!(
            self.kind,
            SourceKind::Udp | SourceKind::Stdin | SourceKind::Mqtt
        ) && state.link == Link::Open
            && state.decoder.log().is_garbled()
    }
}

fn explain(stall: Stall) -> String {
    format!(
        "the daemon stalled for {:.1} s, so what came meanwhile has the time at which it was read",
        (stall.to - stall.from).as_secs_f64()
    )
}

/// One stream of a source. Its header and its half-read record are its own.
pub struct Connection<'a> {
    pub intake: &'a Intake,
    number: usize,
    peer: Option<IpAddr>,
}

impl Connection<'_> {
    /// Says that its port is newly open. With `mid_flow`, bytes were already coming.
    pub fn opened(&self, mid_flow: bool) {
        self.intake
            .state
            .lock()
            .decoder
            .opened(self.number, mid_flow);
    }

    /// Whether its decoder finds a polled instrument's answers itself.
    pub fn is_binary(&self) -> bool {
        self.intake.state.lock().decoder.is_binary()
    }

    /// How many records its source has read.
    pub fn records(&self) -> u64 {
        self.intake.state.lock().decoder.log().records()
    }

    /// Tells of a pause or a close, if a record is half read.
    pub fn interrupt(&self, piece: Piece<'_>) {
        let holds_bytes = self.intake.state.lock().decoder.holds_bytes(self.number);
        if holds_bytes {
            self.read(piece);
        }
    }

    pub fn read(&self, piece: Piece<'_>) {
        self.intake.read(|decoder, feed, now| {
            if let Some(peer) = self.peer {
                feed.set_peer(peer);
            }
            decoder.stream(self.number, piece, now, feed);
        });
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.intake.state.lock().decoder.disconnect(self.number);
    }
}
