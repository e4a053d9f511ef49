//! A staging buffer for the samples of one record.
//!
//! A parser may fail halfway through a record, so its samples are delivered only once all of it has
//! been understood.

mod keys;
mod revise;
mod words;

use std::fmt::Write;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
pub use revise::StagedSample;

use super::headings::TIME_NAMES;
use super::sample::BOOLEAN;
use super::words::DAMAGED;
use super::{MAX_NAME_BYTES, MAX_UNIT_BYTES, Reading, Reason, Sample, Sink, Stamp};

/// The staged samples, and the dotted path that the next name will start with. Its buffers are
/// reused, so staging does not allocate.
#[derive(Debug, Default)]
pub struct Batch {
    /// The source's prefix, then the parts that were pushed.
    path: String,
    prefix_length: usize,
    /// The length of the path's base: the prefix and the topic, which are kept between records.
    base_length: usize,
    is_base_damaged: bool,
    /// A hash of the base.
    base_key: u64,
    /// Each staged name, followed by its unit.
    text: String,
    staged: Vec<Staged>,
    /// Where the last record starts among `staged`.
    record_start: usize,
    stamps: Vec<StagedStamp>,
    /// Where the parsers found the numbers that may vary in a template.
    numbers: Vec<NumberPosition>,
    may_be_damaged: bool,
    refused: Option<Reason>,
    /// Whether the sink has channels that take words.
    pub takes_words: bool,
    /// How many of the staged samples are unresolved words.
    words: usize,
    /// The words of this record, for the source's list of words that are not read.
    seen_words: Vec<SeenWord>,
    /// Each of their channels' names, followed by the word.
    seen_text: String,
    /// The source's `name_from`.
    keys: Vec<Key>,
    /// Whether the record has words or keys, or is ambiguous.
    needs_resolving: bool,
    is_ambiguous: bool,
    /// The second pair of buffers for [`Self::revise`].
    spare: (String, Vec<Staged>),
}

#[derive(Clone, Copy, Debug)]
struct Staged {
    /// Where its unit ends in the text, and the next name starts.
    end: usize,
    unit_length: usize,
    /// How much of its name follows the path.
    label_length: u8,
    /// Whether it is an unresolved word, which is stored in place of the unit.
    is_word: bool,
    /// Whether it was sent as a word for true or false.
    is_boolean: bool,
    reading: Reading,
    /// Whether the samples after it were measured later.
    ends_record: bool,
}

/// A word that stood in the place of a value.
#[derive(Clone, Copy, Debug)]
struct SeenWord {
    /// Where it starts and ends in the text. Its channel's name starts where the last one ended.
    start: usize,
    end: usize,
    is_read: bool,
}

/// One item of the source's `name_from`.
#[derive(Debug)]
struct Key {
    label: String,
    /// Its value in the current record; empty for none.
    value: String,
}

/// The position of a number in the text of a record.
#[derive(Clone, Copy, Debug)]
pub struct NumberPosition {
    /// The address of its first byte.
    pub address: usize,
    pub is_stamp: bool,
}

#[derive(Debug)]
struct StagedStamp {
    /// Where its record starts among the staged samples.
    record_start: usize,
    /// One of [`TIME_NAMES`].
    name: &'static str,
    stamp: Stamp,
}

