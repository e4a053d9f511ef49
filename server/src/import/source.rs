//! Describes a log to read: its path, the selected range and the format options.

use std::path::PathBuf;
use std::sync::Arc;

use super::bound::TimeBound;
use super::can_log::CanFlags;
use super::following::Following;
use super::options::FormatOptions;
use crate::model::config::Config;

/// The flags of every command that reads a log.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct LogFlags {
    /// Begin here: "2026-03-01 03:12", 03:12, or 90s after the start
    #[arg(long, value_name = "TIME")]
    pub(super) from: Option<TimeBound>,
    /// End here, likewise
    #[arg(long, value_name = "TIME")]
    pub(super) to: Option<TimeBound>,
    /// The heading of the column that holds the time [default: found by its heading and content]
    #[arg(long, value_name = "NAME", help_heading = "Where a log is ambiguous")]
    pub(super) time_column: Option<String>,
    #[command(flatten)]
    pub(super) options: FormatOptions,
    #[command(flatten)]
    pub(super) can: CanFlags,
}

impl LogFlags {
    pub fn log(&self, path: PathBuf, config: Option<Arc<Config>>) -> LogSource {
        LogSource {
            path,
            config,
            flags: self.clone(),
            ..LogSource::default()
        }
    }
}

/// A file or a folder to read, and how to read it.
#[derive(Clone, Default)]
pub(crate) struct LogSource {
    pub path: PathBuf,
    pub flags: LogFlags,
    /// A bench file to use instead of the recording's own copies.
    pub config: Option<Arc<Config>>,
    /// The events files of the segments that continued the run after a restart.
    pub later_segments: Vec<PathBuf>,
    /// Whether a named run starts without the alarms and integrals from before it.
    pub isolates_named_runs: bool,
    /// Given if the last segment is to be played to its end while it is being written.
    pub following: Option<Following>,
}
