//! Carries a channel's past across a change of its unit or calibration. Its value, peaks, mean,
//! trends, tare and alarm are converted where that is possible, and otherwise start again.

use std::sync::Arc;

use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::bench::Bench;
use crate::model::bench::channel::{Channel, ChannelId};
use crate::model::bench::limit_sets::new_judge;
use crate::model::config::{Rescale, Rules, Scaling, ValueInfo};

impl Channel {
    pub(in crate::model::bench) fn scaling(&self) -> Scaling {
        Scaling::of(&self.settings, self.first_unit.as_deref())
    }

    pub(in crate::model::bench) fn value_info(&self, rescale: Rescale) -> ValueInfo<'_> {
        ValueInfo {
            unit: self.unit().filter(|unit| !unit.is_empty()),
            limits: self.limits(),
            is_tared: self.tare.is_some(),
            rescale,
        }
    }

    /// Clears its peaks, mean and trends, which cannot be compared with its present value.
    pub(in crate::model::bench) fn forget_past(&mut self) {
        self.statistics.forget(self.needle.value);
        self.rings.forget();
    }

    /// Replaces the last sample with `raw` in `unit`, which is refused if it cannot be converted.
    fn restate_in(&mut self, raw: Option<f64>, unit: Option<Arc<str>>) {
        let conversion = match &unit {
            Some(unit) => self.conversion_from(unit),
            None => Some(Conversion::IDENTITY),
        };
        self.other_unit.refused = None;
        if let (None, Some(unit)) = (conversion, unit) {
            (*unit).clone_into(&mut self.other_unit.name);
            self.other_unit.refused = Some((self.count, raw));
        }
        self.restate(raw.zip(conversion).map(|(raw, it)| it.apply(raw)));
    }
}

impl Bench {
    /// Makes a `change` to a channel's settings or first unit, and returns how its values changed.
    pub(in crate::model::bench) fn rescale(
        &mut self,
        id: ChannelId,
        change: impl FnOnce(&mut Channel),
    ) -> Rescale {
        let channel = &mut self.table[id];
        let (old, (raw, unit)) = (channel.scaling(), channel.last_reading());
        let was_tared = channel.tare.is_some();
        change(channel);
        let new = channel.scaling();
        let mut rescale = old.change_to(&new);
        if old != new {
            channel.other_unit.conversion = None;
            channel.raw_unit.clone_from(&new.raw_unit);
            let offset = self.tares.carry(&channel.name, &old, &new);
            channel.tare = offset.filter(|_| channel.settings.tare == Some(true));
            self.tares.set(&channel.name, channel.tare);
            // What the state file says about a tare includes its unit.
            self.tares.revision += u64::from(channel.tare.is_some());
            channel.restate_in(raw, unit);
            match &mut rescale {
                Rescale::Unchanged => {}
                Rescale::Converted(conversion) => {
                    *conversion = conversion.of_values(was_tared);
                    channel.statistics.convert(*conversion);
                    channel.rings.convert(*conversion);
                    channel.whole_numbers &=
                        channel.needle.value.is_none_or(|it| it.fract() == 0.0);
                }
                Rescale::Relabelled | Rescale::Unrelated => {
                    channel.forget_past();
                    self.restored.remove(&channel.name);
                }
            }
            if rescale != Rescale::Unchanged {
                // The judge's extremes are in the old unit.
                let standing = channel.judge.tripped();
                channel.judge = new_judge(&channel.settings, channel.limits(), standing);
            }
            self.alarms.rescale(
                &channel.name,
                rescale,
                [old.unit.as_deref(), channel.unit()],
            );
        }
        self.notify_value_info(id, rescale, self.now);
        rescale
    }

    /// Carries the tares and alarms of channels that are not in the table over to `rules`.
    pub(in crate::model::bench) fn rescale_absent(&mut self, rules: &Rules) {
        let names = self.tares.offsets.keys().chain(self.tares.set_aside.keys());
        let names = names.chain(self.alarms.iter().map(|(name, _)| name));
        let absent = names.filter(|name| self.table.find(name).is_none());
        for name in std::collections::BTreeSet::from_iter(absent.cloned()) {
            let first = self.units.first.get(&name).map(|unit| &**unit);
            let [old, new] =
                [&*self.rules, rules].map(|it| Scaling::of(&it.settings_for(&name), first));
            if old != new {
                let offset = self.tares.carry(&name, &old, &new);
                self.tares.set(&name, offset);
                self.alarms.rescale(
                    &name,
                    old.change_to(&new),
                    [old.unit.as_deref(), new.unit.as_deref()],
                );
            }
        }
    }

    /// Tells the observers what a channel's values mean from `now` on.
    pub(in crate::model::bench) fn notify_value_info(
        &mut self,
        id: ChannelId,
        rescale: Rescale,
        now: Moment,
    ) {
        let channel = &self.table[id];
        self.observers
            .notify(|it| it.value_info(now, &channel.name, channel.value_info(rescale)));
    }
}
