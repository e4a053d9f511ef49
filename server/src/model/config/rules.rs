//! Looks up the keys of many channels, each at a cost that does not grow with the bench file.

use std::ops::Deref;
use std::sync::Arc;

use super::{AddedSettings, ChannelSettings, Config, LimitSets};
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
        let hides_any = (config.channels.iter()).any(|rule| rule.added.hidden == Some(true));
        Self {
            config,
            index,
            hides_any,
        }
    }

    pub fn config(&self) -> &C {
        &self.config
    }

    /// As [`Config::settings_for`].
    pub fn settings_for(&self, name: &str) -> ChannelSettings {
        self.all_settings_for(name).0
    }

    /// As [`Config::all_settings_for`].
    pub fn all_settings_for(&self, name: &str) -> (ChannelSettings, AddedSettings) {
        let exact = self.index.exact(name).iter().copied();
        self.config
            .merge(self.index.globs(name).into_iter().chain(exact))
    }

    /// The channel's `[[channel.limits]]`, if it has any.
    pub fn limit_sets_for(&self, name: &str) -> Option<LimitSets> {
        self.all_settings_for(name).1.limit_sets()
    }

    /// Whether a rule names this very channel, which then always has room.
    pub fn names(&self, name: &str) -> bool {
        !self.index.exact(name).is_empty()
    }

    /// Whether the channel is kept off the pages.
    pub fn hides(&self, name: &str) -> bool {
        self.hides_any && self.all_settings_for(name).1.hidden == Some(true)
    }

    /// Whether the channel has a gauge before it is sent, and after it is forgotten.
    pub fn pins(&self, name: &str) -> bool {
        self.names(name) && {
            let (settings, added) = self.all_settings_for(name);
            added.pinned != Some(false)
                || settings.required == Some(true)
                || settings.expr.is_some()
        }
    }
}
