//! Decides when a line may be read through a [template](crate::decode::templates), or become one.

use super::{RecordReader, SharedState};
use crate::decode::marks::{CONTROL, DAMAGE, FRAME, HASH, Marks};
use crate::decode::statsd::Minus;
use crate::decode::templates::{Input, ParsedLine};
use crate::decode::{Format, Sink};

impl<S: Sink> RecordReader<'_, S> {
    /// Reads the lines at the start of `text` that match templates, and returns the rest. With
    /// `is_whole`, the end of `text` also ends a line.
    #[inline(always)]
    pub(super) fn templated_lines<'t>(&mut self, text: &'t str, is_whole: bool) -> &'t str {
        let shared = &*self.shared;
        let is_open =
            self.follows_reset || self.json_lines.is_open() || self.tables.candidate.is_some();
        if is_open || !shared.templates.are_valid_for(self.sink) || !self.has_plain_lines() {
            return text;
        }
        let SharedState {
            templates,
            formats,
            log,
            ..
        } = &mut *self.shared;
        let input = Input {
            text,
            is_whole,
            base_key: formats.batch.base_key(),
            minus: formats.fixed.map_or(Minus::Unknown, |_| Minus::Change),
        };
        &text[templates.read(&input, self.tables, log, self.sink)..]
    }

    /// Learns a template from `line`, which has just been delivered.
    #[inline(always)]
    pub(super) fn learn(&mut self, line: &str, marks: Marks, format: Format) {
        let is_plain = !marks.any(CONTROL | DAMAGE | FRAME | HASH) && self.has_plain_lines();
        let SharedState {
            templates, formats, ..
        } = &mut *self.shared;
        if is_plain && formats.batch.numbers().is_some() {
            let line = ParsedLine {
                text: line,
                format,
                batch: &formats.batch,
                tables: self.tables,
            };
            templates.learn(line, self.sink);
        }
    }

    /// Whether a line's meaning depends only on its own text, and not on a query, a pattern or a
    /// `time` key.
    #[inline(always)]
    fn has_plain_lines(&self) -> bool {
        !self.shared.is_answer && self.shared.matcher.is_none() && self.sink.stamp_field().is_none()
    }
}
