//! The three times of a record. For most they are the same.

use jiff::Timestamp;

use crate::base::clock::Moment;

/// A deadline that never comes.
pub(super) const NEVER: Moment = Moment(u64::MAX);

/// Returns the UTC time of `moment` in a run that began at `start`.
pub(super) fn time_of(start: Timestamp, moment: Moment) -> Timestamp {
    start
        .checked_add(moment - Moment::START)
        .unwrap_or(Timestamp::MAX)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Times {
    /// Its own time, which delays, durations, rates, history and expressions go by. It never
    /// decreases for one channel.
    pub measured: Moment,
    /// When it reached the computer, which staleness goes by.
    pub arrived: Moment,
    /// The bench's time when it was taken. It is later only for a record that waited while the
    /// bench went on, and it never decreases.
    pub taken: Moment,
}

impl Times {
    pub fn all(moment: Moment) -> Self {
        Self {
            measured: moment,
            arrived: moment,
            taken: moment,
        }
    }
}
