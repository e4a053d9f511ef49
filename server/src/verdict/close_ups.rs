//! Captures close-ups: detailed plots of every channel around the worst alarms.
//!
//! A pipe or live input can be read only once, so recent samples are kept in a ring buffer, like an
//! oscilloscope's pre-trigger memory. A close-up is copied out of it once its time window has passed.

use std::collections::VecDeque;
use std::time::Duration;

use super::channel_stats::ChannelStats;
use super::trace::{JudgedSample, Trace};
use super::violations::Episode;
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;

const MAX_CLOSE_UPS: usize = 6;
const MAX_OF_A_CHANNEL: usize = 3;
/// The most channels in a close-up, in addition to the one in alarm.
pub(crate) const MAX_CHANNELS: usize = 32;
/// The size of the ring buffer (20 MiB). Half of it is available on each side of an alarm.
const SAMPLES_KEPT: usize = 1 << 19;
/// A close-up extends at least this many samples of the alarmed channel to each side.
const SAMPLES_AROUND: f64 = 40.0;

pub(crate) struct CloseUp {
    /// The index of the channel in alarm.
    pub channel_index: usize,
    /// The alarm at its most extreme. Its `to` is the time of that extreme.
    pub alarm: Episode,
    pub from: Moment,
    pub to: Moment,
    /// The other channels' traces, by channel index. Empty until they are captured.
    pub traces: Vec<Trace>,
    /// The trace of the channel in alarm.
    pub trace: Trace,
    /// How far beyond its limit the alarm went, as a share of that limit.
    excess: f64,
    /// The sample count at which it must be captured, before the ring buffer overwrites it. `None` once
    /// captured.
    due_at: Option<u64>,
}

#[derive(Default)]
pub(super) struct CloseUps {
    chosen: Vec<CloseUp>,
    recent: VecDeque<(usize, JudgedSample)>,
    count: u64,
}

impl CloseUps {
    #[inline]
    pub fn add(&mut self, channel_index: usize, sample: JudgedSample) {
        for close_up in &mut self.chosen {
            let is_due = |due_at| sample.at > close_up.to || self.count >= due_at;
            if close_up.due_at.is_some_and(is_due) {
                close_up.capture(&self.recent, sample.at);
            }
        }
        if self.recent.len() == SAMPLES_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back((channel_index, sample));
        self.count += 1;
    }

    /// Converts what it has of one channel to another unit, or with `None` drops that.
    pub fn rescale(&mut self, index: usize, conversion: Option<Conversion>) {
        match conversion {
            Some(conversion) => {
                for (_, sample) in self.recent.iter_mut().filter(|it| it.0 == index) {
                    sample.value = sample.value.map(|value| conversion.apply(value));
                }
                for close_up in self
                    .chosen
                    .iter_mut()
                    .filter(|it| it.channel_index == index)
                {
                    close_up.alarm.convert(conversion);
                    close_up
                        .trace
                        .convert(&|value| Some(conversion.apply(value)));
                }
            }
            None => {
                self.recent.retain(|it| it.0 != index);
                self.chosen.retain(|it| it.channel_index != index);
            }
        }
        for trace in self
            .chosen
            .iter_mut()
            .filter_map(|it| it.traces.get_mut(index))
        {
            trace.convert(&|value| Some(conversion?.apply(value)));
        }
    }

    /// Makes a candidate of an alarm that has just tripped or reached a new extreme.
    pub fn consider(&mut self, now: Moment, index: usize, stats: &ChannelStats, alarm: Episode) {
        let reach = reach(now, stats, &alarm);
        let limit = alarm.limit().map(|(_, limit)| limit);
        let excess = alarm.violation.extreme.zip(limit);
        let excess = excess.map(|(extreme, limit)| {
            (extreme - limit).abs() / if limit == 0.0 { 1.0 } else { limit.abs() }
        });
        self.chosen
            .retain(|it| (it.channel_index, it.alarm.from) != (index, alarm.from));
        self.chosen.push(CloseUp {
            channel_index: index,
            alarm: Episode { to: now, ..alarm },
            from: Moment(now.0.saturating_sub(reach.as_micros() as u64)),
            to: now + reach,
            traces: Vec::new(),
            trace: Trace::default(),
            excess: excess.unwrap_or(1.0),
            due_at: Some(self.count + SAMPLES_KEPT as u64 / 2),
        });
        self.keep_the_worst();
    }

    /// Drops the least important candidate if there are too many. Every channel's worst alarm ranks above
    /// any channel's second worst, and the earlier one wins a tie.
    fn keep_the_worst(&mut self) {
        self.chosen.sort_by(|a, b| b.excess.total_cmp(&a.excess));
        let rank = |index: usize| {
            let own = self.chosen[index].channel_index;
            let worse = self.chosen[..index].iter();
            worse.filter(|it| it.channel_index == own).count()
        };
        let last = (0..self.chosen.len())
            .map(|index| (rank(index), index))
            .max();
        if let Some((rank, index)) = last
            && (rank >= MAX_OF_A_CHANNEL || self.chosen.len() > MAX_CLOSE_UPS)
        {
            self.chosen.remove(index);
        }
    }

    /// Returns the close-ups, worst first. Omits one whose alarm another already shows, or that spans more
    /// than half of the run.
    pub fn close(self, start: Moment, end: Moment) -> Vec<CloseUp> {
        let mut shown: Vec<CloseUp> = Vec::new();
        for mut close_up in self.chosen {
            if close_up.due_at.is_some() {
                close_up.capture(&self.recent, end);
            }
            let length = close_up.to - close_up.from;
            let shows_it = |other: &CloseUp| {
                (other.from..=other.to).contains(&close_up.alarm.to)
                    && other.to - other.from < 2 * length
            };
            if !length.is_zero() && 2 * length <= end - start && !shown.iter().any(shows_it) {
                shown.push(close_up);
            }
        }
        shown
    }
}

/// Returns the time to show on each side of an alarm: enough for the channel's normal behaviour and the
/// alarm's onset.
fn reach(now: Moment, stats: &ChannelStats, alarm: &Episode) -> Duration {
    let slices = &stats.trace.slices;
    let first = slices.first().map_or(now, |it| it.first);
    let last = slices.last().map_or(now, |it| it.last);
    let intervals = stats.samples().saturating_sub(1).max(1) as f64;
    let usual = (last - first).mul_f64(SAMPLES_AROUND / intervals);
    let onset = now - alarm.from.min(last) + stats.settings.on_delay.unwrap_or_default();
    usual.max(onset.mul_f64(1.5)).max(Duration::from_micros(20))
}

impl CloseUp {
    /// Copies its samples from the ring buffer, and narrows its window to the time that the buffer covers.
    fn capture(&mut self, recent: &VecDeque<(usize, JudgedSample)>, now: Moment) {
        self.due_at = None;
        self.to = self.to.min(now);
        if recent.len() == SAMPLES_KEPT {
            self.from = self.from.max(recent[0].1.at);
        }
        let first = recent.partition_point(|(_, sample)| sample.at < self.from);
        // Samples of different channels are only roughly in time order.
        let span = self.from..=self.to;
        for &(channel_index, sample) in recent.range(first..).filter(|it| span.contains(&it.1.at)) {
            if channel_index == self.channel_index {
                self.trace.add(sample);
            } else if channel_index < MAX_CHANNELS {
                let length = self.traces.len().max(channel_index + 1);
                self.traces.resize_with(length, Trace::default);
                self.traces[channel_index].add(sample);
            }
        }
    }
}
