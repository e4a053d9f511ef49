//! What a sample says: a value, a change, a fault, or an overload of the instrument.

/// What a SCPI instrument answers for infinity. Others send a larger number, such as 9.99999999E37.
const SCPI_INFINITY: f64 = 9.9e37;
/// What it answers for not-a-number.
const SCPI_NAN: f64 = 9.91e37;
/// An instrument that stores those codes as an `f32` prints them rounded by less than this share.
const ROUNDING: f64 = 1e-6;

/// The end of its range that an instrument has exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overload {
    /// The upper end.
    Positive,
    /// The lower end.
    Negative,
    /// The instrument does not say, as with `OL`.
    Unsigned,
}

impl Overload {
    /// Returns the overload for a word, by the sign that `text` starts with.
    pub fn signed_as(text: &str) -> Self {
        match text.as_bytes().first() {
            Some(b'+') => Self::Positive,
            Some(b'-') => Self::Negative,
            _ => Self::Unsigned,
        }
    }

    /// Returns the overload on the side of `value`.
    pub fn beyond(value: f64) -> Self {
        if value < 0.0 {
            Self::Negative
        } else {
            Self::Positive
        }
    }

    /// Returns the text that a recording has for it.
    pub fn text(self) -> &'static str {
        match self {
            Self::Positive => "+inf",
            Self::Negative => "-inf",
            Self::Unsigned => "inf",
        }
    }

    /// Returns the number that stands for it where only raw values are stored. No decoder gives
    /// such a number as a value.
    pub fn code(self) -> f64 {
        match self {
            Self::Positive => f64::INFINITY,
            Self::Negative => f64::NEG_INFINITY,
            Self::Unsigned => SCPI_INFINITY,
        }
    }

    /// Undoes [`Self::code`].
    #[inline]
    pub fn from_code(raw: f64) -> Option<Self> {
        let mut all = [Self::Positive, Self::Negative, Self::Unsigned].into_iter();
        all.find(|overload| overload.code() == raw)
    }
}

/// The content of a sample: a value, a change or a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// A finite value.
    Value(f64),
    /// The sensor could not measure.
    Fault,
    /// The quantity is beyond the sensor's range. It shows as a fault, and breaks the limits on its
    /// side.
    Overload(Overload),
    /// An amount to add to the last value: a StatsD counter, or a gauge's `+n`.
    Change(f64),
    /// A StatsD gauge's `-n`. It counts as a change if the channel has had one, and otherwise as a
    /// value.
    Negative(f64),
}

impl Reading {
    /// Classifies a number that an instrument sent as a value, an overload or a fault.
    #[inline(always)]
    pub fn of(number: f64) -> Self {
        let size = number.abs();
        if size < SCPI_INFINITY * (1.0 - ROUNDING) {
            Self::Value(number)
        } else if size.is_nan() || (size / SCPI_NAN - 1.0).abs() < ROUNDING {
            Self::Fault
        } else {
            Self::Overload(Overload::beyond(number))
        }
    }

    /// Whether it has no number: it is a fault or an overload.
    #[inline]
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Fault | Self::Overload(_))
    }

    /// Returns the reading with a minus sign before it.
    pub(super) fn negated(self) -> Self {
        match self {
            Self::Value(value) => Self::Value(-value),
            Self::Overload(_) => Self::Overload(Overload::Negative),
            other => other,
        }
    }
}
