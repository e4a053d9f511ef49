//! Parses samples from the text lines that another board prints, as name-value pairs or as rows of numbers.
//!
//! Line noise must not create gauges, so a new name or row width counts only once it has been repeated.

mod pairs;
mod rows;
mod sample;
#[cfg(test)]
mod tests;
mod tokens;

use heapless::{Deque, Vec};

use rows::RowParser;
pub use sample::{Sample, Sink};
use tokens::is_time;

/// A longer line is dropped.
const LONGEST_LINE: usize = 512;
/// A line that begins sooner than this after power-up may have lost its beginning.
const SETTLED_AFTER_MS: u64 = 100;
/// A new name must come again within this many lines.
const CONFIRM_WITHIN: u32 = 100;
const MOST_NEW_NAMES: usize = 64;

/// A new name that has been seen once. Its value is kept, and delivered if the name comes again.
struct PendingName {
    hash: u32,
    line: u32,
    value: f64,
}

/// Splits one port's bytes into lines, and parses them.
pub struct LineReader {
    line: Vec<u8, LONGEST_LINE>,
    is_too_long: bool,
    lines: u32,
    /// The time of power-up, until the first byte arrives.
    started: Option<u64>,
    pending_names: Deque<PendingName, MOST_NEW_NAMES>,
    rows: RowParser,
}

impl LineReader {
    /// Creates a reader. `columns` names the values of a row; if it is empty, a header line or their position does.
    pub const fn new(columns: &'static [&'static str], now: u64) -> Self {
        Self {
            line: Vec::new(),
            is_too_long: false,
            lines: 0,
            started: Some(now),
            pending_names: Deque::new(),
            rows: RowParser::new(columns),
        }
    }

    pub fn push(&mut self, byte: u8, now: u64, sink: &mut impl Sink) {
        if self
            .started
            .take()
            .is_some_and(|at| now - at < SETTLED_AFTER_MS)
        {
            self.rows.damage();
        }
        if !matches!(byte, b'\r' | b'\n') {
            self.is_too_long |= self.line.push(byte).is_err();
        } else if !self.line.is_empty() {
            self.end_line(sink);
            self.line.clear();
            self.is_too_long = false;
        }
    }

    fn end_line(&mut self, sink: &mut impl Sink) {
        self.lines = self.lines.wrapping_add(1);
        let is_damage = |character: char| character.is_control() && character != '\t';
        let text = str::from_utf8(&self.line).ok();
        let Some(text) = text.filter(|text| !self.is_too_long && !text.contains(is_damage)) else {
            self.pending_names.clear();
            return self.rows.damage();
        };
        let text = text.trim();
        if text.starts_with('#') || !text.contains([':', '=']) {
            return self.rows.read(text, sink);
        }
        let Some(samples) = pairs::read(text) else {
            return self.rows.interrupt();
        };
        for sample in samples.into_iter().filter(|sample| !is_time(sample.name)) {
            if !sink.knows(sample.name) {
                let hash = hash(sample.name);
                let is_first = |seen: &&PendingName| {
                    seen.hash == hash
                        && (1..=CONFIRM_WITHIN).contains(&self.lines.wrapping_sub(seen.line))
                };
                let Some(&PendingName { value, .. }) = self.pending_names.iter().find(is_first)
                else {
                    if self.pending_names.is_full() {
                        self.pending_names.pop_front();
                    }
                    let (line, value) = (self.lines, sample.value);
                    _ = self
                        .pending_names
                        .push_back(PendingName { hash, line, value });
                    continue;
                };
                sink.take(Sample { value, ..sample });
            }
            sink.take(sample);
        }
    }
}

/// FNV-1a.
fn hash(name: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    name.bytes().fold(0x811c_9dc5, step)
}
