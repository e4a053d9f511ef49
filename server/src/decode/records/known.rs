//! When a line may go by its [shape](crate::decode::shapes).

use super::{Records, Shared};
use crate::decode::marks::{CONTROL, DAMAGE, FRAME, HASH, Marks};
use crate::decode::shapes::{Run, Understood};
use crate::decode::statsd::Minus;
use crate::decode::{Format, Sink};

impl<S: Sink> Records<'_, S> {
    /// Reads the known lines that `text` starts with, and gives the rest. A packet `is_whole`: its
    /// end ends a line.
    #[inline(always)]
    pub(super) fn known_lines<'t>(&mut self, text: &'t str, is_whole: bool) -> &'t str {
        let shared = &*self.shared;
        let is_open =
            self.follows_reset || shared.json_lines.is_open() || self.tables.candidate.is_some();
        if is_open || !shared.shapes.serve(self.sink) || !self.has_plain_lines() {
            return text;
        }
        let Shared {
            shapes,
            formats,
            log,
            ..
        } = &mut *self.shared;
        let run = Run {
            text,
            is_whole,
            base_key: formats.batch.base_key(),
            minus: formats.fixed.map_or(Minus::Unknown, |_| Minus::Change),
        };
        &text[shapes.read(&run, self.tables, log, self.sink)..]
    }

    /// Learns the shape of `line`, which has `marks` and has just been delivered.
    #[inline(always)]
    pub(super) fn learn(&mut self, line: &str, marks: Marks, format: Format) {
        let is_plain = !marks.any(CONTROL | DAMAGE | FRAME | HASH) && self.has_plain_lines();
        let Shared {
            shapes, formats, ..
        } = &mut *self.shared;
        if is_plain && formats.batch.numbers().is_some() {
            let line = Understood {
                text: line,
                format,
                batch: &formats.batch,
                tables: self.tables,
            };
            shapes.learn(line, self.sink);
        }
    }

    /// Whether a line's own text says all that there is to know of it.
    #[inline(always)]
    fn has_plain_lines(&self) -> bool {
        !self.shared.is_answer && self.shared.matcher.is_none() && self.sink.stamp_field().is_none()
    }
}
