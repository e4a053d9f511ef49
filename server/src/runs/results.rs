//! The figures of a run that are compared across runs: its measurements, and the limits that it broke.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::base::conversion::Conversion;
use crate::model::bench::{Cause, Level};
use crate::model::config::Limits;
use crate::model::measuring::{Fields, Measurement};
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{ChannelVerdict, Grade, SampleStats, Verdict};

/// A caller's reason is cut to this many characters where it names a failure.
const REASON_IN_NAME: usize = 200;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct Results {
    pub test: Option<String>,
    pub fields: Fields,
    /// A test's measurements, or else the minimum, mean and maximum of each channel that has limits.
    pub measurements: Vec<Measurement>,
    /// A test's questions, time-outs and envelopes.
    pub checks: Vec<Measurement>,
    /// Each is listed once.
    pub failures: Vec<Failure>,
    #[serde(default)]
    pub subjects: Subjects,
}

/// The channels and commands that a run's results are about, for choosing and labelling its plots.
#[derive(Clone, Default, Deserialize, Serialize, TS)]
#[ts(rename = "RunSubjects")]
pub(crate) struct Subjects {
    /// The channels that its test measures.
    measured: Vec<String>,
    /// The channels that it failed on.
    failed: Vec<String>,
    /// The command that each step sweeps.
    swept: BTreeMap<String, String>,
}

/// A broken limit. It holds no measured value, so that it is equal in every run that broke it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, TS)]
pub(crate) struct Failure {
    /// The test's step or the limit set's condition. It is empty if there is neither.
    pub step: String,
    /// The measurement or the channel, or else the reason for which the run failed.
    pub name: String,
    /// The key of the bench file, such as `high` or `alarm_low`.
    pub limit: Option<String>,
}

impl Failure {
    fn new(step: &str, name: &str, limit: Option<&str>) -> Self {
        Self {
            step: step.to_owned(),
            name: name.to_owned(),
            limit: limit.map(str::to_owned),
        }
    }

    fn for_reason(reason: &str) -> Self {
        Self::new("", &format!("{reason:.REASON_IN_NAME$}"), None)
    }
}

impl Results {
    pub(super) fn of(verdict: &Verdict) -> Self {
        let of_test = verdict.results(VerdictKind::Fail).map(|failed| {
            let side = match failed.value {
                Some(value) if failed.low.is_some_and(|low| value < low) => Some("low"),
                Some(value) if failed.high.is_some_and(|high| value > high) => Some("high"),
                _ => None,
            };
            Failure::new(&failed.step, &failed.name, side)
        });
        let of_channels = verdict.graded(Grade::Fail).flat_map(channel_failures);
        let others = verdict.failures.iter().map(|it| Failure::for_reason(it));
        let mut failures = Vec::from_iter(of_test.chain(of_channels).chain(others));
        failures.sort();
        failures.dedup();
        let swept = verdict.sweeps().map(|(step, it)| (step.into(), it.into()));
        Self {
            subjects: Subjects {
                measured: verdict.measured_channels(),
                failed: verdict.failed_channels(),
                swept: swept.collect(),
            },
            test: verdict.test_name(),
            fields: verdict.fields.clone(),
            measurements: match verdict.test {
                Some(_) => verdict.measurements.clone(),
                None => verdict.channels.iter().flat_map(channel_figures).collect(),
            },
            checks: verdict.checks.clone(),
            failures,
        }
    }

    /// Returns the results of a run whose recording can no longer give them.
    pub(super) fn without_evidence(verdict: VerdictKind, reason: &str) -> Self {
        let failure = (verdict == VerdictKind::Fail).then(|| Failure::for_reason(reason));
        Self {
            failures: Vec::from_iter(failure),
            ..Self::default()
        }
    }

    /// Gives each measurement the unit that it has in `reference`, if it converts to that.
    pub fn adopt_units_of(&mut self, reference: &Self) {
        let units = reference
            .measurements
            .iter()
            .map(|it| ((&*it.step, &*it.name), &it.unit));
        let units = HashMap::from_iter(units);
        for measurement in &mut self.measurements {
            let Measurement {
                step,
                name,
                unit,
                value,
                low,
                high,
                ..
            } = measurement;
            if let Some(&wanted) = units.get(&(&**step, &**name))
                && let Some(conversion) = measurement_conversion(unit.as_deref(), wanted.as_deref())
            {
                unit.clone_from(wanted);
                for figure in [value, low, high].into_iter().flatten() {
                    *figure = conversion.apply(*figure);
                }
            }
        }
    }
}

