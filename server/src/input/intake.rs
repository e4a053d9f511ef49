//! The part of a running source that is the same for every transport.
//!
//! A transport hands its bytes to an [`Intake`], which decodes them into the bench and keeps the
//! counts and the state that the Sources view shows.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::decoders::{Decoder, Fit, Handshake, Piece, RawBytes};
use super::rate::RateMeter;
use super::report::{GarbledSource, Reject, SourceKind, SourceReport, SourceState, Summary};
use super::stall::{self, StallDetector};
use super::stream::Query;
use crate::base::clock::Moment;
use crate::decode::Reason;
use crate::model::bench::{Feed, Origin, Stall};
use crate::model::live::Live;
use crate::model::source_event::SourceEvent;
use crate::model::timing::{Clocks, Timing};

/// How long after its last bytes a source still counts as receiving.
const RECEIVING_FOR: Duration = Duration::from_secs(5);
/// Bytes that are read this soon after a stall may have waited through it.
const WAITED_WITHIN: Duration = Duration::from_millis(250);

/// What all sources share.
#[derive(Clone)]
pub struct IntakeContext {
    pub live: Arc<Live>,
    /// The totals of all sources, including those that have been removed.
    totals: Arc<Mutex<Summary>>,
    stall_detector: Arc<StallDetector>,
    /// Where a preview keeps the last bytes that arrived. The daemon's own sources have none.
    pub raw_bytes: Option<Arc<Mutex<RawBytes>>>,
}

impl IntakeContext {
    /// Tells the bench whether the source `name` is unable to receive.
    pub fn note_lost(&self, name: &Arc<str>, is_lost: bool) {
        let event = SourceEvent::Lost(is_lost);
        self.live
            .update(|bench, now| bench.note_source(name, event, now));
    }

    pub fn new(live: Arc<Live>) -> Self {
        Self {
            stall_detector: Arc::new(StallDetector::new(live.clone())),
            live,
            totals: Arc::default(),
            raw_bytes: None,
        }
    }

    fn with_capture(&self, decoder: Decoder) -> Decoder {
        match &self.raw_bytes {
            Some(raw_bytes) => decoder.with_capture(raw_bytes.clone()),
            None => decoder,
        }
    }

    pub fn totals(&self) -> Summary {
        self.totals.lock().clone()
    }
}

/// Whether a source can receive.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkState {
    /// The first attempt to open it is under way.
    Opening,
    Open,
    /// It cannot be opened, or has failed. The text gives the cause and the fix.
    Lost(String),
    Released,
    Ended,
}

/// How a source is shown to the user.
pub(super) struct Identity {
    pub name: Arc<str>,
    pub kind: SourceKind,
    pub address: String,
    /// Whether it reads a serial port, so that advice may mention the baud rate.
    pub has_baud_rate: bool,
}

/// One source's decoder, counts and state.
///
/// Its lock is taken alone or while the bench's lock is held. The bench's is never taken inside it.
pub struct Intake {
    context: IntakeContext,
    kind: SourceKind,
    pub has_baud_rate: bool,
    buffer_bytes: Option<usize>,
    pub handshake: Handshake,
    state: Mutex<IntakeState>,
}

struct IntakeState {
    name: Arc<str>,
    decoder: Decoder,
    clocks: Clocks,
    address: String,
    link: LinkState,
    /// What is wrong although the link is open.
    trouble: Option<String>,
    last_bytes: Option<Moment>,
    /// The last time that its thread waited so long for the bench's lock that reading stalled.
    lock_stall: Option<Stall>,
    /// The last stall that delayed its bytes.
    stalled: Option<Stall>,
    rate: RateMeter,
    dropped: u64,
}

impl Intake {
    pub(super) fn new(
        context: &IntakeContext,
        identity: Identity,
        decoder: Decoder,
        handshake: Handshake,
        time: Timing,
    ) -> Self {
        Self {
            context: context.clone(),
            kind: identity.kind,
            has_baud_rate: identity.has_baud_rate,
            buffer_bytes: None,
            handshake,
            state: Mutex::new(IntakeState {
                name: identity.name,
                decoder: context.with_capture(decoder),
                clocks: Clocks::new(time),
                address: identity.address,
                link: LinkState::Open,
                trouble: None,
                last_bytes: None,
                lock_stall: None,
                stalled: None,
                rate: RateMeter::default(),
                dropped: 0,
            }),
        }
    }

    /// Sets the initial state, without logging a change.
    pub fn starting_as(mut self, link: LinkState) -> Self {
        self.state.get_mut().link = link;
        self
    }

    /// Sets the size of the receive buffer, for the report.
    pub fn with_buffer(mut self, bytes: usize) -> Self {
        self.buffer_bytes = Some(bytes);
        self
    }

