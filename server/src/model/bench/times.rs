//! The time types of a bench: the three times of a record, and the conversion to UTC.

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

/// The three times of a record. For most records they are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Times {
    /// When it was measured. Delays, durations, rates, trends and expressions use this. It never
    /// decreases for one channel.
    pub measured: Moment,
    /// When it reached the computer. Staleness uses this.
    pub arrived: Moment,
    /// The bench's time when it was processed, which never decreases. It is later than `arrived`
    /// only if the record was queued while the bench advanced.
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
