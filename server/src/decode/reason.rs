//! The reasons for rejecting a record. Their messages are shown to the user.

use super::{Format, Refusal};

// The messages for bytes that look like noise. `Reason::on_serial_port` continues each of them.
const CONTROL: &str = "control characters: binary data, or damage";
const DAMAGED_NAME: &str = "damaged name: noise, or a wrong `encoding`";
pub(super) const STRAY: &str = "bytes without a sync: damage, or a wrong `sync` or `fields`";
pub(super) const GARBLED: &str = "bytes arrive but make no frame: a wrong `sync` or `fields`";
pub(super) const ENDLESS: &str = "no delimiter ends the frame: a wrong `stuffing`";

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
    #[error("{CONTROL}")]
    Control,
    /// A name is empty, or is not text in the source's encoding.
    #[error("{DAMAGED_NAME}")]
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

impl Reason {
    /// Adds the baud rate to the causes in a decoder's `message`, if it could be one. Only a serial
    /// port has a baud rate, and decoders do not know their transport.
    pub fn on_serial_port(message: String) -> String {
        match [CONTROL, DAMAGED_NAME, STRAY, GARBLED, ENDLESS].contains(&&*message) {
            true => message + ", or a wrong baud rate",
            false => message,
        }
    }
}
