//! The observer that collects each channel's statistics, in memory that does not grow with the run's length.

use std::sync::Arc;

use blockgauge_gauges::measure::Cadence;
use foldhash::{HashMap, HashSet};

use super::activity::Activity;
use super::arming::ArmingTracker;
use super::channel_stats::ChannelStats;
use super::close_ups::{CloseUp, CloseUps};
use super::sources::SourceTracker;
use super::step_tracker::{StepTracker, follow_hold};
use super::trace::JudgedSample;
use crate::base::clock::Moment;
use crate::model::bench::{
    Bench, BenchView, Cause, Choice, Observer, OperatorAction, SteadyStretch, Violation,
};
use crate::model::config::{Rescale, ValueInfo};
use crate::model::coverage::Coverage;
use crate::model::measuring::{TestEvent, TestRecord};
use crate::model::source_event::SourceEvent;

/// Channels beyond this many share one entry, which bounds the memory if names keep changing.
const MAX_TRACKED_CHANNELS: usize = 20_000;
const OTHERS: &str = "(other channels)";

/// The observer from whose statistics a [`Verdict`](super::Verdict) is made.
pub(crate) struct StatsCollector {
    /// When collection began, and the bench's sample count at that time.
    pub(super) opened: (Moment, u64),
    all_stats: Vec<ChannelStats>,
    by_name: HashMap<Arc<str>, usize>,
    /// For each channel, the bench's name and the index of the one whose value came next the last time. Senders repeat
    /// their order, so this usually saves the look-up. `last` is the index of the last value's channel.
    followers: Vec<Option<(Arc<str>, usize)>>,
    last: usize,
    /// The units of the channels that have had no value yet.
    units: HashMap<Arc<str>, String>,
    /// The values of the current record. They are held until it ends, because only then is it known whether
    /// their limits applied.
    record: Vec<(usize, Moment, Option<f64>)>,
    /// The channels that have had an overload in the current record.
    overloaded: Vec<Arc<str>>,
    /// The indices of the computed channels that depend on each channel, for those that have had an overload.
    dependents: HashMap<Arc<str>, Vec<usize>>,
    /// The optional channels that a program has posted a value for.
    posted: HashSet<Arc<str>>,
    sources: SourceTracker,
    is_restarting: bool,
    arming: ArmingTracker,
    step_tracker: StepTracker,
    close_ups: Option<CloseUps>,
    pub(super) activity: Activity,
    /// The tests that have ended.
    pub(super) tests: Vec<Arc<TestRecord>>,
}

