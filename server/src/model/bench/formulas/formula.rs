//! One expression, bound to the channels that it reads.

use std::sync::Arc;

use super::pool::{Pool, Summary};
use crate::base::clock::Moment;
use crate::model::bench::channel::ChannelId;
use crate::model::bench::table::ChannelTable;
use crate::model::bench::times::NEVER;
use crate::model::expr::{Aggregate, Expr, Memory, Point};

/// The result of evaluating a formula.
pub(super) enum Outcome {
    /// An input is stale, or has never come.
    Stale,
    /// A value or a fault, which goes stale with the first of its inputs.
    Fresh {
        value: Option<f64>,
        stale_at: Moment,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It computes this channel.
    Computed(ChannelId),
    /// An `armed_when`, or the `when` of a limit set.
    Condition,
    /// The trigger of the trend page with this index.
    Trigger(usize),
    /// It feeds the tap with this index, for a spectrum or XY page.
    Tap(usize),
    /// The expression that the running test's probe with this index follows.
    Probe(usize),
    /// The condition of the wait with this index.
    Wait(usize),
}

/// Where an operand's value comes from.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Absent,
    Channel(ChannelId),
    Pool(usize, Aggregate),
}

/// Everything that formulas read.
#[derive(Clone, Copy)]
pub(super) struct Readings<'a> {
    pub table: &'a ChannelTable,
    pub pools: &'a [Pool],
    pub now: Moment,
}

impl Input {
    fn summary(self, readings: Readings<'_>) -> Summary {
        match self {
            Self::Absent => Summary::ABSENT,
            Self::Channel(id) => Summary::of(&readings.table[id]),
            Self::Pool(pool, _) => readings.pools[pool].summary(),
        }
    }

    fn aggregate(self) -> Aggregate {
        match self {
            Self::Pool(_, aggregate) => aggregate,
            _ => Aggregate::Max,
        }
    }
}

#[derive(Clone)]
pub(super) struct Formula {
    pub expr: Arc<Expr>,
    pub role: Role,
    /// Its channel's or its page's name, or a condition's text.
    pub owner: Arc<str>,
    /// One for each operand.
    pub inputs: Vec<Input>,
    /// Whether this record has a sample for each operand.
    pub fed: Vec<bool>,
    pub is_due: bool,
    /// The state of each stateful function in the expression.
    pub memories: Vec<Memory>,
}

impl Formula {
    pub fn new(expr: Arc<Expr>, role: Role, owner: &str) -> Self {
        let calls = expr.calls().iter();
        Self {
            role,
            owner: owner.into(),
            inputs: vec![Input::Absent; expr.operands().len()],
            fed: vec![false; expr.operands().len()],
            is_due: false,
            memories: calls.map(|call| Memory::new(call.kind)).collect(),
            expr,
        }
    }

    /// Returns whether samples queue it. A stateless condition is evaluated on demand instead.
    pub fn follows_samples(&self) -> bool {
        self.role != Role::Condition || !self.memories.is_empty()
    }

    /// Fills `operands` with the inputs' values. Returns when the first goes stale, and whether any
    /// is a fault.
    fn read(&self, readings: Readings<'_>, operands: &mut Vec<f64>) -> (Moment, bool) {
        operands.clear();
        let (mut stale_at, mut has_fault) = (NEVER, false);
        for input in &self.inputs {
            let summary = input.summary(readings);
            operands.push(summary.figures.get(input.aggregate()));
            stale_at = stale_at.min(summary.stale_at);
            has_fault |= summary.has_fault;
        }
        (stale_at, has_fault)
    }

    /// Returns its value from the inputs' last values, however old. `operands` is a scratch buffer.
    pub fn last_value(&self, readings: Readings<'_>, operands: &mut Vec<f64>) -> Option<f64> {
        self.read(readings, operands);
        self.value(operands)
    }

    fn value(&self, operands: &[f64]) -> Option<f64> {
        let recall = |call: usize, _| self.memories[call].value();
        let value = self.expr.eval_with(operands, recall);
        value.is_finite().then_some(value)
    }

    pub fn evaluate(&self, readings: Readings<'_>, operands: &mut Vec<f64>) -> Outcome {
        let (stale_at, has_fault) = self.read(readings, operands);
        if readings.now >= stale_at {
            return Outcome::Stale;
        }
        match self.value(operands) {
            None if !has_fault && self.memories.iter().any(Memory::is_waiting) => Outcome::Stale,
            value => Outcome::Fresh { value, stale_at },
        }
    }

    /// Feeds a sample at `time` to each stateful function whose argument this record has changed.
    pub fn remember(&mut self, readings: Readings<'_>, time: i64, operands: &mut Vec<f64>) {
        self.read(readings, operands);
        self.expr.eval_with(operands, |index, value| {
            let (own, memory) = (
                &self.expr.calls()[index].operands,
                &mut self.memories[index],
            );
            if own.is_empty() || own.iter().any(|&operand| self.fed[operand]) {
                let stale_at = |&operand: &usize| self.inputs[operand].summary(readings).stale_at;
                let fresh_for = own.iter().map(stale_at).min().unwrap_or(NEVER) - readings.now;
                memory.add(Point {
                    time,
                    value: if fresh_for.is_zero() { f64::NAN } else { value },
                    fresh_for: fresh_for.as_micros().try_into().unwrap_or(i64::MAX),
                });
            }
            memory.value()
        });
        self.fed.fill(false);
    }

    /// Updates the stateful functions after their arguments changed without a sample, as by a tare.
    pub fn restate(&mut self, readings: Readings<'_>, operands: &mut Vec<f64>) {
        self.read(readings, operands);
        self.expr.eval_with(operands, |index, value| {
            self.memories[index].restate(value);
            self.memories[index].value()
        });
    }
}
