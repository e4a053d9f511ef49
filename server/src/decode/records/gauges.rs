//! A short way for a run of plain StatsD gauges, the usual form of a very fast sender.
//!
//! It reads each byte once and stages nothing. Any line that it leaves takes the long way, and a
//! property test holds the two equal.

use super::Records;
use crate::decode::statsd::{self, Minus};
use crate::decode::{Format, MAX_NAME_BYTES, MAX_RECORD_BYTES, Sample, Sink, clean};

impl<S: Sink> Records<'_, S> {
    /// Reads the plain gauges that the rest of the packet starts with.
    #[inline(never)]
    pub(super) fn plain_gauges(&mut self) {
        let shared = &*self.shared;
        let is_plain_source = shared.allows(Format::Statsd) && !shared.formats.batch.has_base();
        if !is_plain_source || shared.json_lines.is_open() || self.follows_reset {
            return;
        }
        let minus = shared
            .formats
            .fixed
            .map_or(Minus::Unknown, |_| Minus::Change);
        let mut text = self.following;
        while let Some((name, reading, length)) = statsd::leading_gauge(text, minus) {
            let (line, rest) = text.split_at(length);
            if name.len() > MAX_NAME_BYTES || length > MAX_RECORD_BYTES || clean::is_boot_line(line)
            {
                break;
            }
            let taken = self.sink.sample(Sample {
                name,
                reading,
                unit: None,
            });
            self.sink.end_record();
            match taken {
                Ok(()) => self.shared.log.accept(Format::Statsd.name(), 1),
                Err(refusal) => self.reject_text(line, refusal.into()),
            }
            text = rest.strip_prefix('\r').unwrap_or(rest);
            text = text.strip_prefix('\n').unwrap_or(text);
        }
        if text.len() < self.following.len() {
            self.tables.candidate = None;
            self.following = text;
        }
    }
}
