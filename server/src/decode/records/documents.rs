//! JSON documents of several lines, each of which is one record.

use super::{Records, split_line};
use crate::decode::detect::Formats;
use crate::decode::{Format, MAX_RECORD_BYTES, Reason, Sink, clean, json};

impl<S: Sink> Records<'_, S> {
    /// Reads `text` if all its lines are one JSON document.
    #[inline]
    pub(super) fn document(&mut self, text: &str) -> bool {
        if !matches!(text.as_bytes(), [b'{' | b'[' | ..=b' ' | 0xef, ..])
            || !self.shared.allows(Format::Json)
        {
            return false;
        }
        let text = text.trim_matches(clean::is_padding);
        (json::is_claimed(text) || self.shared.formats.fixed.is_some())
            && split_line(text).is_some()
            && self.read_json(text)
    }

    /// Reads `text` as one record, unless it is broken JSON.
    fn read_json(&mut self, text: &str) -> bool {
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

    /// Takes `line` if it belongs to the JSON document that earlier lines began.
    #[inline(never)]
    pub(super) fn continue_json_lines(&mut self, line: &str) -> bool {
        let lines = &mut self.shared.json_lines;
        let continues = lines.continues(line);
        if continues {
            lines.push(line);
        }
        if !(continues && lines.is_open()) {
            self.read_json_lines();
        }
        continues
    }

    /// Rejects a JSON document whose lines have stopped coming.
    #[inline]
    pub fn end_json_lines(&mut self) {
        if self.shared.json_lines.is_open() {
            self.read_json_lines();
        }
    }

    fn read_json_lines(&mut self) {
        let text = self.shared.json_lines.take();
        let text = text.trim_ascii_end();
        // An indented start is the middle of a larger document.
        let is_top_level = text.starts_with(['{', '[']);
        if text.len() >= MAX_RECORD_BYTES {
            self.reject(text, Reason::RecordTooLong);
        } else if !(is_top_level && self.read_json(text)) {
            self.reject_text(text, Reason::Malformed(Format::Json));
        }
    }
}
