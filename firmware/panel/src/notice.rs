//! The notices that a small screen shows when it has no picture: it is waiting for a link, or the daemon's frame does
//! not fit.

use blockgauge_gauges::frame::{AMBER, BLANK, COLUMNS, Frame};
use blockgauge_gauges::host::{self, Tone};
use blockgauge_gauges::{Grid, Theme, font, text, theme, wire};

/// Whether `frame` is blank outside `grid`. An old daemon ignores the board's size, and draws the whole screen.
pub fn fits(frame: &Frame, grid: Grid) -> bool {
    let rows = frame.codes.chunks(COLUMNS).enumerate();
    let mut outside = rows.flat_map(|(row, codes)| match row < grid.rows() {
        true => &codes[grid.columns()..],
        false => codes,
    });
    outside.all(|&code| code == BLANK)
}

/// Draws a notice in place of a frame that does not fit, since a cropped frame could hide an alarm.
pub fn too_large(frame: &mut Frame, grid: Grid, has_alarm: bool) {
    draw(frame, grid, ["This panel needs", "a newer daemon"]);
    if has_alarm {
        host::draw(frame, grid, "ALARM at bench", Tone::Alarm);
    }
}

pub fn waiting(frame: &mut Frame, grid: Grid, other_version: Option<u8>) {
    let words = match other_version {
        Some(version) if version > wire::VERSION => ["Update this", "board's firmware"],
        Some(_) => ["Update", "the daemon"],
        None => ["Link a daemon or", "print to GP1"],
    };
    draw(frame, grid, words);
    host::draw(frame, grid, "NO LINK", Tone::Warning);
}

fn draw(frame: &mut Frame, grid: Grid, [first, second]: [&str; 2]) {
    *frame = Frame::EMPTY;
    font::install(&mut frame.charset);
    frame.palette = Theme::Bench.palette();
    let middle = grid.rows() / 2;
    for (row, words, color) in [
        (middle - 3, "BLOCKGAUGE", theme::TITLE),
        (middle - 1, first, AMBER),
        (middle, second, AMBER),
    ] {
        text::write(frame, (grid.columns() - words.len()) / 2, row, words, color);
    }
}
