//! Which limits a channel with `[[channel.limits]]` goes by.
//!
//! Its judge changes over only for a sample, so a value from one step is never held against the next one's limits.

use blockgauge_gauges::measure::{Condition, Judge};

use crate::model::config::{ChannelSettings, Limits};

/// What the conditions of a channel's limit sets come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Choice {
    /// The first that holds. Without one, the channel's own limits apply.
    pub set: Option<u8>,
    /// The first before that which could not be evaluated.
    pub unknown: Option<u8>,
}

/// The limits of one of `sets`, or else the channel's own.
pub(super) fn limits_of(settings: &ChannelSettings, set: Option<u8>) -> Limits {
    let set = set.and_then(|set| settings.limit_sets().get(usize::from(set)));
    set.map_or(settings.limits, |set| set.limits)
}

/// A judge that has seen no sample, and the set that it goes by: one under which `standing` can stand.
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
