//! Finds the channels that a computed channel is computed from, through any others in between.

use std::time::Duration;

use foldhash::HashSet;

use crate::base::names::NamePattern;
use crate::model::bench::BenchView;
use crate::model::expr::{Expr, Operand};

pub(super) fn operands(expr: &Expr) -> impl Iterator<Item = NamePattern> {
    expr.operands().iter().map(|operand| match operand {
        Operand::Channel(name) => NamePattern::Exact(name.clone()),
        Operand::Aggregate(_, pattern) => pattern.clone(),
    })
}

/// Returns the names and globs of the measured channels that `expr` depends on, and the longest window of a spectrum
/// on the way to them.
pub(super) fn measured_inputs(expr: &Expr, bench: &BenchView<'_>) -> (Vec<NamePattern>, Duration) {
    let (mut waiting, mut measured) = (Vec::from_iter(operands(expr)), Vec::new());
    let (mut seen, mut window) = (HashSet::default(), expr.spectrum_window());
    while let Some(input) = waiting.pop() {
        if !seen.insert(input.to_string()) {
            continue;
        }
        match input
            .exact()
            .map(|name| bench.settings_of(name).expr.clone())
        {
            Some(Some(expr)) => {
                window = window.max(expr.spectrum_window());
                waiting.extend(operands(&expr));
            }
            Some(None) => measured.push(input),
            None => {
                let computed = bench
                    .config()
                    .channels
                    .iter()
                    .filter(|rule| rule.settings.expr.is_some());
                let members = computed
                    .filter(|rule| rule.name.exact().is_some_and(|name| input.matches(name)));
                waiting.extend(members.map(|rule| rule.name.clone()));
                measured.push(input);
            }
        }
    }
    (measured, window)
}

/// Returns the shortest `stale_after` of `inputs`, if each has one. A computed channel may pause that long.
pub(super) fn shared_stale_after(
    inputs: &[NamePattern],
    bench: &BenchView<'_>,
) -> Option<Duration> {
    let each = inputs
        .iter()
        .map(|input| bench.stale_after(&input.to_string()));
    each.min().flatten()
}
