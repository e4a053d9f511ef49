//! Answers the decoders' questions about the bench file: which channel names it mentions, and which
//! words (state names, `on`, `off`) are values of a channel.

use foldhash::HashSet;

use super::table::ChannelTable;
use crate::base::names::NamePattern;
use crate::decode::{Reading, fault_named, state_named, truth};
use crate::model::config::{ChannelSettings, Config, Page, Rules, Style};
use crate::model::expr::Operand;

/// An index of the channel names in one bench file.
#[derive(Clone, Default)]
pub(super) struct ConfiguredNames {
    /// The exact names in `[[channel]]` tables, on gauge pages and in expressions.
    exact: HashSet<String>,
    /// Whether any channel accepts words other than those for a fault.
    pub any_takes_words: bool,
    /// The globs of the rules that make channels accept such words.
    word_globs: Vec<NamePattern>,
}

impl ConfiguredNames {
    pub fn of(config: &Config) -> Self {
        let rules = config.channels.iter();
        let on_pages = config.pages.iter().flat_map(Page::channels);
        let patterns = rules.clone().map(|rule| &rule.name).chain(on_pages);
        let expressions = rules
            .clone()
            .flat_map(|rule| rule.conditions().chain(&rule.settings.expr));
        let operands = expressions.flat_map(|expr| expr.operands());
        let operands = operands.filter_map(|operand| match operand {
            Operand::Channel(name) => Some(name.as_str()),
            Operand::Aggregate(..) => None,
        });
        let exact = patterns.filter_map(NamePattern::exact).chain(operands);
        let word_takers = rules
            .filter(|rule| takes_words(&rule.settings))
            .map(|rule| &rule.name);
        Self {
            exact: exact.map(String::from).collect(),
            any_takes_words: word_takers.clone().next().is_some(),
            word_globs: word_takers
                .filter(|name| name.exact().is_none())
                .cloned()
                .collect(),
        }
    }

    /// Returns whether the bench file has exactly this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.exact.contains(name)
    }

    /// Returns the reading that `word` stands for on the channel `name`. A word can only create a
    /// channel that the bench file provides for.
    pub fn meaning(
        &self,
        name: &str,
        word: &str,
        table: &ChannelTable,
        rules: &Rules,
    ) -> Option<Reading> {
        let value = |settings: &ChannelSettings| {
            let state = state_named(settings.states.as_deref().unwrap_or_default(), word);
            let value = state.or(truth(word).filter(|_| takes_words(settings)));
            value.map(Reading::Value)
        };
        match table.get(name) {
            Some(channel) => value(&channel.settings).or(fault_named(word)),
            None if self.mentions(name)
                || self.word_globs.iter().any(|glob| glob.matches(name)) =>
            {
                value(&rules.settings_for(name))
            }
            None => None,
        }
    }
}

fn takes_words(settings: &ChannelSettings) -> bool {
    settings.states.is_some() || settings.style == Some(Style::Lamp)
}
