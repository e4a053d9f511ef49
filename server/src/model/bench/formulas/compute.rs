//! Evaluates the formulas that a record has fed, or all of them.

use std::cmp::Reverse;

use super::Formulas;
use super::formula::{Outcome, Readings, Role};
use crate::base::clock::Moment;
use crate::decode::Reading;
use crate::model::bench::Bench;
use crate::model::bench::channel::ChannelId;
use crate::model::measuring::ProbeSample;

impl Bench {
    /// Evaluates the formulas whose inputs this record changed. Returns whether there were any.
    #[inline]
    pub(in crate::model::bench) fn compute(&mut self) -> bool {
        let any = !self.formulas.due.is_empty();
        while let Some(Reverse(index)) = self.formulas.due.pop() {
            self.compute_one(index);
        }
        if let Some(measurer) = &mut self.measurer {
            for (probe, sample) in self.formulas.probed.drain(..) {
                measurer.add(probe, sample);
            }
        }
        any
    }

    fn compute_one(&mut self, index: usize) {
        let (now, at) = (self.record.times.arrived, self.record.times.measured);
        if !self.formulas.all[index].memories.is_empty() {
            self.remember(index, at);
        }
        let Formulas { all, pools, .. } = &mut self.formulas;
        let (formula, table) = (&mut all[index], &self.table);
        formula.is_due = false;
        let outcome = formula.evaluate(Readings { table, pools, now }, &mut self.operands);
        match (formula.role, outcome) {
            (Role::Computed(target), Outcome::Fresh { value, stale_at }) => {
                let raw = self.table[target].resolve(value.map_or(Reading::Fault, Reading::Value));
                self.take::<false>(target, raw, None);
                self.expire(target, stale_at, now);
                self.watch(target);
            }
            (Role::Trigger(page), Outcome::Fresh { value, .. }) => {
                self.charts.trigger(
                    page,
                    value.is_some_and(|value| value != 0.0),
                    at,
                    &mut self.table,
                );
            }
            (Role::Trigger(page), Outcome::Stale) => {
                self.charts.trigger(page, false, at, &mut self.table)
            }
            (Role::Probe(probe), Outcome::Fresh { value, .. }) => {
                self.measure_expression(index, probe, value)
            }
            (Role::Wait(wait), Outcome::Fresh { value, .. }) => {
                self.check_wait(index, wait, value, at)
            }
            (Role::Tap(tap), Outcome::Fresh { value, .. }) => {
                self.formulas.taps.add(tap, at, value)
            }
            (Role::Condition, _) | (_, Outcome::Stale) => {}
        }
    }

    /// Gives a test the value of the formula `index`, unless an input is still from before the hold or the step.
    fn measure_expression(&mut self, index: usize, probe: usize, value: Option<f64>) {
        let Some(measurer) = &mut self.measurer else {
            return;
        };
        let inputs = || {
            self.formulas
                .channels_read_by(index)
                .map(|id| &self.table[id])
        };
        let is_old = |since| self.formulas.has_input_before(index, since, &self.table);
        if !measurer.awaits_inputs(probe).is_some_and(is_old) {
            let sample = ProbeSample {
                at: self.record.times.measured,
                value,
                is_overload: value.is_none() && inputs().any(|it| it.is_overloaded()),
            };
            measurer.add(probe, sample);
        }
    }

    /// Ends a wait if the `value` of its formula `index` is true, and no input is too old.
    fn check_wait(&mut self, index: usize, wait: usize, value: Option<f64>, at: Moment) {
        let wait = &mut self.waits.all[wait];
        if value.is_some_and(|value| value != 0.0)
            && !self
                .formulas
                .has_input_before(index, wait.since, &self.table)
            && let Some(on_met) = wait.on_met.take()
        {
            on_met(at);
        }
    }

    /// Checks a wait against the values that the channels have at `now`.
    pub(in crate::model::bench) fn check_present_values(&mut self, wait: usize, now: Moment) {
        let (Formulas { all, pools, .. }, table) = (&self.formulas, &self.table);
        if let Some(index) = all.iter().position(|it| it.role == Role::Wait(wait))
            && let Outcome::Fresh { value, .. } =
                all[index].evaluate(Readings { table, pools, now }, &mut self.operands)
        {
            self.check_wait(index, wait, value, now);
        }
    }

    /// Sets when a channel that was computed at `last` goes stale: with its inputs, or earlier by
    /// its own `stale_after`.
    fn expire(&mut self, target: ChannelId, stale_at: Moment, last: Moment) {
        let channel = &mut self.table[target];
        let own = channel.settings.stale_after;
        channel.stale_at = own.map_or(stale_at, |fresh_for| stale_at.min(last + fresh_for));
        self.formulas.update_pools(target, channel);
    }

    /// Brings computed values up to date after their inputs have changed without a sample.
    pub(in crate::model::bench) fn recompute(&mut self) {
        let now = self.now;
        for (id, channel) in self.table.iter() {
            if self.formulas.reads(id) {
                self.formulas.update_pools(id, channel);
            }
        }
        for index in 0..self.formulas.all.len() {
            let Formulas { all, pools, .. } = &mut self.formulas;
            let (formula, table) = (&mut all[index], &self.table);
            let readings = Readings { table, pools, now };
            formula.restate(readings, &mut self.operands);
            if let Role::Tap(tap) = formula.role {
                let value = formula.last_value(readings, &mut self.operands);
                self.formulas.taps.restate(tap, value);
                continue;
            }
            let Role::Computed(target) = formula.role else {
                continue;
            };
            let Some(last) = table[target].pace.last else {
                continue;
            };
            let stale_at = match formula.evaluate(readings, &mut self.operands) {
                Outcome::Stale => table[target].stale_at.min(now),
                Outcome::Fresh { value, stale_at } => {
                    self.table[target].restate(value);
                    stale_at
                }
            };
            self.expire(target, stale_at, last);
        }
    }
}
