//! Reads a JSON document that spans several lines as one record.

use super::{RecordReader, split_line};
use crate::decode::detect::Formats;
use crate::decode::{Format, MAX_RECORD_BYTES, Reason, Sink, clean, json};

impl<S: Sink> RecordReader<'_, S> {
    /// Reads a whole packet if it is one multi-line JSON document. Returns whether it was.
    #[inline]
    pub(super) fn document(&mut self, text: &str) -> bool {
        if !matches!(text.as_bytes(), [b'{' | b'[' | ..=b' ' | 0xef, ..])
            || !self.shared.allows(Format::Json)
        {
            return false;
        }
        let text = text.trim_matches(clean::is_padding);
        (json::looks_like(text) || self.shared.formats.fixed.is_some())
            && split_line(text).is_some()
            && self.read_json(text)
    }

    /// Reads `text` as one record. Returns `false`, and logs nothing, if it is not valid JSON.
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

    /// Adds `line` to the open JSON document if it belongs there, and returns whether it did.
    #[inline(never)]
    pub(super) fn continue_json_lines(&mut self, line: &str) -> bool {
        let lines = &mut *self.json_lines;
        let continues = lines.continues(line);
        if continues {
            lines.push(line);
        }
        if !(continues && lines.is_open()) {
            self.read_json_lines();
        }
        continues
    }

    /// Rejects the open JSON document, if there is one, because no more lines will come.
    #[inline]
    pub fn end_json_lines(&mut self) {
        if self.json_lines.is_open() {
            self.read_json_lines();
        }
    }

    fn read_json_lines(&mut self) {
        let text = self.json_lines.take();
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
