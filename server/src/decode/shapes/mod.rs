//! The shapes of a source's lines. Senders repeat their text and change only the numbers, so a
//! line of a known shape is read by comparing it, and its samples need no names.

mod step;

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::batch::Batch;
use super::marks::{self, COLON, COMMA, CONTROL, EQUALS, SEMICOLON, SPACE, TAB};
use super::tables::Tables;
use super::{Format, Sink};
use step::{Fixed, Spelling, Step};

/// A longer line is not learnt, and so no line of a known shape is too long for a record.
const MAX_LINE_BYTES: usize = 3000;
/// With more than these, all are forgotten. They are twice a full table's by default.
const MAX_STEPS: usize = 8192;
const MAX_TEXT_BYTES: usize = 64 * MAX_STEPS;
/// How many lines then go unlearnt, so that a sender whose text always changes pays little.
const REST_LINES: usize = 16 * MAX_STEPS;

#[derive(Debug)]
pub struct Shape {
    pub format: Format,
    steps: Range<usize>,
    end: Fixed,
    /// Stand for the prefix and topic that its names begin with, and for a row's header.
    base_key: u64,
    header_key: Option<u64>,
    /// The shape that came after it the last time.
    follower: usize,
}

#[derive(Debug, Default)]
pub struct Shapes {
    all: Vec<Shape>,
    steps: Vec<Step>,
    text: String,
    /// By the hash of all their fixed text, and of their first word.
    by_key: HashMap<u64, usize>,
    /// The sink's, which the places belong to.
    revision: Option<u64>,
    last: usize,
    resting_for: usize,
    /// The numbers of the line in hand.
    values: Vec<f64>,
}

/// A line that has a known shape.
pub struct Known<'a> {
    pub format: Format,
    pub length: usize,
    steps: &'a [Step],
    pub values: &'a [f64],
    text: &'a str,
}

impl<'a> Known<'a> {
    #[inline(always)]
    pub fn stamp(&self) -> Option<f64> {
        let mut numbers = self.steps.iter().zip(self.values);
        numbers.find_map(|(step, &value)| step.spelling.stamp_digits.map(|_| value))
    }

    /// Each sample's place, value and unit.
    #[inline(always)]
    pub fn samples(&self) -> impl Iterator<Item = (usize, f64, Option<&'a str>)> {
        let (numbers, text) = (self.steps.iter().zip(self.values), self.text);
        let samples = numbers.filter(|(step, _)| step.spelling.stamp_digits.is_none());
        samples.map(move |(Step { place, unit, .. }, &value)| {
            let unit = (!unit.is_empty()).then(|| &text[unit.start as usize..unit.end as usize]);
            (*place, value, unit)
        })
    }
}

impl Shapes {
    /// Whether it knows any whose places hold in `sink`.
    #[inline]
    pub fn serve(&self, sink: &impl Sink) -> bool {
        !self.all.is_empty() && self.revision == sink.revision()
    }

