//! The bulk path of a check: a series of records of the same channels, in which nothing happens.
//!
//! Without expressions, channels are independent for as long as every value is within its limits and no timer expires.
//! Such records are taken one channel at a time. Channels that have had the same times share the work on those.
//! Extremes and trends for the screen are not kept up.

use std::sync::Arc;

use super::channel::ChannelId;
use super::pace::Pace;
use super::times::NEVER;
use super::{Bench, Feed, Times};
use crate::base::clock::Moment;

/// Consecutive records in which each of the same channels has a value within its limits.
pub(crate) struct SteadyRecords<'a> {
    pub times: &'a [Moment],
    /// Each channel's name, and its calibrated value in each record.
    pub channels: Vec<(&'a Arc<str>, &'a [f64])>,
}

impl Bench {
    /// Allows [`Feed::take_steady`], for a bench that is never drawn.
    pub(crate) fn stop_drawing(&mut self) {
        self.is_drawn = false;
    }

    /// Returns how many of the records at `times` come before any timer can expire, if they feed the channels `ids`.
    fn records_before_timers(&self, ids: &[ChannelId], times: &[Moment]) -> usize {
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return 0;
        }
        let (mut due, mut least_fresh) = (NEVER, u64::MAX);
        for (id, channel) in self.table.iter() {
            let Some(own) = channel.due() else { continue };
            if own > times[0] && sorted.binary_search(&id).is_ok() {
                least_fresh = least_fresh.min(channel.least_fresh_for());
            } else {
                due = due.min(own);
            }
        }
        let shelves = self.alarms.shelves().map(|shelf| self.moment(shelf.until));
        let due = shelves.fold(due, Moment::min);
        let pairs = times.windows(2);
        let fresh = pairs.take_while(|pair| pair[1].0 - pair[0].0 < least_fresh);
        times[..fresh.count() + 1].partition_point(|&at| at < due)
    }
}

impl Feed<'_> {
    /// Whether [`Self::take_steady`] may take anything.
    #[inline]
    pub(crate) fn may_take_steady(&self) -> bool {
        let bench = &*self.bench;
        !bench.is_drawn && bench.formulas.is_empty() && bench.measurer.is_none()
    }

    /// Returns the number of channels. An offer of fewer samples than that would cost more than it saves.
    pub(crate) fn channel_count(&self) -> usize {
        self.bench.table.len()
    }

    /// Returns whether the channel `id` takes a sample in `unit` as it is.
    pub(crate) fn is_in_unit(&self, id: ChannelId, unit: Option<&str>) -> bool {
        self.bench.table[id].is_in(unit)
    }

    /// Takes the first of the records at `times`, for as long as nothing happens in them, and returns their number.
    /// Each has a sample of the channels `ids`, as the record before had. `raws` gives those of one of the channels.
    pub(crate) fn take_steady<Raws: Iterator<Item = f64>>(
        &mut self,
        ids: &[ChannelId],
        times: &[Moment],
        raws: impl Fn(usize) -> Raws,
    ) -> usize {
        let bench = &mut *self.bench;
        let is_worthwhile = times.len() * ids.len() > bench.table.len();
        if !is_worthwhile || times[0] < bench.now || !bench.observers.take_steady() {
            return 0;
        }
        let mut count = bench.records_before_timers(ids, times);
        let (stride, mut values) = (count, std::mem::take(&mut bench.steady_values));
        values.resize(values.len().max(stride * ids.len()), 0.0);
        for (column, &id) in ids.iter().enumerate() {
            let own = &mut values[column * stride..][..count];
            count = bench.table[id].steady_values(raws(column), own);
        }
        if let Some(&last) = times[..count].last() {
            let (times, mut shared) = (&times[..count], None::<(u64, Pace, Pace)>);
            for (column, &id) in ids.iter().enumerate() {
                let channel = &mut bench.table[id];
                match &shared {
                    Some((samples, before, after))
                        if *samples == channel.count && *before == channel.pace =>
                    {
                        channel.pace = after.clone();
                    }
                    _ => {
                        let before = channel.pace.clone();
                        channel.pace.arrive_at_all(times, channel.count);
                        shared = Some((channel.count, before, channel.pace.clone()));
                    }
                }
                let raw = raws(column).nth(count - 1).unwrap_or_default();
                channel.skip_to(raw, count as u64, last, &mut bench.next_due);
            }
            let channels = ids
                .iter()
                .enumerate()
                .map(|(column, &id)| (&bench.table[id].name, &values[column * stride..][..count]));
            let channels = channels.collect();
            let records = SteadyRecords { times, channels };
            bench.observers.notify(|it| it.steady_records(&records));
            bench.counters.samples += (count * ids.len()) as u64;
            (bench.now, bench.counters.last_sample) = (last, Some(last));
            bench.record.times = Times::all(last);
        }
        bench.steady_values = values;
        count
    }
}
