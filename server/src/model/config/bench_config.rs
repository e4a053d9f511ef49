//! The parsed configuration, and how its `[[channel]]` rules merge into one channel's settings.

use std::collections::BTreeMap;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{ChannelRule, ChannelSettings, Page, Test, Theme, TrendPage};

/// The default of `idle_after`.
pub(crate) const IDLE_AFTER: Duration = Duration::from_secs(120);

/// The part of a bench file that says how channels are judged and shown. It cannot open a port or a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The file as it was read.
    pub text: Arc<str>,
    /// The `readback` channel of each command that has one, for plotting it with its setpoint.
    pub readbacks: BTreeMap<String, String>,
    /// The title in the top row.
    pub title: Option<String>,
    /// The screen's colours.
    pub theme: Theme,
    /// A user's font.
    pub font: Option<PathBuf>,
    /// How long without data before the games start; `None` is never.
    pub idle_after: Option<Duration>,
    /// The most channels, beside those configured by exact name.
    pub max_channels: usize,
    /// The `max_gap` of the channels that have none of their own.
    pub max_gap: Option<Duration>,
    /// Their `max_faults`, in percent.
    pub max_faults: f64,
    /// The `[[channel]]` rules in file order, with ranges expanded.
    pub channels: Vec<ChannelRule>,
    /// Named pages.
    pub pages: Vec<Page>,
    /// The `[[test]]` tables, in file order.
    pub tests: Vec<Arc<Test>>,
}

impl Config {
    /// Returns the merged settings of the channel `name`. Matching globs apply in file order, and
    /// then the rules with its exact name. For each key, the last rule that sets it wins.
    ///
    /// This tries every rule. To look up more than a few names, use `Rules`.
    pub fn settings_for(&self, name: &str) -> ChannelSettings {
        match self.is_step_channel(name) {
            true => self.step_channel_settings(),
            false => self.merge(self.rules_for(name)),
        }
    }

    /// Merges the rules with these indices. For each key, a later rule wins.
    pub(crate) fn merge(&self, rules: impl Iterator<Item = usize>) -> ChannelSettings {
        let mut settings = ChannelSettings::default();
        for index in rules {
            self.channels[index].apply_to(&mut settings);
        }
        settings
    }

    /// The indexes of the rules that fit `name`, in the order in which they apply.
    pub(super) fn rules_for(&self, name: &str) -> impl Iterator<Item = usize> + use<> {
        let rules = self.channels.iter().enumerate();
        let fitting = rules.filter(|(_, rule)| rule.name.matches(name));
        let mut indexes: Vec<_> = fitting.map(|(index, _)| index).collect();
        indexes.sort_by_key(|&index| self.channels[index].name.exact().is_some());
        indexes.into_iter()
    }

    /// Returns the name and the settings of each trend page, in file order.
    pub(crate) fn trend_pages(&self) -> impl Iterator<Item = (&str, &Arc<TrendPage>)> {
        self.pages
            .iter()
            .filter_map(|page| Some((&*page.name, page.trend()?)))
    }

    /// Returns the test with this name.
    pub fn test(&self, name: &str) -> Option<&Arc<Test>> {
        self.tests.iter().find(|test| test.name == name)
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
            readbacks: BTreeMap::new(),
            title: None,
            theme: Theme::default(),
            font: None,
            idle_after: Some(IDLE_AFTER),
            max_channels: 4096,
            max_gap: None,
            max_faults: 1.0,
            channels: Vec::new(),
            pages: Vec::new(),
            tests: Vec::new(),
        }
    }
}
