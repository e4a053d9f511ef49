//! Resolves the names in expressions to channels, when the bench file changes and when a channel
//! appears.

use std::sync::Arc;

use super::formula::{Formula, Input, Role};
use super::pool::Pool;
use super::{Formulas, Links, OperandRef};
use crate::base::name_index::NameIndex;
use crate::model::bench::channel::ChannelId;
use crate::model::bench::table::ChannelTable;
use crate::model::bench::wait_list::Wait;
use crate::model::config::{ChannelRule, Config};
use crate::model::expr::{Expr, Operand};
use crate::model::measuring::Probed;

impl Formulas {
    /// Rebuilds all formulas from `config`, a test's `probes`, the `waits` and `table`. An unchanged stateful
    /// function keeps its state.
    pub fn bind<'a>(
        &mut self,
        config: &Config,
        probes: impl Iterator<Item = &'a Probed>,
        waits: &[Wait],
        table: &ChannelTable,
    ) {
        let mut before = std::mem::take(self);
        for (name, expr) in config.computed() {
            if let Some(target) = table.find(&name) {
                self.links_of(target).formula = Some(self.all.len());
                self.push(expr, Role::Computed(target), &name);
            }
        }
        let rules = config.channels.iter();
        for expr in rules.flat_map(ChannelRule::conditions) {
            if !self.names.conditions.contains_key(expr.text()) {
                (self.names.conditions).insert(expr.text().into(), self.all.len());
                self.push(expr.clone(), Role::Condition, expr.text());
            }
        }
        for (number, (name, page)) in config.trend_pages().enumerate() {
            if let Some(expr) = &page.trigger {
                let owner = format!("page/{name}");
                self.push(expr.clone(), Role::Trigger(number), &owner);
            }
        }
        for (probe, probed) in probes.enumerate() {
            match probed {
                Probed::Channel(name) => drop(self.names.probes.insert(name.clone(), probe)),
                Probed::Expr(expr) => {
                    self.push(expr.clone(), Role::Probe(probe), &format!("test/{probe}"));
                }
            }
        }
        for (index, wait) in waits.iter().enumerate() {
            let owner = format!("wait/{}", wait.number);
            self.push(wait.expr.clone(), Role::Wait(index), &owner);
        }
        let mut taps = std::mem::take(&mut before.taps);
        taps.bind(config);
        for (number, tap) in taps.iter().enumerate() {
            let expr = Arc::new(Expr::of_channel(&tap.channel));
            self.push(expr, Role::Tap(number), &tap.channel);
        }
        self.taps = taps;
        self.names.index = NameIndex::of(&self.names.globs);
        self.due.reserve(self.all.len());
        for id in table.ids() {
            self.adopt(id, table);
        }
        self.take_memories(before);
    }

    fn push(&mut self, expr: Arc<Expr>, role: Role, owner: &str) {
        let (names, index) = (&mut self.names, self.all.len());
        let mut formula = Formula::new(expr.clone(), role, owner);
        for (operand, wanted) in expr.operands().iter().enumerate() {
            let reader = OperandRef {
                formula: index,
                operand,
            };
            match wanted {
                Operand::Channel(name) => names.exact.entry(name.clone()).or_default().push(reader),
                Operand::Aggregate(aggregate, glob) => {
                    let except = match role {
                        Role::Computed(target) if glob.matches(owner) => Some(target),
                        _ => None,
                    };
                    let pool = names.pools.entry((glob.to_string(), except));
                    let pool = *pool.or_insert_with(|| {
                        self.pools.push(Pool::without(except));
                        self.pool_readers.push(Default::default());
                        names.globs.push(glob.clone());
                        self.pools.len() - 1
                    });
                    self.pool_readers[pool].0.push(reader);
                    formula.inputs[operand] = Input::Pool(pool, *aggregate);
                }
            }
        }
        if !formula.memories.is_empty() {
            let owned = names.remembering.entry(formula.owner.clone());
            owned.or_default().push(index);
        }
        self.all.push(formula);
    }

    /// Connects a new channel. Any earlier channel with the same index was read by no formula.
    pub fn adopt(&mut self, id: ChannelId, table: &ChannelTable) {
        if self.is_empty() {
            return;
        }
        let (channel, names) = (&table[id], &self.names);
        let readers = names.exact.get(&*channel.name).cloned().unwrap_or_default();
        for reader in &readers {
            self.all[reader.formula].inputs[reader.operand] = Input::Channel(id);
        }
        let mut pools = Vec::new();
        for pool in names.index.globs(&channel.name) {
            if self.pools[pool].except != Some(id) && !channel.is_built_in {
                pools.push((pool, self.pools[pool].push(id, channel)));
            }
        }
        let index_of = |expr: &Arc<Expr>| names.conditions.get(expr.text()).copied();
        let condition = channel.settings.armed_when.as_ref().and_then(index_of);
        let sets = channel.settings.limit_sets().iter();
        let whens = sets.map(|set| set.when.expr().and_then(index_of)).collect();
        let probe = names.probes.get(&channel.name).copied();
        let links = self.links_of(id);
        *links = Links {
            is_read: !(readers.is_empty() && pools.is_empty()) || probe.is_some(),
            readers,
            pools,
            formula: links.formula,
            condition,
            whens,
            probe,
        };
    }

    fn links_of(&mut self, id: ChannelId) -> &mut Links {
        if self.links.len() <= id {
            self.links.resize_with(id + 1, Links::default);
        }
        &mut self.links[id]
    }
}
