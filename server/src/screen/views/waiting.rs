//! Placeholder screens for a view that cannot be shown at present.

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::page::Canvas;
use blockgauge_gauges::theme::{MUTED, STRONG};

use super::words::{ascii, wrap};
use super::{Look, PageContext};
use crate::base::names::NamePattern;
use crate::base::view::View;

/// The most names that an empty page lists.
const MAX_AWAITED: usize = 6;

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

/// Draws a page that has no gauges, with the channels that would give it some.
pub(crate) fn empty_page(context: PageContext, awaited: &[NamePattern]) -> Frame {
    let names = Vec::from_iter(awaited.iter().take(MAX_AWAITED).map(NamePattern::to_string));
    let more = if awaited.len() > MAX_AWAITED {
        " and more"
    } else {
        ""
    };
    let before = if awaited.is_empty() {
        "No gauges to show"
    } else {
        "Waiting for"
    };
    let mut frame = Frame::EMPTY;
    let names = ascii(&(names.join(", ") + more));
    write_notice(
        context.canvas(&mut frame),
        context.grid,
        [before, &names, ""],
    );
    frame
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

fn notice(look: &Look, grid: Grid, place: &str, text: [&str; 3]) -> Frame {
    let mut frame = Frame::EMPTY;
    let mut canvas = look.canvas(&mut frame, grid);
    canvas.title(
        &look.printable_title(),
        if grid.columns() < 24 { "" } else { place },
    );
    write_notice(canvas, grid, text);
    frame
}

/// Writes a name between two remarks. The second is left out if there is no room.
fn write_notice(mut canvas: Canvas, grid: Grid, [before, name, after]: [&str; 3]) {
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
}
