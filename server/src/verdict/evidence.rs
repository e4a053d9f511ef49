//! Decides whether evidence is missing for a channel, and says what is missing.

use std::time::Duration;

use indicatif::HumanCount;

use super::channel_stats::ChannelStats;
use super::steps::Undecided;
use super::wording::format_value;
use crate::base::clock::Moment;
use crate::import::format_duration;
use crate::model::coverage::{Gap, LongGap, Outage};

/// Why a channel was not judged over the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Missing {
    LimitsRemoved,
    NeverArmed,
    /// An input of a computed channel was overloaded, so its value may have been beyond any limit.
    Overload,
    NoData,
    Faults,
    DamagedRecords,
    Gap,
    /// The `when` of a limit set could not be evaluated for a sample.
    StepUnknown,
    /// A limit set never applied to a good value.
    NeverApplied,
}

impl Missing {
    /// Returns its name in a report's table.
    pub fn word(self) -> &'static str {
        match self {
            Self::LimitsRemoved => "limits removed",
            Self::NeverArmed => "never armed",
            Self::Overload => "overload",
            Self::NoData => "no data",
            Self::Faults => "faults",
            Self::DamagedRecords => "damaged records",
            Self::Gap => "gap",
            Self::StepUnknown => "step unknown",
            Self::NeverApplied => "never applied",
        }
    }
}

/// Returns the first thing that is missing for a channel, with an explanation. `hint` suggests why it had no
/// samples, and `start` is the start of the run.
pub(super) fn missing(
    stats: &ChannelStats,
    hint: &str,
    start: Moment,
) -> Option<(Missing, String)> {
    let (judged, steps, (limited, faults)) = (&stats.judged, &stats.steps, stats.limited);
    let beyond_max = |count: u64, total: u64, what: &str| {
        let (max, counts) = (
            format_value(stats.max_faults),
            [count, total].map(HumanCount),
        );
        (count as f64 * 100.0 > stats.max_faults * total as f64).then(|| {
            format!(
                "{} of {} {what}, and max_faults allows {max}%",
                counts[0], counts[1]
            )
        })
    };
    let damage = stats.damage.as_ref().filter(|_| stats.is_checked());
    let unused = steps
        .all
        .iter()
        .filter(|step| step.never_applied() && !step.is_for_other_test);
    let unused = Vec::from_iter(unused.map(|step| step.condition.as_str()));
    Some(if stats.has_lost_limits {
        let text = "Limits removed: an edit of the bench file took a check away during the run";
        (Missing::LimitsRemoved, text.to_owned())
    } else if judged.count == 0 && stats.disarmed > 0 {
        let text = "Never armed: its armed_when was false at each sample";
        (Missing::NeverArmed, text.to_owned())
    } else if let Some(input) = &stats.overloaded_input {
        (
            Missing::Overload,
            format!("Overload: its input {input} was beyond the instrument's range"),
        )
    } else if judged.count == 0 {
        (Missing::NoData, format!("No data: it never came{hint}"))
    } else if judged.count == judged.faults {
        let text = "No data: every sample to be judged was a fault";
        (Missing::NoData, text.to_owned())
    } else if let Some(text) = beyond_max(faults, limited, "samples were faults") {
        (Missing::Faults, format!("Faults: {text}"))
    } else if let Some(damage) = damage
        && let Some(text) = beyond_max(
            damage.damaged,
            damage.total,
            &format!("from {}", damage.source),
        )
    {
        (Missing::DamagedRecords, format!("Damaged records: {text}"))
    } else if let Some(gap) = stats.gaps.too_long {
        (Missing::Gap, explain_gap(gap, stats, start))
    } else if let Some(Undecided { count, condition }) = &steps.undecided {
        let count = HumanCount(*count);
        let text =
            format!("Step unknown: {condition} could not be evaluated for {count} of its samples");
        (Missing::StepUnknown, text)
    } else if !unused.is_empty() {
        let conditions = unused.join(", or when ");
        (
            Missing::NeverApplied,
            format!("Never applied: it had no value when {conditions}"),
        )
    } else {
        return None;
    })
}

/// Describes a gap, as in `no good sample for 4.5 s, from 2.0 s into the run`.
pub(super) fn describe_gap(gap: Gap, stats: &ChannelStats, start: Moment) -> String {
    let from = match gap.from - start {
        Duration::ZERO => "the start".to_owned(),
        offset => format!("{} into the run", format_duration(offset)),
    };
    let step = stats
        .steps
        .get(gap.set)
        .map(|step| format!(" when {}", step.condition));
    let cause = match gap.outage {
        Some(Outage::LostSource) => ", as its source was lost",
        Some(Outage::Restart) => ", as the daemon was restarted",
        None => "",
    };
    let (length, step) = (format_duration(gap.length), step.unwrap_or_default());
    format!("no good sample for {length}{step}, from {from}{cause}")
}

fn explain_gap(long: LongGap, stats: &ChannelStats, start: Moment) -> String {
    let allowed = format_duration(long.allowed);
    let rule = match long.key {
        Some(key) => format!("{key} allows {allowed}"),
        None => format!("{allowed} is allowed without a max_gap"),
    };
    let advice = match (stats.coverage.rule.never_goes_stale(), long.gap.outage) {
        (true, _) => r#", even with stale_after = "never""#,
        (false, None) => r#". If it is sent only once or on a change, write stale_after = "never""#,
        (false, Some(_)) => "",
    };
    format!(
        "Gap: {}; {rule}{advice}",
        describe_gap(long.gap, stats, start)
    )
}
