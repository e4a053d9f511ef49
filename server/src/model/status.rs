//! The status that other parts of the daemon post for the screen's bottom row.
//!
//! It is kept in `Live`, which those parts already share, so they need not know the screen.

use std::collections::BTreeMap;
use std::time::Duration;

/// What the status line shows in addition to the bench's own state.
#[derive(Clone, Debug, Default)]
pub struct StatusLine {
    /// The current failure of each part of the daemon that has one, in a few words.
    pub failures: BTreeMap<&'static str, String>,
    /// Set while a recording is replayed.
    pub replay: Option<ReplayStatus>,
    /// Whether samples are being recorded.
    pub recording: bool,
}

/// The position and speed of a replay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReplayStatus {
    /// Whether the replay is paused.
    pub paused: bool,
    /// Recorded seconds per real second.
    pub speed: f64,
    /// The time since the recording's start.
    pub position: Duration,
    /// The recording's length.
    pub duration: Duration,
}
