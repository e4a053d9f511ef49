//! A read-only view of the channels and their conditions, which observers get at the end of a record.

use std::sync::Arc;
use std::time::Duration;

use super::Choice;
use super::formulas::Formulas;
use super::table::ChannelTable;
use crate::base::clock::Moment;
use crate::base::keys::LONGEST;
use crate::base::names::NamePattern;
use crate::model::config::{ChannelSettings, Config, Rules};
use crate::model::measuring::Measurer;

/// The parts of a bench that an observer may look at while the bench is notifying it.
pub(crate) struct BenchView<'a> {
    pub(super) rules: &'a Rules,
    pub(super) table: &'a ChannelTable,
    pub(super) formulas: &'a Formulas,
    pub(super) measurer: Option<&'a Measurer>,
    pub now: Moment,
}

impl BenchView<'_> {
    pub fn config(&self) -> &Config {
        self.rules.config()
    }

    /// Returns the measurer of the running test.
    pub fn measurer(&self) -> Option<&Measurer> {
        self.measurer
    }

    /// Returns the settings of the channel `name`, even if it is not in the table.
    pub fn settings_of(&self, name: &str) -> Arc<ChannelSettings> {
        match self.table.get(name) {
            Some(channel) => channel.settings.clone(),
            None => Arc::new(self.rules.settings_for(name)),
        }
    }

    /// Returns the `stale_after` of a channel or a glob. Without that key it is "never" if all of their values are held.
    pub fn stale_after(&self, name: &str) -> Option<Duration> {
        let is_held = match (self.table.get(name), NamePattern::new(name)) {
            (Some(channel), _) => channel.is_held,
            (None, NamePattern::Exact(_)) => false,
            (None, glob) => {
                let channels = self.table.iter().map(|(_, channel)| channel);
                let members = channels.filter(|it| !it.is_computed && glob.matches(&it.name));
                members.map(|it| it.is_held).min() == Some(true)
            }
        };
        // A glob matches its own text, so this finds its settings.
        (self.settings_of(name).stale_after).or(is_held.then_some(LONGEST))
    }

    /// Returns whether `armed_when` has switched a channel's limits off, if the channel exists.
    pub fn is_disarmed(&self, name: &str) -> Option<bool> {
        let (id, operands) = (self.table.find(name)?, &mut Vec::new());
        Some(self.formulas.disarms(id, self.table, self.now, operands))
    }

    /// Returns the index of the limit set that would apply to a sample of `name` at `now`.
    pub fn limit_set_number(&self, name: &str, now: Moment) -> Option<u8> {
        let held = self.measurer.and_then(|it| it.step_held_at(now));
        let (id, now) = (self.table.find(name)?, now.max(self.now));
        self.formulas
            .choose(id, self.table, now, held, &mut Vec::new())
            .set
    }

    /// Returns the limit set that the last sample of `name` was judged by.
    pub fn last_choice(&self, name: &str) -> Choice {
        self.table.get(name).map(|it| it.choice).unwrap_or_default()
    }
}
