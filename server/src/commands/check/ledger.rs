//! Keeps each channel's figures and violations, in memory that does not grow with the run.

use std::sync::Arc;

use foldhash::HashMap;

use super::trace::Trace;
use crate::base::clock::Moment;
use crate::model::bench::{Cause, Level, Tap, Wrong};

/// Of each level, for each channel. Later ones are only counted.
const MAX_LISTED: u64 = 25;
/// Names that come and go without end share one account after this many.
const MAX_ACCOUNTS: usize = 20_000;
const OTHERS: &str = "(other channels)";

/// A stretch in which one channel was wrong in one way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Violation {
    /// The worst that it came to.
    pub wrong: Wrong,
    pub from: Moment,
    /// When it reached its worst level.
    pub worst_from: Moment,
    /// `None` if it lasted to the end.
    pub to: Option<Moment>,
}

/// What is known of one channel. Resets, tares, shelves and latches change nothing here.
#[derive(Default)]
pub(super) struct Account {
    pub count: u64,
    pub faults: u64,
    pub lowest: Option<(f64, Moment)>,
    pub highest: Option<(f64, Moment)>,
    mean: f64,
    pub trace: Trace,
    pub violations: Vec<Violation>,
    pub warnings: u64,
    pub alarms: u64,
    standing: Option<Violation>,
}

impl Account {
    pub fn mean(&self) -> Option<f64> {
        self.lowest.map(|_| self.mean)
    }

    /// How many violations are counted and not listed.
    pub fn unlisted(&self) -> u64 {
        self.warnings + self.alarms - self.violations.len() as u64
    }

    #[inline]
    fn add(&mut self, now: Moment, value: Option<f64>) {
        self.count += 1;
        self.trace.add(now, value);
        let Some(value) = value else {
            self.faults += 1;
            return;
        };
        // Unlike a sum, this cannot overflow.
        let share = 1.0 / (self.count - self.faults) as f64;
        self.mean += value * share - self.mean * share;
        if self.lowest.is_none_or(|(lowest, _)| value < lowest) {
            self.lowest = Some((value, now));
        }
        if self.highest.is_none_or(|(highest, _)| value > highest) {
            self.highest = Some((value, now));
        }
    }

    fn find(&mut self, now: Moment, wrong: Option<Wrong>) {
        match (&mut self.standing, wrong) {
            (Some(standing), Some(wrong)) if standing.wrong.cause == wrong.cause => {
                if wrong.level > standing.wrong.level {
                    (standing.wrong.level, standing.worst_from) = (wrong.level, now);
                }
                let further = if wrong.cause == Cause::Low {
                    f64::min
                } else {
                    f64::max
                };
                let extremes = [standing.wrong.extreme, wrong.extreme];
                standing.wrong.extreme = extremes.into_iter().flatten().reduce(further);
            }
            _ => {
                self.end_violation(Some(now));
                self.standing = wrong.map(|wrong| Violation {
                    wrong,
                    from: now,
                    worst_from: now,
                    to: None,
                });
            }
        }
    }

    fn end_violation(&mut self, to: Option<Moment>) {
        let Some(violation) = self.standing.take() else {
            return;
        };
        let count = match violation.wrong.level {
            Level::Warning => &mut self.warnings,
            Level::Alarm => &mut self.alarms,
        };
        *count += 1;
        if *count <= MAX_LISTED {
            self.violations.push(Violation { to, ..violation });
        }
    }
}

/// The check's tap.
#[derive(Default)]
pub(super) struct Ledger {
    accounts: Vec<(Arc<str>, Account)>,
    by_name: HashMap<Arc<str>, usize>,
}

impl Ledger {
    /// Opens accounts in the bench file's order, so that a channel that never comes has one too.
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut ledger = Self::default();
        for name in names {
            ledger.open(&name.into());
        }
        ledger
    }

    /// Every account, with what still stood at the end as its last violation.
    pub fn close(mut self) -> Vec<(Arc<str>, Account)> {
        for (_, account) in &mut self.accounts {
            account.end_violation(None);
        }
        self.accounts
    }

    #[inline]
    fn account(&mut self, name: &Arc<str>) -> &mut Account {
        let index = match self.by_name.get(name) {
            Some(&index) => index,
            None => self.open(name),
        };
        &mut self.accounts[index].1
    }

    #[cold]
    fn open(&mut self, name: &Arc<str>) -> usize {
        let name = if self.accounts.len() < MAX_ACCOUNTS {
            name.clone()
        } else {
            OTHERS.into()
        };
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            self.accounts.push((name, Account::default()));
            self.accounts.len() - 1
        })
    }
}

impl Tap for Ledger {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.account(channel).add(now, value);
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, wrong: Option<Wrong>) {
        if wrong.is_some() || self.by_name.contains_key(channel) {
            self.account(channel).find(now, wrong);
        }
    }
}
