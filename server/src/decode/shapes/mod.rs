//! The shapes of a source's lines. Senders repeat their text and change only the numbers, so a
//! line of a known shape is read by comparing it, and its samples need no names.

mod reading;
mod step;

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::batch::Batch;
use super::marks::{self, COLON, COMMA, CONTROL, EQUALS, SEMICOLON, SPACE, TAB};
use super::tables::Tables;
use super::{Format, Sink};
pub use reading::Run;
use step::{Fixed, Spelling, Step};

/// A longer line is not learnt, and so no line of a known shape is too long for a record.
const MAX_LINE_BYTES: usize = 3000;
/// With more than these, all are forgotten. They are twice a full table's by default.
const MAX_STEPS: usize = 8192;
const MAX_TEXT_BYTES: usize = 64 * MAX_STEPS;
/// How many lines then go unlearnt, so that a sender whose text always changes pays little.
const REST_LINES: usize = 16 * MAX_STEPS;

#[derive(Debug)]
struct Shape {
    format: Format,
    steps: Range<usize>,
    /// Which of them is the stamp.
    stamp: Option<usize>,
    /// Whether it is one named value, with no stamp and no unit.
    is_lone: bool,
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
    revision: u64,
    last: usize,
    resting_for: usize,
    /// The numbers of the line in hand.
    values: Vec<f64>,
}

/// A line that has come the long way, and what was made of it.
pub struct Understood<'a> {
    pub text: &'a str,
    pub format: Format,
    pub batch: &'a Batch,
    pub tables: &'a Tables,
}

impl Shapes {
    /// Whether it knows any whose places hold in `sink`.
    #[inline]
    pub fn serve(&self, sink: &impl Sink) -> bool {
        !self.all.is_empty() && self.revision == sink.generation()
    }

    /// Learns the shape of a line whose samples `sink` has just taken.
    #[inline(never)]
    pub fn learn(&mut self, line: Understood<'_>, sink: &impl Sink) {
        if self.resting_for > 0 {
            self.resting_for -= 1;
            return;
        }
        let is_full = self.steps.len() >= MAX_STEPS || self.text.len() >= MAX_TEXT_BYTES;
        if is_full || self.revision != sink.generation() {
            self.all.clear();
            self.steps.clear();
            self.text.clear();
            self.by_key.clear();
            (self.revision, self.last) = (sink.generation(), 0);
            self.resting_for = if is_full { REST_LINES } else { 0 };
        }
        if line.text.len() > MAX_LINE_BYTES {
            return;
        }
        let before = (self.all.len(), self.steps.len(), self.text.len());
        let index = self.add(line, sink);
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
    fn add(&mut self, line: Understood<'_>, sink: &impl Sink) -> Option<usize> {
        let Understood {
            text: line,
            format,
            batch,
            tables,
        } = line;
        let (first, mut entries, mut at) = (self.steps.len(), batch.entries(), 0);
        let mut hasher = FixedState::default().build_hasher();
        // Any other text in a row may make its numbers mean something else.
        let mut keep = |text: &str, store: &mut String| {
            text.hash(&mut hasher);
            let is_delimiter = marks::skip(text, COMMA | SEMICOLON | SPACE | TAB).is_empty();
            (format != Format::Row || is_delimiter).then(|| Fixed::new(text, store))
        };
        let (mut stamp, mut has_units) = (None, false);
        for found in batch.numbers()? {
            let start = found.address.checked_sub(line.as_ptr().addr())?;
            let before = keep(line.get(at..start)?, &mut self.text)?;
            let (spelling, end) = Spelling::of(line, start, found.is_stamp)?;
            let (mut place, unit_start) = (0, self.text.len() as u32);
            if found.is_stamp {
                stamp = Some((self.steps.len() - first, spelling));
            } else {
                let entry = entries.next()?;
                place = sink.index_of(entry.name)?;
                self.text.push_str(entry.unit);
                has_units |= !entry.unit.is_empty();
            }
            self.steps.push(Step {
                before,
                spelling,
                place,
                unit: unit_start..self.text.len() as u32,
            });
            at = end;
        }
        let end = keep(&line[at..], &mut self.text)?;
        let (steps, base_key) = (first..self.steps.len(), batch.base_key());
        let header_key = tables.key(steps.len()).filter(|_| format == Format::Row);
        (stamp, base_key, header_key).hash(&mut hasher);
        let index = *self.by_key.entry(hasher.finish()).or_insert(self.all.len());
        if index == self.all.len() {
            self.values.resize(self.values.len().max(steps.len()), 0.0);
            self.by_key.insert(first_word_key(line, base_key), index);
            self.all.push(Shape {
                format,
                stamp: stamp.map(|(index, _)| index),
                is_lone: steps.len() == 1 && format != Format::Row && !has_units,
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
