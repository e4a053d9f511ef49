//! Placeholder screens for a view that cannot be shown at present.

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::theme::{MUTED, STRONG};

use super::Look;
use super::words::{ascii, wrap};
use crate::base::view::View;

/// Draws the placeholder for a page or a channel that does not exist at present.
pub(crate) fn waiting(look: &Look, grid: Grid, view: &View) -> Frame {
    let view = view.to_string();
    let (kind, name) = view.split_once('/').unwrap_or(("view", &view));
    let before = format!("Waiting for the {kind}");
    notice(
        look,
        grid,
        "waiting",
        [&before, &ascii(name), "It is shown as soon as it comes"],
    )
}

/// Draws a screen that is empty but for the status line that will be added.
pub(crate) fn blank(look: &Look, grid: Grid) -> Frame {
    let mut frame = Frame::EMPTY;
    look.canvas(&mut frame, grid);
    frame
}

/// Draws the placeholder for a game on a screen that is too small.
pub(crate) fn no_games(look: &Look, grid: Grid) -> Frame {
    notice(
        look,
        grid,
        "",
        ["The games need a screen of", &Grid::FULL.to_string(), ""],
    )
}

/// Draws a name between two remarks. The second is left out if there is no room.
fn notice(look: &Look, grid: Grid, place: &str, [before, name, after]: [&str; 3]) -> Frame {
    let mut frame = Frame::EMPTY;
    let mut canvas = look.canvas(&mut frame, grid);
    canvas.title(
        &look.printable_title(),
        if grid.columns() < 24 { "" } else { place },
    );
    let paragraph = |text, color| {
        let lines = wrap(text, grid.columns() - 2).into_iter().take(4);
        lines.chain([String::new()]).map(move |line| (line, color))
    };
    let mut lines = Vec::from_iter(paragraph(before, MUTED).chain(paragraph(name, STRONG)));
    if lines.len() + paragraph(after, MUTED).count() <= canvas.end_row {
        lines.extend(paragraph(after, MUTED));
    }
    let first = (canvas.end_row.saturating_sub(lines.len()) / 2).max(1);
    for (row, (line, color)) in (first..canvas.end_row).zip(lines) {
        canvas.write_centered(row, &line, color);
    }
    frame
}
