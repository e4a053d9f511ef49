//! Tracks which channels have their limits armed by `armed_when`.
//!
//! Channels with the same condition form a group. To keep the cost per record low, a condition is checked
//! only after a record that updates one of its inputs or one of the group's channels.

use std::sync::Arc;

use super::channel_stats::ChannelStats;
use crate::base::clock::Moment;
use crate::model::bench::BenchView;
use crate::model::config::Config;
use crate::model::coverage::Stopwatch;
use crate::model::expr::Expr;

/// The channels that share one `armed_when` condition, or that have none.
struct Group {
    condition: Option<Arc<Expr>>,
    members: Vec<usize>,
    is_armed: bool,
    /// How long it has been armed, which is the first gap of a channel that joins it later in the run.
    armed: Stopwatch,
    /// The number of the record after which the condition was last checked.
    read_after: u64,
}

impl Group {
    fn new(condition: Option<Arc<Expr>>, now: Moment, is_watched: bool) -> Self {
        let mut armed = Stopwatch::default();
        armed.set_running(now, is_watched);
        Self {
            condition,
            members: Vec::new(),
            is_armed: true,
            armed,
            read_after: 0,
        }
    }

    fn reads(&self, name: &str) -> bool {
        self.condition.as_ref().is_some_and(|expr| expr.reads(name))
    }

    fn update_coverage(&mut self, now: Moment, is_watched: bool, all_stats: &mut [ChannelStats]) {
        let applies = self.is_armed && is_watched;
        self.armed.set_running(now, applies);
        for &member in &self.members {
            all_stats[member].circumstances.is_armed = applies;
            all_stats[member].update_coverage(now);
        }
    }
}

/// A channel's own group, and the groups whose condition is checked after each of its samples.
struct Membership {
    group: usize,
    dependent_groups: Vec<usize>,
}

pub(super) struct ArmingTracker {
    /// The first group holds the channels without a condition.
    groups: Vec<Group>,
    memberships: Vec<Membership>,
    /// Channels with a lower index than this have had their coverage initialised.
    covered: usize,
    is_watched: bool,
    record: u64,
    /// The bench file at the start, and when it was last edited.
    first_config: Arc<Config>,
    edited: Option<Moment>,
}

impl ArmingTracker {
    pub fn new(now: Moment, first_config: Arc<Config>) -> Self {
        Self {
            groups: vec![Group::new(None, now, true)],
            memberships: Vec::new(),
            covered: 0,
            is_watched: true,
            record: 0,
            first_config,
            edited: None,
        }
    }

    /// Drops the groups after a reconfiguration, so that [`Self::add_new_channels`] reads every channel's
    /// settings again.
    pub fn reset_groups(&mut self, now: Moment) {
        self.edited = Some(now);
        self.groups.truncate(1);
        self.groups[0].members.clear();
        self.memberships.clear();
    }

    /// Looks up the settings of the channels added since the last call, and assigns each to its group.
    pub fn add_new_channels(
        &mut self,
        now: Moment,
        all_stats: &mut [ChannelStats],
        bench: &BenchView<'_>,
    ) {
        for index in self.memberships.len()..all_stats.len() {
            all_stats[index].configure(bench);
            let settings = all_stats[index].settings.clone();
            let own = self.group_of(&settings.armed_when, now, all_stats);
            let stats = &mut all_stats[index];
            let dependent_groups = (1..self.groups.len())
                .filter(|&group| group == own || self.groups[group].reads(&stats.name));
            self.memberships.push(Membership {
                group: own,
                dependent_groups: dependent_groups.collect(),
            });
            let group = &mut self.groups[own];
            group.members.push(index);
            stats.circumstances.is_armed = group.is_armed && self.is_watched;
            // New limits apply from the edit on, even if no record has come since.
            let is_new = index >= self.covered;
            stats.update_coverage(self.edited.filter(|_| !is_new).unwrap_or(now));
            if is_new {
                self.covered = index + 1;
                let is_added = |_: &Moment| {
                    let limits = self.first_config.settings_for(&stats.name).limits;
                    limits.alarm_low.or(limits.alarm_high).is_none()
                };
                let limited_since = self.edited.filter(is_added).unwrap_or_default();
                let awaited = group.armed.elapsed(now).min(now - limited_since);
                stats.coverage.add_initial_gap(now, awaited);
            }
        }
    }

    fn group_of(
        &mut self,
        condition: &Option<Arc<Expr>>,
        now: Moment,
        all_stats: &[ChannelStats],
    ) -> usize {
        let address = |expr: &Option<Arc<Expr>>| expr.as_ref().map(Arc::as_ptr);
        let is_same = |group: &Group| address(&group.condition) == address(condition);
        self.groups.iter().position(is_same).unwrap_or_else(|| {
            let group = Group::new(condition.clone(), now, self.is_watched);
            for (membership, stats) in self.memberships.iter_mut().zip(all_stats) {
                if group.reads(&stats.name) {
                    membership.dependent_groups.push(self.groups.len());
                }
            }
            self.groups.push(group);
            self.groups.len() - 1
        })
    }

    /// Checks the conditions that may have changed with a record that updated the channels `fed`.
    #[inline]
    pub fn read(
        &mut self,
        now: Moment,
        fed: impl Iterator<Item = usize>,
        all_stats: &mut [ChannelStats],
        bench: &BenchView<'_>,
    ) {
        if self.groups.len() == 1 {
            return;
        }
        self.record += 1;
        for &group in fed.flat_map(|index| &self.memberships[index].dependent_groups) {
            let group = &mut self.groups[group];
            if std::mem::replace(&mut group.read_after, self.record) == self.record {
                continue;
            }
            let mut members = group.members.iter();
            let disarmed = members.find_map(|&member| bench.is_disarmed(&all_stats[member].name));
            if disarmed == Some(group.is_armed) {
                group.is_armed = !group.is_armed;
                group.update_coverage(now, self.is_watched, all_stats);
            }
        }
    }

    pub fn is_armed(&self, index: usize) -> bool {
        self.groups[self.memberships[index].group].is_armed
    }

    /// Starts or ends a period that does not belong to the run, such as that between two recordings. No limit
    /// applies in it.
    pub fn set_watched(&mut self, now: Moment, is_watched: bool, all_stats: &mut [ChannelStats]) {
        self.is_watched = is_watched;
        for group in &mut self.groups {
            group.update_coverage(now, is_watched, all_stats);
        }
        if !is_watched {
            all_stats
                .iter_mut()
                .for_each(|stats| stats.coverage.end_gap(now));
        }
    }
}
