//! The statistics collected for one channel over a run.
//!
//! Operator actions (peak resets, tares, shelving) and alarm latches do not reset or hide anything here.

use std::sync::Arc;
use std::time::Duration;

use super::inputs::{measured_inputs, shared_stale_after};
use super::sample_stats::SampleStats;
use super::steps::StepList;
use super::trace::{JudgedSample, Trace};
use super::violations::Violations;
use crate::model::coverage::{Coverage, GapRule, GapSummary, Outage};

use crate::base::clock::Moment;
use crate::base::names::NamePattern;
use crate::model::bench::{BenchView, Cause, Level};
use crate::model::config::{ChannelSettings, Limits};

/// The values of a channel before a change that they could not be converted across.
pub(super) struct Stretch {
    pub unit: String,
    pub min_mean_max: Option<[f64; 3]>,
}

/// How many of a source's records were damaged.
#[derive(Clone)]
pub(super) struct Damage {
    pub source: Arc<str>,
    pub damaged: u64,
    pub total: u64,
}

impl Damage {
    pub fn percent(&self) -> f64 {
        self.damaged as f64 * 100.0 / self.total as f64
    }
}

/// Everything that is collected about one channel during a run.
#[derive(Default)]
pub(crate) struct ChannelStats {
    pub name: Arc<str>,
    pub settings: Arc<ChannelSettings>,
    /// The unit of its figures, which is empty if it has none.
    pub(super) unit: String,
    pub(super) stretches: Vec<Stretch>,
    pub judged: SampleStats,
    /// The number of samples that arrived while `armed_when` was false.
    pub disarmed: u64,
    pub trace: Trace,
    pub violations: Violations,
    /// When it went stale after its first sample, while its pace was not known. That alarm is judged again
    /// at the end, so that a required channel with one sample a minute does not fail.
    pub(super) stale_before_pace: Option<Moment>,
    pub steps: StepList,
    /// For a computed channel with limits, the measured channels that it depends on.
    pub(super) inputs: Vec<NamePattern>,
    /// The number of samples to which a limit applied, and how many of those were faults.
    pub(super) limited: (u64, u64),
    /// Its own `max_faults`, or else the bench file's.
    pub(super) max_faults: f64,
    /// The first of its inputs that was overloaded while a limit applied.
    pub(super) overloaded_input: Option<Arc<str>>,
    /// Whether an edit of the bench file took a limit or `required` away from it.
    pub(super) has_lost_limits: bool,
    pub(super) circumstances: Circumstances,
    pub(super) coverage: Coverage,
    /// Its number of samples when its held value was last released.
    pub(super) samples_when_released: u64,
    /// These three are filled in when the run ends.
    pub(super) gaps: GapSummary,
    pub(super) damage: Option<Damage>,
    /// Whether it is optional, and a program posted a value for it.
    pub(super) is_posted: bool,
}

/// What decides at present, beside a channel's limits, whether time without a sample is a gap.
#[derive(Clone, Copy, Default)]
pub(super) struct Circumstances {
    /// Whether `armed_when` holds, in a period that belongs to the run.
    pub is_armed: bool,
    pub is_restarting: bool,
    pub has_lost_source: bool,
}

impl ChannelStats {
    pub fn samples(&self) -> u64 {
        self.judged.count + self.disarmed
    }

    pub fn has_limits(&self) -> bool {
        self.has_own_limits() || self.steps.all.iter().any(|step| !step.is_for_other_test)
    }

    pub fn has_own_limits(&self) -> bool {
        self.settings.limits != Limits::default()
    }

    pub fn is_required(&self) -> bool {
        self.settings.required == Some(true)
    }

    /// Whether the bench file asks anything of the channel, or did so earlier in the run.
    pub fn is_checked(&self) -> bool {
        self.has_limits() || self.is_required() || self.has_lost_limits
    }

    /// Adopts the channel's present settings.
    pub(super) fn configure(&mut self, bench: &BenchView<'_>) {
        let (settings, config) = (bench.settings_of(&self.name), bench.config());
        let mut checks = checks_of(&self.settings)
            .into_iter()
            .zip(checks_of(&settings));
        self.has_lost_limits |=
            self.settings.optional != Some(true) && checks.any(|(old, new)| new < old);
        self.steps.reconfigure(settings.limit_sets());
        self.settings = settings;
        let expr = self.settings.expr.as_ref().filter(|_| self.is_checked());
        (self.inputs, self.coverage.window) = expr
            .map(|expr| measured_inputs(expr, bench))
            .unwrap_or_default();
        self.max_faults = self.settings.max_faults.unwrap_or(config.max_faults);
        self.coverage.rule = GapRule {
            max_gap: self.settings.max_gap.or(config.max_gap),
            stale_after: self.stale_after(bench),
        };
    }

    fn stale_after(&self, bench: &BenchView<'_>) -> Option<Duration> {
        (bench.stale_after(&self.name)).or_else(|| shared_stale_after(&self.inputs, bench))
    }

