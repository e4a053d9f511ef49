//! The settings that every view is drawn with: the bench's appearance, and the local time.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::fonts::Font;
use crate::model::config::{Config, Rules, Theme};

/// The appearance that all views of a bench share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// The title, shown in capitals in the top row.
    pub title: Option<String>,
    /// The colours.
    pub theme: Theme,
    /// A user's font.
    pub font: Option<Arc<Font>>,
    /// The labels that the bench file gives to single channels, for views that have a channel's name but not its
    /// gauge.
    pub labels: HashMap<String, String>,
    /// Why the bench file cannot be used, starting with its line.
    pub bench_error: Option<String>,
    /// The channels that limits or expressions need, and that a change of the bench file has left without samples.
    pub unfed: Vec<Arc<str>>,
}

impl Look {
    /// Returns the look that `config` asks for. `font` is the font that it names, already loaded.
    pub fn new(config: &Config, font: Option<Arc<Font>>) -> Self {
        Self {
            labels: Self::labels_of(config),
            title: config.title.clone(),
            theme: config.theme,
            font,
            bench_error: None,
            unfed: Vec::new(),
        }
    }

    /// Returns the labels in `config` that identify exactly one channel each.
    pub(crate) fn labels_of(config: &Config) -> HashMap<String, String> {
        let rules = Rules::of(config);
        let mut labels: HashMap<String, String> = config
            .exact_names()
            .filter_map(|name| Some((name.to_owned(), rules.settings_for(name).label?)))
            .collect();
        let mut uses: HashMap<String, usize> = HashMap::new();
        labels
            .values()
            .for_each(|label| *uses.entry(label.clone()).or_default() += 1);
        labels.retain(|_, label| uses[label] == 1 && !label.trim().is_empty());
        labels
    }

    /// Returns the label of the channel `name`, or else that name.
    pub(super) fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.labels.get(name).map_or(name, String::as_str)
    }
}

/// The current time and the bench's time zone.
#[derive(Clone, Debug)]
pub struct LocalTime {
    /// The current time.
    pub now: Timestamp,
    /// The zone that times are shown in.
    pub zone: TimeZone,
}

impl LocalTime {
    /// Formats `time` to the second if it is within 12 hours of now, and otherwise to the minute with its date.
    pub(super) fn clock(&self, time: Timestamp) -> String {
        let is_near = self.now.as_second().abs_diff(time.as_second()) < 12 * 3600;
        let format = if is_near { "%H:%M:%S" } else { "%b%d %H:%M" };
        self.zone.to_datetime(time).strftime(format).to_string()
    }
}
