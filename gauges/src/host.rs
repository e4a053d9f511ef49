//! The bottom row, which belongs to the host in every view.

use crate::frame::{AMBER, BLANK, COLUMNS, Frame, HOST_ROW, RED, TEXT};
use crate::text;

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

/// Replaces the bottom row of any scene with `message`.
pub fn draw(frame: &mut Frame, message: &str, tone: Tone) {
    let color = match tone {
        Tone::Plain => TEXT,
        Tone::Warning => AMBER,
        Tone::Alarm => RED,
    };
    for column in 0..COLUMNS {
        frame.put(column, HOST_ROW, BLANK, TEXT);
    }
    text::write(frame, 0, HOST_ROW, message, color);
}
