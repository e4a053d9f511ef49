//! The bench's expressions, bound to the channels that they read.

use std::sync::Arc;

use foldhash::HashMap;

use super::Quality;
use super::table::{Id, Table};
use crate::base::clock::Moment;
use crate::model::config::Config;
use crate::model::expr::{Expr, Operand};

/// What an expression comes to.
pub(super) enum Outcome {
    /// An input is stale, or has never come.
    Stale,
    /// A value or a fault, which goes stale with the first of its inputs.
    Fresh {
        value: Option<f64>,
        stale_at: Moment,
    },
}

pub(super) struct Formula {
    expr: Arc<Expr>,
    /// The channel that it computes; `None` for an `armed_when`.
    pub target: Option<Id>,
    /// The channels of each operand.
    inputs: Vec<Vec<Id>>,
}

impl Formula {
    fn bind(expr: &Arc<Expr>, target: Option<Id>, table: &Table) -> Self {
        let mut formula = Self {
            expr: expr.clone(),
            target,
            inputs: vec![Vec::new(); expr.operands().len()],
        };
        for id in table.ids() {
            formula.offer(id, &table[id].name);
        }
        formula
    }

    fn offer(&mut self, id: Id, name: &str) {
        for (operand, inputs) in self.expr.operands().iter().zip(&mut self.inputs) {
            let fits = match operand {
                Operand::Channel(wanted) => wanted == name,
                Operand::Aggregate(_, pattern) => pattern.matches(name),
            };
            if fits && self.target != Some(id) {
                inputs.push(id);
            }
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Id> {
        self.inputs.iter().flatten().copied()
    }

    /// `operands` is room to work in.
    pub fn evaluate(&self, table: &Table, now: Moment, operands: &mut Vec<f64>) -> Outcome {
        let is_stale = |id| table[id].quality(now) == Quality::Stale;
        if self.inputs.iter().any(Vec::is_empty) || self.inputs().any(is_stale) {
            return Outcome::Stale;
        }
        let stale_at = self
            .inputs()
            .map(|id| table[id].stale_at)
            .min()
            .unwrap_or(Moment(u64::MAX));
        if self.inputs().any(|id| table[id].needle.value.is_none()) {
            return Outcome::Fresh {
                value: None,
                stale_at,
            };
        }
        operands.clear();
        for (operand, inputs) in self.expr.operands().iter().zip(&self.inputs) {
            let values = inputs.iter().filter_map(|&id| table[id].needle.value);
            operands.push(match operand {
                Operand::Aggregate(aggregate, _) => aggregate.of(values),
                Operand::Channel(_) => values.sum(),
            });
        }
        Outcome::Fresh {
            value: Some(self.expr.eval(operands)).filter(|value| value.is_finite()),
            stale_at,
        }
    }
}

#[derive(Default)]
pub(super) struct Formulas {
    /// Each comes after those whose results it reads.
    pub computed: Vec<Formula>,
    /// By the address of the expression, which the channels of one glob share.
    conditions: HashMap<usize, Formula>,
}

impl Formulas {
    pub fn inputs_of(&self, target: Id) -> impl Iterator<Item = Id> {
        let formula = self
            .computed
            .iter()
            .find(|formula| formula.target == Some(target));
        formula.into_iter().flat_map(Formula::inputs)
    }

    pub fn bind(config: &Config, table: &Table) -> Self {
        let bind =
            |(name, expr): (String, _)| Some(Formula::bind(&expr, Some(table.find(&name)?), table));
        let computed = config.computed().into_iter().filter_map(bind).collect();
        let mut formulas = Self {
            computed,
            ..Self::default()
        };
        for (id, _) in table.iter() {
            formulas.bind_condition(id, table);
        }
        formulas
    }

    /// Takes in a channel that is new in `table`.
    pub fn adopt(&mut self, id: Id, table: &Table) {
        for formula in self.computed.iter_mut().chain(self.conditions.values_mut()) {
            formula.offer(id, &table[id].name);
        }
        self.bind_condition(id, table);
    }

    fn bind_condition(&mut self, id: Id, table: &Table) {
        if let Some(expr) = &table[id].settings.armed_when {
            self.conditions
                .entry(Arc::as_ptr(expr).addr())
                .or_insert_with(|| Formula::bind(expr, None, table));
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.computed.is_empty() && self.conditions.is_empty()
    }

    /// Every channel that an expression reads.
    pub fn inputs(&self) -> impl Iterator<Item = Id> {
        self.computed
            .iter()
            .chain(self.conditions.values())
            .flat_map(Formula::inputs)
    }

    /// Only a condition that is known to be false switches limits off.
    pub fn disarms(&self, id: Id, table: &Table, now: Moment, operands: &mut Vec<f64>) -> bool {
        let expr = table[id].settings.armed_when.as_ref();
        let condition = expr.and_then(|expr| self.conditions.get(&Arc::as_ptr(expr).addr()));
        let outcome = condition.map(|condition| condition.evaluate(table, now, operands));
        matches!(
            outcome,
            Some(Outcome::Fresh {
                value: Some(0.0),
                ..
            })
        )
    }
}
