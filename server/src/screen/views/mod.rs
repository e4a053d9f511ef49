//! Everything but the games that the screen can show, as pure functions from snapshots to a [`Frame`].
//!
//! A view fills all rows but the last, and [`finish`] adds the bottom row to any frame. The layouts of
//! gauges are in [`blockgauge_gauges::page`].
//!
//! [`Frame`]: blockgauge_gauges::frame::Frame

mod alarms;
mod canvas;
mod channel;
mod export;
mod notices;
mod page;
mod paginate;
mod snapshots;
mod sources;
#[cfg(test)]
mod tests;
mod trend;
mod verdict;
mod waiting;
mod welcome;
mod words;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::clock::Moment;
use crate::base::fonts::Font;
use crate::model::config::{Config, Rules, Theme};

pub(crate) use alarms::alarm_list;
pub use alarms::alarms;
pub use channel::channel;
pub(crate) use channel::channel_chart;
pub(crate) use export::{braille, likeness};
pub use export::{png, text};
pub(crate) use export::{png_in, text_in};
pub(crate) use notices::finish_with;
pub use notices::{GameState, Notices, finish};
pub(crate) use page::page_in;
pub use page::{Region, page};
pub use paginate::{PagePlan, paginate};
pub(crate) use paginate::{Part, paginate_in};
pub use sources::sources;
pub(crate) use sources::sources_in;
pub(crate) use trend::trend_page;
pub(crate) use verdict::{Announcement, verdict};
pub(crate) use waiting::{no_games, waiting};
pub use welcome::welcome;
pub(crate) use welcome::{lines_to_try, welcome_in};
pub(crate) use words::wrap;

/// What all the views of a bench share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// Stands in the top row, in capitals.
    pub title: Option<String>,
    /// The colours.
    pub theme: Theme,
    /// A user's font.
    pub font: Option<Arc<Font>>,
    /// The label of each channel that the bench file gives one of its own, for where no gauge is at hand.
    pub labels: HashMap<String, String>,
    /// Why the bench file cannot be used, starting with its line.
    pub bench_error: Option<String>,
}

impl Look {
    /// The look that `config` asks for, in the `font` that it names.
    pub fn new(config: &Config, font: Option<Arc<Font>>) -> Self {
        Self {
            labels: Self::labels_of(config),
            title: config.title.clone(),
            theme: config.theme,
            font,
            bench_error: None,
        }
    }

    /// The labels in `config` that stand for one channel each.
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

    /// What people call the channel `name`.
    fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.labels.get(name).map_or(name, String::as_str)
    }
}

/// The time of day where the bench stands.
#[derive(Clone, Debug)]
pub struct Local {
    /// The present.
    pub now: Timestamp,
    /// The zone that times are shown in.
    pub zone: TimeZone,
}

impl Local {
    /// `time` to the second within half a day of now, and otherwise with its date.
    fn clock(&self, time: Timestamp) -> String {
        let is_near = self.now.as_second().abs_diff(time.as_second()) < 12 * 3600;
        let format = if is_near { "%H:%M:%S" } else { "%b%d %H:%M" };
        self.zone.to_datetime(time).strftime(format).to_string()
    }
}

/// Whether the marks of unacknowledged alarms are lit. They blink once a second.
pub fn blink(now: Moment) -> bool {
    now.blinks()
}
