//! The interface between the decoders and whatever receives their samples.

use std::sync::Arc;

use super::{Hints, Reading, Refusal, Sample, Stamp};

/// Receives decoded samples, and answers a decoder's questions about the channels.
///
/// A sample is addressed by name. A decoder that sends to the same channels again and again may
/// look up their indices once, and then use [`Self::sample_at`].
pub trait Sink {
    /// Accepts one sample.
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal>;

    /// Accepts one sample, and replaces its channel's hints.
    fn hinted_sample(
        &mut self,
        sample: Sample<'_>,
        hints: Option<&Arc<Hints>>,
    ) -> Result<(), Refusal>;

    /// Marks the end of samples that were measured together.
    fn end_record(&mut self);

    /// Returns the channel table's generation. Indices from [`Self::index_of`] are valid until it
    /// changes.
    fn generation(&self) -> u64;

    /// Returns the index of the channel `name`. A sink without a table always returns `None`.
    fn index_of(&self, name: &str) -> Option<usize>;

    /// Accepts a sample by index, for a channel that has already accepted one by name.
    fn sample_at(&mut self, index: usize, reading: Reading, unit: Option<&str>);

    /// Returns the field that the source's `time` key names. It makes no channel: the decoder
    /// passes its raw number to [`Self::stamp`].
    fn stamp_field(&self) -> Option<&str>;

    /// Accepts the sender's timestamp for the current record. One from [`Self::stamp_field`] may
    /// come anywhere in its record; any other comes before the record's first sample.
    fn stamp(&mut self, stamp: Stamp);

    /// Whether any channel accepts words as values, other than the usual words for a fault.
    fn takes_words(&self) -> bool;

    /// Returns the state or fault that `word` stands for on the channel `name`, if any.
    fn meaning(&self, name: &str, word: &str) -> Option<Reading>;

    /// Whether the bench file refers to a channel by exactly this name.
    fn wants(&self, name: &str) -> bool;

    /// Announces that the channel sent as `old` will be sent as `new` from here on.
    fn rename(&mut self, old: &str, new: &str);
}
