//! The order in which computed channels are evaluated.

use std::sync::Arc;

use super::{Config, Rules};
use crate::model::expr::{Expr, Operand};

/// Every computed channel after those that it reads, or else a cycle, from a name back to itself.
pub(super) fn in_order(config: &Config) -> Result<Vec<(String, Arc<Expr>)>, Vec<String>> {
    let rules = Rules::of(config);
    let with_expr = |name| Some((name, rules.settings_for(name).expr?));
    let channels: Vec<(&str, Arc<Expr>)> = config.exact_names().filter_map(with_expr).collect();
    let reads = |reader: usize, input: usize| {
        let name = channels[input].0;
        channels[reader]
            .1
            .operands()
            .iter()
            .any(|operand| match operand {
                Operand::Channel(channel) => channel == name,
                Operand::Aggregate(_, glob) => input != reader && glob.matches(name),
            })
    };

    let mut order = Vec::new();
    let mut is_done = vec![false; channels.len()];
    // Depth first, without recursion: each step is a channel and the inputs still to look at.
    let mut path = Vec::new();
    for start in 0..channels.len() {
        if !is_done[start] {
            path.push((start, 0..channels.len()));
        }
        while let Some((reader, candidates)) = path.last_mut() {
            let reader = *reader;
            let Some(input) = candidates.find(|&input| !is_done[input] && reads(reader, input))
            else {
                is_done[reader] = true;
                order.push((channels[reader].0.to_owned(), channels[reader].1.clone()));
                path.pop();
                continue;
            };
            if let Some(first) = path.iter().position(|step| step.0 == input) {
                let cycle = path[first..].iter().map(|step| step.0).chain([input]);
                return Err(cycle.map(|index| channels[index].0.to_owned()).collect());
            }
            path.push((input, 0..channels.len()));
        }
    }
    Ok(order)
}
