//! Takes text through its steps: lines, frames, cleaning, a format, and then the sink or the log.

use super::detect::{Formats, Record};
use super::frames::{self, Piece};
use super::log::Log;
use super::marks::{self, CONTROL, DAMAGE, FRAME, Marks, SPACE, TAB};
use super::pattern::Matcher;
use super::tables::Tables;
use super::words::is_noise;
use super::{Format, MAX_RECORD_BYTES, ReadOptions, Reason, Sink, clean, json, number, statsd};
use crate::clock::Moment;

/// What outlasts a record and is the same for all of a source's senders.
#[derive(Debug)]
pub struct Shared {
    pub formats: Formats,
    /// Reads records in place of the formats.
    pub matcher: Option<Matcher>,
    pub log: Log,

    /// Whether a record's only sample takes the topic's name, whatever its own.
    pub renames_lone_sample: bool,
    scratch: String,
}

impl Shared {
    /// Reads as `options` say.
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            formats: Formats::new(options),
            matcher: options.pattern.as_ref().map(Matcher::new),
            log: Log::default(),

            renames_lone_sample: false,
            scratch: String::new(),
        }
    }

    fn allows(&self, format: Format) -> bool {
        self.matcher.is_none() && self.formats.fixed.is_none_or(|fixed| fixed == format)
    }
}

/// How far the line in hand has been read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line {
    /// Whether its start is lost, so that its first record must be dropped.
    pub is_cut: bool,
    /// Whether it has had a frame.
    is_framed: bool,
}

/// Reads what one sender sent at one moment.
pub struct Records<'a, S> {
    shared: &'a mut Shared,
    tables: &'a mut Tables,
    sink: &'a mut S,
    now: Moment,
    /// The lines of the packet that are still to be read.
    following: &'a str,
    follows_reset: bool,
}

impl<'a, S: Sink> Records<'a, S> {
    /// Reads for the sender that `tables` belong to.
    #[inline]
    pub fn new(
        shared: &'a mut Shared,
        tables: &'a mut Tables,
        now: Moment,
        sink: &'a mut S,
    ) -> Self {
        tables.heard(now);
        Self {
            shared,
            tables,
            sink,
            now,
            following: "",
            follows_reset: false,
        }
    }

    /// Reads all of a datagram, a message or an answer.
    pub fn packet(&mut self, text: &'a str) {
        self.shared.log.keep(text, false);
        if self.document(text) {
            return;
        }
        self.following = text;
        while !self.following.is_empty() {
            let (line, following) = split_line(self.following).unwrap_or((self.following, ""));
            self.following = following;
            if !line.is_empty() {
                self.line(line, Marks::of(line), Line::default());
            }
        }
        self.tables.is_in_array = false;
    }

