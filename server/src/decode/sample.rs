//! The values that decoders produce.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::Reading;
pub use crate::base::names::MAX_NAME_BYTES;

/// The maximum length of a unit.
pub const MAX_UNIT_BYTES: usize = 16;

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
    /// The table is full, and no channel could be evicted for a new name.
    #[error("too many channels: raise max_channels")]
    TooManyChannels,
    /// The name belongs to a channel with an `expr`.
    #[error("that channel is computed, and takes no samples")]
    Computed,
}

/// How a DBC file or a field list suggests that a channel be shown. Hints never raise an alarm.
#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Hints {
    /// The ends of the scale.
    pub range: Option<(f64, f64)>,
    /// The names of whole values, in rising order.
    pub states: Vec<(i64, String)>,
}

/// The hints of a value that was sent as a word such as `true` or `OFF`. They equal those of a DBC's signal of one bit.
pub(crate) static BOOLEAN: LazyLock<Arc<Hints>> = LazyLock::new(|| {
    Arc::new(Hints {
        range: Some((0.0, 1.0)),
        states: Vec::new(),
    })
});
