//! Processes a single record: cleans it, parses it, and delivers or rejects it.

use super::{RecordReader, SharedState};
use crate::decode::damage::is_damaged;
use crate::decode::detect::TextRecord;
use crate::decode::marks::{self, CONTROL, DAMAGE, Marks, SPACE, TAB};
use crate::decode::words::is_noise;
use crate::decode::{Format, MAX_RECORD_BYTES, Reason, Sink, clean, frames, json, statsd};

impl<S: Sink> RecordReader<'_, S> {
    /// Reads one record. `marks` are those of `raw`.
    #[inline(always)]
    pub(super) fn record(&mut self, raw: &str, marks: Marks) {
        if raw.len() > MAX_RECORD_BYTES || marks.any(CONTROL | DAMAGE) {
            self.unusual_record(raw);
        } else {
            self.printable(raw, marks);
        }
    }

    /// Reads a record that may be too long, or need cleaning.
    #[inline(never)]
    pub(super) fn unusual_record(&mut self, raw: &str) {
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

    /// Reads a record that has no control characters.
    #[inline(always)]
    fn printable(&mut self, whole: &str, mut marks: Marks) {
        let (mut cells, mut text, mut has_prefix) = (whole, whole, false);
        if marks.any(SPACE | TAB) {
            cells = marks::skip(whole, SPACE).trim_end_matches(' ');
            let follows_remark =
                || self.shared.has_remark && self.shared.log.format() == Some(Format::Pairs.name());
            if marks::starts(whole, SPACE | TAB)
                && clean::is_wrapped_remark(whole, follows_remark())
                && self.shared.matcher.is_none()
            {
                return;
            }
            if let Some(message) = clean::without_prefix(cells) {
                (cells, marks, has_prefix) = (message, Marks::of(message), true);
            }
            text = cells.trim_ascii();
        }
        if text.is_empty() {
            return;
        }
        if self.json_lines.is_open() && self.continue_json_lines(whole) {
            return;
        }
        let SharedState {
            formats,
            matcher,
            log,
            ..
        } = &mut *self.shared;
        formats.batch.begin(marks.any(DAMAGE));
        if let Some(matcher) = matcher
            && matcher.read(cells, &mut formats.batch).is_some()
        {
            formats.batch.resolve(self.sink);
            if !formats.batch.is_empty() {
                return self.deliver(whole, "pattern");
            }
        }
        if text.starts_with('#') {
            log.mark_readable();
            if matcher.is_none() {
                self.answer_in_other_base(whole, text);
            }
            return;
        }
        if clean::is_boot_line(text) {
            return self.tables.end();
        }
        if matcher.is_some() {
            return self.reject_text(whole, Reason::NoMatch);
        }
        let record = TextRecord {
            text,
            cells,
            marks,
            has_prefix,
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
            Ok(Format::Pairs) => self.deliver_pairs(whole),
            Ok(format) => {
                self.deliver(whole, format.name());
                self.learn(whole, marks, format);
            }
            // A damaged sentence is neither words nor a header.
            Err(reason @ (Reason::NmeaChecksum | Reason::Malformed(Format::Nmea))) => {
                self.reject_text(whole, reason);
            }
            Err(_) if self.words(whole, record) => {}
            Err(reason) => self.not_understood(whole, record, reason),
        }
    }

    /// Delivers the samples staged from `record`, and logs the outcome.
    #[inline(always)]
    pub(super) fn deliver(&mut self, record: &str, format: &'static str) {
        if self.shared.formats.batch.needs_resolving() && !self.resolve(record) {
            return;
        }
        let SharedState {
            formats,
            log,
            renames_lone_sample,
            ..
        } = &mut *self.shared;
        if self.tables.candidate.is_some() {
            self.tables.candidate = None;
        }
        if let Some(reject_id) = formats.rows.confirmed.take() {
            log.retract(reject_id);
        }
        if *renames_lone_sample {
            formats.batch.name_lone_sample_by_topic();
        }
        log.words.update(&formats.batch);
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

    /// Rejects a record that no format fits, but remembers it if it may be a header or the start of
    /// a JSON document.
    #[cold]
    fn not_understood(&mut self, whole: &str, record: TextRecord<'_>, reason: Reason) {
        let TextRecord { text, cells, .. } = record;
        if self.shared.allows(Format::Json) && json::Lines::opens(whole) {
            return self.json_lines.push(whole);
        }
        let row = frames::inside(text).unwrap_or(cells);
        let may_be_header = self.shared.allows(Format::Row)
            && !matches!(
                reason,
                Reason::Malformed(Format::Json) | Reason::BrokenFrame
            );
        let candidate = may_be_header
            .then(|| self.shared.formats.rows.candidate(row, Marks::of(row)))
            .flatten();
        // Line noise between a header and its first row must not discard the header.
        if candidate.is_some() || !is_noise(text) {
            self.tables.candidate = None;
        }
        let Some(mut candidate) = candidate else {
            return self.reject_text(whole, reason);
        };
        self.shared.log.mark_readable();
        let width = candidate.header.width();
        if self.tables.header(&(width..=width)) == Some(&candidate.header) {
            return;
        }
        candidate.reject_id = Some(self.shared.log.reject(whole, reason, self.now));
        self.tables.candidate = (!self.tables.is_running(width)).then_some(candidate);
    }

    /// Rejects a record. If it is readable text, that still shows that the baud rate is right.
    #[cold]
    pub(super) fn reject_text(&mut self, record: &str, reason: Reason) {
        // Noise can make a few clean characters between two line ends by chance.
        if record.len() >= 6 && !is_noise(record) {
            self.shared.log.mark_readable();
        }
        self.reject(record, reason);
    }

    #[cold]
    pub(super) fn reject(&mut self, record: &str, reason: Reason) {
        let is_channel = |name: &str| self.sink.index_of(name).is_some() || self.sink.wants(name);
        let is_damaged = is_damaged(record, reason, is_channel);
        self.shared.log.count_damaged(is_damaged);
        self.shared.log.reject(record, reason, self.now);
    }
}
