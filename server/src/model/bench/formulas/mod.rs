//! The bench's expressions, and which of them each channel's samples make work for.

mod bind;
mod compute;
mod formula;
mod memories;
mod pool;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::HashMap;

use super::channel::{Channel, Id};
use super::limit_sets::Choice;
use super::table::Table;
use crate::base::clock::Moment;
use crate::base::name_index::NameIndex;
use crate::base::names::NamePattern;
use formula::{Formula, Input, Outcome, Readings};
pub(crate) use memories::{Integrals, Recollection};
use pool::Pool;

/// One operand of one formula.
#[derive(Clone, Copy)]
struct Reader {
    formula: usize,
    operand: usize,
}

/// What the formulas have to do with one channel.
#[derive(Default)]
struct Links {
    /// Whether any formula reads it, by name or by a glob.
    is_read: bool,
    readers: Vec<Reader>,
    /// The pools that it is in, and its place in each.
    pools: Vec<(usize, usize)>,
    /// The formulas of its `expr` and its `armed_when`.
    formula: Option<usize>,
    condition: Option<usize>,
    /// Those of its limit sets.
    whens: Vec<usize>,
}

/// What a new channel is looked up in.
#[derive(Default)]
struct Names {
    exact: HashMap<String, Vec<Reader>>,
    /// The glob of each pool.
    globs: Vec<NamePattern>,
    index: NameIndex,
    /// By the glob's text and the channel that is left out.
    pools: HashMap<(String, Option<Id>), usize>,
    /// By their text.
    conditions: HashMap<Arc<str>, usize>,
    /// The formulas that have a memory, by their owner.
    remembering: HashMap<Arc<str>, Vec<usize>>,
}

/// All the expressions of a bench, indexed by the channels that they read.
#[derive(Default)]
pub(super) struct Formulas {
    /// Each comes after those whose results it reads.
    all: Vec<Formula>,
    pools: Vec<Pool>,
    /// For each pool, its readers and the last record that made them due.
    pool_readers: Vec<(Vec<Reader>, u64)>,
    /// By a channel's id.
    links: Vec<Links>,
    names: Names,
    /// The formulas that this record has fed.
    due: BinaryHeap<Reverse<usize>>,
    /// When the state file is next told of the integrals.
    next_save: Moment,
    /// How often it has been.
    saves: u64,
}

impl Formulas {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether an expression reads the channel.
    #[inline]
    pub fn reads(&self, id: Id) -> bool {
        self.links.get(id).is_some_and(|links| links.is_read)
    }

    /// The channels that the `expr` of `target` reads.
    pub fn inputs_of(&self, target: Id) -> impl Iterator<Item = Id> {
        let formula = self.links.get(target).and_then(|links| links.formula);
        let inputs = formula
            .into_iter()
            .flat_map(|index| &self.all[index].inputs);
        let ids = inputs.flat_map(|input| match input {
            Input::Absent => &[],
            Input::Channel(id) => std::slice::from_ref(id),
            Input::Pool(pool, _) => &self.pools[*pool].members,
        });
        ids.copied()
    }

    /// Notes a sample of `record` for a channel that it [`reads`](Self::reads).
    #[inline(never)]
    pub fn feed(&mut self, id: Id, channel: &Channel, record: u64) {
        self.sum_up(id, channel);
        let mut make_due = |reader: &Reader| {
            let formula = &mut self.all[reader.formula];
            formula.fed[reader.operand] = true;
            if formula.follows_samples() && !std::mem::replace(&mut formula.is_due, true) {
                self.due.push(Reverse(reader.formula));
            }
        };
        self.links[id].readers.iter().for_each(&mut make_due);
        for &(pool, _) in &self.links[id].pools {
            let (readers, last_record) = &mut self.pool_readers[pool];
            if std::mem::replace(last_record, record) != record {
                readers.iter().for_each(&mut make_due);
            }
        }
    }

    /// Brings the pools that a channel is in up to date.
    fn sum_up(&mut self, id: Id, channel: &Channel) {
        for &(pool, place) in &self.links[id].pools {
            self.pools[pool].update(place, channel);
        }
    }

    /// The first of a channel's limit sets that is known to hold.
    pub fn choose(&self, id: Id, table: &Table, now: Moment, operands: &mut Vec<f64>) -> Choice {
        let (pools, mut choice) = (&self.pools, Choice::default());
        let whens = self
            .links
            .get(id)
            .into_iter()
            .flat_map(|links| &links.whens);
        for (set, &index) in (0..).zip(whens) {
            let holds = match self.all[index].evaluate(Readings { table, pools, now }, operands) {
                Outcome::Fresh { value, .. } => value.map(|value| value != 0.0),
                Outcome::Stale => None,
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

    /// Only a condition that is known to be false switches limits off.
    pub fn disarms(&self, id: Id, table: &Table, now: Moment, operands: &mut Vec<f64>) -> bool {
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
