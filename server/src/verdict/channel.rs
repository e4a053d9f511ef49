//! Grades one channel from its statistics, and words the result for the reports.

use std::time::Duration;

use indicatif::HumanCount;

use super::channel_stats::ChannelStats;
use super::steps::{StepStats, Undecided};
use super::violations::Episode;
use super::wording::format_value;
use crate::base::number::plain;
use crate::import::format_duration;
use crate::model::bench::{Cause, Level};

/// A channel's result, ordered from least to most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    /// The channel has no judged data, which is allowed because it is optional or has no limits.
    Excused,
    /// The channel has no limits and is not required.
    Unlimited,
    Pass,
    Warning,
    /// The limits could not be checked over the whole run. This fails the run.
    Incomplete,
    Fail,
}

/// Why a channel was not judged over the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MissingEvidence {
    NoData,
    NeverArmed,
    /// The channel was stale for more than half of its armed time.
    Stale,
    /// The `when` of a limit set could not be evaluated for a sample.
    Undecided,
    /// A limit set never applied to a good value.
    NeverApplied,
    /// The channel was stale for more than half of the time that a limit set applied.
    StaleInStep,
}

/// One channel's part of a verdict.
pub(crate) struct ChannelVerdict {
    pub stats: ChannelStats,
    pub unit: String,
    pub is_optional: bool,
    /// A possible reason why the channel had no samples, such as a misspelt name.
    pub hint: Option<String>,
}

impl ChannelVerdict {
    fn is_required(&self) -> bool {
        self.stats.settings.required == Some(true)
    }

    /// Returns whether the channel is required and had no samples.
    fn is_missing(&self) -> bool {
        self.stats.samples() == 0 && self.is_required()
    }

    fn missing_evidence(&self) -> Option<MissingEvidence> {
        let stats = &self.stats;
        let (judged, coverage, steps) = (&stats.judged, &stats.coverage, &stats.steps);
        let can_fail = stats.limits(None).any(|limit| limit.0 == Level::Alarm);
        match judged.count {
            0 if self.stats.disarmed > 0 => Some(MissingEvidence::NeverArmed),
            count if count == judged.faults => Some(MissingEvidence::NoData),
            _ if can_fail && coverage.silent() > coverage.armed / 2 => Some(MissingEvidence::Stale),
            _ if steps.undecided.is_some() => Some(MissingEvidence::Undecided),
            _ if steps.all.iter().any(StepStats::never_applied) => {
                Some(MissingEvidence::NeverApplied)
            }
            _ => {
                (steps.all.iter().any(StepStats::is_stale)).then_some(MissingEvidence::StaleInStep)
            }
        }
    }

    pub fn grade(&self) -> Grade {
        let (violations, has_limits) = (&self.stats.violations, self.stats.has_limits());
        match self.missing_evidence() {
            _ if self.is_missing() || violations.alarms > 0 => Grade::Fail,
            Some(_) if has_limits && !self.is_optional => Grade::Incomplete,
            _ if violations.warnings > 0 => Grade::Warning,
            Some(MissingEvidence::NoData | MissingEvidence::NeverArmed) => Grade::Excused,
            _ if has_limits || self.is_required() => Grade::Pass,
            _ => Grade::Unlimited,
        }
    }

