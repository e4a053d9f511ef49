//! The status row at the bottom of the screen. Scenes leave it to their host (the daemon or the board), so an alarm can
//! be shown over any of them, even a game.

use crate::frame::{AMBER, BLANK, Frame, RED, TEXT};
use crate::{Grid, text};

/// How urgent the bottom row is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// Worth knowing.
    #[default]
    Plain,
    /// Needs a look.
    Warning,
    /// Needs action.
    Alarm,
}

/// Replaces the bottom row of `grid` with `message`, which is cut off at the screen's edge.
pub fn draw(frame: &mut Frame, grid: Grid, message: &str, tone: Tone) {
    let color = match tone {
        Tone::Plain => TEXT,
        Tone::Warning => AMBER,
        Tone::Alarm => RED,
    };
    for column in 0..grid.columns() {
        frame.put(column, grid.host_row(), BLANK, TEXT);
    }
    let message = text::head(message, grid.columns());
    text::write(frame, 0, grid.host_row(), message, color);
}
