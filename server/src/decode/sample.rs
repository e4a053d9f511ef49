//! What a reader hands on.

use super::Stamp;
pub use crate::base::names::MAX_NAME_BYTES;

/// The longest unit.
pub const MAX_UNIT_BYTES: usize = 16;

/// What a sample says of its channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// A finite value.
    Value(f64),
    /// The sensor could not measure.
    Fault,
    /// An amount to add to the last value: a StatsD counter, or a gauge's `+n`.
    Change(f64),
    /// A StatsD gauge's `-n`: a change once the channel has had one, and a value until then.
    Negative(f64),
}

/// One reading of one channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample<'a> {
    /// The channel, with the source's prefix; not empty, and at most [`MAX_NAME_BYTES`].
    pub name: &'a str,
    /// What was read.
    pub reading: Reading,
    /// The unit, if one was sent; at most [`MAX_UNIT_BYTES`].
    pub unit: Option<&'a str>,
}

/// Why a well-formed sample was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// No channel could give way to a new name.
    #[error("too many channels: raise max_channels")]
    TooManyChannels,
    /// The name belongs to a channel with an `expr`.
    #[error("that channel is computed, and takes no samples")]
    Computed,
}

/// Takes the samples that a reader finds.
pub trait Sink {
    /// Takes one sample.
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal>;

    /// The field that the source's `time` names. It makes no channel: a decoder hands its raw
    /// number to [`Self::stamp`].
    #[doc(hidden)]
    fn stamp_field(&self) -> Option<&str> {
        None
    }

    /// Takes the sender's time of the record being read. That of [`Self::stamp_field`] may come
    /// anywhere in its record; any other comes before the record's first sample.
    #[doc(hidden)]
    fn stamp(&mut self, _stamp: Stamp) {}

    /// Whether any channel takes words other than those for a fault.
    #[doc(hidden)]
    fn takes_words(&self) -> bool {
        false
    }

    /// What `word` is to the channel `name`: one of its states, a fault, or nothing.
    #[doc(hidden)]
    fn meaning(&self, _name: &str, _word: &str) -> Option<Reading> {
        None
    }

    /// Whether the channel `name` is wanted by that very name.
    #[doc(hidden)]
    fn wants(&self, _name: &str) -> bool {
        false
    }

    /// Says that what has been sent as `old` will be sent as `new`.
    #[doc(hidden)]
    fn rename(&mut self, _old: &str, _new: &str) {}

    /// Stands for the places of its channels, which hold for as long as it stays the same.
    #[doc(hidden)]
    fn revision(&self) -> Option<u64> {
        None
    }

    /// The place of the channel `name`, if it has one.
    #[doc(hidden)]
    fn place_of(&self, _name: &str) -> Option<usize> {
        None
    }

    /// Takes a sample for a place of this [revision](Self::revision) that has taken one by name.
    #[doc(hidden)]
    fn sample_at(&mut self, _place: usize, _reading: Reading, _unit: Option<&str>) {}

    /// Marks the end of samples that were measured together.
    fn end_record(&mut self);
}
