//! Decodes binary frames of fixed layout, such as a C program's packed structs.
//!
//! In a stream, frames are found by their sync bytes or by a COBS or SLIP delimiter.

mod catalogue;
mod check;
mod layout;
pub mod mavlink;
mod search;
mod stuffing;
mod sums;

use std::mem;
use std::sync::Arc;

pub use check::Check;
pub use layout::{Field, Layout, Layouts, MAX_FRAME_BYTES, Stuffing};
use search::{Found, search};

use super::reason::{ENDLESS, GARBLED, STRAY};
use super::{ChannelWriter, Sink};
use crate::base::clock::Moment;

/// SLIP can double a frame's length.
const MAX_STUFFED_BYTES: usize = 2 * MAX_FRAME_BYTES;

const BAD_CHECK: &str = "the frame fails its check: damage, or a wrong `check` or `fields`";
const CUT: &str = "the frame was cut short by the next";
const UNFINISHED: &str = "the connection ended inside a frame";
const NO_TAIL: &str = "the frame does not end in its `tail`: damage, or a wrong `tail` or `fields`";
const NO_SYNC: &str = "the frame does not start with a known `sync`";
const WRONG_LENGTH: &str = "the length does not fit the frame";

/// Reads one source's frames.
pub struct Frames {
    pub writer: ChannelWriter,
    layouts: Arc<Layouts>,
    unstuffed: Vec<u8>,
    /// The last frame that failed its check.
    failed_frame: Vec<u8>,
}

/// The state of one connection between two reads.
#[derive(Default)]
pub struct Framer {
    pending: Vec<u8>,
    /// Whether sync was lost. That is counted once, so the bytes up to the next frame are dropped
    /// silently.
    is_lost: bool,
    /// How many bytes of the last bad frame remain. A sync inside it is not counted as a second bad
    /// frame.
    bad_bytes: usize,
}

impl Framer {
    /// Returns the state of a newly opened port. With `mid_flow`, the next bytes may start inside a
    /// frame.
    pub fn opened(mid_flow: bool) -> Self {
        Self {
            is_lost: mid_flow,
            ..Self::default()
        }
    }

    pub fn holds_bytes(&self) -> bool {
        !self.pending.is_empty()
    }
}

impl Frames {
    pub fn new(layouts: Arc<Layouts>, prefix: Option<&str>) -> Self {
        let channels = layouts.labels().count();
        Self {
            writer: ChannelWriter::new("frame", prefix, channels),
            layouts,
            unstuffed: Vec::new(),
            failed_frame: Vec::new(),
        }
    }

    /// Explains why nothing is being read. If no frame has ever been valid, it looks for a check that
    /// would fit.
    pub fn trouble(&self) -> Option<String> {
        let Some(trouble) = self.writer.trouble() else {
            return self.writer.log().is_garbled().then(|| GARBLED.to_owned());
        };
        let kind = self.layouts.kind_at(&self.failed_frame);
        let kind = kind.filter(|kind| {
            self.writer.log().records() == 0 && kind.length == self.failed_frame.len()
        });
        let guess = kind.and_then(|kind| {
            kind.check.as_ref()?.guess(
                kind.without_tail(&self.failed_frame),
                kind.sync.len(),
                kind.order,
            )
        });
        Some(guess.map_or_else(
            || trouble.to_owned(),
            |keys| format!("the frame fails its check, and would pass with {keys}"),
        ))
    }

    /// Reads a datagram or a message, which holds whole frames and nothing else.
    pub fn packet(&mut self, mut bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        let layouts = &*self.layouts.clone();
        if let Some(stuffing) = layouts.stuffing {
            for stuffed in bytes.split(|&byte| byte == stuffing.delimiter()) {
                self.unstuff(layouts, stuffed, false, now, sink);
            }
            return;
        }
        // Padding shifts the fields, so a packet of the wrong length is not read at all.
        let (mut rest, mut length) = (bytes, 0);
        while !rest.is_empty() {
            match layouts.kind_at(rest).or(layouts.only_kind()) {
                Some(kind) if kind.length <= rest.len() => {
                    (rest, length) = (&rest[kind.length..], kind.length)
                }
                Some(kind) => return self.reject_wrong_length(bytes, kind.length, now),
                None if length > 0 => return self.reject_wrong_length(bytes, length, now),
                None => return self.writer.reject(bytes, NO_SYNC, now),
            }
        }
        while let Some(kind) = layouts.kind_at(bytes).or(layouts.only_kind())
            && kind.length <= bytes.len()
        {
            let (frame, rest) = bytes.split_at(kind.length);
            self.check_and_read(kind, frame, now, sink);
            bytes = rest;
        }
    }

    /// Reads the next bytes of a stream, which may be split anywhere.
    pub fn stream(&mut self, framer: &mut Framer, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        self.writer.log_mut().arrived(bytes.len(), now);
        let layouts = &*self.layouts.clone();
        let Some(stuffing) = layouts.stuffing else {
            framer.pending.extend_from_slice(bytes);
            return self.search(layouts, framer, false, now, sink);
        };
        for piece in bytes.split_inclusive(|&byte| byte == stuffing.delimiter()) {
            let last = piece.strip_suffix(&[stuffing.delimiter()]);
            framer.pending.extend_from_slice(last.unwrap_or(piece));
            if last.is_some() {
                let is_cut = mem::take(&mut framer.is_lost);
                self.unstuff(layouts, &framer.pending, is_cut, now, sink);
                framer.pending.clear();
            } else if framer.pending.len() > MAX_STUFFED_BYTES {
                self.writer.reject(&framer.pending, ENDLESS, now);
                framer.pending.clear();
                framer.is_lost = true;
            }
        }
    }

