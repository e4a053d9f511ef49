//! What a terminal exchanges with the daemon besides frames. A local and a remote terminal use the same types.

use blockgauge_gauges::Grid;
use blockgauge_gauges::link::Input;
use serde::Deserialize;

use crate::screen::test_input::{TestRequest, TestStatus};

/// The fields of a picture's status message that a terminal uses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct ViewStatus {
    pub view: String,
    pub size: Option<String>,
    pub test: Option<TestStatus>,
    pub(super) gauges: Vec<GaugeArea>,
    pub(super) alarms: Alarms,
    pub(super) game: Option<Game>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(super) struct Game {
    pub(super) paused: bool,
}

/// Where a gauge is, in pixels.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(super) struct GaugeArea {
    pub(super) channel: String,
    pub(super) x: usize,
    pub(super) y: usize,
    pub(super) width: usize,
    pub(super) height: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub(super) struct Alarms {
    pub(super) unacknowledged: usize,
}

/// A request from the user to the daemon.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ViewRequest {
    /// An input that a board's buttons can give too.
    Input(Input),
    View(String),
    /// Changes the screen size, and perhaps the view with it.
    Size(Grid, Option<String>),
    /// Pauses the game, or resumes it with `false`.
    Pause(bool),
    Test(TestRequest),
}
