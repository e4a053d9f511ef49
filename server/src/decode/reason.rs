//! Why something that was sent made no channel.

use super::{Format, Refusal};

/// Why a record was rejected, or one of its samples refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    /// No format fits.
    #[error("no reading in any known format: try `name: 1.5`, or set a pattern")]
    Unrecognised,
    /// It does not follow the format that it claims, or that the source fixes.
    #[error("not valid {}", .0.name())]
    Malformed(Format),
    /// The source's pattern finds no number in it.
    #[error("does not match the pattern")]
    NoMatch,
    /// A frame lacks its start or its end.
    #[error("not a whole /*...*/ or $...; frame")]
    BrokenFrame,
    /// It is binary, or was damaged on the way.
    #[error("control characters: binary data, or a wrong baud rate")]
    Control,
    /// A name is empty, or is not text in the source's encoding.
    #[error("damaged name: check the encoding and the baud rate")]
    DamagedName,
    /// It is past [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    #[error("record too long: the limit is 64 KiB")]
    RecordTooLong,
    /// JSON is nested past the limit.
    #[error("JSON nested too deep: the limit is 32 levels")]
    TooDeep,
    /// A name is past [`MAX_NAME_BYTES`](super::MAX_NAME_BYTES).
    #[error("name too long: the limit is 128 bytes")]
    NameTooLong,
    /// A unit is past [`MAX_UNIT_BYTES`](super::MAX_UNIT_BYTES).
    #[error("unit too long: the limit is 16 bytes")]
    UnitTooLong,
    /// There is no room to remember another sender's header.
    #[error("too many senders with a header: the limit is 1,024")]
    TooManySenders,
    /// The source turned it away unread, for this reason.
    #[error("{0}")]
    TurnedAway(&'static str),
    /// The sink did not take it.
    #[error(transparent)]
    Refused(#[from] Refusal),
}
