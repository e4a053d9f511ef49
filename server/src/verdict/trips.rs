//! Lets the alarms that a recording lists fail its run, even if its samples or its bench file are damaged.

use foldhash::HashMap;

use super::channel::{ChannelVerdict, Grade};
use super::wording::format_value;
use crate::import::Findings;
use crate::model::bench::{Cause, Level};
use crate::model::config::ChannelSettings;
use crate::recording::format::RecordedAlarm;

/// Describes each recorded alarm that stands although the samples did not trip it again.
pub(super) fn standing_trips(
    findings: &Findings,
    channels: &[ChannelVerdict],
    has_losses: bool,
) -> Vec<String> {
    let by_name: HashMap<_, _> = channels.iter().map(|it| (&it.stats.name, it)).collect();
    let (has_losses, unset) = (has_losses || findings.has_died, ChannelSettings::default());
    let standing = |alarm: &RecordedAlarm| {
        let (cause, channel) = (alarm.cause?, by_name.get(&alarm.channel));
        let settings = channel.map_or(&unset, |it| &it.stats.settings);
        let stands = match channel {
            Some(channel) if channel.grade() == Grade::Fail => false,
            _ if findings.has_own_bench => has_losses || !may_be_inherited(cause, settings),
            _ => has_losses && breaks_limit(alarm, settings),
        };
        let name = channel.map_or(&*alarm.channel, |it| &it.title);
        describe_trip(alarm, name).filter(|_| stands)
    };
    findings.trips.values().filter_map(standing).collect()
}

/// Describes a recorded trip of the channel `name`. Returns `None` for a warning, and for an alarm of the daemon's
/// own, such as `[recording]`.
pub(crate) fn describe_trip(alarm: &RecordedAlarm, name: &str) -> Option<String> {
    let what = match alarm.cause.filter(|_| alarm.level == Some(Level::Alarm))? {
        Cause::High => "above its alarm limit",
        Cause::Low => "below its alarm limit",
        _ if alarm.channel.starts_with('[') => return None,
        _ => "required, and had no good value",
    };
    let value = alarm
        .value
        .map(|value| format!("{}, ", format_value(value)));
    Some(format!(
        "{name}: {}{what}, as recorded when it tripped",
        value.unwrap_or_default()
    ))
}

/// Whether such an alarm can come from what the unit before left behind, such as an integral or a running
/// delay. A run that is whole is judged on its own samples instead.
fn may_be_inherited(cause: Cause, settings: &ChannelSettings) -> bool {
    let is_conditional = settings.armed_when.is_some() || !settings.limit_sets().is_empty();
    is_conditional
        || settings.expr.is_some()
        || settings.on_delay.is_some()
        || (!cause.is_limit() && settings.required == Some(true))
}

/// Whether the alarm's value also trips the limits of another bench file.
fn breaks_limit(alarm: &RecordedAlarm, settings: &ChannelSettings) -> bool {
    let (limits, value) = (settings.limits, alarm.value);
    let is_beyond = match alarm.cause {
        Some(Cause::High) => limits
            .alarm_high
            .is_some_and(|high| value.is_none_or(|it| it > high)),
        Some(Cause::Low) => limits
            .alarm_low
            .is_some_and(|low| value.is_none_or(|it| it < low)),
        _ => false,
    };
    is_beyond && !may_be_inherited(Cause::High, settings)
}