    /// The first line of `text`, if it has a known shape. Unless `text` `is_whole`, it needs its end.
    #[inline(always)]
    pub fn read(
        &mut self,
        text: &str,
        is_whole: bool,
        base_key: u64,
        tables: &Tables,
    ) -> Option<Known<'_>> {
        let mut index = self.all[self.last].follower;
        let mut is_guess = true;
        let length = loop {
            let shape = &self.all[index];
            let has_its_names = shape.base_key == base_key
                && (shape.format != Format::Row
                    || tables.candidate.is_none()
                        && tables.key(shape.steps.len()) == shape.header_key);
            if has_its_names && let Some(length) = self.compare(index, text.as_bytes(), is_whole) {
                break length;
            }
            if !std::mem::take(&mut is_guess) {
                return None;
            }
            index = self.by_first_word(text, base_key)?;
        };
        if !is_guess {
            self.all[self.last].follower = index;
        }
        self.last = index;
        let Shape { format, steps, .. } = &self.all[index];
        Some(Known {
            format: *format,
            length,
            steps: &self.steps[steps.clone()],
            values: &self.values[..steps.len()],
            text: &self.text,
        })
    }

    /// Reads the numbers of a line that has the shape `index`, and gives its length.
    #[inline(always)]
    fn compare(&mut self, index: usize, bytes: &[u8], is_whole: bool) -> Option<usize> {
        let (shape, mut rest) = (&self.all[index], bytes);
        for (step, value) in self.steps[shape.steps.clone()].iter().zip(&mut self.values) {
            rest = step.before.strip(rest, &self.text)?;
            let length;
            (*value, length) = step.spelling.read(rest)?;
            rest = &rest[length..];
        }
        rest = shape.end.strip(rest, &self.text)?;
        let is_ended = rest
            .first()
            .map_or(is_whole, |next| matches!(next, b'\n' | b'\r'));
        is_ended.then_some(bytes.len() - rest.len())
    }

    #[inline(never)]
    fn by_first_word(&self, text: &str, base_key: u64) -> Option<usize> {
        self.by_key.get(&first_word_key(text, base_key)).copied()
    }

    /// Learns the shape of `line`, whose samples `batch` has just given to `sink`.
    #[inline(never)]
    pub fn learn(
        &mut self,
        line: &str,
        format: Format,
        batch: &Batch,
        tables: &Tables,
        sink: &impl Sink,
    ) {
        if self.resting_for > 0 {
            self.resting_for -= 1;
            return;
        }
        let is_full = self.steps.len() >= MAX_STEPS || self.text.len() >= MAX_TEXT_BYTES;
        if is_full || self.revision != sink.revision() {
            self.all.clear();
            self.steps.clear();
            self.text.clear();
            self.by_key.clear();
            (self.revision, self.last) = (sink.revision(), 0);
            self.resting_for = if is_full { REST_LINES } else { 0 };
        }
        if self.revision.is_none() || line.len() > MAX_LINE_BYTES {
            return;
        }
        let before = (self.all.len(), self.steps.len(), self.text.len());
        let index = self.add(line, format, batch, tables, sink);
        if index != Some(before.0) {
            self.steps.truncate(before.1);
            self.text.truncate(before.2);
        }
        if let Some(index) = index {
            self.all[self.last].follower = index;
            self.last = index;
        }
    }

    /// Adds the steps of `line`, and gives its shape, which may prove to be known.
    fn add(
        &mut self,
        line: &str,
        format: Format,
        batch: &Batch,
        tables: &Tables,
        sink: &impl Sink,
    ) -> Option<usize> {
        let (first, mut entries, mut at) = (self.steps.len(), batch.entries(), 0);
        let mut hasher = FixedState::default().build_hasher();
        // Any other text in a row may make its numbers mean something else.
        let mut keep = |text: &str, store: &mut String| {
            text.hash(&mut hasher);
            let is_delimiter = marks::skip(text, COMMA | SEMICOLON | SPACE | TAB).is_empty();
            (format != Format::Row || is_delimiter).then(|| Fixed::new(text, store))
        };
        let mut stamp_spelling = None;
        for found in batch.numbers()? {
            let start = found.address.checked_sub(line.as_ptr().addr())?;
            let before = keep(line.get(at..start)?, &mut self.text)?;
            let (spelling, length) = Spelling::of(&line[start..], found.is_stamp)?;
            let (mut place, unit_start) = (0, self.text.len() as u32);
            if found.is_stamp {
                stamp_spelling = Some(spelling);
            } else {
                let entry = entries.next()?;
                place = sink.place_of(entry.name)?;
                self.text.push_str(entry.unit);
            }
            self.steps.push(Step {
                before,
                spelling,
                place,
                unit: unit_start..self.text.len() as u32,
            });
            at = start + length;
        }
        let end = keep(&line[at..], &mut self.text)?;
        let (steps, base_key) = (first..self.steps.len(), batch.base_key());
        let header_key = tables.key(steps.len()).filter(|_| format == Format::Row);
        (stamp_spelling, base_key, header_key).hash(&mut hasher);
        let index = *self.by_key.entry(hasher.finish()).or_insert(self.all.len());
        if index == self.all.len() {
            self.values.resize(self.values.len().max(steps.len()), 0.0);
            self.by_key.insert(first_word_key(line, base_key), index);
            self.all.push(Shape {
                format,
                steps,
                end,
                base_key,
                header_key,
                follower: index,
            });
        }
        Some(index)
    }
}

fn first_word_key(text: &str, base_key: u64) -> u64 {
    let is_end = |&byte: &u8| marks::is(byte, COLON | EQUALS | SPACE | CONTROL);
    let word = text.as_bytes().split(is_end).next();
    FixedState::default().hash_one((base_key, word))
}