impl Batch {
    /// Sets what every name begins with: `prefix` as it is, and then the parts of `topic`.
    pub fn set_base<'a>(&mut self, prefix: &str, topic: impl IntoIterator<Item = &'a str>) {
        self.path.clear();
        self.path.push_str(prefix);
        self.prefix_length = prefix.len();
        topic.into_iter().for_each(|part| self.push(part));
        self.base_length = self.path.len();
        self.is_base_damaged = is_damaged(&self.path);
        self.base_key = FixedState::default().hash_one(&self.path);
    }

    /// Whether there is a topic, which names a value that has no name of its own.
    pub fn has_topic(&self) -> bool {
        self.base_length > self.prefix_length
    }

    /// Returns a hash of the prefix and the topic.
    pub fn base_key(&self) -> u64 {
        self.base_key
    }

    /// Forgets what was staged and pushed.
    #[inline]
    pub fn clear(&mut self) {
        self.path.truncate(self.base_length);
        self.text.clear();
        self.staged.clear();
        self.stamps.clear();
        self.numbers.clear();
        self.seen_words.clear();
        self.record_start = 0;
        self.refused = None;
        if self.needs_resolving {
            self.clear_unresolved();
        }
    }

    /// Turns on the check for damaged names and units in this record.
    #[inline]
    pub fn expect_damage(&mut self) {
        self.may_be_damaged = true;
    }

    /// Starts a record. With `may_be_damaged`, its names and units are checked for damage.
    #[inline]
    pub fn begin(&mut self, may_be_damaged: bool) {
        self.clear();
        self.may_be_damaged = may_be_damaged || self.is_base_damaged;
    }

    /// Adds a part to the path.
    #[inline]
    pub fn push(&mut self, part: &str) {
        if self.path.len() > self.prefix_length && !part.is_empty() {
            self.path.push('.');
        }
        self.path.push_str(part);
    }

    /// Returns the path's length, for a later [`Self::truncate_path`].
    #[inline]
    pub fn path_length(&self) -> usize {
        self.path.len()
    }

    /// Adds the index of an array's item to the path.
    pub fn push_index(&mut self, index: usize) {
        if self.path.len() > self.prefix_length {
            self.path.push('.');
        }
        // Writing to a `String` cannot fail.
        let _ = write!(self.path, "{index}");
    }

    /// Removes the parts that were pushed since the path had this length.
    #[inline]
    pub fn truncate_path(&mut self, length: usize) {
        self.path.truncate(length);
    }

    /// Whether the path from offset `from`, followed by `name`, equals `wanted`.
    pub fn would_name(&self, from: usize, name: &str, wanted: &str) -> bool {
        let path = self.path[from..].trim_start_matches('.');
        let parent = wanted.strip_suffix(name);
        parent.and_then(|parent| {
            if path.is_empty() {
                Some(parent)
            } else {
                parent.strip_suffix('.')
            }
        }) == Some(path)
    }

    /// Stages a sample called `name` under the path. An empty `unit` is none.
    #[inline(always)]
    pub fn add(&mut self, name: &str, reading: Reading, unit: &str) {
        let is_within_limits =
            (1..=MAX_NAME_BYTES).contains(&name.len()) && unit.len() <= MAX_UNIT_BYTES;
        if self.path.is_empty() && is_within_limits && !self.may_be_damaged {
            self.stage(name, reading, unit);
        } else {
            self.add_checked(name, reading, unit);
        }
    }

    /// The general case of [`Self::add`], which applies the path and checks the limits.
    fn add_checked(&mut self, name: &str, reading: Reading, mut unit: &str) {
        let has_parts = self.path.len() > self.prefix_length;
        let needs_dot = has_parts && !name.is_empty();
        if self.path.len() + usize::from(needs_dot) + name.len() > MAX_NAME_BYTES {
            return self.refuse(Reason::NameTooLong);
        }
        if (name.is_empty() && !has_parts)
            || (self.may_be_damaged && (is_damaged(name) || is_damaged(&self.path)))
        {
            return self.refuse(Reason::DamagedName);
        }
        if self.may_be_damaged && is_damaged(unit) {
            unit = "";
        }
        if unit.len() > MAX_UNIT_BYTES {
            return self.refuse(Reason::UnitTooLong);
        }
        self.text.push_str(&self.path);
        if needs_dot {
            self.text.push('.');
        }
        self.stage(name, reading, unit);
    }

    /// Appends a sample. `text` may already hold the start of its name.
    #[inline(always)]
    fn stage(&mut self, name: &str, reading: Reading, unit: &str) {
        self.text.push_str(name);
        if !unit.is_empty() {
            self.text.push_str(unit);
        }
        self.staged.push(Staged {
            end: self.text.len(),
            unit_length: unit.len(),
            label_length: name.len() as u8,
            is_word: false,
            is_boolean: false,
            reading,
            ends_record: false,
        });
    }

    /// Stages the current record's timestamp, if `name` is one of [`TIME_NAMES`]. A format whose
    /// timestamp has no name passes `time`.
    pub fn stamp(&mut self, name: &str, stamp: Option<Stamp>) {
        let name = TIME_NAMES.iter().find(|it| it.eq_ignore_ascii_case(name));
        if let Some((name, stamp)) = name.zip(stamp) {
            self.stamps.push(StagedStamp {
                record_start: self.record_start,
                name,
                stamp,
            });
        }
    }

    /// Notes that the last sample's number starts `text`. The caller promises that any other plain
    /// decimal there would change only the value, so a template can be learnt.
    #[inline(always)]
    pub fn found_value(&mut self, text: &str) {
        self.found(text, false);
    }

    /// Notes that the timestamp starts `text`. Any other with as many digits could replace it.
    #[inline]
    pub fn found_stamp(&mut self, text: &str) {
        self.found(text, true);
    }

    #[inline(always)]
    fn found(&mut self, text: &str, is_stamp: bool) {
        let address = text.as_ptr().addr();
        self.numbers.push(NumberPosition { address, is_stamp });
    }

    /// Returns the numbers' positions if a template can be learnt: this is one record, all of it
    /// was accepted, and every number's position is known.
    #[inline]
    pub fn numbers(&self) -> Option<&[NumberPosition]> {
        let (_, others) = self.staged.split_last()?;
        let is_all = self.numbers.len() == self.staged.len() + self.stamps.len()
            && self.numbers.iter().filter(|it| it.is_stamp).count() == self.stamps.len();
        let is_one_record = || self.stamps.len() <= 1 && !others.iter().any(|it| it.ends_record);
        (is_all && self.refused.is_none() && !self.needs_resolving && is_one_record())
            .then_some(&self.numbers)
    }

    #[cold]
    fn refuse(&mut self, reason: Reason) {
        self.refused = Some(reason);
    }

    /// Returns why a sample was left out, if one was.
    #[inline]
    pub fn refused(&self) -> Option<Reason> {
        self.refused
    }

    /// Whether the record had no sample, not even a refused one.
    pub fn is_empty(&self) -> bool {
        self.staged.len() == self.words && self.refused.is_none()
    }

    /// Whether all that is staged is one value of zero.
    #[inline]
    pub fn is_lone_zero(&self) -> bool {
        matches!(&self.staged[..], [lone] if lone.reading == Reading::Value(0.0))
    }

    /// Marks that the following samples were measured later than those so far.
    #[inline]
    pub fn end_record(&mut self) {
        if let Some(last) = self.staged.last_mut() {
            last.ends_record = true;
        }
        self.record_start = self.staged.len();
    }

    /// Gives `unit` to the sample at `index`, which has none, unless the unit is too long or damaged.
    pub fn set_unit(&mut self, index: usize, unit: &str) {
        if unit.len() > MAX_UNIT_BYTES || is_damaged(unit) || self.staged[index].is_word {
            return;
        }
        self.text.insert_str(self.staged[index].end, unit);
        self.staged[index].unit_length = unit.len();
        for staged in &mut self.staged[index..] {
            staged.end += unit.len();
        }
    }

    /// Gives a lone sample the topic's name in place of its own.
    pub fn name_lone_sample_by_topic(&mut self) {
        if let [lone] = &mut self.staged[..] {
            self.text
                .drain(self.base_length..lone.end - lone.unit_length);
            lone.end = self.text.len();
        }
    }

    /// Delivers the samples to `sink`, and returns how many it accepted.
    #[inline(always)]
    pub fn deliver(&mut self, sink: &mut impl Sink) -> u64 {
        self.end_record();
        let has_stamps = !self.stamps.is_empty() || sink.stamp_field().is_some();
        let (mut start, mut taken) = (0, 0);
        for (index, staged) in self.staged.iter().enumerate() {
            let text = &self.text[std::mem::replace(&mut start, staged.end)..staged.end];
            let (name, unit) = match staged.unit_length {
                0 => (text, None),
                length => (
                    &text[..text.len() - length],
                    Some(&text[text.len() - length..]),
                ),
            };
            let sample = Sample {
                name,
                reading: staged.reading,
                unit,
            };
            if !(has_stamps && self.deliver_stamp(index, sample, sink)) {
                let accepted = match staged.is_boolean {
                    true => sink.hinted_sample(sample, Some(&BOOLEAN)),
                    false => sink.sample(sample),
                };
                match accepted {
                    Ok(()) => taken += 1,
                    Err(refusal) => self.refused = Some(refusal.into()),
                }
            }
            if staged.ends_record {
                sink.end_record();
            }
        }
        taken
    }

    /// Delivers the timestamp of the record that starts at `index`, if any. Returns whether
    /// `sample` is the source's `time` field, and so is not a channel.
    #[inline(never)]
    fn deliver_stamp(&self, index: usize, sample: Sample<'_>, sink: &mut impl Sink) -> bool {
        let field = sink.stamp_field();
        let first = self.stamps.partition_point(|it| it.record_start < index);
        let mut own = self.stamps[first..]
            .iter()
            .take_while(|it| it.record_start == index);
        let staged = own.find(|it| field.is_none_or(|field| field.eq_ignore_ascii_case(it.name)));
        let path = field.and_then(|field| sample.name.strip_suffix(field));
        let is_field = path.is_some_and(|path| {
            path.is_empty() || path.ends_with('.') || path.len() == self.prefix_length
        });
        let named = Stamp::read_as(sample.reading).filter(|_| is_field);
        if let Some(stamp) = named.or(staged.map(|it| it.stamp)) {
            sink.stamp(stamp);
        }
        is_field
    }
}

/// Whether `text` has a control or replacement character, which no name may have.
pub fn is_damaged(text: &str) -> bool {
    text.contains(|c: char| c == DAMAGED || c.is_control())
}
