//! Carries the state of functions such as `integral` and `mean_over` across a reload and a restart,
//! and into a recording.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Formulas;
use super::formula::{Readings, Role};
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::bench::channel::ChannelId;
use crate::model::expr::{Call, Memory};

/// How often integrals are saved. Saving on every sample would wear out flash storage, and a power
/// cut loses at most this much.
const SAVE_EVERY: Duration = Duration::from_secs(10);

/// Each integral's total, by its owner and its text.
pub(crate) type Integrals = BTreeMap<Arc<str>, BTreeMap<String, f64>>;

/// The state of one function call, as a recording stores it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Recollection {
    /// The computed channel, the text of a condition, or `page/NAME`.
    owner: Arc<str>,
    call: String,
    memory: Memory,
}

impl Formulas {
    fn memories(&self) -> impl Iterator<Item = (&Arc<str>, &Call, &Memory)> {
        self.all.iter().flat_map(|formula| {
            let calls = formula.expr.calls().iter().zip(&formula.memories);
            calls.map(|(call, memory)| (&formula.owner, call, memory))
        })
    }

    fn with_memory(&mut self, owner: &str, text: &str, mut change: impl FnMut(&mut Memory)) {
        for &index in self.names.remembering.get(owner).into_iter().flatten() {
            let formula = &mut self.all[index];
            let calls = formula.expr.calls().iter().zip(&mut formula.memories);
            calls
                .filter(|(call, _)| call.text == text)
                .for_each(|(_, memory)| change(memory));
        }
    }

    pub(super) fn take_memories(&mut self, before: Self) {
        self.saves = before.saves + u64::from(!before.names.remembering.is_empty());
        for (owner, call, memory) in before.memories() {
            self.with_memory(owner, &call.text, |own| own.inherit(memory));
        }
    }

    /// Resets the stateful functions of a forgotten channel.
    pub fn forget(&mut self, id: ChannelId) {
        if let Some(index) = self.links.get(id).and_then(|links| links.formula) {
            self.all[index].memories.clear();
        }
    }
}

impl Bench {
    /// Feeds this record's samples, measured `at`, to the stateful functions of one formula.
    pub(super) fn remember(&mut self, index: usize, at: Moment) {
        let (now, time) = (self.record.times.arrived, self.time(at).as_microsecond());
        let Formulas { all, pools, .. } = &mut self.formulas;
        let (formula, table) = (&mut all[index], &self.table);
        formula.remember(Readings { table, pools, now }, time, &mut self.operands);
        let integrates = formula.memories.iter().any(|it| it.integral().is_some());
        if integrates && now >= self.formulas.next_save {
            self.formulas.next_save = now + SAVE_EVERY;
            self.request_save();
        }
    }

    /// Says which computed channel is a fault because a function cannot use its samples, and why, if one is.
    pub(crate) fn function_problem(&self, now: Moment) -> Option<String> {
        let Formulas { all, names, .. } = &self.formulas;
        let troubled = names.remembering.values().flatten().filter_map(|&index| {
            let Role::Computed(target) = all[index].role else {
                return None;
            };
            let problem = all[index].memories.iter().find_map(Memory::problem)?;
            (now < self.table[target].stale_at).then_some((target, problem))
        });
        let (target, problem) = troubled.min()?;
        let channel = &self.table[target];
        let name = channel.settings.label.as_deref().unwrap_or(&channel.name);
        Some(format!("{name}: {problem}"))
    }

    /// Returns the memory of the samples that medians, spectra and XY pages keep.
    pub(crate) fn kept_sample_bytes(&self) -> usize {
        let of_functions = self.formulas.memories().map(|it| it.2.sample_bytes());
        let of_pages = self.formulas.taps.iter().map(|tap| tap.window.bytes());
        of_functions.chain(of_pages).sum()
    }

    fn request_save(&mut self) {
        self.formulas.saves += 1;
        self.own_revision += 1;
    }

    /// Requests that the integrals be saved, if there are any.
    pub(crate) fn save_integrals(&mut self) {
        if (self.formulas.memories()).any(|(_, _, memory)| memory.integral().is_some()) {
            self.request_save();
        }
    }

    /// Returns a counter that grows, along with [`Self::memory_revision`], when the integrals need
    /// saving.
    pub(crate) fn integrals_revision(&self) -> u64 {
        self.formulas.saves
    }

    /// Zeroes the integrals in the `expr` of each of `ids`.
    pub(in crate::model::bench) fn zero_integrals(&mut self, ids: &[ChannelId]) {
        let (now, mut any) = (self.now, false);
        let Formulas {
            all, pools, links, ..
        } = &mut self.formulas;
        for index in ids.iter().filter_map(|&id| links.get(id)?.formula) {
            let (formula, table) = (&mut all[index], &self.table);
            let zeroed = formula.memories.iter_mut().map(Memory::zero);
            if let (1.., Role::Computed(target)) = (zeroed.filter(|&is| is).count(), formula.role) {
                // A stale channel shows its zero too.
                let value = formula.last_value(Readings { table, pools, now }, &mut self.operands);
                self.table[target].restate(value);
                any = true;
            }
        }
        if any {
            self.request_save();
            self.revise();
        }
    }

    /// Returns the integrals' totals, for the state file.
    pub(crate) fn integrals(&self) -> Integrals {
        let mut integrals = Integrals::new();
        for (owner, call, memory) in self.formulas.memories() {
            if let Some(total) = memory.integral() {
                let owned = integrals.entry(owner.clone()).or_default();
                owned.insert(call.text.clone(), total);
            }
        }
        integrals
    }

    pub(crate) fn restore_integrals(&mut self, integrals: &Integrals) {
        for (owner, owned) in integrals {
            for (call, &total) in owned {
                let memory = Memory::of_integral(total);
                self.formulas
                    .with_memory(owner, call, |own| own.inherit(&memory));
            }
        }
    }

    /// Returns the state of every stateful function, which a replay needs to compute the same
    /// values.
    pub(crate) fn recollections(&self) -> impl Iterator<Item = Recollection> {
        let memories = self.formulas.memories();
        memories.map(|(owner, call, memory)| Recollection {
            owner: owner.clone(),
            call: call.text.clone(),
            memory: memory.clone(),
        })
    }

    pub(crate) fn recollect(&mut self, recollection: &Recollection) {
        let Recollection {
            owner,
            call,
            memory,
        } = recollection;
        self.formulas
            .with_memory(owner, call, |own| own.carry_on(memory));
    }
}
