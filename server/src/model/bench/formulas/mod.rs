//! Evaluates the bench's expressions incrementally: computed channels, conditions and triggers.
//! Each channel lists the formulas that read it, so a sample only costs work for those.

mod bind;
mod compute;
mod formula;
mod memories;
mod pool;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::HashMap;

use super::channel::{Channel, ChannelId};
use super::limit_sets::Choice;
use super::table::ChannelTable;
use super::traces::Taps;
use crate::base::clock::Moment;
use crate::base::name_index::NameIndex;
use crate::base::names::NamePattern;
use crate::model::measuring::ProbeSample;
use formula::{Formula, Input, Outcome, Readings};
pub(crate) use memories::{Integrals, Recollection};
use pool::Pool;

/// One operand of one formula.
#[derive(Clone, Copy)]
struct OperandRef {
    formula: usize,
    operand: usize,
}

/// How one channel is connected to the formulas.
#[derive(Clone, Default)]
struct Links {
    /// Whether any formula reads it, by name or by a glob.
    is_read: bool,
    readers: Vec<OperandRef>,
    /// The glob pools that it is in, with its index in each.
    pools: Vec<(usize, usize)>,
    /// The formulas of its `expr` and its `armed_when`.
    formula: Option<usize>,
    condition: Option<usize>,
    /// For each of its limit sets, the formula of its `when`. One with a `step` has none.
    whens: Vec<Option<usize>>,
    /// The running test's probe of it.
    probe: Option<usize>,
}

/// The indices that connect a new channel to the formulas that read it.
#[derive(Clone, Default)]
struct NameLookup {
    exact: HashMap<String, Vec<OperandRef>>,
    /// The glob of each pool.
    globs: Vec<NamePattern>,
    index: NameIndex,
    /// Each pool's index, by the glob's text and the channel that it excludes.
    pools: HashMap<(String, Option<ChannelId>), usize>,
    /// The formula of each condition, by its text.
    conditions: HashMap<Arc<str>, usize>,
    /// The running test's probes, by the channel that each follows.
    probes: HashMap<Arc<str>, usize>,
    /// The formulas that have stateful functions, by their owner.
    remembering: HashMap<Arc<str>, Vec<usize>>,
}

/// All the expressions of a bench, indexed by the channels that they read.
#[derive(Clone, Default)]
pub(super) struct Formulas {
    /// In dependency order: each formula comes after those whose results it reads.
    all: Vec<Formula>,
    pools: Vec<Pool>,
    /// For each pool, its readers and the last record that made them due.
    pool_readers: Vec<(Vec<OperandRef>, u64)>,
    /// By a channel's id.
    links: Vec<Links>,
    names: NameLookup,
    /// A min-heap of the formulas whose inputs the current record has changed.
    due: BinaryHeap<Reverse<usize>>,
    /// The current record's samples for the running test, each with the index of its probe.
    probed: Vec<(usize, ProbeSample)>,
    /// When the integrals are next saved.
    next_save: Moment,
    /// How many saves of the integrals have been requested.
    saves: u64,
    pub taps: Taps,
}

impl Formulas {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.names.probes.is_empty()
    }

    /// Whether an expression reads the channel.
    #[inline]
    pub fn reads(&self, id: ChannelId) -> bool {
        self.links.get(id).is_some_and(|links| links.is_read)
    }

    /// The channels that the `expr` of `target` reads.
    pub fn inputs_of(&self, target: ChannelId) -> impl Iterator<Item = ChannelId> {
        let formula = self.links.get(target).and_then(|links| links.formula);
        formula
            .into_iter()
            .flat_map(|index| self.channels_read_by(index))
    }

    fn channels_read_by(&self, formula: usize) -> impl Iterator<Item = ChannelId> {
        let ids = self.all[formula]
            .inputs
            .iter()
            .flat_map(|input| match input {
                Input::Absent => &[],
                Input::Channel(id) => std::slice::from_ref(id),
                Input::Pool(pool, _) => &self.pools[*pool].members,
            });
        ids.copied()
    }

    /// Whether an input of `formula` has had no sample from `since` on. One that never goes stale needs none.
    fn has_input_before(&self, formula: usize, since: Moment, table: &ChannelTable) -> bool {
        let mut inputs = self.channels_read_by(formula).map(|id| &table[id]);
        inputs.any(|it| it.pace.measured < since && !it.never_goes_stale())
    }

    /// Queues the formulas that read a channel, after it got a sample in `record`.
    #[inline(never)]
    pub fn feed(&mut self, id: ChannelId, channel: &Channel, record: u64) {
        self.update_pools(id, channel);
        if let Some(probe) = self.links[id].probe {
            let sample = ProbeSample {
                at: channel.pace.measured,
                value: channel.needle.value,
                is_overload: channel.is_overloaded(),
            };
            self.probed.push((probe, sample));
        }
        let mut enqueue = |reader: &OperandRef| {
            let formula = &mut self.all[reader.formula];
            formula.fed[reader.operand] = true;
            if formula.follows_samples() && !std::mem::replace(&mut formula.is_due, true) {
                self.due.push(Reverse(reader.formula));
            }
        };
        self.links[id].readers.iter().for_each(&mut enqueue);
        for &(pool, _) in &self.links[id].pools {
            let (readers, last_record) = &mut self.pool_readers[pool];
            if std::mem::replace(last_record, record) != record {
                readers.iter().for_each(&mut enqueue);
            }
        }
    }

    /// Brings the pools that a channel is in up to date.
    fn update_pools(&mut self, id: ChannelId, channel: &Channel) {
        for &(pool, place) in &self.links[id].pools {
            self.pools[pool].update(place, channel);
        }
    }

    /// Finds the first of a channel's limit sets whose condition is known to be true. `held` is the test
    /// step whose hold the sample belongs to.
    pub fn choose(
        &self,
        id: ChannelId,
        table: &ChannelTable,
        now: Moment,
        held: Option<&str>,
        operands: &mut Vec<f64>,
    ) -> Choice {
        let (pools, mut choice) = (&self.pools, Choice::default());
        let whens = self
            .links
            .get(id)
            .into_iter()
            .flat_map(|links| &links.whens);
        for ((set, &index), limits) in (0..).zip(whens).zip(table[id].settings.limit_sets()) {
            let readings = Readings { table, pools, now };
            let holds = match index.map(|index| self.all[index].evaluate(readings, operands)) {
                Some(Outcome::Fresh { value, .. }) => value.map(|value| value != 0.0),
                Some(Outcome::Stale) => None,
                None => Some(held.is_some() && held == limits.when.step()),
            };
            match holds {
                Some(true) => {
                    choice.set = Some(set);
                    break;
                }
                Some(false) => {}
                None => _ = choice.unknown.get_or_insert(set),
            }
        }
        choice
    }

    /// Returns whether a channel's `armed_when` is false. A stale or faulty condition leaves the
    /// limits on.
    pub fn disarms(
        &self,
        id: ChannelId,
        table: &ChannelTable,
        now: Moment,
        operands: &mut Vec<f64>,
    ) -> bool {
        let pools = &self.pools;
        let condition = self.links.get(id).and_then(|links| links.condition);
        let outcome = condition
            .map(|index| self.all[index].evaluate(Readings { table, pools, now }, operands));
        matches!(
            outcome,
            Some(Outcome::Fresh {
                value: Some(0.0),
                ..
            })
        )
    }
}
