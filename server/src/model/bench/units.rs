//! Keeps each channel in one unit. A sample in another unit is converted if possible. A channel
//! with limits keeps its first unit permanently, so that a limit of 5 cannot mean volts today and
//! millivolts after a restart.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::channel::ChannelId;
use super::table::ChannelTable;
use crate::decode::{Reading, convert};

/// The first unit of each channel that has limits, by channel name.
pub(crate) type FirstUnits = BTreeMap<Arc<str>, Arc<str>>;

/// The units that channels are pinned to.
#[derive(Default)]
pub(super) struct Units {
    pub first: FirstUnits,
    /// Counts the changes that the state file must save.
    pub revision: u64,
    /// The bench file's `max_channels`, which bounds the size of `first`.
    pub max_channels: usize,
}

impl Units {
    /// Continues with the units of an earlier run.
    pub fn restore(&mut self, units: FirstUnits, table: &mut ChannelTable) {
        for (name, unit) in units {
            if let Some(channel) = table.find(&name).map(|id| &mut table[id])
                && channel.judge.has_limits()
                && channel.settings.convert_to.is_none()
            {
                channel.switch_unit(unit.clone());
            }
            self.first.insert(name, unit);
        }
    }

    /// Chooses the unit of a new or reconfigured channel. Returns whether that replaced another unit.
    pub fn assign(&mut self, id: ChannelId, table: &mut ChannelTable) -> bool {
        let channel = &mut table[id];
        let first = self
            .first
            .get(&channel.name)
            .filter(|_| channel.judge.has_limits());
        let before = channel.raw_unit.clone();
        if let Some(unit) = channel
            .settings
            .convert_to
            .as_ref()
            .or(before.as_ref())
            .or(first)
        {
            channel.switch_unit(unit.clone());
        }
        self.remember(id, table);
        before.is_some() && before != table[id].raw_unit
    }

    /// Converts a `reading` in `unit` into its channel's unit, if that is possible. A channel that
    /// has no unit yet adopts this one.
    #[inline(never)]
    pub fn convert(
        &mut self,
        id: ChannelId,
        table: &mut ChannelTable,
        reading: Reading,
        unit: &str,
    ) -> Option<(Reading, Arc<str>)> {
        let channel = &mut table[id];
        if channel.raw_unit.is_none() {
            channel.raw_unit = Some(unit.into());
            self.remember(id, table);
            return None;
        }
        let mut targets = channel.settings.convert_to.iter().chain(&channel.raw_unit);
        targets.find_map(|own| {
            let converted = match reading {
                Reading::Value(value) => Reading::Value(convert(value, unit, own)?),
                Reading::Fault => convert(0.0, unit, own).and(Some(reading))?,
                Reading::Change(_) | Reading::Negative(_) => return None,
            };
            Some((converted, own.clone()))
        })
    }

    /// Pins a channel to its present unit if it has limits, and unpins it otherwise.
    fn remember(&mut self, id: ChannelId, table: &ChannelTable) {
        let channel = &table[id];
        let unit = channel
            .raw_unit
            .as_ref()
            .filter(|_| channel.judge.has_limits());
        if unit == self.first.get(&channel.name) {
            return;
        }
        self.revision += 1;
        match unit {
            Some(unit) => self.first.insert(channel.name.clone(), unit.clone()),
            None => self.first.remove(&channel.name),
        };
        // Short-lived channels that get their limits from a glob must not grow the map without bound.
        if self.first.len() > 2 * self.max_channels.max(table.len()) {
            self.first.retain(|name, _| table.find(name).is_some());
        }
    }

    /// Unpins the channel `name`, so that its next sample chooses the unit.
    pub fn forget(&mut self, name: &str) {
        self.revision += u64::from(self.first.remove(name).is_some());
    }
}
