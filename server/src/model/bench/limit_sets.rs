//! Which limits a channel with `[[channel.limits]]` goes by.
//!
//! Its judge changes over only for a sample, so a value from one step is never held against the next one's limits.

use super::Bench;
use super::channel::Channel;
use super::judge::{Condition, Judge};
use super::table::Id;
use crate::base::clock::Moment;
use crate::model::config::{ChannelSettings, LimitSet, Limits};

/// What the conditions of a channel's limit sets come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Choice {
    /// The first that holds. Without one, the channel's own limits apply.
    pub set: Option<u8>,
    /// The first before that which could not be evaluated.
    pub unknown: Option<u8>,
}

/// The limits of one of `sets`, or else the channel's own.
fn limits_of(settings: &ChannelSettings, sets: &[LimitSet], set: Option<u8>) -> Limits {
    let set = set.and_then(|set| sets.get(usize::from(set)));
    set.map_or(settings.limits, |set| set.limits)
}

/// A judge that has seen no sample, and the set that it goes by: one under which `standing` can stand.
pub(super) fn first_judge(
    settings: &ChannelSettings,
    sets: &[LimitSet],
    standing: Option<Condition>,
) -> (Judge, Choice) {
    let under = |set| {
        let judge = Judge::new(settings, limits_of(settings, sets, set), standing);
        (judge, Choice { set, unknown: None })
    };
    let all = [None].into_iter().chain((0..sets.len() as u8).map(Some));
    let fitting = all
        .map(under)
        .find(|(judge, _)| judge.tripped() == standing);
    fitting.unwrap_or_else(|| under(None))
}

impl Channel {
    pub fn sets(&self) -> &[LimitSet] {
        self.sets.as_deref().unwrap_or_default()
    }

    /// Those that its last sample was judged by.
    pub fn limits(&self) -> Limits {
        limits_of(&self.settings, self.sets(), self.choice.set)
    }

    /// Whether its limits depend on other channels.
    #[inline]
    pub fn is_conditional(&self) -> bool {
        self.settings.armed_when.is_some() || self.sets.is_some()
    }
}

impl Bench {
    /// Has a channel's judge go by the set that holds at `now`.
    pub(super) fn choose_limits(&mut self, id: Id, now: Moment) {
        if self.table[id].sets.is_none() {
            return;
        }
        let choice = (self.formulas).choose(id, &self.table, now, &mut self.operands);
        let channel = &mut self.table[id];
        if std::mem::replace(&mut channel.choice, choice).set != choice.set {
            channel
                .judge
                .reconfigure(&channel.settings, channel.limits());
        }
    }

    /// The set that a sample of `name` would be judged by now.
    pub(crate) fn limit_set(&self, name: &str, now: Moment) -> Option<&LimitSet> {
        let sets = self.table.get(name)?.sets.as_deref()?;
        sets.get(usize::from(self.limit_set_number(name, now)?))
    }

    pub(crate) fn limit_set_number(&self, name: &str, now: Moment) -> Option<u8> {
        let (id, now) = (self.table.find(name)?, now.max(self.now));
        (self.formulas.choose(id, &self.table, now, &mut Vec::new())).set
    }

    /// What the last sample of `name` was judged by.
    pub(crate) fn last_choice(&self, name: &str) -> Choice {
        self.table.get(name).map(|it| it.choice).unwrap_or_default()
    }
}
