//! Stretches in which the daemon could not read, so that the samples that waited have no true time.

use super::Bench;
use crate::base::clock::Moment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stall {
    pub from: Moment,
    pub to: Moment,
}

/// All those of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stalls {
    pub count: u64,
    pub first: Stall,
    pub last: Stall,
}

impl Bench {
    /// Notes a stall, once for all the sources that it held up.
    pub(crate) fn note_stall(&mut self, stall: Stall) {
        let stalls = self.stalls.get_or_insert(Stalls {
            count: 0,
            first: stall,
            last: stall,
        });
        let is_new = stalls.count == 0 || stall.from >= stalls.last.to;
        if is_new {
            (stalls.count, stalls.last) = (stalls.count + 1, stall);
            for observer in &mut self.observers {
                observer.stall(stall);
            }
        }
    }

    pub(crate) fn stalls(&self) -> Option<Stalls> {
        self.stalls
    }
}
