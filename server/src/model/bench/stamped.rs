//! The path of a batch whose records have times of their own.

use super::table::Id;
use super::{Bench, Feed, Origin};
use crate::base::clock::Moment;
use crate::decode::{Reading, Refusal, Sample};
use crate::model::timing::{Clocks, HeldSample, SenderId};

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
            Some(id) => {
                self.hold_for(id, sample.reading, sample.unit);
                return Ok(());
            }
            None if bench.table.len() >= bench.config().max_channels => {
                self.admit(sample.name)?;
            }
            None => {}
        }
        if let Some(clocks) = &mut self.clocks {
            clocks.held.push(sample);
        }
        Ok(())
    }

    /// [`Self::hold`], for a channel that is known.
    #[inline(always)]
    pub(super) fn hold_for(&mut self, id: Id, reading: Reading, unit: Option<&str>) {
        let (bench, Some(clocks)) = (&*self.bench, &mut self.clocks) else {
            return;
        };
        let (channel, held) = (&bench.table[id], &mut clocks.held);
        if channel.is_in(unit) {
            held.push_known(channel.series, id, reading, unit.is_some());
        } else {
            held.push(Sample {
                name: &channel.name,
                reading,
                unit,
            });
        }
    }

    /// Makes a channel, in the middle of a batch or not.
    pub(super) fn admit(&mut self, name: &str) -> Result<Id, Refusal> {
        self.name_held();
        self.bench.admit(name)
    }

    /// A new name can make a channel give way, and a new unit can change its own.
    #[cold]
    fn name_held(&mut self) {
        if let Some(clocks) = &mut self.clocks {
            let table = &self.bench.table;
            (clocks.held).name_all(|id| (&table[id].name, table[id].raw_unit.as_deref()));
        }
    }

    #[inline(never)]
    pub(super) fn release(&mut self, number: u64) {
        self.is_holding = false;
        if self.clocks.as_ref().is_some_and(|it| it.held.has_names()) {
            self.name_held();
        }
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
                match sample {
                    HeldSample::Known(id, reading, has_unit) => {
                        if !self.accept_plain(id, reading, has_unit) {
                            let unit = self.bench.table[id].raw_unit.as_ref();
                            let unit = unit.filter(|_| has_unit).cloned();
                            self.accept_in_full(id, reading, unit.as_deref());
                        }
                    }
                    // The bench counts a name that finds the table filled by this very batch.
                    HeldSample::Named(sample) => self.accept(sample).unwrap_or_default(),
                }
            }
            self.close_record(measured.is_none());
        }
        clocks.held.clear();
        self.clocks = Some(clocks);
        self.settle();
    }
}