    /// Returns the result in a word or two, for a report's table.
    pub fn result(&self) -> &'static str {
        match (self.grade(), self.missing_evidence()) {
            (Grade::Fail, _) => "FAIL",
            (Grade::Warning, _) => "warning",
            (Grade::Pass, _) => "pass",
            (Grade::Unlimited, _) => "no limits",
            (_, Some(MissingEvidence::NeverArmed)) => "never armed",
            (_, Some(MissingEvidence::Stale | MissingEvidence::StaleInStep)) => "stale",
            (_, Some(MissingEvidence::Undecided)) => "step unknown",
            (_, Some(MissingEvidence::NeverApplied)) => "never applied",
            (_, Some(MissingEvidence::NoData) | None) => "no data",
        }
    }

    /// Explains why the channel's limits could not be checked over the whole run, if that is so.
    pub fn incomplete_reason(&self) -> Option<String> {
        let stats = &self.stats;
        let (judged, coverage, steps) = (&stats.judged, &stats.coverage, &stats.steps);
        let hint = self.hint.as_ref().map(|hint| format!("; {hint}"));
        let hint = hint.unwrap_or_default();
        if self.is_missing() {
            return Some(format!("required, and never came{hint}"));
        }
        let missing_evidence = self
            .missing_evidence()
            .filter(|_| self.stats.has_limits())?;
        let cause = match missing_evidence {
            MissingEvidence::NoData if judged.faults > 0 => {
                "No data: every sample to be judged was a fault".to_owned()
            }
            MissingEvidence::NoData => format!("No data: it never came{hint}"),
            MissingEvidence::NeverArmed if coverage.armed.is_zero() => {
                "Never armed: its armed_when was false throughout".to_owned()
            }
            MissingEvidence::NeverArmed => {
                "Never armed: its armed_when was false at each sample".to_owned()
            }
            MissingEvidence::Stale => format!("Stale: {}", self.silence()),
            MissingEvidence::Undecided => {
                let Undecided { count, set } = steps.undecided.as_ref()?;
                let (when, count) = (set.when.text(), HumanCount(*count));
                format!("Step unknown: {when} could not be evaluated for {count} of its samples")
            }
            MissingEvidence::NeverApplied => {
                let unused = steps.all.iter().filter(|step| step.never_applied());
                let whens = Vec::from_iter(unused.map(StepStats::when)).join(", or when ");
                format!("Never applied: it had no value when {whens}")
            }
            MissingEvidence::StaleInStep => {
                let stale = steps.all.iter().find(|step| step.is_stale())?;
                format!("Stale: {}", silence_in(stale))
            }
        };
        let excuse = if self.is_optional { " (optional)" } else { "" };
        Some(cause + excuse)
    }

    fn silence(&self) -> String {
        let coverage = &self.stats.coverage;
        silence(coverage.silent(), coverage.armed, "its limits applied")
    }

    /// Returns notes that qualify the result, and that name the bench file keys which would change it.
    pub(super) fn remarks(&self) -> impl Iterator<Item = String> + use<> {
        let (stats, missing_evidence) = (&self.stats, self.missing_evidence());
        let ChannelStats { name, judged, .. } = stats;
        let mut causes = stats.violations.listed.iter().map(|it| it.violation.cause);
        let fell_silent = causes.any(|cause| cause == Cause::Silent);
        let has_paused = fell_silent
            || matches!(
                missing_evidence,
                Some(MissingEvidence::Stale | MissingEvidence::StaleInStep)
            ) && !self.is_optional;
        let is_judged = stats.has_limits() && missing_evidence.is_none();
        let remarks = [
            (has_paused && judged.count > 1 && stats.settings.stale_after.is_none())
                .then(|| format!("if {name} is meant to pause this long, give it a stale_after")),
            (is_judged && !fell_silent && stats.has_own_limits() && !stats.coverage.silent().is_zero())
                .then(|| format!("{name} had {}", self.silence())),
            (is_judged && !self.is_required() && judged.faults > 0).then(|| {
                format!("{name} had faults (no number, outside `valid`, or in another unit), which fail only with required = true")
            }),
            (judged.count > 0 && stats.disarmed > 0).then(|| {
                let (armed, all) = (HumanCount(judged.count), HumanCount(stats.samples()));
                format!("{name} was armed for {armed} of its {all} samples, and its figures are of those")
            }),
            (missing_evidence == Some(MissingEvidence::Undecided)).then(|| {
                format!("a `when` of {name} needs a fresh value from this run for each channel that it reads: send those in the same record, or first and with stale_after = \"never\"")
            }),
        ];
        let steps = stats.steps.all.iter();
        let silent =
            steps.filter(|step| is_judged && !stats.has_own_limits() && !step.silent.is_zero());
        let silent = Vec::from_iter(silent.map(|step| format!("{name} had {}", silence_in(step))));
        remarks.into_iter().flatten().chain(silent)
    }

    /// Returns the episodes to report. A required channel without samples has none, since that says it all.
    pub fn episodes(&self) -> &[Episode] {
        if self.is_missing() {
            &[]
        } else {
            &self.stats.violations.listed
        }
    }

    /// Returns the episode to report first. Among those of the highest level it takes the cause that
    /// occurred first, and of that cause the most severe episode.
    pub fn worst(&self) -> Option<&Episode> {
        let listed = self.episodes().iter().rev();
        let first = listed
            .clone()
            .max_by_key(|it| it.violation.level)?
            .violation;
        listed
            .filter(|it| (it.violation.level, it.violation.cause) == (first.level, first.cause))
            .max_by(|a, b| a.severity().total_cmp(&b.severity()))
    }

    /// Describes an episode, as in `7.2 bar, above alarm_high 6`.
    pub fn describe(&self, episode: &Episode) -> String {
        let side = match episode.violation.cause {
            Cause::High => "above",
            Cause::Low => "below",
            Cause::Silent => return "required, and silent".to_owned(),
            Cause::Fault => return "required, and faulty".to_owned(),
        };
        let limit = episode.limit();
        let extreme = episode.violation.extreme.map(|extreme| {
            // Rounding must not make it look as if the limit had been kept.
            let digits = match limit {
                Some((_, limit)) if format_value(extreme) == format_value(limit) => plain(extreme),
                _ => format_value(extreme),
            };
            format!("{}, ", self.with_unit(&digits))
        });
        let limit = limit.map(|(key, limit)| format!("{key} {}", format_value(limit)));
        let limit = limit.as_deref().unwrap_or("its limit");
        let step = self.stats.steps.get(episode.violation.set);
        let when = step.map(|step| format!(" when {}", step.when()));
        let when = when.unwrap_or_default();
        format!("{}{side} {limit}{when}", extreme.unwrap_or_default())
    }

    pub fn with_unit(&self, digits: &str) -> String {
        format!("{digits} {}", self.unit).trim_end().to_owned()
    }
}

fn silence_in(step: &StepStats) -> String {
    silence(step.silent, step.lasted, step.when())
}

fn silence(silent: Duration, total: Duration, condition: &str) -> String {
    let [silent, total] = [silent, total].map(format_duration);
    format!("no fresh value for {silent} of the {total} in which {condition}")
}
