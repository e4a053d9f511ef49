//! Feeds a bench from files: recordings, and other people's logs. Files stream, whatever their size.
//!
//! A [`Player`] takes the parts of a [`Log`] in turn. A part is one take of a recording, whose rows
//! and events it merges, or one loose table.

mod columns;
mod damage;
mod findings;
mod head;
mod names;
mod notes;
mod number;
mod part;
mod player;
mod progress;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod timeline;
mod written;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use findings::Findings;
pub(crate) use player::Player;
pub(crate) use progress::Progress;
pub(crate) use timeline::{Timeline, lasting};

use crate::decode::TimeUnit;
use crate::model::config::Config;

/// Which of day and month comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum DateOrder {
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

/// What a log may leave in doubt.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Where a log is ambiguous")]
pub(crate) struct Spelling {
    /// Whether 01/02/2026 has the day or the month first
    #[arg(long, value_name = "ORDER")]
    pub dates: Option<DateOrder>,
    /// What the time column counts [default: the unit in its heading, or seconds]
    #[arg(long, value_name = "UNIT")]
    pub time_unit: Option<TimeUnit>,
    /// The decimal mark, which settles 1,234 and 1.234
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
}

/// A file or a folder, and how to read it.
#[derive(Clone)]
pub(crate) struct Log {
    pub path: PathBuf,
    pub spelling: Spelling,
    /// Takes the place of a recording's own bench files.
    pub config: Option<Arc<Config>>,
}
