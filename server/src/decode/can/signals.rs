//! Turns one source's lines into frames, and the frames into samples.

use std::mem;
use std::sync::Arc;

use super::database::{Database, EXTENDED, Group, Message};
use super::j1939::{Admission, Senders};
use super::line::{Frame, Line, split_time};
use crate::base::clock::Moment;
use crate::decode::{ChannelWriter, Sink, Stamp, decimal};

/// The longest line. A `candump -a` line with 64 data bytes is well under this.
const MAX_LINE_BYTES: usize = 1024;
/// What an slcan adapter answers to a command that it refuses.
const BELL: u8 = 0x07;

const NO_FRAME: &str = "no CAN frame as candump or an slcan adapter writes one";
const SHORT: &str = "the frame is too short for any signal of its message in the DBC";
const TWO_SENDERS: &str = "several devices send this J1939 message: choose one with `j1939_sources`, or for a log with --j1939-sources";
const BUS_ERROR: &str = "an error frame: check the bit rate, the wiring and the terminators";
const REFUSED: &str =
    "the adapter refused a command: check `bitrate` and `listen_only`, and that it speaks slcan";
const UNFINISHED: &str = "the connection ended inside a line";

/// Reads one source's frames.
pub struct Signals {
    pub writer: ChannelWriter,
    pub(super) database: Arc<Database>,
    pub(super) frame: Frame,
    senders: Senders,
    /// The last id that is not in the DBC. Most buses carry some, so they are not errors.
    unknown_id: Option<u32>,
}

/// The state of one connection between two reads.
#[derive(Default)]
pub struct Framer {
    pending: Vec<u8>,
    /// Whether the line's start was missed. Its tail could be mistaken for another frame.
    is_cut: bool,
    /// Whether the adapter has refused a command yet. The first refusal is ignored: the handshake
    /// starts with a close, which a closed adapter refuses.
    has_refused: bool,
    has_frames: bool,
}

impl Framer {
    pub fn opened(mid_flow: bool) -> Self {
        Self {
            is_cut: mid_flow,
            ..Self::default()
        }
    }

    /// Whether a data frame has come, whatever its id.
    pub fn has_frames(&self) -> bool {
        self.has_frames
    }

    pub fn holds_bytes(&self) -> bool {
        !self.pending.is_empty()
    }
}

impl Signals {
    pub fn new(database: Arc<Database>, prefix: Option<&str>) -> Self {
        Self {
            writer: ChannelWriter::new("can", prefix, database.channels),
            senders: Senders::new(database.messages.len()),
            database,
            frame: Frame::default(),
            unknown_id: None,
        }
    }

    /// Reads J1939 frames only from these source addresses. An empty list means all.
    pub fn with_j1939_sources(mut self, addresses: &[u8]) -> Self {
        self.senders.listed = addresses.to_vec();
        self
    }

    /// Explains why nothing is being read.
    pub fn trouble(&self) -> Option<String> {
        let unknown = self.unknown_id.filter(|_| self.writer.log().records() == 0).map(|id| {
            let digits = if id & EXTENDED == 0 { 3 } else { 8 };
            format!("frames arrive, but none has a wanted signal of the DBC. The last has the id {:0digits$X}", id & !EXTENDED)
        });
        self.writer.trouble().map(str::to_owned).or(unknown)
    }

