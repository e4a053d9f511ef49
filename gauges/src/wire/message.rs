//! What all messages share: the version, the size limit, the decoding errors and the reading of fixed-size fields.

use core::fmt;

/// The format's version, which is the first byte of every message.
pub const VERSION: u8 = 1;
/// No message is longer than this.
pub const MAX_MESSAGE: usize = 5120;

/// Why a message was not applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// It is in this other version of the format.
    Version(u8),
    /// It is cut short, of an unknown kind, or writes outside the frame.
    Malformed,
    /// It is a difference from a frame that the receiver does not hold. Ask for a whole one.
    WrongBase,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version(other) => write!(f, "wire version {other}, where {VERSION} is needed"),
            Self::Malformed => f.write_str("a malformed message"),
            Self::WrongBase => f.write_str("a difference from a frame that is not held"),
        }
    }
}

impl core::error::Error for Error {}

/// Takes `N` bytes off the front of a message.
pub(crate) fn take<const N: usize>(message: &mut &[u8]) -> Result<[u8; N], Error> {
    let (bytes, rest) = message.split_first_chunk().ok_or(Error::Malformed)?;
    *message = rest;
    Ok(*bytes)
}
