//! One unit for a channel: what can be converted is, and with limits the first unit is kept for good.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Bench;
use super::table::Id;
use crate::decode::{Reading, convert};

/// The first unit of each channel that has limits.
pub(crate) type FirstUnits = BTreeMap<Arc<str>, Arc<str>>;

impl Bench {
    /// What a restart and a replay need, so that a limit of 5 is not in V today and in mV tomorrow.
    pub(crate) fn first_units(&self) -> &FirstUnits {
        &self.first_units
    }

    /// Goes on with the units of an earlier run.
    pub(crate) fn restore_units(&mut self, units: FirstUnits) {
        for (name, unit) in units {
            let id = self.table.find(&name);
            self.first_units.insert(name, unit.clone());
            let channel = id.map(|id| &mut self.table[id]);
            if let Some(channel) =
                channel.filter(|it| it.judge.has_limits() && it.convert_to.is_none())
            {
                channel.go_over_to(unit);
            }
        }
    }

    /// Gives a channel that is new, or has new settings, the unit that it is to keep.
    pub(super) fn settle_unit(&mut self, id: Id) {
        let channel = &mut self.table[id];
        channel.convert_to = channel.settings.convert_to.clone();
        let first = self
            .first_units
            .get(&channel.name)
            .filter(|_| channel.judge.has_limits());
        let before = channel.raw_unit.clone();
        if let Some(unit) = channel
            .convert_to
            .as_ref()
            .or(channel.raw_unit.as_ref())
            .or(first)
        {
            channel.go_over_to(unit.clone());
        }
        // An offset in mV is none in V.
        if channel.tare.is_some() && before.is_some() && before != channel.raw_unit {
            self.set_tare(id, None);
        }
        self.note_unit(id);
    }

    /// A `reading` in another unit than its channel's, in the channel's, if it can be converted.
    #[inline(never)]
    pub(super) fn in_own_unit(
        &mut self,
        id: Id,
        reading: Reading,
        unit: &str,
    ) -> Option<(Reading, Arc<str>)> {
        let channel = &mut self.table[id];
        if channel.raw_unit.is_none() {
            channel.raw_unit = Some(unit.into());
            self.note_unit(id);
            return None;
        }
        let mut targets = channel.convert_to.iter().chain(&channel.raw_unit);
        targets.find_map(|own| {
            let converted = match reading {
                Reading::Value(value) => Reading::Value(convert(value, unit, own)?),
                Reading::Fault => convert(0.0, unit, own).and(Some(reading))?,
                Reading::Change(_) | Reading::Negative(_) => return None,
            };
            Some((converted, own.clone()))
        })
    }

    fn note_unit(&mut self, id: Id) {
        let channel = &self.table[id];
        let unit = channel
            .raw_unit
            .as_ref()
            .filter(|_| channel.judge.has_limits());
        if unit == self.first_units.get(&channel.name) {
            return;
        }
        self.own_revision += 1;
        match unit {
            Some(unit) => self.first_units.insert(channel.name.clone(), unit.clone()),
            None => self.first_units.remove(&channel.name),
        };
        // Names that come and go under a glob's limits must not pile up.
        if self.first_units.len() > 2 * self.config().max_channels.max(self.table.len()) {
            self.first_units
                .retain(|name, _| self.table.find(name).is_some());
        }
    }

    /// Lets the channel `name` choose its unit afresh.
    pub(super) fn forget_unit(&mut self, name: &str) {
        self.own_revision += u64::from(self.first_units.remove(name).is_some());
    }
}
