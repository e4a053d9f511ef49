//! What the bench's observers learn about the sources.

use std::sync::Arc;

/// Something that bears on whether a source's channels miss samples.
#[derive(Clone, Copy)]
pub(crate) enum SourceEvent<'a> {
    /// It has begun to feed this channel.
    Feeds(&'a Arc<str>),
    /// It has read this many more good and damaged records.
    Read { records: u64, damaged: u64 },
    /// It has become unable to receive, or able again.
    Lost(bool),
}
