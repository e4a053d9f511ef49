//! A channel's keys, each declared once. Reading, merging and a viewer's form follow from the list.

mod declare;
mod evidence;
mod limit_sets;
mod values;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Calibration, Deadband, LimitSet, LimitSets, Limits, Scale, Setpoint, Style};
use crate::base::keys::{Field, LONGEST, Result, Table};
use crate::base::names::NamePattern;
use crate::decode::{MAX_NAME_BYTES, MAX_UNIT_BYTES};
use crate::model::expr::Expr;
use declare::{channel_keys, key};
pub(super) use evidence::{max_faults, max_gap};
pub(super) use values::expression;

channel_keys! {
    // These and the limits are the `settings` of `/api/channels`.
    editable {
        /// Shown in place of the name.
        label: String = |field| field.line(MAX_NAME_BYTES),
        /// Shown in place of the unit that is sent.
        unit: String = |field| field.line(MAX_UNIT_BYTES),
        /// The scale's low end.
        min: f64 = Field::number,
        /// The scale's high end.
        max: f64 = Field::number,
        /// Digits after the readout's point.
        decimals: u8 = |field| Ok(field.whole(0..=9)? as u8),
        /// Linear or logarithmic.
        scale: Scale = Field::choice,
        /// How it is drawn.
        style: Style = Field::choice,
        /// The target value that is marked on the track: a number, or another channel.
        setpoint: Setpoint = values::setpoint,
    }
    limits { alarm_low, warn_low, warn_high, alarm_high, }
    advanced {
        /// Maps raw values to shown ones.
        calibrate: Calibration = values::calibration,
        /// A raw value outside this pair is a sensor fault.
        valid: (f64, f64) = values::valid,
        /// How far back inside a limit the value must come to clear it.
        deadband: Deadband = values::deadband,
        /// How long a limit must be broken to trip.
        on_delay: Duration = Field::duration,
        /// Whether an alarm stays active until it is acknowledged.
        latch: bool = Field::flag,
        /// How long a value stays fresh.
        stale_after: Duration = |field| Ok(field.interval_or_never(1)?.unwrap_or(LONGEST)),
        /// The longest time without a good sample that a run may have.
        max_gap: Duration = max_gap,
        /// The percentage of faults that a run may have.
        max_faults: f64 = max_faults,
        /// Whether silence or a fault is an alarm.
        required: bool = Field::flag,
        /// Whether it has a tare button.
        tare: bool = Field::flag,
        /// The time constant of the low-pass filter on its bar and readout.
        smooth: Duration = Field::duration,
        /// Names for its values.
        states: Vec<(i64, String)> = values::states,
        /// The command that its alarm sends.
        on_alarm: String = Field::name,
        /// Computes it from other channels.
        expr: Arc<Expr> = values::expression,
        /// Its limits apply unless this is zero.
        armed_when: Arc<Expr> = values::expression,
        /// Whether a check may pass without having judged its limits.
        optional: bool = Field::flag,
        /// Conditional limits, such as for the steps of a test. The first set whose condition is
        /// true replaces the channel's own limits.
        limit_sets as "limits": LimitSets = limit_sets::read,
        /// Whether an exact name has a gauge before it is sent, in the file's order.
        pinned: bool = Field::flag,
        /// The unit that its samples are converted into.
        convert_to: Arc<str> = values::convertible_unit,
        /// Whether it is kept off the pages. It is judged all the same.
        hidden: bool = Field::flag,
    }
}

/// The boolean keys. For them `false` is a value, where for other keys it means "unset".
const FLAGS: &[&str] = &["latch", "required", "tare", "optional", "pinned", "hidden"];

/// Returns whether `key = false` in `table` removes a value that an earlier rule has set.
pub(super) fn is_unset<'a>(table: Table<'a>, key: &'a str) -> bool {
    table.is_false(key) && !FLAGS.contains(&key)
}

/// Reads a key, or returns `None` if it is absent or unset by `false`.
fn unless_false<'a, T>(
    table: Table<'a>,
    key: &'a str,
    read: impl Fn(Field<'a>) -> Result<T>,
) -> Result<Option<T>> {
    if is_unset(table, key) {
        Ok(None)
    } else {
        table.get(key, read)
    }
}

impl ChannelSettings {
    /// Returns the `[[channel.limits]]` tables, in the order in which they are tried.
    pub(crate) fn limit_sets(&self) -> &[LimitSet] {
        self.limit_sets.as_deref().unwrap_or_default()
    }

    /// Whether it has a limit of its own, or a limit set.
    pub(crate) fn has_limits(&self) -> bool {
        self.limits != Limits::default() || !self.limit_sets().is_empty()
    }

    /// Returns the limit sets unless there are none. `limits = []` removes those of a glob.
    pub(crate) fn shared_limit_sets(&self) -> Option<LimitSets> {
        self.limit_sets.clone().filter(|sets| !sets.is_empty())
    }

    /// Returns the width of the deadband at `limit`, in the channel's unit.
    pub(crate) fn deadband_at(&self, limit: f64) -> f64 {
        self.deadband.map_or(0.0, |deadband| deadband.at(limit))
    }

    /// Returns the setpoint if it is a number.
    pub(crate) fn setpoint_value(&self) -> Option<f64> {
        self.setpoint.as_ref()?.value()
    }

    /// Returns the channel that `setpoint` names, if it names one.
    pub(crate) fn setpoint_channel(&self) -> Option<&Arc<str>> {
        match &self.setpoint {
            Some(Setpoint::Channel(name)) => Some(name),
            _ => None,
        }
    }
}

/// One `[[channel]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelRule {
    /// The channels it applies to.
    pub name: NamePattern,
    /// The keys it sets.
    pub settings: ChannelSettings,
    /// The keys that it unsets with `false`, overriding earlier rules.
    pub(super) unset: Vec<&'static str>,
}

impl ChannelRule {
    /// Returns its conditions: `armed_when`, and the `when` of each limit set.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Arc<Expr>> {
        let of_sets = self
            .settings
            .limit_sets()
            .iter()
            .filter_map(|set| set.when.expr());
        self.settings.armed_when.iter().chain(of_sets)
    }

    /// Overrides `merged` if this rule sets `key` to `own`, or takes it back.
    fn merge<T: Clone>(&self, key: &str, own: &Option<T>, merged: &mut Option<T>) {
        if own.is_some() || self.unset.contains(&key) {
            merged.clone_from(own);
        }
    }
}
