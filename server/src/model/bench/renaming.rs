//! A channel whose sender's lines have come to give it a longer name.

use foldhash::HashSet;

use super::{Feed, Quality};
use crate::base::names::NamePattern;
use crate::decode::{Reading, Sample};
use crate::model::config::Config;
use crate::model::expr::Operand;

/// The exact names in a bench file: of channels, on pages and in expressions.
pub(super) fn names_in(config: &Config) -> HashSet<String> {
    let on_pages = config.pages.iter().flat_map(|page| page.channels());
    let patterns = config
        .channels
        .iter()
        .map(|rule| &rule.name)
        .chain(on_pages);
    let rules = config.channels.iter();
    let expressions = rules.flat_map(|rule| rule.conditions().chain(&rule.settings.expr));
    let operands =
        expressions
            .flat_map(|expr| expr.operands())
            .filter_map(|operand| match operand {
                Operand::Channel(name) => Some(name.as_str()),
                _ => None,
            });
    let names = patterns.filter_map(NamePattern::exact).chain(operands);
    names.map(String::from).collect()
}

impl Feed<'_> {
    /// Hands each fresh value on to its new name, and forgets the old one. A recording then needs
    /// only a sample and a deed to replay the same.
    #[cold]
    pub(super) fn carry_out_renames(&mut self) {
        for (old, new) in std::mem::take(&mut self.bench.renames) {
            let (table, now) = (&self.bench.table, self.bench.now);
            let Some(channel) = table.get(&old) else {
                continue;
            };
            let has_own_value = table.get(&new).is_some_and(|new| new.pace.last.is_some());
            if !has_own_value && channel.quality(now) != Quality::Stale {
                let unit = channel.raw_unit.clone();
                let sample = Sample {
                    name: &new,
                    reading: channel.last_raw().map_or(Reading::Fault, Reading::Value),
                    unit: unit.as_deref(),
                };
                // The bench counts a name that finds the table full.
                let _ = self.accept(sample);
                self.close_record(true);
            }
            if !self.bench.named.contains(&old) {
                // It may just have given way to its new name.
                let _ = self.bench.forget(&old, self.bench.now);
            }
        }
    }
}
