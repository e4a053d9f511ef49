//! Keeps each channel's account, in memory that does not grow with the run.

use std::sync::Arc;

use foldhash::HashMap;

use super::account::Account;
use super::arming::Arming;
use super::close_ups::{CloseUp, CloseUps};
use super::stepping::Stepping;
use super::trace::Sample;
use crate::base::clock::Moment;
use crate::model::bench::{Bench, Choice, Observer, OperatorAction, Violation};

/// Names that come and go without end share one account after this many.
const MAX_ACCOUNTS: usize = 20_000;
const OTHERS: &str = "(other channels)";

/// The tap that a [`Verdict`](super::Verdict) is made from.
pub(crate) struct Ledger {
    /// When it was opened, and how many samples the bench had taken by then.
    pub(super) opened: (Moment, u64),
    accounts: Vec<Account>,
    by_name: HashMap<Arc<str>, usize>,
    /// The values of the present record, whose end tells whether their limits applied.
    record: Vec<(usize, Moment, Option<f64>)>,
    arming: Arming,
    stepping: Stepping,
    close_ups: Option<CloseUps>,
}

impl Ledger {
    /// For a whole run.
    pub fn of(bench: &Bench, with_close_ups: bool) -> Self {
        Self::since(Moment::START, bench, with_close_ups)
    }

    /// Opens accounts in the bench file's order, so that a channel that never comes has one too.
    pub fn since(start: Moment, bench: &Bench, with_close_ups: bool) -> Self {
        let mut ledger = Self {
            opened: (start, bench.samples()),
            accounts: Vec::new(),
            by_name: HashMap::default(),
            record: Vec::new(),
            arming: Arming::new(start),
            stepping: Stepping::default(),
            close_ups: with_close_ups.then(CloseUps::default),
        };
        for name in bench.config().exact_names() {
            ledger.open(&name.into());
        }
        ledger.record_ended(start, bench);
        ledger
    }

    /// Every account, with what still stood at the `end` as its last violations.
    pub(super) fn close(mut self, end: Moment, bench: &Bench) -> (Vec<Account>, Vec<CloseUp>) {
        for name in bench.config().exact_names() {
            self.index_of(&name.into());
        }
        self.record_ended(end, bench);
        self.unwatched(end, true);
        for account in &mut self.accounts {
            account.violations.close(end);
            account.steps.enter(None, end, &mut account.coverage);
        }
        let close_ups = self
            .close_ups
            .map(|close_ups| close_ups.close(self.opened.0, end));
        (self.accounts, close_ups.unwrap_or_default())
    }

    #[inline]
    fn index_of(&mut self, name: &Arc<str>) -> usize {
        match self.by_name.get(name) {
            Some(&index) => index,
            None => self.open(name),
        }
    }

    #[cold]
    fn open(&mut self, name: &Arc<str>) -> usize {
        let name = if self.accounts.len() < MAX_ACCOUNTS {
            name.clone()
        } else {
            OTHERS.into()
        };
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            self.accounts.push(Account {
                name,
                ..Account::default()
            });
            self.accounts.len() - 1
        })
    }
}

impl Observer for Ledger {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        let index = self.index_of(channel);
        self.record.push((index, now, value));
    }

    fn record_ended(&mut self, now: Moment, bench: &Bench) {
        self.arming.admit(now, &mut self.accounts, bench);
        let fed = self.record.iter().map(|&(index, ..)| index);
        self.stepping
            .read(now, fed.clone(), &mut self.accounts, bench);
        self.arming.read(now, fed, &mut self.accounts, bench);
        for (index, at, value) in self.record.drain(..) {
            let (account, is_armed) = (&mut self.accounts[index], self.arming.is_armed(index));
            let has_sets = !account.steps.all.is_empty();
            let choice = has_sets.then(|| bench.last_choice(&account.name));
            let Choice { set, unknown } = choice.unwrap_or_default();
            let sample = Sample {
                at,
                value,
                is_armed,
                set,
            };
            if has_sets && is_armed {
                account.steps.enter(set, now, &mut account.coverage);
                account.steps.add(sample, unknown);
            }
            account.add(sample);
            if value.is_some()
                && account.has_limits()
                && let Some(until) = bench.fresh_until(&account.name)
            {
                account.coverage.refresh(now, until);
            } else if !account.has_limits() {
                account.coverage.postpone(now);
            }
            if let Some(close_ups) = &mut self.close_ups {
                close_ups.add(index, sample);
            }
        }
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, wrong: Option<Violation>) {
        if wrong.is_none() && !self.by_name.contains_key(channel) {
            return;
        }
        let index = self.index_of(channel);
        let account = &mut self.accounts[index];
        let before = account.violations.alarm;
        account.violations.find(now, wrong);
        if let Some(wrong) = wrong {
            account.steps.find(wrong);
        }
        if let Some(close_ups) = &mut self.close_ups
            && let Some(alarm) = account.violations.alarm.filter(|&it| Some(it) != before)
        {
            close_ups.consider(now, index, account, alarm);
        }
    }

    fn unwatched(&mut self, now: Moment, unwatched: bool) {
        self.arming.set_watched(now, !unwatched, &mut self.accounts);
    }

    fn action(&mut self, _: Moment, action: OperatorAction<'_>) {
        if let OperatorAction::Configure(_) = action {
            self.arming.forget_keys();
            self.stepping = Stepping::default();
        }
    }
}
