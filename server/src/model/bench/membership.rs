//! Adds and removes channels: when a new name arrives, when the bench file changes, and when an
//! operator forgets one.

use std::sync::Arc;

use super::channel::{Channel, ChannelId};
use super::eviction::EvictionQueue;
use super::names::ConfiguredNames;
use super::{Bench, Cause, OperatorAction, Quality, Times};
use crate::base::clock::Moment;
use crate::decode::Refusal;
use crate::model::config::{Config, Rescale, Rules, STEP_CHANNEL};

impl Bench {
    /// Applies a new bench file. Values, peaks, trends and alarms are kept.
    pub fn configure(&mut self, config: Arc<Config>, now: Moment) {
        self.reconfigure(Arc::new(Rules::of(config)), now);
    }

    /// Does the work of [`Self::configure`], for rules that are already indexed.
    pub(crate) fn reconfigure(&mut self, rules: Arc<Rules>, now: Moment) {
        let config = rules.config();
        self.advance_to_action(now);
        self.notify_action(OperatorAction::Configure(config));
        self.rescale_absent(&rules);
        self.rules = rules.clone();
        self.table.revision += 1;
        self.evictions = EvictionQueue::default();
        self.names = ConfiguredNames::of(config);
        let named = config.channels.iter().filter_map(|rule| rule.name.exact());
        for name in named.chain([STEP_CHANNEL]) {
            if self.table.find(name).is_none() && rules.pins(name) {
                self.insert(name);
            }
        }
        let (mut with_new_sets, mut rescaled_inputs, mut restarted) =
            (Vec::new(), Vec::new(), Vec::new());
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            let was_configured = channel.configured;
            channel.configured = rules.names(&channel.name);
            let was_built_in = channel.is_built_in;
            channel.set_built_in(config.is_step_channel(&channel.name));
            let settings = rules.settings_for(&channel.name);
            if settings.limit_sets() != channel.settings.limit_sets()
                && channel.quality(self.now) != Quality::Stale
            {
                with_new_sets.push(id);
            }
            let keeps_tare = settings.tare == Some(true);
            // An expression that starts or stops reading the channel decides whether it adopts a unit.
            channel.other_unit.conversion = None;
            if settings != *channel.settings {
                let (now, old, was_tared) = (self.now, channel.scaling(), channel.tare.is_some());
                let rescale = self.rescale(id, |channel| channel.configure(settings, now));
                let (name, tare) = (self.table[id].name.clone(), self.table[id].tare);
                if tare.is_some() && (!was_tared || rescale == Rescale::Unrelated) {
                    // A recording may have begun after this tare was set aside.
                    self.notify_action(OperatorAction::Tare(&name, tare));
                }
                let channel = &self.table[id];
                // A better calibration in the same unit does not spoil a total.
                let is_adjusted = old.calibration.is_some()
                    && channel.settings.calibrate.is_some()
                    && channel.unit() == old.unit.as_deref();
                match rescale {
                    Rescale::Relabelled if channel.settings.expr.is_some() => restarted.push(id),
                    Rescale::Unchanged | Rescale::Relabelled => {}
                    _ if is_adjusted || !self.formulas.reads(id) => {}
                    _ => rescaled_inputs.push(channel.name.to_string()),
                }
            }
            let channel = &self.table[id];
            let is_unfed = was_built_in || channel.pace.last.is_none();
            if was_configured && is_unfed && !rules.pins(&channel.name) {
                self.remove(id);
            } else if !keeps_tare && channel.tare.is_some() {
                self.set_tare(id, None);
            }
        }
        // An integral or a mean must not add up numbers of different units.
        for id in self.computed_from(rescaled_inputs) {
            self.formulas.forget(id);
            restarted.push(id);
        }
        self.bind();
        for id in with_new_sets {
            self.choose_limits(id, Times::all(self.now));
        }
        self.revise();
        self.feed_step_channel();
        for id in restarted {
            self.table[id].forget_past();
        }
        // A fault without a channel belongs to a part of the daemon, which ends it itself.
        self.end_orphaned_alarms(|cause| cause != Cause::Fault);
    }

    /// Drops a channel and its history. A pinned one starts afresh. Its alarm stays until acknowledged.
    pub fn forget(&mut self, name: &str, now: Moment) -> Result<(), super::ActionError> {
        self.advance_to_action(now);
        let id = match self.alarms.standing(name).map(|standing| standing.cause) {
            // After a restart a limit's alarm is without its channel until that is sent again.
            Some(Cause::High | Cause::Low) if self.table.find(name).is_none() => self.insert(name),
            _ => self.find(name)?,
        };
        self.release_channel(id);
        self.notify_action(OperatorAction::Forget(name));
        self.formulas.forget(id);
        self.restored.remove(name);
        self.units.forget(name);
        let channel = self.remove(id);
        if self.rules.pins(name) {
            let id = self.insert(name);
            self.table[id].creation_order = channel.creation_order;
            self.watch(id);
        } else {
            self.tares.set(name, None);
            self.tares.set_aside.remove(name);
        }
        self.bind();
        self.revise();
        self.feed_step_channel();
        Ok(())
    }

    /// Creates a channel for a new name. If the table is full, it evicts a channel or refuses the
    /// name.
    #[cold]
    pub(super) fn admit(&mut self, name: &str) -> Result<ChannelId, Refusal> {
        if self.table.len() >= self.config().max_channels && !self.rules.names(name) {
            let Some(evicted) = self.find_evictable() else {
                self.counters.count_refusal(self.now);
                return Err(Refusal::TooManyChannels);
            };
            self.table.remove(evicted);
            self.counters.evicted += 1;
        }
        let id = self.insert(name);
        self.formulas.adopt(id, &self.table);
        self.charts.fit_rings(id, &mut self.table);
        Ok(id)
    }

    fn insert(&mut self, name: &str) -> ChannelId {
        let settings = self.rules.settings_for(name);
        let mut channel = Channel::new(name.into(), settings, self.alarms.standing(name), self.now);
        channel.configured = self.rules.names(name);
        channel.set_built_in(self.config().is_step_channel(name));
        channel.pace.measured = self.table.last_removal;
        channel.tare = self
            .tares
            .offsets
            .get(name)
            .copied()
            .filter(|_| channel.settings.tare == Some(true));
        channel.first_unit = self.units.first.get(name).cloned();
        channel.hints = self.awaiting_hints.remove(name);
        channel.raw_unit = channel.scaling().raw_unit;
        let has_lost_its_limit = channel.finding().condition.is_none();
        let id = self.table.insert(channel);
        self.notify_value_info(id, Rescale::Unchanged, self.now);
        if has_lost_its_limit {
            self.report(id);
        }
        id
    }

    fn remove(&mut self, id: ChannelId) -> Channel {
        self.table.last_removal = self.now;
        let channel = self.table.remove(id);
        self.report_fault(&channel.name, false, self.now);
        channel
    }

    fn find_evictable(&mut self) -> Option<ChannelId> {
        self.evictions.pop(&self.table, self.now, |id| {
            let channel = &self.table[id];
            !channel.configured
                && channel.quality(self.now) == Quality::Stale
                && self.alarms.get(&channel.name).is_none()
                // Removing a dead input would make `min(cell.*)` look healthy again.
                && !self.formulas.reads(id)
        })
    }

    /// Rebinds expressions and charts to the channels, after the bench file or the table has changed.
    pub(super) fn bind(&mut self) {
        let probes = self.measurer.iter().flat_map(|it| it.probes());
        let (config, waits) = (self.rules.config(), &self.waits.all);
        self.formulas.bind(config, probes, waits, &self.table);
        self.charts.bind(self.rules.config(), &mut self.table);
        for id in self.table.ids() {
            self.remember_unit(id);
        }
    }
}
