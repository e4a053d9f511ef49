//! Words as values: the names of a channel's states, and the words for a fault.

use super::Bench;
use crate::base::names::NamePattern;
use crate::decode::{Reading, is_fault_word, state_named, truth};
use crate::model::config::{ChannelSettings, Config, Style};

/// The channels that take words other than those for a fault.
#[derive(Default)]
pub(super) struct WordTakers {
    pub exist: bool,
    globs: Vec<NamePattern>,
}

impl WordTakers {
    pub fn of(config: &Config) -> Self {
        let rules = config
            .channels
            .iter()
            .filter(|rule| takes_words(&rule.settings));
        let mut names = rules.map(|rule| &rule.name).peekable();
        Self {
            exist: names.peek().is_some(),
            globs: names
                .filter(|name| name.exact().is_none())
                .cloned()
                .collect(),
        }
    }
}

fn takes_words(settings: &ChannelSettings) -> bool {
    settings.states.is_some() || settings.style == Some(Style::Lamp)
}

impl Bench {
    /// What `word` is to the channel `name`. Only the bench file lets a word make a new channel.
    pub(super) fn meaning(&self, name: &str, word: &str) -> Option<Reading> {
        let value = |settings: &ChannelSettings| {
            let state = state_named(settings.states.as_deref().unwrap_or_default(), word);
            let value = state.or(truth(word).filter(|_| takes_words(settings)));
            value.map(Reading::Value)
        };
        match self.table.get(name) {
            Some(channel) => {
                value(&channel.settings).or(is_fault_word(word).then_some(Reading::Fault))
            }
            None if self.named.contains(name)
                || self.word_takers.globs.iter().any(|glob| glob.matches(name)) =>
            {
                value(&self.rules.settings_for(name))
            }
            None => None,
        }
    }
}