impl StatsCollector {
    /// Begins collecting at `start`. The channels named in the bench file are added first, in its order, so
    /// that one without samples is reported too.
    pub fn new(start: Moment, bench: &Bench, with_close_ups: bool) -> Self {
        let mut collector = Self {
            opened: (start, bench.samples()),
            all_stats: Vec::new(),
            by_name: HashMap::default(),
            followers: Vec::new(),
            last: 0,
            units: HashMap::default(),
            record: Vec::new(),
            overloaded: Vec::new(),
            dependents: HashMap::default(),
            posted: HashSet::default(),
            sources: SourceTracker::default(),
            is_restarting: false,
            arming: ArmingTracker::new(start, bench.config().clone()),
            step_tracker: StepTracker::default(),
            activity: Activity::new(bench.config()),
            close_ups: with_close_ups.then(CloseUps::default),
            tests: Vec::new(),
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
        let start = self.opened.0;
        let mut first_slices = self
            .all_stats
            .iter()
            .filter_map(|it| it.trace.slices.first());
        let has_lead_in = first_slices.all(|slice| slice.first > start);
        for stats in &mut self.all_stats {
            stats.violations.close(end);
            if let Some((from, allowed)) = stats
                .stale_before_pace
                .zip(stats.coverage.allowed_by_pace())
            {
                stats
                    .violations
                    .excuse_silence(from, allowed.saturating_sub(Cadence::default().fresh_for()));
            }
            stats.gaps = stats.coverage.close(end, end - start, has_lead_in);
            if let Some(step) = stats
                .steps
                .get_mut(stats.gaps.too_long.and_then(|it| it.gap.set))
            {
                step.has_gap = true;
            }
            stats.damage = self.sources.damage_of(stats);
            stats.is_posted = self.posted.contains(&stats.name);
        }
        let close_ups = self
            .close_ups
            .map(|close_ups| close_ups.close(self.opened.0, end));
        (self.all_stats, close_ups.unwrap_or_default())
    }

    /// Passes a restart, or a change in which sources are lost, on to the channels.
    fn update_outages(&mut self, now: Moment) {
        for stats in &mut self.all_stats {
            stats.circumstances.is_restarting = self.is_restarting;
            stats.circumstances.has_lost_source = self.sources.has_lost_source_of(stats);
            stats.update_coverage(now);
        }
    }

    /// Marks the limited channels that are computed from one that this record has overloaded.
    #[cold]
    fn pass_on_overloads(&mut self) {
        for name in self.overloaded.drain(..) {
            let dependents = self.dependents.entry(name.clone()).or_insert_with(|| {
                let reads = |&index: &usize| {
                    self.all_stats[index]
                        .inputs
                        .iter()
                        .any(|it| it.matches(&name))
                };
                (0..self.all_stats.len()).filter(reads).collect()
            });
            for &index in &*dependents {
                let stats = &mut self.all_stats[index];
                if stats.is_limited() {
                    stats.overloaded_input.get_or_insert_with(|| name.clone());
                }
            }
        }
    }

    #[inline]
    fn index_of(&mut self, name: &Arc<str>) -> usize {
        match self.by_name.get(name) {
            Some(&index) => index,
            None => self.open(name),
        }
    }

    #[inline(never)]
    fn learn_follower(&mut self, name: &Arc<str>) -> usize {
        let index = self.index_of(name);
        self.followers.resize(self.all_stats.len(), None);
        self.followers[self.last] = Some((name.clone(), index));
        index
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
                unit: self.units.remove(&name).unwrap_or_default(),
                name,
                ..ChannelStats::default()
            });
            self.all_stats.len() - 1
        })
    }
}