    /// Reads the whole records in `text`, which continues `line`, and returns what is left.
    pub fn stream<'t>(&mut self, mut text: &'t str, line: &mut Line) -> &'t str {
        while let Some((whole, rest)) = split_line(text) {
            self.line(whole, Marks::of(whole), std::mem::take(line));
            text = rest;
        }
        self.frames(text, line)
    }

    /// Reads `text` if all its lines are one JSON document.
    #[inline]
    fn document(&mut self, text: &str) -> bool {
        if !matches!(text.as_bytes(), [b'{' | b'[' | ..=b' ' | 0xef, ..])
            || !self.shared.allows(Format::Json)
        {
            return false;
        }
        let text = text.trim_matches(clean::is_padding);
        if !(json::is_claimed(text) || self.shared.formats.fixed.is_some())
            || split_line(text).is_none()
        {
            return false;
        }
        let Formats { json, batch, .. } = &mut self.shared.formats;
        batch.begin(true);
        match json.read(text, batch) {
            Err(Reason::Malformed(_)) => return false,
            _ if text.len() > MAX_RECORD_BYTES => self.reject(text, Reason::RecordTooLong),
            Err(reason) => self.reject(text, reason),
            Ok(()) => self.deliver(text, Format::Json.name()),
        }
        true
    }

    /// Reads `text`, which has `marks` and ends `line`.
    #[inline(always)]
    fn line(&mut self, mut text: &str, mut marks: Marks, mut line: Line) {
        if marks.any(FRAME) {
            text = self.frames(text, &mut line);
            marks = Marks::of(text);
        }
        if line.is_framed {
            self.piece(Piece::Stray(text), &mut line);
        } else if !line.is_cut {
            self.record(text, marks);
        }
    }

    /// Reads the whole frames that `text` starts with, and returns what is left.
    fn frames<'t>(&mut self, mut text: &'t str, line: &mut Line) -> &'t str {
        while self.shared.allows(Format::Row)
            && let Some((piece, rest)) = frames::split(text, line.is_framed)
        {
            self.piece(piece, line);
            text = rest;
        }
        text
    }

    fn piece(&mut self, piece: Piece<'_>, line: &mut Line) {
        match piece {
            _ if line.is_cut => {}
            Piece::Frame(text) => self.unusual_record(text),
            Piece::Stray(text) if text.chars().all(clean::is_padding) => {}
            Piece::Stray(text) => self.reject(text, Reason::BrokenFrame),
        }
        *line = Line {
            is_cut: false,
            is_framed: true,
        };
    }

    #[inline(always)]
    fn record(&mut self, raw: &str, marks: Marks) {
        if raw.len() > MAX_RECORD_BYTES || marks.any(CONTROL | DAMAGE) {
            self.unusual_record(raw);
        } else {
            self.printable(raw, marks);
        }
    }

    /// Reads a record that may be too long, or need cleaning.
    #[inline(never)]
    fn unusual_record(&mut self, raw: &str) {
        if raw.len() > MAX_RECORD_BYTES {
            return self.reject(raw, Reason::RecordTooLong);
        }
        let mut scratch = std::mem::take(&mut self.shared.scratch);
        match clean::printable(raw, &mut scratch) {
            Some(text) => self.printable(text, Marks::of(text)),
            None => self.reject(raw, Reason::Control),
        }
        self.shared.scratch = scratch;
    }

    #[inline(always)]
    fn printable(&mut self, whole: &str, mut marks: Marks) {
        let (mut cells, mut text) = (whole, whole);
        if marks.any(SPACE | TAB) {
            cells = marks::skip(whole, SPACE).trim_end_matches(' ');
            if let Some(message) = clean::without_prefix(cells) {
                (cells, marks) = (message, Marks::of(message));
            }
            text = cells.trim_ascii();
        }
        if text.is_empty() {
            return;
        }
        let Shared {
            formats,
            matcher,
            log,
            ..
        } = &mut *self.shared;
        formats.batch.begin(marks.any(DAMAGE));
        if let Some(matcher) = matcher
            && matcher.read(cells, &mut formats.batch).is_some()
        {
            return self.deliver(whole, "pattern");
        }
        if text.starts_with('#') {
            return log.legible();
        }
        if clean::is_boot_line(text) {
            return self.tables.end();
        }
        if matcher.is_some() {
            return self.reject_text(whole, Reason::NoMatch);
        }
        if self.tables.is_in_array && self.is_array_item(text) {
            return self.reject_text(whole, Reason::Malformed(Format::Json));
        }
        let record = Record {
            text,
            cells,
            marks,
            follows_reset: std::mem::take(&mut self.follows_reset),
        };
        match self.shared.formats.read(record, self.tables) {
            Ok(_)
                if self.shared.formats.batch.refused() == Some(Reason::DamagedName)
                    && is_noise(text) =>
            {
                self.reject(whole, Reason::DamagedName);
            }
            Ok(Format::Statsd)
                if self.shared.formats.batch.is_lone_zero()
                    && statsd::is_reset_before(text, self.following) =>
            {
                self.follows_reset = true;
            }
            Ok(format) => self.deliver(whole, format.name()),
            Err(reason) => self.not_understood(whole, record, reason),
        }
    }

    /// Whether `text` continues a JSON array that an earlier line opened, and so is no record.
    fn is_array_item(&mut self, text: &str) -> bool {
        let item = text.strip_suffix(',');
        let is_item =
            text.starts_with(['{', '[', '"']) || number::whole(item.unwrap_or(text)).is_some();
        self.tables.is_in_array = is_item && text.ends_with([',', '[']);
        is_item
    }

    #[inline(always)]
    fn deliver(&mut self, record: &str, format: &'static str) {
        let Shared {
            formats,
            log,
            renames_lone_sample,
            ..
        } = &mut *self.shared;
        if self.tables.candidate.is_some() {
            self.tables.candidate = None;
        }
        if let Some(ticket) = formats.rows.confirmed.take() {
            log.take_back(ticket);
        }
        if *renames_lone_sample {
            formats.batch.name_lone_sample_by_topic();
        }
        let taken = formats.batch.deliver(self.sink);
        match formats.batch.refused() {
            None => log.accept(format, taken),
            Some(reason) if taken == 0 => self.reject_text(record, reason),
            Some(reason) => {
                log.accept(format, taken);
                log.note(record, reason, self.now);
            }
        }
    }

    /// Rejects a record that no format fits, and keeps it in mind if it may be a header.
    #[cold]
    fn not_understood(&mut self, whole: &str, record: Record<'_>, reason: Reason) {
        let Record { text, cells, .. } = record;
        self.tables.is_in_array =
            text.ends_with('[') && text.starts_with(['{', '"']) && text.contains("\":");
        let row = frames::inside(text).unwrap_or(cells);
        let may_be_header = self.shared.allows(Format::Row)
            && !matches!(
                reason,
                Reason::Malformed(Format::Json) | Reason::BrokenFrame
            );
        let candidate = may_be_header
            .then(|| self.shared.formats.rows.candidate(row, Marks::of(row)))
            .flatten();
        // Noise on the line does not come between a header and its first row.
        if candidate.is_some() || !is_noise(text) {
            self.tables.candidate = None;
        }
        let Some(mut candidate) = candidate else {
            return self.reject_text(whole, reason);
        };
        self.shared.log.legible();
        let width = candidate.header.width();
        if self.tables.header(&(width..=width)) == Some(&candidate.header) {
            return;
        }
        candidate.ticket = Some(self.shared.log.reject(whole, reason, self.now));
        self.tables.candidate = (!self.tables.is_running(width)).then_some(candidate);
    }

    /// Rejects a record that may still show that the line's speed is right.
    #[cold]
    fn reject_text(&mut self, record: &str, reason: Reason) {
        // Noise makes a few clean characters between two line ends by chance.
        if record.len() >= 6 && !is_noise(record) {
            self.shared.log.legible();
        }
        self.reject(record, reason);
    }

    #[cold]
    fn reject(&mut self, record: &str, reason: Reason) {
        self.shared.log.reject(record, reason, self.now);
    }
}

/// Splits `text` around its first CR or LF.
#[inline]
fn split_line(text: &str) -> Option<(&str, &str)> {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes())?;
    Some((&text[..end], &text[end + 1..]))
}