    /// Reads a frame that was waiting to be confirmed by the bytes after it, since none are coming.
    pub fn pause(&mut self, framer: &mut Framer, now: Moment, sink: &mut impl Sink) {
        if self.layouts.stuffing.is_none() {
            self.search(&self.layouts.clone(), framer, true, now, sink);
        }
    }

    /// Ends a stream.
    pub fn close(&mut self, framer: &mut Framer, now: Moment, sink: &mut impl Sink) {
        self.pause(framer, now, sink);
        if framer.holds_bytes() && !framer.is_lost {
            self.writer.reject(&framer.pending, UNFINISHED, now);
        }
        *framer = Framer::default();
    }

    fn search(
        &mut self,
        layouts: &Layouts,
        framer: &mut Framer,
        is_paused: bool,
        now: Moment,
        sink: &mut impl Sink,
    ) {
        let mut rest = &framer.pending[..];
        loop {
            let found = search(layouts, rest, is_paused);
            let passed = match found {
                Found::Pending => break,
                Found::Frame(kind) => {
                    framer.bad_bytes = 0;
                    self.read(kind, rest, now, sink);
                    kind.length
                }
                Found::BadCheck(kind) | Found::Cut(kind) => {
                    if framer.bad_bytes == 0 {
                        framer.bad_bytes = kind.length;
                        match found {
                            Found::Cut(_) => self.writer.reject(&rest[..kind.length], CUT, now),
                            _ => self.reject_invalid(kind, &rest[..kind.length], now),
                        }
                    }
                    // The next frame may start anywhere inside this one.
                    1
                }
                Found::Stray(length) => {
                    if !framer.is_lost {
                        self.writer.reject(&rest[..length], STRAY, now);
                    }
                    length
                }
            };
            framer.is_lost = !matches!(found, Found::Frame(_));
            framer.bad_bytes = framer.bad_bytes.saturating_sub(passed);
            rest = &rest[passed..];
        }
        let passed = framer.pending.len() - rest.len();
        framer.pending.drain(..passed);
    }

    /// Removes the byte stuffing from one frame, and reads it. With `is_cut`, its start may have
    /// been missed, so errors are not logged.
    fn unstuff(
        &mut self,
        layouts: &Layouts,
        stuffed: &[u8],
        is_cut: bool,
        now: Moment,
        sink: &mut impl Sink,
    ) {
        let Some(stuffing) = layouts.stuffing.filter(|_| !stuffed.is_empty()) else {
            return;
        };
        let mut frame = mem::take(&mut self.unstuffed);
        match (stuffing.undo(stuffed, &mut frame), layouts.kind_at(&frame)) {
            (Ok(()), Some(kind)) if kind.length == frame.len() => {
                self.check_and_read(kind, &frame, now, sink);
            }
            _ if is_cut => {}
            (Ok(()), Some(kind)) => self.reject_wrong_length(&frame, kind.length, now),
            (Ok(()), None) => self.writer.reject(&frame, NO_SYNC, now),
            (Err(reason), _) => self.writer.reject(stuffed, reason, now),
        }
        self.unstuffed = frame;
    }

    /// Reads a frame of the right length, or rejects it if its sync or checksum is wrong.
    #[inline]
    fn check_and_read(&mut self, kind: &Layout, frame: &[u8], now: Moment, sink: &mut impl Sink) {
        if !kind.starts(frame) {
            self.writer.reject(frame, NO_SYNC, now);
        } else if !kind.is_valid(frame) {
            self.reject_invalid(kind, frame, now);
        } else {
            self.read(kind, frame, now, sink);
        }
    }

    /// Delivers the fields of the valid frame at the start of `bytes`, as one record.
    fn read(&mut self, kind: &Layout, bytes: &[u8], now: Moment, sink: &mut impl Sink) {
        for field in &kind.fields {
            let raw = field.kind.read(&bytes[field.start..], kind.order);
            self.writer
                .put(&field.label, field.scaling.apply(raw), sink);
        }
        self.writer.end_record(now, sink);
    }

    fn reject_invalid(&mut self, kind: &Layout, frame: &[u8], now: Moment) {
        if !kind.has_tail(frame) {
            return self.writer.reject(frame, NO_TAIL, now);
        }
        frame.clone_into(&mut self.failed_frame);
        self.writer.reject(frame, BAD_CHECK, now);
    }

    fn reject_wrong_length(&mut self, bytes: &[u8], expected: usize, now: Moment) {
        let length = bytes.len();
        let words = format_args!(
            "{length} bytes came, and a frame has {expected}. A C struct has padding unless it is packed: pack it, or add `_` fields"
        );
        self.writer.reject(bytes, WRONG_LENGTH, now);
        self.writer.explain(words);
    }
}