    /// Reads a packet of lines. Its end also ends its last line.
    pub fn packet(&mut self, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        self.keep(bytes, false);
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\r', b'\n', bytes).chain([bytes.len()]) {
            self.line(&bytes[mem::replace(&mut start, end + 1)..end], now, sink);
        }
    }

    /// Reads the next bytes of a stream, which may be split anywhere.
    pub fn stream(&mut self, framer: &mut Framer, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        self.writer.log_mut().arrived(bytes.len(), now);
        self.keep(bytes, true);
        let mut start = 0;
        for end in memchr::memchr3_iter(b'\r', b'\n', BELL, bytes) {
            let mut line = &bytes[mem::replace(&mut start, end + 1)..end];
            if framer.holds_bytes() {
                framer.pending.extend_from_slice(line);
                line = &framer.pending;
            }
            let is_cut = mem::take(&mut framer.is_cut);
            if bytes[end] != BELL && !is_cut {
                framer.has_frames |= self.line(line, now, sink);
            } else if bytes[end] == BELL && mem::replace(&mut framer.has_refused, true) {
                self.writer.reject_text(&[BELL], REFUSED, now);
            }
            framer.pending.clear();
        }
        framer.pending.extend_from_slice(&bytes[start..]);
        if framer.pending.len() > MAX_LINE_BYTES {
            if !mem::replace(&mut framer.is_cut, true) {
                self.writer.reject_text(&framer.pending, NO_FRAME, now);
            }
            framer.pending.clear();
        }
    }

    /// Ends a stream whose last line may have been cut off.
    pub fn close(&mut self, framer: &mut Framer, now: Moment) {
        if framer.holds_bytes() {
            self.writer.reject_text(&framer.pending, UNFINISHED, now);
        }
        *framer = Framer::default();
    }

    /// Reads one whole line, and returns whether it is a data frame.
    #[inline]
    fn line(&mut self, line: &[u8], now: Moment, sink: &mut impl Sink) -> bool {
        let (time, rest) = split_time(line);
        let kind = self
            .frame
            .read(rest)
            .filter(|_| line.len() <= MAX_LINE_BYTES);
        match kind {
            Some(kind) => self.accept(kind, line, time, now, sink),
            None => self.writer.reject_text(line, NO_FRAME, now),
        }
        kind == Some(Line::Data)
    }

    /// Handles a line that has been parsed into [`Self::frame`].
    #[inline]
    pub(super) fn accept(
        &mut self,
        kind: Line,
        line: &[u8],
        time: Option<&[u8]>,
        now: Moment,
        sink: &mut impl Sink,
    ) {
        match kind {
            Line::Data => self.read_frame(line, time, now, sink),
            Line::Empty => {}
            Line::BusError => self.writer.reject_text(line, BUS_ERROR, now),
        }
    }

    /// Returns the message of the current frame, if it has wanted signals.
    pub(super) fn message(&self) -> Option<&Message> {
        let (_, message) = self.database.find(self.frame.id)?;
        let is_listed = !message.is_j1939 || self.senders.is_listed(self.frame.id);
        (is_listed && !message.groups.is_empty()).then_some(message)
    }

    fn read_frame(&mut self, line: &[u8], time: Option<&[u8]>, now: Moment, sink: &mut impl Sink) {
        let Frame {
            id,
            length,
            ref data,
        } = self.frame;
        let found = self
            .database
            .find(id)
            .filter(|(_, message)| !message.groups.is_empty());
        let admission = match found {
            Some((own_id, message)) if message.is_j1939 => {
                self.senders.admit(message.index, own_id, id)
            }
            _ => Admission::Read,
        };
        let message = match (found, admission) {
            (Some((_, message)), Admission::Read) => message,
            (Some((_, message)), Admission::Conflict(first, second)) => {
                let words = format_args!(
                    "{} comes from the addresses {first} and {second}: choose one, as in j1939_sources = [{first}]",
                    message.name
                );
                self.writer.reject_text(line, TWO_SENDERS, now);
                return self.writer.explain(words);
            }
            _ => {
                self.unknown_id = Some(id);
                return self.writer.log_mut().mark_readable();
            }
        };
        let is_whole = length >= message.length;
        let is_present =
            |group: &&Group| (is_whole || group.is_decided_by(length)) && group.is_in(data);
        let groups = message.groups.iter().filter(is_present);
        if !is_whole
            && !groups
                .clone()
                .flat_map(|group| &group.signals)
                .any(|signal| signal.bits.fits(length))
        {
            let words = format_args!(
                "{} has {} bytes in the DBC, and the frame {length}",
                message.name, message.length
            );
            self.writer.reject_text(line, SHORT, now);
            return self.writer.explain(words);
        }
        if sink.stamp_field().is_none()
            && let Some(seconds) = time.and_then(seconds)
        {
            sink.stamp(Stamp::of(seconds));
        }
        for group in groups {
            for signal in &group.signals {
                if is_whole || signal.bits.fits(length) {
                    self.writer.put(&signal.label, signal.value(data), sink);
                }
            }
        }
        self.writer.end_record(now, sink);
    }

    fn keep(&mut self, bytes: &[u8], is_open: bool) {
        // Pass more than the log keeps, so that it adds an ellipsis.
        let end = &bytes[bytes.len().saturating_sub(MAX_LINE_BYTES + 1)..];
        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(end);
        self.writer.log_mut().keep(&text, is_open);
    }
}

/// Parses a frame's time. `candump -t z` pads it with zeros, which needs the general parser.
#[inline]
fn seconds(time: &[u8]) -> Option<f64> {
    let plain = decimal::at(time, 0).filter(|plain| plain.end == time.len());
    plain.map_or_else(|| fast_float2::parse(time).ok(), |plain| Some(plain.value))
}
