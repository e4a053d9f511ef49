//! The bulk path of a check, for a stretch of samples in which nothing happens.
//!
//! Without expressions, channels are independent for as long as every value is within its limits and no timer expires.
//! Such samples are sorted by channel, and taken one channel at a time. Channels that have the same times share the
//! work on those. Extremes and trends for the screen are not kept up.

use super::channel::{Channel, ChannelId};
use super::pace::Pace;
use super::steady_stretch::SteadyStretch;
use super::times::NEVER;
use super::{Bench, Feed, Times};
use crate::base::clock::Moment;

impl Bench {
    /// Allows [`Feed::take_steady`], for a bench that is never drawn.
    pub(crate) fn stop_drawing(&mut self) {
        // The new generation makes each channel's next sample take the usual path, so that every observer knows it.
        (self.is_drawn, self.table.revision) = (false, self.table.revision + 1);
    }

    /// Returns a moment before which no timer expires, given the samples of `stretch` and any more from `now` on.
    fn first_timer(&self, stretch: &SteadyStretch, now: Moment) -> Moment {
        let of_channel = |(id, channel): (ChannelId, &Channel)| {
            let due = channel.due()?;
            Some(match stretch.channels[id].times.last() {
                Some(&last) => last + channel.least_fresh_for(),
                None => due.min(now + channel.least_fresh_for()),
            })
        };
        let shelves = self.alarms.shelves().map(|shelf| self.moment(shelf.until));
        let timers = self.table.iter().filter_map(of_channel).chain(shelves);
        timers.fold(NEVER, Moment::min)
    }

    /// Adds `records` to `stretch` up to the first in which something may happen. Returns their number and last moment.
    #[inline]
    fn gather<Samples: Iterator<Item = (usize, f64)>>(
        &self,
        series: &[Option<(ChannelId, &Channel)>],
        records: impl Iterator<Item = (Moment, Samples)>,
        stretch: &mut SteadyStretch,
    ) -> (usize, Moment) {
        let (mut taken, mut timer) = ((0, self.now), Moment::START);
        for (at, samples) in records {
            if at >= timer {
                timer = self.first_timer(stretch, at);
            }
            if !(taken.1..timer).contains(&at) {
                break;
            }
            let before = stretch.order.len();
            for (index, raw) in samples {
                let Some((id, _)) = series[index].filter(|it| it.1.is_steady_at(raw)) else {
                    stretch.truncate(before);
                    return taken;
                };
                let channel = &mut stretch.channels[id];
                channel.times.push(at);
                channel.values.push(raw);
                stretch.order.push(id as u32);
            }
            stretch.record_ends.push(stretch.order.len());
            taken = (taken.0 + 1, at);
        }
        taken
    }

    fn apply_stretch(&mut self, stretch: &mut SteadyStretch) {
        let mut shared: Option<(&[Moment], u64, Pace, Pace)> = None;
        for (id, own) in stretch.channels.iter_mut().enumerate() {
            let Some(&last) = own.times.last() else {
                continue;
            };
            let channel = &mut self.table[id];
            match &shared {
                Some((times, count, before, after))
                    if (*count, before) == (channel.count, &channel.pace)
                        && **times == *own.times =>
                {
                    channel.pace = after.clone();
                }
                _ => {
                    let before = channel.pace.clone();
                    channel.pace.arrive_at_all(&own.times, channel.count);
                    shared = Some((&own.times, channel.count, before, channel.pace.clone()));
                }
            }
            channel.take_steady(&mut own.values, last, &mut self.next_due);
            own.name = channel.name.clone();
        }
        self.observers.notify(|it| it.steady_stretch(stretch));
        self.counters.samples += stretch.order.len() as u64;
    }
}

impl Feed<'_> {
    /// Whether [`Self::take_steady`] may take anything.
    #[inline]
    pub(crate) fn may_take_steady(&self) -> bool {
        let bench = &*self.bench;
        !bench.is_drawn && bench.formulas.is_empty() && bench.measurer.is_none()
    }

    /// Returns the number of channels. Each call of [`Self::take_steady`] has a cost for every one.
    pub(crate) fn channel_count(&self) -> usize {
        self.bench.table.len()
    }

    /// Takes `records` for as long as nothing happens in them, and returns their number and last moment. A sample is
    /// the index of one of `series` and a raw value. A series is a unit, and a channel that this feed's origin has fed.
    pub(crate) fn take_steady<'a, Samples: Iterator<Item = (usize, f64)>>(
        &mut self,
        series: impl Iterator<Item = (Option<ChannelId>, Option<&'a str>)>,
        records: impl Iterator<Item = (Moment, Samples)>,
        stretch: &mut SteadyStretch,
    ) -> Option<(usize, Moment)> {
        let bench = &mut *self.bench;
        bench.observers.take_steady().then_some(())?;
        stretch.clear(bench.table.iter().map(|(id, _)| id + 1).max()?);
        let series = Vec::from_iter(series.map(|(id, unit)| {
            let channel = &bench.table[id?];
            let is_plain = !channel.is_conditional() && channel.missing.is_none();
            id.zip(Some(channel))
                .filter(|_| is_plain && channel.is_in(unit))
        }));
        let (count, last) = bench.gather(&series, records, stretch);
        (!stretch.order.is_empty()).then_some(())?;
        bench.apply_stretch(stretch);
        (bench.now, bench.counters.last_sample) = (last, Some(last));
        bench.record.times = Times::all(last);
        Some((count, last))
    }
}
