//! The three times of a record. For most they are the same.

use crate::base::clock::Moment;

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
