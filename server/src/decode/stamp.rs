//! The time that a sender gives a record, on its own clock.

use jiff::civil::DateTime;

use super::{Reading, number};

/// A reading of a sender's clock, in a unit and from a zero that are not known here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// The number that was sent.
    pub count: f64,
    /// The width of a counter that wraps. Without it, a wrap is known by how it looks.
    pub bits: Option<u32>,
}

impl Stamp {
    /// A number of no known width.
    pub fn of(count: f64) -> Self {
        Self { count, bits: None }
    }

    /// A number as it is, and a date with a clock time in seconds.
    pub(super) fn in_text(text: &str) -> Option<Self> {
        if let [_, _, _, _, b'-', _, _, b'-', _, _, _, _, _, b':', ..] = text.as_bytes() {
            // Only differences count, so the zone does not.
            let time: DateTime = text.trim_end_matches(['Z', 'z']).parse().ok()?;
            let since = time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
            return Some(Self::of(since.as_secs_f64()));
        }
        Self::read_as(number::whole(text)?)
    }

    /// A value, and no fault.
    pub(super) fn read_as(reading: Reading) -> Option<Self> {
        match reading {
            Reading::Value(count) => Some(Self::of(count)),
            _ => None,
        }
    }
}
