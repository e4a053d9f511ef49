//! Copies of the bench's state at one moment, to draw or serve without holding its lock.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::measure::Excursion;
pub use blockgauge_gauges::measure::Extent;
pub use blockgauge_gauges::{Cause, Level, Quality};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::base::span::Span;
use crate::model::config::{ChannelSettings, Scale};
pub use crate::model::measuring::ShownBand;

/// The columns of a trend.
pub const TREND_COLUMNS: usize = 40;

/// One channel, as a gauge shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gauge {
    /// The channel's name.
    pub name: Arc<str>,
    /// Its keys in the bench file.
    pub settings: Arc<ChannelSettings>,
    /// The configured unit, or else the one that was sent.
    pub unit: Option<Arc<str>>,
    /// The unit of the last sample, if that is a fault because the unit could not be converted.
    pub refused_unit: Option<Arc<str>>,
    /// Whether the value is good, stale or a fault.
    pub quality: Quality,
    /// The time since the last sample, or `None` before the first.
    pub age: Option<Duration>,
    /// The last sample, calibrated and tared; `None` for a fault or before the first.
    pub value: Option<f64>,
    /// What the bar shows: the value, smoothed.
    pub bar: Option<f64>,
    /// What the digits show: the bar's value, changing about five times a second.
    pub readout: Option<f64>,
    /// Whether every value so far was a whole number.
    pub whole_numbers: bool,
    /// Where the peak marks stand: they hold, and then fall back to the bar.
    pub peak: Option<Extent>,
    /// The extremes of the last minute and the present value, which set an automatic range.
    pub recent: Option<Extent>,
    /// The extremes since the start, or since they were reset.
    pub seen: Option<Extent>,
    /// The mean over that same time.
    pub mean: Option<f64>,
    /// All samples so far, faults included.
    pub count: u64,
    /// Samples a second, once that is known.
    pub rate: Option<f64>,
    /// The level that its limits are tripped at now.
    pub tripped: Option<Level>,
    /// Its entry in the alarm list.
    pub alarm: Option<Alarm>,
    /// How much longer its alarms are shelved.
    pub shelved_for: Option<Duration>,
    /// The offset that a tare subtracts.
    pub tare: Option<f64>,
    /// Whether `armed_when` has its limits switched off.
    pub disarmed: bool,
    /// The band that the running test's envelope gives it.
    pub band: Option<ShownBand>,
}

impl Gauge {
    /// Returns the level that colours it: that of its broken limit or standing alarm, unless it is shelved.
    pub fn shown_level(&self) -> Option<Level> {
        let standing = self.alarm.as_ref().filter(|it| it.latched || it.active);
        let level = self.tripped.or(standing.map(|alarm| alarm.level));
        level.filter(|_| self.shelved_for.is_none())
    }
}

/// An entry in the alarm list. A channel has at most one.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
#[ts(rename = "ListedAlarm")]
pub struct Alarm {
    /// The channel's name.
    pub channel: Arc<str>,
    /// The worst level reached.
    #[ts(type = "Level")]
    pub level: Level,
    /// What raised that level.
    #[ts(type = "Cause")]
    pub cause: Cause,
    /// Whether the channel is still in violation, or the alarm is latched.
    pub active: bool,
    /// Whether an operator has acknowledged it.
    pub acknowledged: bool,
    /// Whether the value is back inside, and only `latch` keeps it active.
    pub latched: bool,
    /// Whether it was the earliest of alarms that tripped together.
    pub first_out: bool,
    /// When it first tripped.
    #[ts(type = "string")]
    pub since: Timestamp,
    /// The value furthest beyond the limit.
    pub extreme: Option<f64>,
    /// The number of the event that last made it need an acknowledgement.
    pub event: u64,
    /// When its worst level tripped.
    #[ts(type = "string")]
    pub level_since: Timestamp,
    #[ts(type = "string | null")]
    pub extreme_at: Option<Timestamp>,
    /// An excursion past a limit other than the alarm's cause.
    #[ts(
        type = "{ cause: Cause; level: Level; extreme: number | null; extreme_at: string | null } | null"
    )]
    pub other_side: Option<Excursion<Timestamp>>,
    /// The unit of the extreme values.
    pub unit: Option<Arc<str>>,
    /// The channel's `decimals`.
    pub decimals: Option<u8>,
    /// The channel's `scale`, which decides how its numbers are written.
    #[serde(skip)]
    pub scale: Scale,
    /// The channel's `label`.
    pub label: Option<String>,
    /// The error message, if this is the alarm of a part of the daemon.
    pub detail: Option<String>,
}

impl Alarm {
    /// Whether an acknowledgement would change it.
    pub fn awaits_acknowledgement(&self) -> bool {
        !self.acknowledged || self.latched
    }
}

/// Something that happened to an alarm.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
pub struct AlarmEvent {
    /// Counts up from 1, across restarts.
    pub number: u64,
    /// When it happened.
    #[ts(type = "string")]
    pub time: Timestamp,
    /// The channel's name.
    pub channel: Arc<str>,
    /// What happened.
    pub kind: EventKind,
    /// The level that it happened at; `None` for shelving.
    #[ts(type = "Level | null")]
    pub level: Option<Level>,
    /// What raised that level.
    #[ts(type = "Cause | null")]
    pub cause: Option<Cause>,
    /// The sample that tripped it, or the extreme that it had reached when it cleared.
    pub value: Option<f64>,
    /// The unit of `value`, which the channel may have left since.
    pub unit: Option<Arc<str>>,
}

/// What can happen to an alarm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// It became active, or worsened.
    Trip,
    /// It became inactive.
    Clear,
    /// An operator acknowledged it.
    Acknowledge,
    /// Its channel raises no alarm for a time.
    Shelve,
    /// The shelving ended.
    Unshelve,
}

/// A channel whose alarms are shelved, which suppresses them for a time.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Shelf {
    /// The channel's name.
    pub channel: Arc<str>,
    /// When the shelving ends.
    pub until: Timestamp,
}

/// A name that two senders feed at once.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Conflict {
    /// The channel's name.
    pub channel: Arc<str>,
    /// The last two senders, in words.
    pub senders: [String; 2],
}

/// A channel's history over one span.
#[derive(Clone, Debug, PartialEq)]
pub struct Trend {
    /// How far back it reaches.
    pub span: Span,
    /// When the last column began.
    pub last_column_start: Timestamp,
    /// Oldest first; `None` is a time without samples.
    pub columns: [Option<Extent>; TREND_COLUMNS],
}
