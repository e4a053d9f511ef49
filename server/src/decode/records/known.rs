//! The short way, for lines whose shape is known.
//!
//! It reads each byte once and stages nothing. Any line that it leaves takes the long way, and a
//! property test holds the two equal.

use super::{Records, Shared};
use crate::decode::marks::{CONTROL, DAMAGE, FRAME, HASH, Marks};
use crate::decode::statsd::{self, Minus};
use crate::decode::{Format, Reading, Sink, Stamp};

impl<S: Sink> Records<'_, S> {
    /// Reads the known lines that `text` starts with, and gives the rest. A packet `is_whole`: its
    /// end ends a line.
    #[inline(always)]
    pub(super) fn known_lines<'t>(&mut self, text: &'t str, is_whole: bool) -> &'t str {
        let shared = &*self.shared;
        let is_open = self.follows_reset || shared.json_lines.is_open();
        if is_open || !shared.shapes.serve(self.sink) || !self.has_plain_lines() {
            return text;
        }
        self.run_of_known_lines(text, is_whole)
    }

    #[inline(never)]
    fn run_of_known_lines<'t>(&mut self, mut text: &'t str, is_whole: bool) -> &'t str {
        let Shared {
            shapes,
            formats,
            log,
            ..
        } = &mut *self.shared;
        let (base_key, tables, sink) =
            (formats.batch.base_key(), &mut *self.tables, &mut *self.sink);
        let minus = formats.fixed.map_or(Minus::Unknown, |_| Minus::Change);
        while let Some(known) = shapes.read(text, is_whole, base_key, tables) {
            let is_statsd = known.format == Format::Statsd;
            if is_statsd && is_whole && known.values[0] == 0.0 {
                let (line, following) = text.split_at(known.length);
                if statsd::is_reset_before(line, following) {
                    break;
                }
            }
            if let Some(count) = known.stamp() {
                sink.stamp(Stamp::of(count));
            }
            let mut taken = 0;
            for (place, value, unit) in known.samples() {
                let reading = match is_statsd && value.is_sign_negative() {
                    true => statsd::gauge("-", Reading::Value(value), minus),
                    false => Reading::Value(value),
                };
                sink.sample_at(place, reading, unit);
                taken += 1;
            }
            sink.end_record();
            log.accept(known.format.name(), taken);
            if known.format == Format::Row {
                tables.run(known.values.len());
            } else if tables.candidate.is_some() {
                tables.candidate = None;
            }
            let mut end = known.length;
            while let Some(b'\n' | b'\r') = text.as_bytes().get(end) {
                end += 1;
            }
            text = &text[end..];
        }
        text
    }

    /// Learns the shape of `line`, which has `marks` and has just been delivered.
    #[inline(always)]
    pub(super) fn learn(&mut self, line: &str, marks: Marks, format: Format) {
        let is_plain = !marks.any(CONTROL | DAMAGE | FRAME | HASH) && self.has_plain_lines();
        let Shared {
            shapes, formats, ..
        } = &mut *self.shared;
        if is_plain && formats.batch.numbers().is_some() {
            shapes.learn(line, format, &formats.batch, self.tables, self.sink);
        }
    }

    /// Whether a line's own text says all that there is to know of it.
    #[inline(always)]
    fn has_plain_lines(&self) -> bool {
        !self.shared.is_answer && self.shared.matcher.is_none() && self.sink.stamp_field().is_none()
    }
}