impl Observer for StatsCollector {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.last = match self.followers.get(self.last) {
            Some(Some((name, index))) if Arc::ptr_eq(name, channel) => *index,
            _ => self.learn_follower(channel),
        };
        self.record.push((self.last, now, value));
    }

    fn takes_steady_stretches(&self) -> bool {
        let is_plain = |stats: &ChannelStats| {
            stats.steps.all.is_empty() && stats.settings.armed_when.is_none()
        };
        self.all_stats.len() < MAX_TRACKED_CHANNELS && self.all_stats.iter().all(is_plain)
    }

    fn steady_stretch(&mut self, stretch: &SteadyStretch) {
        let mut shared: Option<(&[Moment], Coverage, Coverage)> = None;
        // For each channel, its index here and how many of its samples the close-ups have had.
        let mut places = vec![(0, 0); stretch.channels.len()];
        let channels = stretch.channels.iter().zip(&mut places);
        for (own, (index, _)) in channels.filter(|(own, _)| !own.times.is_empty()) {
            *index = self.index_of(&own.name);
            let stats = &mut self.all_stats[*index];
            stats.add_steady(&own.times, &own.values);
            match &shared {
                Some((times, before, after))
                    if *before == stats.coverage && **times == *own.times =>
                {
                    stats.coverage = after.clone();
                }
                _ => {
                    let before = stats.coverage.clone();
                    stats.coverage.add_good_samples(&own.times);
                    shared = Some((&own.times, before, stats.coverage.clone()));
                }
            }
        }
        if let Some(close_ups) = &mut self.close_ups {
            for &id in &stretch.order {
                let (own, (index, next)) =
                    (&stretch.channels[id as usize], &mut places[id as usize]);
                close_ups.add(
                    *index,
                    JudgedSample::steady(own.times[*next], own.values[*next]),
                );
                *next += 1;
            }
        }
    }

    fn value_info(&mut self, now: Moment, channel: &Arc<str>, info: ValueInfo<'_>) {
        let unit = info.unit.unwrap_or_default();
        let Some(&index) = self.by_name.get(channel) else {
            if self.units.len() < MAX_TRACKED_CHANNELS {
                self.units.insert(channel.clone(), unit.to_owned());
            }
            return;
        };
        let stats = &mut self.all_stats[index];
        let rescale = stats.change_to(info);
        if rescale != Rescale::Unchanged {
            let conversion = match rescale {
                Rescale::Converted(conversion) => Some(conversion),
                _ => None,
            };
            stats.rescale(now, conversion);
            if let Some(close_ups) = &mut self.close_ups {
                close_ups.rescale(index, conversion);
            }
        }
        if !unit.is_empty() || info.rescale != Rescale::Unchanged {
            unit.clone_into(&mut stats.unit);
        }
    }

    fn record_ended(&mut self, now: Moment, bench: &BenchView<'_>) {
        // Gaps go by the samples' own times, so the steps and the arming that a record brings do too.
        let now = self.record.last().map_or(now, |&(_, at, _)| at);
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
                stats.enter_step(set, now);
                stats.steps.add(sample, unknown);
            }
            stats.add(sample);
            if let Some(close_ups) = &mut self.close_ups {
                close_ups.add(index, sample);
            }
        }
        if !self.overloaded.is_empty() {
            self.pass_on_overloads();
        }
    }

    fn overload(&mut self, channel: &Arc<str>) {
        self.overloaded.push(channel.clone());
    }

    fn source(&mut self, now: Moment, source: &Arc<str>, event: SourceEvent<'_>) {
        self.sources.add(source, event, MAX_TRACKED_CHANNELS);
        if let SourceEvent::Lost(_) = event {
            self.update_outages(now);
        }
    }

    fn hold(&mut self, channel: &Arc<str>, is_held: bool, bench: &BenchView<'_>) {
        let is_optional = bench.settings_of(channel).optional == Some(true);
        if is_held && is_optional && self.posted.len() < MAX_TRACKED_CHANNELS {
            self.posted.insert(channel.clone());
        }
        for stats in &mut self.all_stats {
            if stats.name == *channel || stats.inputs.iter().any(|it| it.matches(channel)) {
                stats.follow_held_values(bench.now, bench);
            }
        }
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        self.activity.add_command(now, name, value);
    }

    fn test_event(&mut self, now: Moment, event: &TestEvent, bench: &BenchView<'_>) {
        if let TestEvent::StepBegan { step, .. } = event {
            self.activity.add_step(step, now);
        }
        follow_hold(now, &mut self.all_stats, bench);
    }

    fn test_ended(&mut self, record: &Arc<TestRecord>) {
        self.tests.push(record.clone());
    }

    fn restart(&mut self) {
        self.is_restarting = true;
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, violation: Option<Violation>) {
        if violation.is_none() && !self.by_name.contains_key(channel) {
            return;
        }
        let index = self.index_of(channel);
        let stats = &mut self.all_stats[index];
        let before = stats.violations.alarm;
        stats.violations.update(now, violation);
        let is_silent = violation.is_some_and(|it| it.cause == Cause::Silent);
        if is_silent && stats.samples() == 1 && stats.settings.stale_after.is_none() {
            stats.stale_before_pace.get_or_insert(now);
            return;
        }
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
        self.is_restarting &= unwatched;
        let is_in_run = !unwatched || self.is_restarting;
        if unwatched {
            self.sources.forget_losses();
        }
        self.arming.set_watched(now, is_in_run, &mut self.all_stats);
        self.update_outages(now);
    }

    fn action(&mut self, now: Moment, action: OperatorAction<'_>) {
        if let OperatorAction::Configure(config) = action {
            self.activity.readbacks.clone_from(&config.readbacks);
            self.arming.reset_groups(now);
            self.step_tracker = StepTracker::default();
            self.dependents.clear();
        }
    }
}
