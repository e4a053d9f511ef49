//! The path of a batch whose records carry the sender's timestamps.
//!
//! The sender's clock is mapped to the bench's from the whole batch, so its samples are buffered
//! until the batch ends and are then applied in order.

use super::channel::ChannelId;
use super::{Bench, Feed, Origin};
use crate::base::clock::Moment;
use crate::decode::{Reading, Refusal, Sample};
use crate::model::timing::{Clocks, HeldSample, SenderId};

impl Bench {
    /// Returns a sink for samples that reached the computer at `arrived`, from a source that has
    /// `clocks`.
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
    /// Runs `read`, which delivers the records that one sender sent together. `sender`
    /// distinguishes that sender from others on the same host.
    #[inline]
    pub(crate) fn batch(&mut self, sender: u64, read: impl FnOnce(&mut Self)) {
        self.is_holding = self.clocks.as_ref().is_some_and(|it| it.holds_all());
        read(self);
        if self.is_holding {
            self.release(sender);
        }
    }

    /// Buffers a sample until its batch ends. A sample that would be refused then is refused now.
    #[inline(never)]
    pub(super) fn hold(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        let bench = &mut *self.bench;
        match bench.table.find_next(sample.name) {
            Some(id) if bench.table[id].is_computed => return Err(Refusal::Computed),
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

    /// Buffers a sample for an existing channel, by index unless its unit differs.
    #[inline(always)]
    pub(super) fn hold_for(&mut self, id: ChannelId, reading: Reading, unit: Option<&str>) {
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

    /// Creates a channel. This is safe in the middle of a batch.
    pub(super) fn admit(&mut self, name: &str) -> Result<ChannelId, Refusal> {
        self.name_held();
        self.bench.admit(name)
    }

    /// Replaces the channel indices of buffered samples by names and units. A new channel can evict
    /// another, and a new unit can change a channel's, which would invalidate the indices.
    #[cold]
    fn name_held(&mut self) {
        if let Some(clocks) = &mut self.clocks {
            let table = &self.bench.table;
            (clocks.held).name_all(|id| (&table[id].name, table[id].raw_unit.as_deref()));
        }
    }

    /// Maps the timestamps of sender `number`, and applies its buffered records.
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
                self.bench.record.times.measured = measured;
            }
            for sample in samples {
                match sample {
                    HeldSample::Known(id, reading, has_unit) => {
                        self.accept_in_same_unit(id, reading, has_unit);
                    }
                    // This batch may itself have filled the table. The bench counts that refusal.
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
