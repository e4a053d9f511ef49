//! Every channel's course around the worst alarms, caught in the one pass that a pipe or live input allows.

use std::collections::VecDeque;
use std::time::Duration;

use super::account::Account;
use super::trace::{Sample, Trace};
use super::violations::Episode;
use crate::base::clock::Moment;

const MAX_CLOSE_UPS: usize = 6;
const MAX_OF_A_CHANNEL: usize = 3;
/// Beside the alarm's own.
pub(crate) const MAX_CHANNELS: usize = 32;
/// The newest samples, half of which may lie on each side of an alarm. They take 20 MiB.
const SAMPLES_KEPT: usize = 1 << 19;
/// A close-up reaches at least this many of its channel's samples to each side.
const SAMPLES_AROUND: f64 = 40.0;

pub(crate) struct CloseUp {
    /// The index of the alarm's account.
    pub account: usize,
    /// As it stood at its worst, which is its `to`.
    pub alarm: Episode,
    pub from: Moment,
    pub to: Moment,
    /// By the index of their account, once they are caught.
    pub traces: Vec<Trace>,
    /// The alarm's own.
    pub trace: Trace,
    /// How far beyond its limit the alarm went, as a share of that limit.
    excess: f64,
    /// Until it is caught: the count of samples at which it can wait no longer.
    due_at: Option<u64>,
}

#[derive(Default)]
pub(super) struct CloseUps {
    chosen: Vec<CloseUp>,
    recent: VecDeque<(usize, Sample)>,
    count: u64,
}

impl CloseUps {
    pub fn add(&mut self, account: usize, sample: Sample) {
        for close_up in &mut self.chosen {
            let is_due = |due_at| sample.at > close_up.to || self.count >= due_at;
            if close_up.due_at.is_some_and(is_due) {
                close_up.catch(&self.recent, sample.at);
            }
        }
        if self.recent.len() == SAMPLES_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back((account, sample));
        self.count += 1;
    }

    /// Considers an alarm that has just tripped, or gone further.
    pub fn consider(&mut self, now: Moment, index: usize, account: &Account, alarm: Episode) {
        let reach = reach(now, account, &alarm);
        let limit = alarm.limit().map(|(_, limit)| limit);
        let excess = alarm.wrong.extreme.zip(limit);
        let excess = excess.map(|(extreme, limit)| {
            (extreme - limit).abs() / if limit == 0.0 { 1.0 } else { limit.abs() }
        });
        self.chosen
            .retain(|it| (it.account, it.alarm.from) != (index, alarm.from));
        self.chosen.push(CloseUp {
            account: index,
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

    /// Each channel's worst goes before any channel's second. Of equals the earlier stays.
    fn keep_the_worst(&mut self) {
        self.chosen.sort_by(|a, b| b.excess.total_cmp(&a.excess));
        let rank = |index: usize| {
            let worse = self.chosen[..index].iter();
            worse
                .filter(|it| it.account == self.chosen[index].account)
                .count()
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

    /// The worst first, without those that another one shows, or that are no closer than the whole run.
    pub fn close(self, start: Moment, end: Moment) -> Vec<CloseUp> {
        let mut shown: Vec<CloseUp> = Vec::new();
        for mut close_up in self.chosen {
            if close_up.due_at.is_some() {
                close_up.catch(&self.recent, end);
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

/// How far to each side it takes to show the channel's usual course, and how the alarm began.
fn reach(now: Moment, account: &Account, alarm: &Episode) -> Duration {
    let slices = &account.trace.slices;
    let [first, last] = [
        slices.first().map(|it| it.first),
        slices.last().map(|it| it.last),
    ]
    .map(|moment| moment.unwrap_or(now));
    let intervals = account.samples().saturating_sub(1).max(1) as f64;
    let usual = (last - first).mul_f64(SAMPLES_AROUND / intervals);
    let onset = now - alarm.from.min(last) + account.settings.on_delay.unwrap_or_default();
    usual.max(onset.mul_f64(1.5)).max(Duration::from_micros(20))
}

impl CloseUp {
    /// Takes its samples, and shrinks to the time that is known.
    fn catch(&mut self, recent: &VecDeque<(usize, Sample)>, now: Moment) {
        self.due_at = None;
        self.to = self.to.min(now);
        if recent.len() == SAMPLES_KEPT {
            self.from = self.from.max(recent[0].1.at);
        }
        let first = recent.partition_point(|(_, sample)| sample.at < self.from);
        // From one channel to another, samples are only roughly in order.
        let span = self.from..=self.to;
        for &(account, sample) in recent.range(first..).filter(|it| span.contains(&it.1.at)) {
            if account == self.account {
                self.trace.add(sample);
            } else if account < MAX_CHANNELS {
                let length = self.traces.len().max(account + 1);
                self.traces.resize_with(length, Trace::default);
                self.traces[account].add(sample);
            }
        }
    }
}
