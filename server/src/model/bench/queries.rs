//! Read-only queries of a bench: gauges, trends, counters and sender conflicts.

use std::sync::Arc;

use super::channel::ChannelId;
use super::{Alarm, Alarms, Bench, Conflict, Gauge, Quality, Span, Stalls, Trend};
use crate::base::clock::Moment;
use crate::model::config::{ChannelSettings, LimitSet};

impl Bench {
    /// Returns the listed alarms in the order in which they tripped. An alarm can be listed while
    /// its channel is not in the table.
    pub fn alarm_list(&self) -> Vec<Alarm> {
        let entries = self.alarms.entries().into_iter();
        entries
            .map(|entry| entry.snapshot(&self.settings_of(&entry.channel)))
            .collect()
    }

    /// The alarm list.
    pub fn alarms(&self) -> &Alarms {
        &self.alarms
    }

    /// Returns each channel's name and settings, in the order in which the channels were created.
    pub fn channels(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<ChannelSettings>)> {
        self.table
            .ids()
            .into_iter()
            .map(|id| (&self.table[id].name, &self.table[id].settings))
    }

    /// Grows whenever [`Self::channels`] or the bench file changes.
    pub fn layout_revision(&self) -> u64 {
        self.table.revision
    }

    /// One channel's gauge.
    pub fn gauge(&self, name: &str, now: Moment) -> Option<Gauge> {
        self.table.find(name).map(|id| self.gauge_of(id, now))
    }

    /// Returns every channel's gauge, in the order in which the channels were created.
    pub fn gauges(&self, now: Moment) -> Vec<Gauge> {
        self.table
            .ids()
            .into_iter()
            .map(|id| self.gauge_of(id, now))
            .collect()
    }

    pub(super) fn gauge_of(&self, id: ChannelId, now: Moment) -> Gauge {
        let (channel, now) = (&self.table[id], now.max(self.now));
        let mut gauge = channel.gauge(now);
        if gauge.quality == Quality::Stale && channel.settings.expr.is_some() {
            // A computed channel keeps updating until its silent input goes stale, so show the
            // input's age.
            let oldest = self
                .formulas
                .inputs_of(id)
                .filter_map(|input| self.table[input].pace.last)
                .min();
            gauge.age = gauge
                .age
                .map(|age| oldest.map_or(age, |oldest| age.max(now - oldest)));
        }
        Gauge {
            alarm: self
                .alarms
                .entry(&channel.name)
                .map(|entry| entry.snapshot(&channel.settings)),
            refused_unit: channel.refused_unit().map(Arc::from),
            shelved_for: self
                .alarms
                .shelved_until(&channel.name)
                .map(|until| self.moment(until) - now),
            disarmed: self.formulas.disarms(id, &self.table, now, &mut Vec::new()),
            ..gauge
        }
    }

    /// Returns one channel's coarse trend.
    pub fn trend(&self, name: &str, span: Span, now: Moment) -> Option<Trend> {
        let channel = self.table.get(name)?;
        let (last_start, mut columns) = channel.statistics.trend(span, now.max(self.now));
        self.restored
            .fill_coarse(channel, span, last_start, &mut columns);
        Some(Trend {
            span,
            last_column_start: self.time(last_start),
            columns,
        })
    }

    /// The samples taken so far. Computed ones do not count.
    pub fn samples(&self) -> u64 {
        self.counters.samples
    }

    /// Returns how many channels were evicted to make room for new names.
    pub fn evicted(&self) -> u64 {
        self.counters.evicted
    }

    /// Returns how many samples were refused because the table was full.
    pub(crate) fn refused(&self) -> u64 {
        self.counters.refused
    }

    /// When a new name last found the table full.
    pub fn last_refusal(&self) -> Option<Moment> {
        self.counters.last_refusal
    }

    /// When the last sample came.
    pub fn last_sample(&self) -> Option<Moment> {
        self.counters.last_sample
    }

    /// Whether any channel's last sample is not yet stale. `test.step` is no sign of life.
    pub fn any_fresh(&self, now: Moment) -> bool {
        self.table
            .iter()
            .filter(|(_, channel)| !channel.is_built_in)
            .any(|(_, channel)| channel.quality(now) != Quality::Stale)
    }

    /// The names that two senders feed at once.
    pub fn conflicts(&self, now: Moment) -> Vec<Conflict> {
        self.channels()
            .filter_map(|(name, _)| self.conflict(name, now))
            .collect()
    }

    /// The newest of [`Self::conflicts`], found without a search.
    pub fn last_conflict(&self, now: Moment) -> Option<Conflict> {
        self.conflict(self.counters.last_conflict.as_ref()?, now)
    }

    fn conflict(&self, name: &Arc<str>, now: Moment) -> Option<Conflict> {
        Some(Conflict {
            channel: name.clone(),
            senders: self.table.get(name)?.senders.conflict(now)?,
        })
    }

    /// Returns a summary of the stalls so far, if there was one.
    pub(crate) fn stalls(&self) -> Option<Stalls> {
        self.counters.stalls
    }

    /// Returns the settings of the channel `name`, even if it is not in the table.
    pub(crate) fn settings_of(&self, name: &str) -> Arc<ChannelSettings> {
        self.view().settings_of(name)
    }

    /// Returns the limit set that would apply to a sample of `name` at `now`.
    pub(crate) fn limit_set(&self, name: &str, now: Moment) -> Option<&LimitSet> {
        let number = self.view().limit_set_number(name, now)?;
        self.table
            .get(name)?
            .settings
            .limit_sets()
            .get(usize::from(number))
    }
}
