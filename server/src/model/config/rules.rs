//! Looks up the keys of many channels, each at a cost that does not grow with the bench file.

use std::ops::Deref;
use std::sync::Arc;

use super::{ChannelSettings, Config};
use crate::base::name_index::NameIndex;

/// A [`Config`] with an index of its `[[channel]]` rules.
pub(crate) struct Rules<C = Arc<Config>> {
    config: C,
    index: NameIndex,
    hides_any: bool,
}

impl<C: Deref<Target = Config>> Rules<C> {
    pub fn of(config: C) -> Self {
        let index = NameIndex::of(config.channels.iter().map(|rule| &rule.name));
        let hides_any = !config.tests.is_empty()
            || (config.channels.iter()).any(|rule| rule.settings.hidden == Some(true));
        Self {
            config,
            index,
            hides_any,
        }
    }

    pub fn config(&self) -> &C {
        &self.config
    }

    /// Returns the same as [`Config::settings_for`], found through the index.
    pub fn settings_for(&self, name: &str) -> ChannelSettings {
        if self.config.is_step_channel(name) {
            return self.config.step_channel_settings();
        }
        self.config.merge(self.index.matching(name))
    }

    /// Returns whether a rule has exactly this name. Such a channel is admitted even to a full
    /// table.
    pub fn names(&self, name: &str) -> bool {
        !self.index.exact(name).is_empty() || self.config.is_step_channel(name)
    }

    /// Whether the channel is kept off the pages.
    pub fn hides(&self, name: &str) -> bool {
        self.hides_any && self.settings_for(name).hidden == Some(true)
    }

    /// Whether the channel has a gauge before it is sent, and after it is forgotten.
    pub fn pins(&self, name: &str) -> bool {
        self.names(name) && {
            let settings = self.settings_for(name);
            settings.pinned != Some(false)
                || settings.required == Some(true)
                || settings.expr.is_some()
                || self.config.is_step_channel(name)
        }
    }
}
