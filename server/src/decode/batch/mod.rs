//! The samples of one record, held back until all of it has been understood.

mod keys;
mod revise;

use std::fmt::Write;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use keys::Key;
pub use revise::Entry;

use super::headings::TIME_NAMES;
use super::words::DAMAGED;
use super::{MAX_NAME_BYTES, MAX_UNIT_BYTES, Reading, Reason, Sample, Sink, Stamp};

/// Staged samples, and the path that their names begin with. Its buffers are used again and again.
#[derive(Debug, Default)]
pub struct Batch {
    /// The source's prefix, then the parts that were pushed.
    path: String,
    prefix_length: usize,
    /// How much of the path outlasts a record: the prefix and the topic.
    base_length: usize,
    is_base_damaged: bool,
    /// A hash of that part.
    base_key: u64,
    /// Each staged name, followed by its unit.
    text: String,
    staged: Vec<Staged>,
    /// Where the last record starts among `staged`.
    record_start: usize,
    stamps: Vec<StagedStamp>,
    /// Where the formats found the numbers that could be any others.
    numbers: Vec<Found>,
    may_be_damaged: bool,
    refused: Option<Reason>,
    /// Whether the sink has channels that take words.
    pub takes_words: bool,
    /// How many of the staged are words.
    words: usize,
    /// The source's `name_from`.
    keys: Vec<Key>,
    /// Whether the record has words or keys, or is in doubt.
    is_unsettled: bool,
    is_in_doubt: bool,
    /// Room to stage a record anew.
    spare: (String, Vec<Staged>),
}

#[derive(Clone, Copy, Debug)]
struct Staged {
    /// Where its unit ends in the text, and the next name starts.
    end: usize,
    unit_length: usize,
    /// How much of its name follows the path.
    label_length: u8,
    /// Whether it has no reading yet, but a word in the place of its unit.
    is_word: bool,
    reading: Reading,
    /// Whether the samples after it were measured later.
    ends_record: bool,
}

/// A number in the text of a record.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    /// Of its first byte.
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

    /// Whether a topic names a value that has no name of its own.
    pub fn has_topic(&self) -> bool {
        self.base_length > self.prefix_length
    }

    /// Stands for the prefix and the topic.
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
        self.record_start = 0;
        self.refused = None;
        if self.is_unsettled {
            self.forget_unsettled();
        }
    }

    /// Has the names and units of this record searched for damage.
    #[inline]
    pub fn expect_damage(&mut self) {
        self.may_be_damaged = true;
    }

    /// Begins a record, which `may_be_damaged`.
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

    /// The end of the path, to go [`back_to`](Self::back_to).
    #[inline]
    pub fn place(&self) -> usize {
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

    /// Drops the parts that were pushed since `place`.
    #[inline]
    pub fn back_to(&mut self, place: usize) {
        self.path.truncate(place);
    }

    /// Whether `name` under the path would be `wanted`, counted from the [`place`](Self::place) `from`.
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
            self.add_with_care(name, reading, unit);
        }
    }

    fn add_with_care(&mut self, name: &str, reading: Reading, mut unit: &str) {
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

    /// Ends the name that `text` may already hold the start of.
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
            reading,
            ends_record: false,
        });
    }

    /// Stages the sender's time of the record in hand, if `name` is one that clocks have. A stamp
    /// that a format knows by its place is called `time`.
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

    /// Says that the last sample is the number that `text` starts with, and that with another plain
    /// decimal in its place the record would read the same but for that value.
    #[inline(always)]
    pub fn found_value(&mut self, text: &str) {
        self.found(text, false);
    }

    /// The same for the stamp, and another one with as many digits.
    #[inline]
    pub fn found_stamp(&mut self, text: &str) {
        self.found(text, true);
    }

    #[inline(always)]
    fn found(&mut self, text: &str, is_stamp: bool) {
        let address = text.as_ptr().addr();
        self.numbers.push(Found { address, is_stamp });
    }

    /// What was found, if it is all that one record had, and all of that was delivered.
    #[inline]
    pub fn numbers(&self) -> Option<&[Found]> {
        let (_, others) = self.staged.split_last()?;
        let is_all = self.numbers.len() == self.staged.len() + self.stamps.len()
            && self.numbers.iter().filter(|it| it.is_stamp).count() == self.stamps.len();
        let is_one_record = || self.stamps.len() <= 1 && !others.iter().any(|it| it.ends_record);
        (is_all && self.refused.is_none() && !self.is_unsettled && is_one_record())
            .then_some(&self.numbers)
    }

    #[cold]
    fn refuse(&mut self, reason: Reason) {
        self.refused = Some(reason);
    }

    /// Why a sample was left out, if one was.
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

    /// Says that the samples to come were measured after those so far.
    #[inline]
    pub fn end_record(&mut self) {
        if let Some(last) = self.staged.last_mut() {
            last.ends_record = true;
        }
        self.record_start = self.staged.len();
    }

    /// Gives a lone sample the topic's name in place of its own.
    pub fn name_lone_sample_by_topic(&mut self) {
        if let [lone] = &mut self.staged[..] {
            self.text
                .drain(self.base_length..lone.end - lone.unit_length);
            lone.end = self.text.len();
        }
    }

    /// Hands the samples to `sink`, and returns how many it took.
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
                match sink.sample(sample) {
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

    /// Hands on the stamp of a record that starts at `index`, and tells whether `sample` is itself
    /// the field that the source names as its stamp.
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

/// Whether `text` holds anything that a name must not.
pub fn is_damaged(text: &str) -> bool {
    text.contains(|c: char| c == DAMAGED || c.is_control())
}
