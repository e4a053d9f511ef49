//! Feeds a bench from files: recordings, and other people's logs. Files stream, whatever their size.
//!
//! A [`Player`] takes the parts of a [`Log`] in turn. A part is one take of a recording, whose rows
//! and events it merges, or one loose table.

mod bound;
mod capture;
mod columns;
mod damage;
mod findings;
mod head;
mod layouts;
mod names;
mod notes;
mod number;
mod part;
mod player;
mod progress;
mod record;
mod rows;
mod sorted;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod timeline;
mod written;

use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;

use bound::Bound;
pub(crate) use findings::Findings;
pub(crate) use player::Player;
pub(crate) use progress::Progress;
pub(crate) use timeline::{Timeline, lasting};

use crate::decode::TimeUnit;
use crate::decode::can::Database;
use crate::input::decoders::can::load_dbc;
use crate::model::config::Config;

/// The order of day, month and year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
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
    /// Whether 01/02/2026 has the day or the month first, or 26/03/14 the year
    #[arg(long, value_name = "ORDER")]
    pub dates: Option<DateOrder>,
    /// What the time column counts [default: the unit in its heading, or seconds]
    #[arg(long, value_name = "UNIT")]
    pub time_unit: Option<TimeUnit>,
    /// The decimal mark, which settles 1,234 and 1.234
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// The encoding of a file without a byte-order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("write one such as windows-1252, shift_jis or gbk")
}

/// The flags of every command that reads a log.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct LogFlags {
    /// Begin here: "2026-03-01 03:12", 03:12, or 90s after the start
    #[arg(long, value_name = "TIME")]
    from: Option<Bound>,
    /// End here, likewise
    #[arg(long, value_name = "TIME")]
    to: Option<Bound>,
    /// Decode a `candump -L` log with this DBC file
    #[arg(long, value_name = "FILE", value_parser = load_dbc)]
    dbc: Option<Arc<Database>>,
    #[command(flatten)]
    spelling: Spelling,
}

impl LogFlags {
    pub fn log(&self, path: PathBuf, config: Option<Arc<Config>>) -> Log {
        Log {
            path,
            config,
            spelling: self.spelling,
            from: self.from,
            to: self.to,
            dbc: self.dbc.clone(),
            ..Log::default()
        }
    }
}

/// A file or a folder, and how to read it.
#[derive(Clone, Default)]
pub(crate) struct Log {
    pub path: PathBuf,
    pub spelling: Spelling,
    /// Takes the place of a recording's own bench files.
    pub config: Option<Arc<Config>>,
    /// The events files of the takes that resumed it.
    pub sequels: Vec<PathBuf>,
    /// Whether a named run knows nothing of the alarms and integrals from before it.
    pub keeps_runs_apart: bool,
    pub from: Option<Bound>,
    pub to: Option<Bound>,
    pub dbc: Option<Arc<Database>>,
}
