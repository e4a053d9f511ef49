//! Orders the computed channels so that each is evaluated after its inputs: a topological sort,
//! which also detects cycles.

use std::sync::Arc;

use foldhash::HashMap;

use super::Config;
use crate::base::name_index::NameIndex;
use crate::model::expr::{Expr, Operand};

type Computed<'a> = (&'a str, Arc<Expr>);

impl Config {
    /// The channels that have an `expr`, each after the computed channels that it reads.
    pub fn computed(&self) -> Vec<(String, Arc<Expr>)> {
        // A cycle is refused when the file is read.
        in_order(self).unwrap_or_default()
    }
}

/// Returns the computed channels in evaluation order. The error is a cycle, as a list of names that
/// ends with its first.
pub(super) fn in_order(config: &Config) -> Result<Vec<(String, Arc<Expr>)>, Vec<String>> {
    let channels = computed(config);
    let mut graph = Graph::new(&channels);
    let mut order = Vec::new();
    let mut is_on_path = vec![false; channels.len()];
    // Depth first, without recursion.
    let mut path = Vec::new();
    for start in 0..channels.len() {
        if !graph.is_done[start] {
            path.push(start);
        }
        while let Some(&reader) = path.last() {
            is_on_path[reader] = true;
            match graph.next_input(reader) {
                Some(input) if is_on_path[input] => {
                    let cycle = path.into_iter().skip_while(|&step| step != input);
                    let name = |index: usize| channels[index].0.to_owned();
                    return Err(cycle.chain([input]).map(name).collect());
                }
                Some(input) => path.push(input),
                None => {
                    graph.is_done[reader] = true;
                    order.push((channels[reader].0.to_owned(), channels[reader].1.clone()));
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}

/// Returns the computed channels in file order. Only an exact name can have an `expr`, and the last
/// wins.
fn computed(config: &Config) -> Vec<Computed<'_>> {
    let rules = config.channels.iter();
    let exprs: HashMap<_, _> = rules
        .filter(|rule| rule.settings.expr.is_some() || rule.unset.contains(&"expr"))
        .filter_map(|rule| Some((rule.name.exact()?, rule.settings.expr.as_ref())))
        .collect();
    let with_expr = |name| Some((name, Arc::clone((*exprs.get(name)?)?)));
    config.exact_names().filter_map(with_expr).collect()
}

#[derive(Clone, Copy)]
enum Input {
    Channel(usize),
    Glob(usize),
}

/// The dependency graph. Edges are removed as they are visited, from the end of each list.
struct Graph {
    inputs: Vec<Vec<Input>>,
    /// The channels that fit each glob. Its readers share the list, so none is looked at twice.
    members: Vec<Vec<usize>>,
    is_done: Vec<bool>,
}

impl Graph {
    fn new<'a>(channels: &'a [Computed<'_>]) -> Self {
        let by_name: HashMap<_, _> = channels.iter().map(|channel| channel.0).zip(0..).collect();
        let (mut globs, mut numbers) = (Vec::new(), HashMap::default());
        let mut input = |operand: &'a Operand| match operand {
            Operand::Channel(name) => by_name.get(&**name).copied().map(Input::Channel),
            Operand::Aggregate(_, glob) => {
                let number = numbers.entry(glob.to_string()).or_insert_with(|| {
                    globs.push(glob);
                    globs.len() - 1
                });
                Some(Input::Glob(*number))
            }
        };
        let inputs = channels
            .iter()
            .map(|(_, expr)| {
                expr.operands()
                    .iter()
                    .rev()
                    .filter_map(&mut input)
                    .collect()
            })
            .collect();
        let mut members = vec![Vec::new(); globs.len()];
        let globs = NameIndex::of(globs);
        for (index, (name, _)) in channels.iter().enumerate().rev() {
            for glob in globs.globs(name) {
                members[glob].push(index);
            }
        }
        Self {
            inputs,
            members,
            is_done: vec![false; channels.len()],
        }
    }

    /// Returns an input of `reader` that is not yet in the order.
    fn next_input(&mut self, reader: usize) -> Option<usize> {
        loop {
            let input = match *self.inputs[reader].last()? {
                Input::Channel(input) => Some(input).filter(|&input| !self.is_done[input]),
                Input::Glob(glob) => self.next_member(glob, reader),
            };
            if input.is_some() {
                return input;
            }
            self.inputs[reader].pop();
        }
    }

    /// Returns a member of `glob` that is not yet in the order. A glob excludes the channel that
    /// reads it.
    fn next_member(&mut self, glob: usize, reader: usize) -> Option<usize> {
        let members = &mut self.members[glob];
        loop {
            let place = members.iter().rposition(|&member| member != reader)?;
            if !self.is_done[members[place]] {
                return Some(members[place]);
            }
            members.remove(place);
        }
    }
}
