//! Follows which limit set applies to each channel, also while that sends nothing.

use std::sync::Arc;

use foldhash::HashMap;

use super::account::Account;
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::expr::Expr;

/// It holds for one bench file.
#[derive(Default)]
pub(super) struct Stepping {
    whens: Option<Vec<Arc<Expr>>>,
    /// For each account, whether a `when` reads it.
    is_read: Vec<bool>,
    /// The accounts that have sets.
    stepped: Vec<usize>,
}

impl Stepping {
    /// Reads every `when` again, if a record of the accounts `fed` may have changed one.
    pub fn read(
        &mut self,
        now: Moment,
        mut fed: impl Iterator<Item = usize>,
        accounts: &mut [Account],
        bench: &Bench,
    ) {
        let whens = self.whens.get_or_insert_with(|| {
            let rules = bench.config().channels.iter();
            let whens = rules
                .flat_map(|rule| rule.settings.limit_sets())
                .map(|set| &set.when);
            let by_text: HashMap<_, _> = whens.map(|when| (when.text(), when)).collect();
            by_text.into_values().cloned().collect()
        });
        if whens.is_empty() {
            return;
        }
        for (index, account) in accounts.iter().enumerate().skip(self.is_read.len()) {
            (self.is_read).push(whens.iter().any(|when| when.reads(&account.name)));
            if !account.steps.all.is_empty() {
                self.stepped.push(index);
            }
        }
        if fed.any(|index| self.is_read[index]) {
            for &index in &self.stepped {
                let account = &mut accounts[index];
                let set = bench.limit_set_number(&account.name, now);
                account.steps.enter(set, now, &mut account.coverage);
            }
        }
    }
}