    pub fn name(&self) -> Arc<str> {
        self.state.lock().name.clone()
    }

    /// Changes its name and the prefix of its unnamed columns, while it goes on reading.
    pub(super) fn rename(&self, name: Arc<str>, columns_after: Option<&str>) {
        self.context.live.update(|bench, now| {
            let state = &mut *self.state.lock();
            bench.rename_source(&state.name, &name, now);
            state.name = name;
            state.decoder.name_columns_after(columns_after);
        });
    }

    pub fn now(&self) -> Moment {
        self.context.live.now()
    }

    /// Calls `read` under the bench's lock to decode bytes that have just been read.
    ///
    /// The bytes are dated now. If they may have waited through a stall, the bench is notified of
    /// it.
    pub fn read(&self, read: impl FnOnce(&mut Decoder, &mut Feed<'_>, Moment)) {
        self.context.stall_detector.start();
        let (process_stall, arrived) = (self.context.stall_detector.last_stall(), self.now());
        let lock_stall = self.state.lock().lock_stall.take();
        let mut stalls = [process_stall, lock_stall].into_iter().flatten();
        if let Some(stall) = stalls.find(|stall| arrived - stall.to < WAITED_WITHIN) {
            self.note_stall(stall);
        }
        self.read_since(arrived, read);
        self.state.lock().lock_stall = stall::between(arrived, self.now());
    }

    #[cold]
    fn note_stall(&self, stall: Stall) {
        if self.state.lock().stalled.replace(stall) != Some(stall) {
            tracing::warn!("{}: {}", self.name(), explain_stall(stall));
            self.context.live.update(|bench, _| bench.note_stall(stall));
        }
    }

    /// Like [`Self::read`], for bytes that the kernel dated `arrived`, so that a stall does not
    /// affect them.
    pub fn read_since(
        &self,
        arrived: Moment,
        read: impl FnOnce(&mut Decoder, &mut Feed<'_>, Moment),
    ) {
        self.context.live.update(|bench, now| {
            let state = &mut *self.state.lock();
            let counts = |decoder: &Decoder| (decoder.log().samples(), decoder.log().rejected());
            let (samples_before, rejected_before) = counts(&state.decoder);
            let log = state.decoder.log();
            let (records_before, damaged_before) = (log.records(), log.damaged());
            let origin = Origin {
                source: state.name.clone(),
                peer: None,
            };
            let mut feed = bench.feed_from(&mut state.clocks, origin, arrived, now);
            read(&mut state.decoder, &mut feed, now);
            drop(feed);
            let (samples, rejected) = counts(&state.decoder);
            let log = state.decoder.log();
            let (records, damaged) = (
                log.records() - records_before,
                log.damaged() - damaged_before,
            );
            bench.note_source(&state.name, SourceEvent::Read { records, damaged }, arrived);

            state.last_bytes = Some(now);
            state.rate.add(samples - samples_before, now);
            let totals = &mut *self.context.totals.lock();
            totals.samples.add(samples - samples_before, now);
            // A rejection is taken back when the line proves to be a header.
            totals.rejected.count = totals.rejected.count + rejected - rejected_before;
            totals.most_rejected = totals.most_rejected.max(totals.rejected.count);
        });
    }

    /// Begins a stream of bytes, with a framer of its own.
    pub fn connect(&self, peer: Option<IpAddr>) -> Connection<'_> {
        self.context.stall_detector.start();
        Connection {
            intake: self,
            number: self.state.lock().decoder.connect(peer),
            peer,
        }
    }

    /// Sets the state, and logs it and redraws the screen if it changed.
    pub fn set_link(&self, link: LinkState) {
        let before = std::mem::replace(&mut self.state.lock().link, link.clone());
        if before == link {
            return;
        }
        let name = self.name();
        let address = self.state.lock().address.clone();
        if link != LinkState::Opening {
            self.context.note_lost(&name, link != LinkState::Open);
        }
        match link {
            LinkState::Lost(cause) => tracing::warn!("{name}: {cause}"),
            LinkState::Open => tracing::info!("{name}: reading {}", address),
            LinkState::Released => tracing::info!("{name}: released"),
            LinkState::Ended => tracing::info!("{name}: ended"),
            LinkState::Opening => {}
        }
        self.context.live.wake();
    }

    pub fn set_address(&self, address: String) {
        self.state.lock().address = address;
    }

    /// Replaces a preview's decoder without reopening its port, and removes the channels that the
    /// old one made. A preview's port has a single connection.
    pub(super) fn replace_decoder(&self, mut decoder: Decoder, time: Timing) {
        let connection = decoder.connect(None);
        decoder.opened(connection, true);
        self.context.live.update(|bench, now| {
            let state = &mut *self.state.lock();
            (state.decoder, state.clocks) = (self.context.with_capture(decoder), Clocks::new(time));
            for name in Vec::from_iter(bench.channels().map(|(name, _)| name.clone())) {
                bench.forget(&name, now).ok();
            }
        });
    }

    /// Sets or clears the warning that is shown while the source is open.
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
            tracing::warn!("{}: {advice}", self.name());
        }
        self.set_trouble(Some(advice));
        self.context.totals.lock().dropped.add(lost, self.now());
        self.context.live.wake();
    }

    /// Adds this source's warnings and its last rejection to `summary`, which already has its
    /// counts.
    pub fn add_to(&self, summary: &mut Summary) {
        let state = self.state.lock();
        summary.rejected.last = summary
            .rejected
            .last
            .max(state.decoder.log().last_rejected());
        match state.link {
            LinkState::Lost(_) => summary.lost.push(state.name.clone()),
            LinkState::Released => summary.released.push(state.name.clone()),
            _ if self.is_garbled(&state) => summary.garbled.push(GarbledSource {
                name: state.name.clone(),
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
            name: state.name.clone(),
            kind: self.kind,
            address: state.address.clone(),
            state: match state.link {
                LinkState::Open if is_receiving => SourceState::Receiving,
                LinkState::Open | LinkState::Opening => SourceState::Waiting,
                LinkState::Lost(_) => SourceState::Lost,
                LinkState::Released => SourceState::Released,
                LinkState::Ended => SourceState::Ended,
            },
            detail: self.detail(&state),
            rate: state.rate.rate(now),
            format: log.format(),
            samples: log.samples(),
            rejected: log.rejected(),
            reasons: log
                .reasons()
                .map(|(reason, count)| (self.advise(reason.to_string()), count))
                .collect(),
            dropped: state.dropped,
            buffer_bytes: self.buffer_bytes,
            lines: state.decoder.lines(),
            rejects: log
                .rejects_in_words()
                .map(|(record, reason)| Reject {
                    record,
                    reason: self.advise(reason),
                })
                .collect(),
            words: log.unread_words(),
            clock: state.clocks.in_use(state.last_bytes),
        }
    }

    /// Completes a decoder's message with what depends on the transport.
    fn advise(&self, message: String) -> String {
        match self.has_baud_rate {
            true => Reason::on_serial_port(message),
            false => message,
        }
    }

    /// Returns the most important thing that is wrong with the source.
    fn detail(&self, state: &IntakeState) -> Option<String> {
        match &state.link {
            LinkState::Opening => Some("opening".to_owned()),
            LinkState::Lost(cause) => Some(cause.clone()),
            LinkState::Open if let Some(trouble) = state.decoder.trouble() => {
                Some(self.advise(trouble))
            }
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
            _ => state.trouble.clone().or(state.stalled.map(explain_stall)),
        }
    }

    fn is_garbled(&self, state: &IntakeState) -> bool {
        !matches!(
            self.kind,
            SourceKind::Udp | SourceKind::Stdin | SourceKind::Mqtt
        ) && state.link == LinkState::Open
            && state.decoder.log().is_garbled()
    }
}

fn explain_stall(stall: Stall) -> String {
    format!(
        "the daemon stalled for {:.1} s, so what came meanwhile has the time at which it was read",
        (stall.to - stall.from).as_secs_f64()
    )
}

/// One stream of a source, such as a TCP connection. Each has its own column header and partial
/// record.
pub struct Connection<'a> {
    pub intake: &'a Intake,
    number: usize,
    peer: Option<IpAddr>,
}

impl Connection<'_> {
    /// Notifies the decoder that the port has been opened. `mid_stream` means that bytes were
    /// already flowing, so the first record may be cut off.
    pub fn opened(&self, mid_stream: bool) {
        self.intake
            .state
            .lock()
            .decoder
            .opened(self.number, mid_stream);
    }

    /// Returns whether the decoder is binary, and so finds a polled instrument's answers itself.
    pub fn is_binary(&self) -> bool {
        self.intake.state.lock().decoder.is_binary()
    }

    /// Returns whether a CAN frame has come, which shows that an adapter took its greeting.
    pub fn has_can_frames(&self) -> bool {
        self.intake.state.lock().decoder.has_can_frames(self.number)
    }

    /// Returns how many records the whole source has read.
    pub fn records(&self) -> u64 {
        self.intake.state.lock().decoder.log().records()
    }

    /// Returns how well `line` would serve as the answer to `query`, without reading it.
    pub fn fit(&self, line: &[u8], query: &Query) -> Fit {
        let mut fit = Fit::None;
        self.intake
            .read(|decoder, feed, now| fit = decoder.fit(self.number, line, query, now, feed));
        fit
    }

    /// Passes on a pause or a close, but only if a record is half read.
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
