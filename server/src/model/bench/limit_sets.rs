//! Builds the judge for a channel's own limits, or for one of its `[[channel.limits]]` sets.
//!
//! A judge switches sets only when a sample arrives, so a value from one test step is never checked
//! against the next step's limits.

use blockgauge_gauges::measure::{Condition, Judge};

use crate::decode::Overload;
use crate::model::config::{ChannelSettings, Limits};

/// The result of evaluating the conditions of a channel's limit sets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Choice {
    /// The index of the first set whose condition is true. Without one, the channel's own limits
    /// apply.
    pub set: Option<u8>,
    /// The index of the first earlier set whose condition could not be evaluated.
    pub unknown: Option<u8>,
}

/// Returns the limits of the set with index `set`, or the channel's own.
pub(super) fn limits_of(settings: &ChannelSettings, set: Option<u8>) -> Limits {
    let set = set.and_then(|set| settings.limit_sets().get(usize::from(set)));
    set.map_or(settings.limits, |set| set.limits)
}

/// Returns the infinity that `limits` judge in place of `overload`, after calibration.
pub(super) fn side_of(overload: Overload, settings: &ChannelSettings, limits: Limits) -> f64 {
    let points = settings.calibrate.as_ref().map(|it| it.points());
    // A calibration is extrapolated from the two points at each end.
    let slope = match (overload, points.unwrap_or_default()) {
        (Overload::Negative, [lower, upper, ..]) | (_, [.., lower, upper]) => upper.1 - lower.1,
        _ => 1.0,
    };
    f64::INFINITY.copysign(match overload {
        Overload::Unsigned if limits.alarm_high.or(limits.warn_high).is_some() => 1.0,
        Overload::Unsigned | Overload::Positive => slope,
        Overload::Negative => -slope,
    })
}

/// Creates a channel's first judge. It picks a limit set that can hold the `standing` alarm, so
/// that a reload or restart does not clear that alarm before the next sample.
pub(super) fn first_judge(
    settings: &ChannelSettings,
    standing: Option<Condition>,
) -> (Judge, Choice) {
    let under = |set| {
        let judge = new_judge(settings, limits_of(settings, set), standing);
        (judge, Choice { set, unknown: None })
    };
    let all = [None]
        .into_iter()
        .chain((0..settings.limit_sets().len() as u8).map(Some));
    let fitting = all
        .map(under)
        .find(|(judge, _)| judge.tripped() == standing);
    fitting.unwrap_or_else(|| under(None))
}

/// Creates a judge for `limits` that starts with the `standing` alarm tripped.
pub(super) fn new_judge(
    settings: &ChannelSettings,
    limits: Limits,
    standing: Option<Condition>,
) -> Judge {
    let on_delay = settings.on_delay.unwrap_or_default();
    Judge::new(
        limits.marks(None),
        |limit| settings.deadband_at(limit),
        on_delay,
        standing,
    )
}
