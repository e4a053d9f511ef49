//! The path of a batch whose records have times of their own.

use super::{Bench, Feed, Origin};
use crate::base::clock::Moment;
use crate::decode::{Refusal, Sample};
use crate::model::timing::{Clocks, SenderId};

impl Bench {
    /// Takes samples that have been waiting since `arrived`, from a source that has `clocks`.
    pub(crate) fn feed_from<'a>(
        &'a mut self,
        clocks: &'a mut Clocks,
        origin: Origin,
        arrived: Moment,
        now: Moment,
    ) -> Feed<'a> {
        let mut feed = Feed::new(self, origin, now);
        feed.moves_until = clocks.moves_until;
        feed.clocks = Some(clocks);
        feed.arrived_at(arrived);
        feed
    }
}

impl Feed<'_> {
    /// Lets `read` give the records that one sender sent together. `sender` tells it from the
    /// others on its host.
    #[inline]
    pub(crate) fn batch(&mut self, sender: u64, read: impl FnOnce(&mut Self)) {
        self.is_holding = self.clocks.as_ref().is_some_and(|it| it.holds_all());
        read(self);
        if self.is_holding {
            self.release(sender);
        }
    }

    /// Keeps a sample until its batch ends, and refuses now what it would then.
    #[inline(never)]
    pub(super) fn hold(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        let bench = &mut *self.bench;
        match bench.table.find_next(sample.name) {
            Some(id) if bench.table[id].settings.expr.is_some() => return Err(Refusal::Computed),
            None if bench.table.len() >= bench.config().max_channels => {
                bench.admit(sample.name)?;
            }
            _ => {}
        }
        if let Some(clocks) = &mut self.clocks {
            clocks.held.push(sample);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn release(&mut self, number: u64) {
        self.is_holding = false;
        let Some(clocks) = self.clocks.take() else {
            return;
        };
        let host = self.origin.peer;
        clocks.place(SenderId { host, number }, self.reached);
        for (measured, samples) in clocks.held.iter() {
            self.settle();
            if let Some(measured) = measured {
                self.bench.times.measured = measured;
            }
            for sample in samples {
                // The bench counts a name that finds the table filled by this very batch.
                let _ = self.accept(sample);
            }
            self.close_record(measured.is_none());
        }
        clocks.held.clear();
        self.clocks = Some(clocks);
        self.settle();
    }
}