/// Returns the conversion of a measurement between two units. Units with different zeros, such as °C and K, have
/// none, because a range or a deviation would convert differently from a mean.
pub(super) fn measurement_conversion(from: Option<&str>, to: Option<&str>) -> Option<Conversion> {
    Conversion::between_optional(from, to).filter(|it| it.apply(0.0) == 0.0)
}

fn channel_failures(channel: &ChannelVerdict) -> Vec<Failure> {
    let stats = &channel.stats;
    let alarms = channel.episodes().iter().map(|episode| episode.violation);
    let alarms = alarms.filter(|violation| violation.level == Level::Alarm);
    let mut failures = Vec::from_iter(alarms.map(|violation| {
        let step = stats
            .steps
            .get(violation.set)
            .map_or("", |it| &it.condition);
        let limit = match violation.cause {
            Cause::Low => "alarm_low",
            Cause::High => "alarm_high",
            Cause::Silent | Cause::Fault => return Failure::new("", &stats.name, Some("required")),
        };
        Failure::new(step, &stats.name, Some(limit))
    }));
    // Only some of many episodes are listed, which may leave out all those of one limit set.
    for step in stats
        .steps
        .all
        .iter()
        .filter(|step| step.broken == Some(Level::Alarm))
    {
        let (limits, figures) = (step.set.limits, step.judged.min_mean_max());
        let is_low = figures
            .zip(limits.alarm_low)
            .is_some_and(|([min, ..], low)| min < low);
        let limit = if is_low { "alarm_low" } else { "alarm_high" };
        if failures.iter().all(|known| known.step != step.condition) {
            failures.push(Failure::new(&step.condition, &stats.name, Some(limit)));
        }
    }
    if stats.samples() == 0 {
        failures.push(Failure::new("", &stats.name, Some("required")));
    }
    failures
}

/// Returns a channel's minimum, mean and maximum under its own limits and under each of its limit sets.
fn channel_figures(channel: &ChannelVerdict) -> Vec<Measurement> {
    let stats = &channel.stats;
    let figures = |step: &str, judged: &SampleStats, limits: Limits| {
        let (values, low, high) = (judged.min_mean_max(), limits.alarm_low, limits.alarm_high);
        let is_own = |failure: &Failure| {
            failure.step == step && failure.limit.as_deref() != Some("required")
        };
        let has_tripped =
            channel.grade() == Grade::Fail && channel_failures(channel).iter().any(is_own);
        let figure = |(index, word): (usize, &str)| {
            let value = values.map(|values| values[index]);
            let is_outside =
                |value| low.is_some_and(|low| value < low) || high.is_some_and(|high| value > high);
            let result = match value {
                // An excursion that was shorter than `on_delay` broke no limit.
                Some(value) if has_tripped && is_outside(value) => VerdictKind::Fail,
                _ if low.or(high).is_none() => VerdictKind::Unjudged,
                None if channel.is_optional() => VerdictKind::Unjudged,
                Some(_) if channel.grade() != Grade::Incomplete => VerdictKind::Pass,
                _ => VerdictKind::Incomplete,
            };
            Measurement {
                step: step.to_owned(),
                name: format!("{} {word}", stats.name),
                value,
                unit: Some(channel.unit.clone()).filter(|unit| !unit.is_empty()),
                low,
                high,
                result,
                ..Measurement::default()
            }
        };
        [(0, "min"), (1, "mean"), (2, "max")].map(figure)
    };
    let own = match stats.steps.all.is_empty() {
        true => stats.is_checked().then_some(&stats.judged),
        false => Some(&stats.steps.outside).filter(|it| stats.has_own_limits() && it.count > 0),
    };
    let own = own.map(|judged| figures("", judged, stats.settings.limits));
    let sets = stats.steps.all.iter().filter(|it| !it.is_for_other_test);
    let sets = sets.map(|it| figures(&it.condition, &it.judged, it.set.limits));
    own.into_iter().chain(sets).flatten().collect()
}
