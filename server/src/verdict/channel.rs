//! Grades one channel from its statistics, and words the result for the reports.

use std::sync::Arc;

use indicatif::HumanCount;

use super::channel_stats::ChannelStats;
use super::evidence::Missing;
use super::violations::Episode;
use super::wording::{format_limits, format_value, state_name};
use crate::base::number::plain;
use crate::model::bench::Cause;
use crate::model::config::ChannelSettings;
use crate::model::envelope::PlottedBand;
use crate::model::verdict_kind::VerdictKind;

/// A channel's result, ordered from least to most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    /// The channel has no judged data, which is allowed because it is optional or has no limits.
    Excused,
    /// The channel has no limits and is not required.
    Unlimited,
    Pass,
    Warning,
    /// The limits could not be checked over the whole run.
    Incomplete,
    Fail,
}

/// One channel's part of a verdict.
pub(crate) struct ChannelVerdict {
    pub stats: ChannelStats,
    /// What reasons call it: its label, or else its name.
    pub title: String,
    pub unit: String,
    /// Its settings, with the state names that its decoder supplies.
    pub(super) shown: Arc<ChannelSettings>,
    /// The evidence that it lacks, with an explanation.
    pub(super) missing: Option<(Missing, String)>,
    /// The description of a gap that was allowed, but is worth stating.
    pub(super) allowed_gap: Option<String>,
    /// A possible reason why it had no samples, such as a misspelt name, to append to a sentence.
    pub(super) hint: String,
    /// Its bands in the test's envelope, and the worst result that they gave.
    pub bands: Vec<PlottedBand>,
    pub(super) envelope: Option<VerdictKind>,
}

impl ChannelVerdict {
    pub fn is_optional(&self) -> bool {
        self.stats.settings.optional == Some(true)
    }

    /// Returns whether the channel is required and had no samples.
    fn is_missing(&self) -> bool {
        self.stats.samples() == 0 && self.stats.is_required()
    }

    /// Returns the missing evidence, if the bench file asks for it.
    fn needed_evidence(&self) -> Option<&(Missing, String)> {
        self.missing.as_ref().filter(|(kind, _)| {
            self.stats.has_limits()
                || matches!(
                    kind,
                    Missing::LimitsRemoved | Missing::DamagedRecords | Missing::Gap
                )
        })
    }

    /// A fault may mean that an optional sensor is not fitted. One that a program posts is a measurement that failed.
    fn is_excused(&self) -> bool {
        let has_faults = matches!(self.missing, Some((Missing::NoData | Missing::Faults, _)));
        self.is_optional() && !self.stats.has_lost_limits && !(has_faults && self.stats.is_posted)
    }

    pub fn grade(&self) -> Grade {
        let violations = &self.stats.violations;
        match self.missing {
            _ if self.is_missing() || violations.alarms > 0 => Grade::Fail,
            _ if self.needed_evidence().is_some() && !self.is_excused() => Grade::Incomplete,
            _ if violations.warnings > 0 => Grade::Warning,
            Some((Missing::NoData | Missing::NeverArmed, _)) => Grade::Excused,
            _ if self.stats.is_checked() => Grade::Pass,
            _ => Grade::Unlimited,
        }
    }

    /// Returns the grade that a report shows. It includes the envelope, which the verdict counts among the test's
    /// results.
    pub fn shown_grade(&self) -> Grade {
        self.grade().max(match self.envelope {
            Some(VerdictKind::Fail) => Grade::Fail,
            Some(VerdictKind::Incomplete) => Grade::Incomplete,
            Some(_) => Grade::Pass,
            None => Grade::Excused,
        })
    }

    /// Returns the result in a word or two, for a report's table.
    pub fn result(&self) -> &'static str {
        match (self.shown_grade(), &self.missing) {
            (Grade::Incomplete, None) => "envelope incomplete",
            (Grade::Fail, _) => "FAIL",
            (Grade::Warning, _) => "warning",
            (Grade::Pass, _) => "pass",
            (Grade::Unlimited, _) | (_, None) => "no limits",
            (_, Some((missing, _))) => missing.word(),
        }
    }

    /// Describes the channel's own limits, for a report's table.
    pub fn limits(&self) -> String {
        let limits = format_limits(self.stats.settings.limits);
        let parts = [
            (!limits.is_empty()).then_some(&*limits),
            self.envelope.map(|_| "envelope"),
            self.stats.is_required().then_some("required"),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    /// Explains why the channel's limits could not be checked over the whole run, if that is so.
    pub fn incomplete_reason(&self) -> Option<String> {
        if self.is_missing() {
            return Some(format!("required, and never came{}", self.hint));
        }
        let (_, cause) = self.needed_evidence()?;
        let excuse = if self.is_excused() { " (optional)" } else { "" };
        Some(format!("{cause}{excuse}"))
    }

    /// Returns notes that qualify the result, and that name the bench file keys which would change it.
    pub(super) fn remarks(&self) -> impl Iterator<Item = String> + use<> {
        let (stats, name, judged) = (&self.stats, &self.title, &self.stats.judged);
        let mut causes = stats.violations.listed.iter().map(|it| it.violation.cause);
        let fell_silent = causes.any(|cause| cause == Cause::Silent);
        let is_complete = stats.is_checked() && self.missing.is_none();
        let damage = stats.damage.as_ref().filter(|_| is_complete);
        let remarks = [
            (fell_silent && judged.count > 1 && stats.settings.stale_after.is_none())
                .then(|| format!("if {name} is meant to pause this long, give it a stale_after")),
            self.allowed_gap.as_ref().map(|gap| format!("{name} had {gap}, which is allowed")),
            (is_complete && !stats.is_required() && stats.limited.1 > 0).then(|| {
                format!("{name} had faults (no number, outside `valid`, or in another unit), within max_faults")
            }),
            damage.map(|damage| {
                let (source, count) = (&damage.source, HumanCount(damage.damaged));
                format!("damaged records from {source}: {count}, within max_faults")
            }),
            (judged.count > 0 && stats.disarmed > 0).then(|| {
                let (armed, all) = (HumanCount(judged.count), HumanCount(stats.samples()));
                format!("{name} was armed for {armed} of its {all} samples, and its figures are of those")
            }),
            matches!(self.missing, Some((Missing::StepUnknown, _))).then(|| {
                format!("a `when` of {name} needs a fresh value from this run for each channel that it reads: send those in the same record, or first and with stale_after = \"never\"")
            }),
        ];
        remarks
            .into_iter()
            .flatten()
            .chain(stats.stretch_remarks(name))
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
            if extreme.is_infinite() {
                return "overload, ".to_owned();
            }
            if let Some(state) = state_name(&self.shown, extreme) {
                return format!("{state}, ");
            }
            // Rounding must not make it look as if the limit had been kept.
            let digits = match limit {
                Some((_, limit)) if format_value(extreme) == format_value(limit) => plain(extreme),
                _ => format_value(extreme),
            };
            let value = format!("{digits} {}", self.stats.unit_of(episode.stretch));
            format!("{}, ", value.trim_end())
        });
        let limit = limit.map(|(key, limit)| format!("{key} {}", format_value(limit)));
        let limit = limit.as_deref().unwrap_or("its limit");
        let step = self.stats.steps.get(episode.violation.set);
        let when = step.map(|step| format!(" when {}", step.condition));
        let when = when.unwrap_or_default();
        format!("{}{side} {limit}{when}", extreme.unwrap_or_default())
    }

    pub fn with_unit(&self, digits: &str) -> String {
        format!("{digits} {}", self.unit).trim_end().to_owned()
    }
}
