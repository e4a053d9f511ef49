//! Samples in the lines that another board prints. Noise must make none, so what is new has to come again to count.

mod pairs;
mod rows;
#[cfg(test)]
mod tests;

use heapless::{Deque, Vec};

use rows::Rows;

/// A longer line is dropped.
const LONGEST_LINE: usize = 512;
/// A line that begins sooner after power-up may have lost its head.
const SETTLED_AFTER_MS: u64 = 100;
/// A new name must come again within this many lines.
const CONFIRM_WITHIN: u32 = 100;
const MOST_NEW_NAMES: usize = 64;

/// One reading. NaN is a sensor fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample<'a> {
    pub name: &'a str,
    pub value: f64,
    /// Empty if none was sent.
    pub unit: &'a str,
}

/// Takes samples.
pub trait Sink {
    /// Whether a channel of this name is expected.
    fn knows(&self, name: &str) -> bool;
    fn take(&mut self, sample: Sample<'_>);
}

/// A name that has come once.
struct Sighting {
    hash: u32,
    line: u32,
    value: f64,
}

/// Reads one port's bytes.
pub struct Reader {
    line: Vec<u8, LONGEST_LINE>,
    is_too_long: bool,
    lines: u32,
    /// Until the first byte.
    started: Option<u64>,
    sightings: Deque<Sighting, MOST_NEW_NAMES>,
    rows: Rows,
}

impl Reader {
    /// `columns` name the values of a row, unless there are none.
    pub const fn new(columns: &'static [&'static str], now: u64) -> Self {
        Self {
            line: Vec::new(),
            is_too_long: false,
            lines: 0,
            started: Some(now),
            sightings: Deque::new(),
            rows: Rows::new(columns),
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
            self.sightings.clear();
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
                let is_first = |seen: &&Sighting| {
                    seen.hash == hash
                        && (1..=CONFIRM_WITHIN).contains(&self.lines.wrapping_sub(seen.line))
                };
                let Some(&Sighting { value, .. }) = self.sightings.iter().find(is_first) else {
                    if self.sightings.is_full() {
                        self.sightings.pop_front();
                    }
                    let (line, value) = (self.lines, sample.value);
                    _ = self.sightings.push_back(Sighting { hash, line, value });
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

/// A sender's clock makes no gauge.
fn is_time(name: &str) -> bool {
    is_among(name, &["time", "timestamp", "ts"])
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_name(text: &str) -> bool {
    let fits = |character: char| character.is_alphanumeric() || " _.-/()[]#".contains(character);
    text.starts_with(|first: char| first.is_alphabetic() || first == '_') && text.chars().all(fits)
}

/// The value of a whole word. The words for a failed reading are NaN.
fn number(word: &str) -> Option<f64> {
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    if unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        let value: f64 = word.parse().ok()?;
        Some(if value.is_finite() { value } else { f64::NAN })
    } else {
        is_among(unsigned, &["nan", "inf", "infinity", "ovf"]).then_some(f64::NAN)
    }
}

/// Takes a unit in brackets off the end of a name.
fn split_unit(text: &str) -> (&str, &str) {
    let inner = text.strip_suffix([')', ']']);
    let parts = inner.and_then(|inner| inner.rsplit_once(['(', '[']));
    let parts = parts.filter(|(_, unit)| is_unit(unit));
    parts.map_or((text, ""), |(name, unit)| (name.trim_end(), unit))
}

fn is_unit(word: &str) -> bool {
    let starts = |character: char| character.is_alphabetic() || "%°/".contains(character);
    let goes_on = |character: char| starts(character) || "23²³^".contains(character);
    word.len() <= 16 && word.starts_with(starts) && word.chars().all(goes_on)
}
