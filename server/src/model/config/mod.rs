//! How a bench judges and what it shows: the channels and pages of the bench file.

mod channel;
mod computed;
pub mod edit;
mod keys;
mod read;
mod rules;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use blockgauge_gauges::{Style, Theme};

use crate::base::keys::ConfigError;
use crate::base::names::NamePattern;
use crate::model::expr::Expr;

pub use channel::{Calibration, ChannelRule, Deadband, Scale};
pub use edit::Changes;
pub use keys::{AddedSettings, ChannelSettings, Limits};
pub(crate) use keys::{LimitSet, LimitSets};
pub(crate) use read::TrendPage;
pub use read::{parse_alone, read};
pub(crate) use rules::Rules;

/// The default of `idle_after`.
pub(crate) const IDLE_AFTER: Duration = Duration::from_secs(120);

/// The part of a bench file that says how channels are judged and shown. It cannot open a port or a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The file as it was read.
    pub text: Arc<str>,
    /// Stands in the top row.
    pub title: Option<String>,
    /// The screen's colours.
    pub theme: Theme,
    /// A user's font.
    pub font: Option<PathBuf>,
    /// How long without data before the games start; `None` is never.
    pub idle_after: Option<Duration>,
    /// The most channels, beside those configured by exact name.
    pub max_channels: usize,
    /// Channel settings in the file's order, with ranges spelt out.
    pub channels: Vec<ChannelRule>,
    /// Named pages.
    pub pages: Vec<Page>,
}

impl Config {
    /// The keys of the channel `name`: each glob that fits in the file's order, and then its exact
    /// name, a later rule winning key by key.
    pub fn settings_for(&self, name: &str) -> ChannelSettings {
        self.all_settings_for(name).0
    }

    /// [`Self::settings_for`], with the keys that its type has no room for.
    ///
    /// It tries every rule. For more than a few names, use [`Rules`].
    pub(crate) fn all_settings_for(&self, name: &str) -> (ChannelSettings, AddedSettings) {
        self.merge(self.rules_for(name))
    }

    /// The keys of these rules, a later one winning.
    pub(crate) fn merge(
        &self,
        rules: impl Iterator<Item = usize>,
    ) -> (ChannelSettings, AddedSettings) {
        let mut settings = Default::default();
        for index in rules {
            self.channels[index].apply_to(&mut settings);
        }
        settings
    }

    /// The indexes of the rules that fit `name`, in the order in which they apply.
    fn rules_for(&self, name: &str) -> impl Iterator<Item = usize> + use<> {
        let rules = self.channels.iter().enumerate();
        let fitting = rules.filter(|(_, rule)| rule.name.matches(name));
        let mut indexes: Vec<_> = fitting.map(|(index, _)| index).collect();
        indexes.sort_by_key(|&index| self.channels[index].name.exact().is_some());
        indexes.into_iter()
    }

    /// The channels that have an `expr`, each after the computed channels that it reads.
    pub fn computed(&self) -> Vec<(String, Arc<Expr>)> {
        // A cycle is refused when the file is read.
        computed::in_order(self).unwrap_or_default()
    }

    /// These settings with a viewer's changes to one channel, for a daemon that has no file.
    pub fn edited(&self, channel: &str, changes: &Changes) -> Result<Self, ConfigError> {
        self.with_channels_of(&edit::apply(self, channel, changes)?)
    }

    /// These settings with the `[[channel]]` tables of an edited `text`.
    pub(crate) fn with_channels_of(&self, text: &str) -> Result<Self, ConfigError> {
        let Self { text, channels, .. } =
            parse_alone(text, Path::new("")).map_err(ConfigError::without_place)?;
        Ok(Self {
            text,
            channels,
            ..self.clone()
        })
    }

    /// The channels that a `[[channel]]` names exactly, each once, in the file's order.
    pub fn exact_names(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let names = self.channels.iter().filter_map(|rule| rule.name.exact());
        names.filter(move |name| seen.insert(*name))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            text: Arc::default(),
            title: None,
            theme: Theme::default(),
            font: None,
            idle_after: Some(IDLE_AFTER),
            max_channels: 4096,
            channels: Vec::new(),
            pages: Vec::new(),
        }
    }
}

/// Channels shown together.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Its name in `page/NAME`.
    pub name: String,
    /// Its channels in order, with ranges spelt out.
    pub channels: Vec<NamePattern>,
}
