//! The timestamp that a sender gives a record, by its own clock.

use jiff::civil::DateTime;

use super::{Reading, number};

/// A reading of a sender's clock. Its unit and epoch are not known here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// The number that was sent.
    pub count: f64,
    /// The width in bits, for a counter that wraps. Without it, wraps are detected from the values.
    pub bits: Option<u32>,
}

impl Stamp {
    /// Returns a timestamp of unknown width.
    pub fn of(count: f64) -> Self {
        Self { count, bits: None }
    }

    /// Parses a plain number, or an ISO 8601 date and time as seconds.
    pub(super) fn in_text(text: &str) -> Option<Self> {
        if let [_, _, _, _, b'-', _, _, b'-', _, _, _, _, _, b':', ..] = text.as_bytes() {
            // Only differences between timestamps matter, so the time zone is ignored.
            let time: DateTime = text.trim_end_matches(['Z', 'z']).parse().ok()?;
            let since = time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
            return Some(Self::of(since.as_secs_f64()));
        }
        Self::read_as(number::whole(text)?)
    }

    /// Returns the timestamp for a reading that is a plain value.
    pub(super) fn read_as(reading: Reading) -> Option<Self> {
        match reading {
            Reading::Value(count) => Some(Self::of(count)),
            _ => None,
        }
    }
}