    /// Follows a posted value, its own or an input's, that has been held or released at `now`.
    pub(super) fn follow_held_values(&mut self, now: Moment, bench: &BenchView<'_>) {
        let stale_after = self.stale_after(bench);
        if stale_after == self.coverage.rule.stale_after {
            return;
        }
        // Waiting for a posted value is no gap, but the silence of a sender that fed the channel before is.
        if self.samples() == self.samples_when_released {
            self.coverage.excuse_gap();
        }
        self.coverage.end_gap(now);
        self.coverage.rule.stale_after = stale_after;
        self.samples_when_released = self.samples();
        self.update_coverage(now);
    }

    /// Records that the limit set `set` applies from `now` on.
    #[inline]
    pub(super) fn enter_step(&mut self, set: Option<u8>, now: Moment) {
        if std::mem::replace(&mut self.steps.present, set) != set {
            self.update_coverage(now);
        }
    }

    /// Whether a limit applies at present.
    pub(super) fn is_limited(&self) -> bool {
        self.circumstances.is_armed && self.limits_of(self.steps.present) != Limits::default()
    }

    /// Decides whether time counts as a gap from `now` on. Call it after its settings, its limit set or its
    /// circumstances have changed.
    pub(super) fn update_coverage(&mut self, now: Moment) {
        let Circumstances {
            is_armed,
            is_restarting,
            has_lost_source,
        } = self.circumstances;
        let set = self.steps.present;
        let never_goes_stale = self.coverage.rule.never_goes_stale();
        let has_alarm = self.limits(set).any(|limit| limit.0 == Level::Alarm);
        let outage = match (is_restarting, has_lost_source) {
            (true, _) => Some(Outage::Restart),
            (_, true) => Some(Outage::LostSource),
            _ => None,
        };
        let is_counting = if has_alarm && !never_goes_stale {
            is_armed
        } else {
            let misses_alarms =
                has_lost_source && never_goes_stale && (has_alarm || self.is_required());
            let is_counting =
                (self.is_limited() || self.is_required()) && (is_restarting || misses_alarms);
            // Here only an outage is a gap, so each is judged by itself.
            if never_goes_stale && outage.is_none() {
                self.coverage.end_gap(now);
            }
            is_counting
        };
        self.coverage.set_counting(now, is_counting, outage, set);
    }

    fn limits_of(&self, set: Option<u8>) -> Limits {
        let step = self.steps.get(set);
        step.map_or(self.settings.limits, |step| step.set.limits)
    }

    /// Returns the limits of the limit set `set`, or the channel's own for `None`, from the highest down.
    /// Each item is the level, the side, the key in the bench file and the value.
    pub fn limits(
        &self,
        set: Option<u8>,
    ) -> impl Iterator<Item = (Level, Cause, &'static str, f64)> + use<> {
        let limits = self.limits_of(set);
        let all = [
            (Level::Alarm, Cause::High, "alarm_high", limits.alarm_high),
            (Level::Warning, Cause::High, "warn_high", limits.warn_high),
            (Level::Warning, Cause::Low, "warn_low", limits.warn_low),
            (Level::Alarm, Cause::Low, "alarm_low", limits.alarm_low),
        ];
        all.into_iter()
            .filter_map(|(level, cause, key, limit)| Some((level, cause, key, limit?)))
    }

    /// Adds [steady](JudgedSample::steady) samples to everything but the coverage.
    pub(super) fn add_steady(&mut self, mut times: &[Moment], mut values: &[f64]) {
        self.limited.0 += u64::from(self.has_own_limits()) * values.len() as u64;
        while !values.is_empty() {
            let (slice, count) = self.trace.add_steady(times, values);
            self.judged.add_all(&slice, &values[..count]);
            (times, values) = (&times[count..], &values[count..]);
        }
    }

    #[inline]
    pub(super) fn add(&mut self, sample: JudgedSample) {
        self.trace.add(sample);
        self.coverage.add_sample(sample.at, sample.value.is_some());
        if !sample.is_armed {
            self.disarmed += 1;
            return;
        }
        self.judged.add(sample);
        if self.limits_of(sample.set) != Limits::default() {
            self.limited.0 += 1;
            self.limited.1 += u64::from(sample.value.is_none());
        }
    }
}

/// Counts what `settings` check, by kind. An edit that lowers a count has taken a check away.
fn checks_of(settings: &ChannelSettings) -> [usize; 4] {
    let sets = settings.limit_sets().iter().map(|set| set.limits);
    let all = sets.chain([settings.limits]);
    [
        all.clone()
            .filter(|limits| limits.alarm_low.is_some())
            .count(),
        all.clone()
            .filter(|limits| limits.alarm_high.is_some())
            .count(),
        all.filter(|limits| *limits != Limits::default())
            .count()
            .min(1),
        usize::from(settings.required == Some(true)),
    ]
}
