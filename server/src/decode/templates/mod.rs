//! A cache of line templates, which makes text about 2.5 times faster to read.
//!
//! Senders repeat their lines and change only the numbers. Once a line has been parsed, its literal
//! text and its channel indices are stored. A later line is then read by comparing the text and
//! parsing the numbers, with no format detection or name lookup. Each template remembers which one
//! followed it, so the next line is usually predicted.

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
pub use reading::Input;
use step::{Literal, NumberSyntax, Step};

/// A longer line is not learnt, so a line that matches a template is never too long for a record.
const MAX_LINE_BYTES: usize = 3000;
/// The cache is cleared when it reaches either limit. They are twice what a full channel table of
/// the default size needs.
const MAX_STEPS: usize = 8192;
const MAX_TEXT_BYTES: usize = 64 * MAX_STEPS;
/// How many lines are not learnt after the cache overflows, so that a sender whose text always
/// changes costs little.
const SKIPPED_LINES: usize = 16 * MAX_STEPS;

#[derive(Debug)]
struct Template {
    format: Format,
    steps: Range<usize>,
    /// How many of the steps are samples.
    samples: u64,
    /// Which of the steps is the timestamp.
    stamp: Option<usize>,
    /// Whether it is one named value of any syntax, with no stamp and no unit.
    is_lone: bool,
    end: Literal,
    /// Hashes of the prefix and topic, and of a row's header. The template applies only while they
    /// are unchanged.
    base_key: u64,
    header_key: Option<u64>,
    /// The template that followed this one the last time.
    follower: usize,
}

#[derive(Debug, Default)]
pub struct Templates {
    all: Vec<Template>,
    steps: Vec<Step>,
    /// The literal text and the units of all templates.
    text: String,
    /// Template indices, both by the hash of all the literal text and by that of the first word.
    by_key: HashMap<u64, usize>,
    /// The generation of the sink that the channel indices belong to.
    generation: u64,
    /// The template of the last line that was read or learnt.
    last: usize,
    /// How many more lines to skip before learning again.
    skip_count: usize,
    /// A buffer for the numbers of the current line.
    values: Vec<f64>,
}

/// A line that the full parser has read, and the result.
pub struct ParsedLine<'a> {
    pub text: &'a str,
    pub format: Format,
    pub batch: &'a Batch,
    pub tables: &'a Tables,
}

impl Templates {
    /// Whether there are templates whose channel indices are still valid in `sink`.
    #[inline]
    pub fn are_valid_for(&self, sink: &impl Sink) -> bool {
        !self.all.is_empty() && self.generation == sink.generation()
    }

    /// Learns the template of a line whose samples `sink` has just accepted.
    #[inline(never)]
    pub fn learn(&mut self, line: ParsedLine<'_>, sink: &impl Sink) {
        if self.skip_count > 0 {
            self.skip_count -= 1;
            return;
        }
        let is_full = self.steps.len() >= MAX_STEPS || self.text.len() >= MAX_TEXT_BYTES;
        if is_full || self.generation != sink.generation() {
            self.all.clear();
            self.steps.clear();
            self.text.clear();
            self.by_key.clear();
            (self.generation, self.last) = (sink.generation(), 0);
            self.skip_count = if is_full { SKIPPED_LINES } else { 0 };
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

    /// Appends the steps of `line` and returns its template's index, which may be that of an
    /// existing one.
    fn add(&mut self, line: ParsedLine<'_>, sink: &impl Sink) -> Option<usize> {
        let ParsedLine {
            text: line,
            format,
            batch,
            tables,
        } = line;
        let (first, mut entries, mut at) = (self.steps.len(), batch.entries(), 0);
        let mut hasher = FixedState::default().build_hasher();
        // In a row, text other than delimiters could change what the numbers mean.
        let mut keep = |text: &str, store: &mut String| {
            text.hash(&mut hasher);
            let is_delimiter = marks::skip(text, COMMA | SEMICOLON | SPACE | TAB).is_empty();
            (format != Format::Row || is_delimiter).then(|| Literal::new(text, store))
        };
        let (mut stamp, mut has_units) = (None, false);
        for found in batch.numbers()? {
            let start = found.address.checked_sub(line.as_ptr().addr())?;
            let before = keep(line.get(at..start)?, &mut self.text)?;
            let (syntax, end) = NumberSyntax::of(line, start, found.is_stamp)?;
            let (mut channel, unit_start) = (0, self.text.len() as u32);
            if found.is_stamp {
                stamp = Some((self.steps.len() - first, syntax));
            } else {
                let entry = entries.next()?;
                channel = sink.index_of(entry.name)?;
                self.text.push_str(entry.unit);
                has_units |= !entry.unit.is_empty();
            }
            self.steps.push(Step {
                before,
                syntax,
                channel,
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
            self.all.push(Template {
                format,
                samples: (steps.len() - usize::from(stamp.is_some())) as u64,
                stamp: stamp.map(|(index, _)| index),
                is_lone: steps.len() == 1
                    && format != Format::Row
                    && !has_units
                    && self.steps[steps.start].syntax == NumberSyntax::Any,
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
