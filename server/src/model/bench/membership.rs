//! Which channels exist: new names, the bench file's, and those that give way.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use super::channel::Channel;
use super::table::Id;
use super::words::WordTakers;
use super::{Bench, Cause, OperatorAction, Quality};
use crate::base::clock::Moment;
use crate::decode::Refusal;
use crate::model::config::{Config, Rules};

/// A flood of new names costs one search of the table this often, not one each.
const SEARCH_EVERY: Duration = Duration::from_millis(100);

/// The channels that could give way when the table was last searched, the longest silent last.
#[derive(Default)]
pub(super) struct Spare {
    names: Vec<Arc<str>>,
    next_search: Moment,
}

impl Bench {
    /// Takes a new bench file, and keeps values, peaks, history and alarms.
    pub fn configure(&mut self, config: Arc<Config>, now: Moment) {
        self.reconfigure(Arc::new(Rules::of(config)), now);
    }

    /// [`Self::configure`], with the index already made.
    pub(crate) fn reconfigure(&mut self, rules: Arc<Rules>, now: Moment) {
        let config = rules.config();
        self.advance_to_action(now);
        self.tell(OperatorAction::Configure(config));
        self.drop_waiting_tares(&rules);
        self.rules = rules.clone();
        self.table.revision += 1;
        self.spare = Spare::default();
        self.word_takers = WordTakers::of(config);
        self.named = super::renaming::names_in(config);
        for name in config.channels.iter().filter_map(|rule| rule.name.exact()) {
            if self.table.find(name).is_none() && rules.pins(name) {
                self.insert(name);
            }
        }
        let mut with_new_sets = Vec::new();
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            let was_configured = channel.configured;
            channel.configured = rules.names(&channel.name);
            let settings = rules.settings_for(&channel.name);
            let sets = settings.shared_limit_sets();
            if sets != channel.sets && channel.quality(self.now) != Quality::Stale {
                with_new_sets.push(id);
            }
            // An offset means nothing under another calibration.
            let keeps_tare =
                settings.tare == Some(true) && settings.calibrate == channel.settings.calibrate;
            if settings != *channel.settings {
                channel.configure(settings, sets, self.now);
            }
            self.settle_unit(id);
            let channel = &self.table[id];
            if was_configured && channel.pace.last.is_none() && !rules.pins(&channel.name) {
                self.remove(id);
            } else if !keeps_tare && channel.tare.is_some() {
                self.set_tare(id, None);
            }
        }
        self.bind();
        for id in with_new_sets {
            self.choose_limits(id, self.now);
        }
        self.revise();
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
        self.tell(OperatorAction::Forget(name));
        self.formulas.forget(id);
        self.pasts.remove(name);
        self.forget_unit(name);
        let channel = self.remove(id);
        if self.rules.pins(name) {
            let id = self.insert(name);
            self.table[id].born = channel.born;
            self.watch(id);
        } else if self.tares.remove(name).is_some() {
            self.own_revision += 1;
        }
        self.bind();
        self.revise();
        Ok(())
    }

    /// Makes a channel for a name that is new.
    #[cold]
    pub(super) fn admit(&mut self, name: &str) -> Result<Id, Refusal> {
        if self.table.len() >= self.config().max_channels && !self.rules.names(name) {
            let Some(spare) = self.find_spare() else {
                self.refused += 1;
                self.last_refusal = Some(self.now);
                return Err(Refusal::TooManyChannels);
            };
            self.table.remove(spare);
            self.evicted += 1;
        }
        let id = self.insert(name);
        self.adopt(id);
        Ok(id)
    }

    fn insert(&mut self, name: &str) -> Id {
        let settings = self.rules.settings_for(name);
        let sets = settings.shared_limit_sets();
        let mut channel = Channel::new(
            name.into(),
            settings,
            sets,
            self.alarms.standing(name),
            self.now,
        );
        channel.configured = self.rules.names(name);
        channel.pace.measured = self.last_removal;
        channel.tare = self
            .tares
            .get(name)
            .copied()
            .filter(|_| channel.settings.tare == Some(true));
        let has_lost_its_limit = channel.finding().condition.is_none();
        let id = self.table.insert(channel);
        self.settle_unit(id);
        if has_lost_its_limit {
            self.report(id);
        }
        id
    }

    fn remove(&mut self, id: Id) -> Channel {
        self.last_removal = self.now;
        let channel = self.table.remove(id);
        self.report_fault(&channel.name, false, self.now);
        channel
    }

    fn find_spare(&mut self) -> Option<Id> {
        if self.now >= self.spare.next_search {
            let mut spare: Vec<_> = self
                .table
                .iter()
                .filter(|(id, channel)| self.can_give_way(channel) && !self.formulas.reads(*id))
                .collect();
            spare.sort_unstable_by_key(|(_, channel)| Reverse((channel.pace.last, channel.born)));
            let names = spare
                .into_iter()
                .map(|(_, channel)| channel.name.clone())
                .collect();
            self.spare = Spare {
                names,
                next_search: self.now + SEARCH_EVERY,
            };
        }
        while let Some(name) = self.spare.names.pop() {
            let id = self.table.find(&name);
            // Without a dead input, `min(cell.*)` would look healthy again.
            if id.is_some_and(|id| self.can_give_way(&self.table[id]) && !self.formulas.reads(id)) {
                return id;
            }
        }
        None
    }

    fn can_give_way(&self, channel: &Channel) -> bool {
        !channel.configured
            && channel.quality(self.now) == Quality::Stale
            && self.alarms.get(&channel.name).is_none()
    }
}
