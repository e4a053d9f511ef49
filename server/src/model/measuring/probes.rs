//! The probes of one test. Measurements of the same channel or expression share one.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashMap;

use super::probe::{Channels, Probe, Probed};
use crate::model::config::Step;
use crate::model::expr::{Expr, Operand};

#[derive(Clone, Default)]
pub(super) struct Probes {
    pub all: Vec<Probe>,
    /// By whether it is a channel's, and its text.
    by_text: HashMap<(bool, String), usize>,
}

impl Probes {
    /// Returns the index of the probe for `probed`, which is added if it is new.
    pub fn find(&mut self, probed: Probed) -> usize {
        let key = (
            matches!(probed, Probed::Channel(_)),
            probed.text().to_owned(),
        );
        *self.by_text.entry(key).or_insert_with(|| {
            self.all.push(Probe::new(probed));
            self.all.len() - 1
        })
    }

    pub fn of_channel(&self, name: &str) -> Option<&Probe> {
        Some(&self.all[*self.by_text.get(&(true, name.to_owned()))?])
    }

    /// Returns the probe of `expr`, and then those of the channels that it names, except for settings that are
    /// sent only when they change.
    pub fn of_expression(&mut self, expr: &Arc<Expr>, channels: &impl Channels) -> Vec<usize> {
        let inputs = expr.operands().iter().filter_map(|operand| match operand {
            Operand::Channel(name) if !channels.facts(name).gaps.never_goes_stale() => {
                Some(Probed::Channel(name.as_str().into()))
            }
            _ => None,
        });
        let all = [Probed::of(expr)].into_iter().chain(inputs);
        let mut indices = Vec::from_iter(all.map(|probed| self.find(probed)));
        indices.dedup();
        indices
    }

    /// Returns the probes that the measurements of `step` need.
    pub fn of_step(&mut self, step: &Step, channels: &impl Channels) -> Vec<usize> {
        let exprs = step.measure.iter().filter_map(|it| it.of.as_ref());
        Vec::from_iter(exprs.flat_map(|expr| self.of_expression(expr, channels)))
    }
}

impl Index<usize> for Probes {
    type Output = Probe;

    fn index(&self, index: usize) -> &Probe {
        &self.all[index]
    }
}

impl IndexMut<usize> for Probes {
    fn index_mut(&mut self, index: usize) -> &mut Probe {
        &mut self.all[index]
    }
}
