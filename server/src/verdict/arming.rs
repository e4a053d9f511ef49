//! Follows whose limits apply. A condition is read only after a record that feeds it, or one of its channels.

use std::sync::Arc;

use super::account::Account;
use super::coverage::Coverage;
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::expr::Expr;

/// The accounts that share one `armed_when`, or have none.
struct Group {
    condition: Option<Arc<Expr>>,
    members: Vec<usize>,
    is_armed: bool,
    /// That of a member which has yet to come.
    coverage: Coverage,
    /// The number of the record that it was last read after.
    read_after: u64,
}

impl Group {
    fn new(condition: Option<Arc<Expr>>, now: Moment, is_watched: bool) -> Self {
        let mut coverage = Coverage::default();
        coverage.arm(now, is_watched);
        Self {
            condition,
            members: Vec::new(),
            is_armed: true,
            coverage,
            read_after: 0,
        }
    }

    fn reads(&self, name: &str) -> bool {
        self.condition.as_ref().is_some_and(|expr| expr.reads(name))
    }

    fn tell(&mut self, now: Moment, is_watched: bool, accounts: &mut [Account]) {
        let applies = self.is_armed && is_watched;
        self.coverage.arm(now, applies);
        for &member in &self.members {
            accounts[member].coverage.arm(now, applies);
        }
    }
}

/// An account's own group, and the groups to read after its samples.
struct Place {
    group: usize,
    wakes: Vec<usize>,
}

pub(super) struct Arming {
    /// The first has no condition.
    groups: Vec<Group>,
    places: Vec<Place>,
    /// The accounts before this one have a coverage of their own.
    covered: usize,
    is_watched: bool,
    record: u64,
}

impl Arming {
    pub fn new(now: Moment) -> Self {
        Self {
            groups: vec![Group::new(None, now, true)],
            places: Vec::new(),
            covered: 0,
            is_watched: true,
            record: 0,
        }
    }

    /// Has [`Self::admit`] take every account's keys again.
    pub fn forget_keys(&mut self) {
        self.groups.truncate(1);
        self.groups[0].members.clear();
        self.places.clear();
    }

    /// Gives the accounts that are new their keys and their group.
    pub fn admit(&mut self, now: Moment, accounts: &mut [Account], bench: &Bench) {
        for index in self.places.len()..accounts.len() {
            let settings = bench.settings_of(&accounts[index].name);
            let own = self.group_of(&settings.armed_when, now, accounts);
            let account = &mut accounts[index];
            let wakes = (1..self.groups.len())
                .filter(|&group| group == own || self.groups[group].reads(&account.name));
            self.places.push(Place {
                group: own,
                wakes: wakes.collect(),
            });
            let group = &mut self.groups[own];
            group.members.push(index);
            account.settings = settings;
            let sets = bench.rules().limit_sets_for(&account.name);
            account
                .steps
                .reconfigure(sets.as_deref().unwrap_or_default());
            if index >= self.covered {
                (account.coverage, self.covered) = (group.coverage, index + 1);
            }
            account.coverage.arm(now, group.is_armed && self.is_watched);
        }
    }

    fn group_of(
        &mut self,
        condition: &Option<Arc<Expr>>,
        now: Moment,
        accounts: &[Account],
    ) -> usize {
        let address = |expr: &Option<Arc<Expr>>| expr.as_ref().map(Arc::as_ptr);
        let is_same = |group: &Group| address(&group.condition) == address(condition);
        self.groups.iter().position(is_same).unwrap_or_else(|| {
            let group = Group::new(condition.clone(), now, self.is_watched);
            for (place, account) in self.places.iter_mut().zip(accounts) {
                if group.reads(&account.name) {
                    place.wakes.push(self.groups.len());
                }
            }
            self.groups.push(group);
            self.groups.len() - 1
        })
    }

    /// Reads the conditions that a record of the accounts `fed` may have changed.
    pub fn read(
        &mut self,
        now: Moment,
        fed: impl Iterator<Item = usize>,
        accounts: &mut [Account],
        bench: &Bench,
    ) {
        self.record += 1;
        for &group in fed.flat_map(|account| &self.places[account].wakes) {
            let group = &mut self.groups[group];
            if std::mem::replace(&mut group.read_after, self.record) == self.record {
                continue;
            }
            let mut members = group.members.iter();
            let disarmed = members.find_map(|&member| bench.is_disarmed(&accounts[member].name));
            if disarmed == Some(group.is_armed) {
                group.is_armed = !group.is_armed;
                group.tell(now, self.is_watched, accounts);
            }
        }
    }

    pub fn is_armed(&self, account: usize) -> bool {
        self.groups[self.places[account].group].is_armed
    }

    /// Time in which nobody watches is no channel's armed time.
    pub fn set_watched(&mut self, now: Moment, is_watched: bool, accounts: &mut [Account]) {
        self.is_watched = is_watched;
        for group in &mut self.groups {
            group.tell(now, is_watched, accounts);
        }
        for account in accounts {
            account.coverage.excuse_from(now);
        }
    }
}
