//! What stands in for a page or a channel that does not exist now.

use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::text::write_centered;
use blockgauge_gauges::widgets::Thickness;

use super::Look;
use super::canvas::Canvas;
use super::theme::{MUTED, STRONG};
use super::words::{ascii, wrap};
use crate::base::view::View;

const NAME_ROWS: usize = 4;

pub(crate) fn waiting(look: &Look, view: &View) -> Frame {
    let mut canvas = Canvas::new(look, Thickness::Slim);
    canvas.title(look.title.as_deref().unwrap_or("Blockgauge"), "waiting");
    let view = view.to_string();
    let (kind, name) = view.split_once('/').unwrap_or(("view", &view));
    let mut name = wrap(&ascii(name), COLUMNS - 2);
    name.truncate(NAME_ROWS);
    let frame = &mut canvas.frame;
    write_centered(frame, 9, &format!("Waiting for the {kind}"), MUTED);
    for (row, line) in (11..).zip(&name) {
        write_centered(frame, row, line, STRONG);
    }
    write_centered(
        frame,
        12 + name.len(),
        "It is shown as soon as it comes",
        MUTED,
    );
    canvas.frame
}
