//! The reasons for rejecting a record. Their messages are shown to the user.

use super::{Format, Refusal};

/// Why a record was rejected, or one of its samples refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    /// No format fits.
    #[error("no reading in any known format: try `name: 1.5`, or set a pattern")]
    Unrecognised,
    /// The record looks like this format, or the source is set to it, but is not valid.
    #[error("not valid {}", .0.name())]
    Malformed(Format),
    /// An NMEA sentence does not match its checksum.
    #[error("wrong NMEA checksum: damaged on the way")]
    NmeaChecksum,
    /// The source's pattern finds no number in it.
    #[error("does not match the pattern")]
    NoMatch,
    /// A frame lacks its start or its end.
    #[error("not a whole /*...*/ or $...; frame")]
    BrokenFrame,
    /// The record is binary, or was damaged on the way.
    #[error("control characters: binary data, or a wrong baud rate")]
    Control,
    /// A name is empty, or is not text in the source's encoding.
    #[error("damaged name: check the encoding and the baud rate")]
    DamagedName,
    /// The record is longer than [`MAX_RECORD_BYTES`](super::MAX_RECORD_BYTES).
    #[error("record too long: the limit is 64 KiB")]
    RecordTooLong,
    /// JSON is nested past the limit.
    #[error("JSON nested too deep: the limit is 32 levels")]
    TooDeep,
    /// A name is longer than [`MAX_NAME_BYTES`](super::MAX_NAME_BYTES).
    #[error("name too long: the limit is 128 bytes")]
    NameTooLong,
    /// A unit is longer than [`MAX_UNIT_BYTES`](super::MAX_UNIT_BYTES).
    #[error("unit too long: the limit is 16 bytes")]
    UnitTooLong,
    /// There is no room to remember another sender's header.
    #[error("too many senders with a header: the limit is 1,024")]
    TooManySenders,
    /// Any other reason, as its message.
    #[error("{0}")]
    Other(&'static str),
    /// The sink refused the sample.
    #[error(transparent)]
    Refused(#[from] Refusal),
}
