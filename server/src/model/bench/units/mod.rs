//! Keeps each channel in one unit. A sample in another unit is converted if possible, and is
//! otherwise a fault, unless nothing relies on the channel's unit.
//!
//! A channel's unit follows from its keys and its first unit; see [`Scaling`](crate::model::config::Scaling).
//! The first unit outlasts a restart if any setting is written in it, so that a limit of 5 cannot
//! mean volts today and millivolts tomorrow.

mod rescale;
mod state;

use std::sync::Arc;

pub(crate) use state::{FirstUnits, OtherUnit, Units};

use super::Bench;
use super::channel::{Channel, ChannelId};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::config::Changes;
use crate::model::config::edit::EditedChannel;

impl Channel {
    /// Returns the conversion from `unit` to the unit of its raw values.
    pub(super) fn conversion_from(&self, unit: &str) -> Option<Conversion> {
        Conversion::between(unit, self.raw_unit.as_deref()?)
    }

    /// Returns the unit of its last sample, if that was refused because of it.
    pub(super) fn refused_unit(&self) -> Option<&str> {
        let is_last = self.other_unit.refused?.0 == self.count;
        is_last.then_some(&self.other_unit.name)
    }

    /// Returns its last sample before calibration with its unit, even if that unit was refused.
    pub(super) fn last_reading(&self) -> (Option<f64>, Option<Arc<str>>) {
        let Some((sent, (_, raw))) = self.refused_unit().zip(self.other_unit.refused) else {
            return (self.last_raw(), self.raw_unit.clone());
        };
        // A meter that changes its range must still give readings in one unit.
        let first = self.first_unit.as_ref();
        match first.and_then(|first| Conversion::between(sent, first)) {
            Some(conversion) => (raw.map(|raw| conversion.apply(raw)), first.cloned()),
            None => (raw, Some(sent.into())),
        }
    }
}

impl Bench {
    /// Returns how a sample in the unit `sent` is converted to its channel's, or `None` if it must be
    /// refused. The channel may adopt the unit.
    #[inline]
    pub(super) fn conversion_for(&mut self, id: ChannelId, sent: &str) -> Option<Conversion> {
        let other = &self.table[id].other_unit;
        let conversion = match other.conversion {
            Some(cached) if other.name == sent => cached,
            _ => self.find_conversion(id, sent),
        };
        if conversion.is_none() {
            self.units.last_refusal = Some(self.table[id].name.clone());
        }
        conversion
    }

    #[inline(never)]
    fn find_conversion(&mut self, id: ChannelId, sent: &str) -> Option<Conversion> {
        if let Some(unit) = self.unit_to_adopt(id, sent) {
            self.rescale(id, |channel| channel.first_unit = Some(unit));
            self.remember_unit(id);
        }
        let channel = &mut self.table[id];
        let conversion = channel.conversion_from(sent);
        sent.clone_into(&mut channel.other_unit.name);
        channel.other_unit.conversion = Some(conversion);
        conversion
    }

    /// Returns the channel's new first unit, if a sample in the unit `sent` gives it one.
    fn unit_to_adopt(&self, id: ChannelId, sent: &str) -> Option<Arc<str>> {
        let channel = &self.table[id];
        let settings = &*channel.settings;
        let Some(first) = &channel.first_unit else {
            return Some(settings.raw_unit_for(sent).unwrap_or(sent).into());
        };
        if channel.conversion_from(sent).is_some() {
            return None;
        }
        let wanted = settings.raw_unit_for(sent)?;
        let is_declared = |declared| Conversion::between(sent, declared).is_some();
        let adopts = settings.raw_unit_for(first).is_none()
            || settings.declared_raw_unit().is_some_and(is_declared)
            || !(settings.relies_on_unit() || self.formulas.reads(id));
        adopts.then(|| wanted.into())
    }

    /// Pins a channel to its first unit if a setting or an expression depends on that, and unpins it
    /// otherwise.
    pub(super) fn remember_unit(&mut self, id: ChannelId) {
        let (channel, units) = (&self.table[id], &mut self.units);
        let settings = &*channel.settings;
        let is_pinned = settings.relies_on_unit()
            || self.formulas.reads(id)
            || settings.tare == Some(true)
            || settings.convert_to.is_some()
            || (settings.min.or(settings.max).or(settings.setpoint_value())).is_some();
        let unit = channel.first_unit.as_ref().filter(|_| is_pinned);
        if unit == units.first.get(&channel.name) {
            return;
        }
        units.revision += 1;
        match unit {
            Some(unit) => units.first.insert(channel.name.clone(), unit.clone()),
            None => units.first.remove(&channel.name),
        };
        // Short-lived channels that get their keys from a glob must not grow the map without bound.
        if units.first.len() > 2 * self.rules.config().max_channels.max(self.table.len()) {
            units
                .first
                .retain(|name, _| self.table.find(name).is_some());
        }
    }

    /// Says which channel is refusing its samples for their unit, if one is.
    pub(crate) fn unit_mismatch(&self, now: Moment) -> Option<String> {
        let channel = self.table.get(self.units.last_refusal.as_ref()?)?;
        let sent = channel.refused_unit().filter(|_| now < channel.stale_at)?;
        let name = channel.settings.label.as_deref().unwrap_or(&channel.name);
        let own = channel.raw_unit.as_deref()?;
        Some(format!("{name} is sent in {sent}, not {own}"))
    }

    /// Continues with the units of an earlier run.
    pub(crate) fn restore_units(&mut self, units: FirstUnits) {
        for (name, unit) in units {
            if let Some(id) = self.table.find(&name) {
                self.rescale(id, |channel| channel.first_unit = Some(unit.clone()));
            }
            self.units.first.insert(name, unit);
        }
        // The run that is continued does not know of them either.
        self.tares.set_aside.clear();
    }

    /// Completes a viewer's `changes` to the channel `name` from the units that it has at present.
    pub(crate) fn complete_edit(&self, name: &str, changes: Changes) -> Result<Changes, String> {
        let (channel, (_, raw_unit)) = (self.table.get(name), self.raw_reading(name));
        let edited = EditedChannel {
            name,
            raw_unit: raw_unit.as_deref(),
            unit: channel.and_then(Channel::unit),
            is_tared: channel.is_some_and(|channel| channel.tare.is_some()),
        };
        let exists = |name: &str| self.table.find(name).is_some() || self.rules.names(name);
        changes.with_units(self.config(), &edited, exists)
    }

    /// Returns a channel's last sample before its calibration and tare, unless that was a fault, and
    /// the unit of such readings.
    pub(crate) fn raw_reading(&self, name: &str) -> (Option<f64>, Option<Arc<str>>) {
        self.table
            .get(name)
            .map(Channel::last_reading)
            .unwrap_or_default()
    }
}
