//! The observer that collects each channel's statistics, in memory that does not grow with the run's length.

use std::sync::Arc;

use foldhash::HashMap;

use super::arming::ArmingTracker;
use super::channel_stats::ChannelStats;
use super::close_ups::{CloseUp, CloseUps};
use super::step_tracker::StepTracker;
use super::trace::JudgedSample;
use crate::base::clock::Moment;
use crate::model::bench::{Bench, BenchView, Choice, Observer, OperatorAction, Violation};

/// Channels beyond this many share one entry, which bounds the memory if names keep changing.
const MAX_TRACKED_CHANNELS: usize = 20_000;
const OTHERS: &str = "(other channels)";

/// The observer from whose statistics a [`Verdict`](super::Verdict) is made.
pub(crate) struct StatsCollector {
    /// When collection began, and the bench's sample count at that time.
    pub(super) opened: (Moment, u64),
    all_stats: Vec<ChannelStats>,
    by_name: HashMap<Arc<str>, usize>,
    /// The values of the current record. They are held until it ends, because only then is it known whether
    /// their limits applied.
    record: Vec<(usize, Moment, Option<f64>)>,
    arming: ArmingTracker,
    step_tracker: StepTracker,
    close_ups: Option<CloseUps>,
}

impl StatsCollector {
    /// Begins collecting at `start`. The channels named in the bench file are added first, in its order, so
    /// that one without samples is reported too.
    pub fn new(start: Moment, bench: &Bench, with_close_ups: bool) -> Self {
        let mut collector = Self {
            opened: (start, bench.samples()),
            all_stats: Vec::new(),
            by_name: HashMap::default(),
            record: Vec::new(),
            arming: ArmingTracker::new(start),
            step_tracker: StepTracker::default(),
            close_ups: with_close_ups.then(CloseUps::default),
        };
        for name in bench.config().exact_names() {
            collector.open(&name.into());
        }
        collector.record_ended(start, &bench.view());
        collector
    }

    /// Returns each channel's statistics, and the close-ups. Violations that are still active are ended at
    /// `end`.
    pub(super) fn close(mut self, end: Moment, bench: &Bench) -> (Vec<ChannelStats>, Vec<CloseUp>) {
        for name in bench.config().exact_names() {
            self.index_of(&name.into());
        }
        self.record_ended(end, &bench.view());
        self.unwatched(end, true);
        for stats in &mut self.all_stats {
            stats.violations.close(end);
            stats.steps.enter(None, end, &mut stats.coverage);
        }
        let close_ups = self
            .close_ups
            .map(|close_ups| close_ups.close(self.opened.0, end));
        (self.all_stats, close_ups.unwrap_or_default())
    }

    #[inline]
    fn index_of(&mut self, name: &Arc<str>) -> usize {
        match self.by_name.get(name) {
            Some(&index) => index,
            None => self.open(name),
        }
    }

    #[cold]
    fn open(&mut self, name: &Arc<str>) -> usize {
        let name = if self.all_stats.len() < MAX_TRACKED_CHANNELS {
            name.clone()
        } else {
            OTHERS.into()
        };
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            self.all_stats.push(ChannelStats {
                name,
                ..ChannelStats::default()
            });
            self.all_stats.len() - 1
        })
    }
}

impl Observer for StatsCollector {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        let index = self.index_of(channel);
        self.record.push((index, now, value));
    }

    fn record_ended(&mut self, now: Moment, bench: &BenchView<'_>) {
        self.arming
            .add_new_channels(now, &mut self.all_stats, bench);
        let fed = self.record.iter().map(|&(index, ..)| index);
        self.step_tracker
            .read(now, fed.clone(), &mut self.all_stats, bench);
        self.arming.read(now, fed, &mut self.all_stats, bench);
        for (index, at, value) in self.record.drain(..) {
            let (stats, is_armed) = (&mut self.all_stats[index], self.arming.is_armed(index));
            let has_sets = !stats.steps.all.is_empty();
            let choice = has_sets.then(|| bench.last_choice(&stats.name));
            let Choice { set, unknown } = choice.unwrap_or_default();
            let sample = JudgedSample {
                at,
                value,
                is_armed,
                set,
            };
            if has_sets && is_armed {
                stats.steps.enter(set, now, &mut stats.coverage);
                stats.steps.add(sample, unknown);
            }
            stats.add(sample);
            if value.is_some()
                && stats.has_limits()
                && let Some(until) = bench.fresh_until(&stats.name)
            {
                stats.coverage.refresh(now, until);
            } else if !stats.has_limits() {
                stats.coverage.postpone(now);
            }
            if let Some(close_ups) = &mut self.close_ups {
                close_ups.add(index, sample);
            }
        }
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, violation: Option<Violation>) {
        if violation.is_none() && !self.by_name.contains_key(channel) {
            return;
        }
        let index = self.index_of(channel);
        let stats = &mut self.all_stats[index];
        let before = stats.violations.alarm;
        stats.violations.update(now, violation);
        if let Some(violation) = violation {
            stats.steps.add_violation(violation);
        }
        if let Some(close_ups) = &mut self.close_ups
            && let Some(alarm) = stats.violations.alarm.filter(|&it| Some(it) != before)
        {
            close_ups.consider(now, index, stats, alarm);
        }
    }

    fn unwatched(&mut self, now: Moment, unwatched: bool) {
        self.arming
            .set_watched(now, !unwatched, &mut self.all_stats);
    }

    fn action(&mut self, _: Moment, action: OperatorAction<'_>) {
        if let OperatorAction::Configure(_) = action {
            self.arming.reset_groups();
            self.step_tracker = StepTracker::default();
        }
    }
}
