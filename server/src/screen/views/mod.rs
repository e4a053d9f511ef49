//! Everything but the games that the screen can show, as pure functions from snapshots to a [`Frame`].
//!
//! A view fills all rows but the last, and [`draw_status_line`] adds the bottom row to any frame. The layouts of
//! gauges are in [`blockgauge_gauges::page`].
//!
//! [`Frame`]: blockgauge_gauges::frame::Frame

mod alarms;
mod canvas;
mod channel;
mod export;
mod look;
mod page;
mod paginate;
mod plot;
mod snapshots;
mod sources;
mod spectrum;
mod status_line;
mod test_panel;
mod test_progress;
#[cfg(test)]
mod tests;
mod trend;
mod verdict;
mod waiting;
mod welcome;
mod words;
mod xy;

pub(crate) use alarms::alarms;
pub(crate) use channel::channel;
pub use export::text;
pub(crate) use export::{FROM_BOTTOM, FROM_LEFT, braille, nearest_character, png};
pub(crate) use look::LocalTime;
pub use look::Look;
pub use page::{PageContext, Region, page};
pub use paginate::{PagePlan, paginate};
pub(crate) use sources::sources;
pub(crate) use spectrum::{Analysis, Bars, spectrum_page};
pub(crate) use status_line::{GameState, Notices, draw_status_line};
pub(crate) use test_panel::TestPanel;
pub(crate) use test_progress::{TestProgress, TestQuestion, TestResult};
pub(crate) use trend::trend_page;
pub(crate) use verdict::{Announcement, verdict};
pub(crate) use waiting::{blank, empty_page, no_games, waiting};
pub(crate) use welcome::welcome;
pub(crate) use words::wrap;
pub(crate) use xy::{Path, xy_page};
