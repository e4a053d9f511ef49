//! Trends at a column a pixel, drawn into glyphs that are defined for each frame.

mod lane;
mod page;
mod sheet;
mod stroke;

use std::time::Duration;

use blockgauge_gauges::frame::{CELL, COLUMNS};
use blockgauge_gauges::widgets::Icon;

pub(super) use lane::Lane;
pub(crate) use page::trend_page;
pub(super) use sheet::Sheet;

use super::Local;
use super::canvas::Canvas;
use super::theme::{MUTED, STRONG};
use super::words::number;
use crate::model::bench::{TRACE_COLUMNS, TRIGGER_COLUMN};

/// The time axis of a trend that moves, with `middle` in the place of its half-way time.
pub(super) fn live_axis(canvas: &mut Canvas, row: usize, span: Duration, middle: Option<&str>) {
    let half = format!("-{}", length(span / 2));
    let middle = middle.unwrap_or(&half);
    canvas.write(0, row, &format!("-{}", length(span)), MUTED);
    canvas.write((COLUMNS - middle.len()) / 2, row, middle, MUTED);
    canvas.write_right(COLUMNS, row, "now", MUTED);
}

/// The time axis of a picture that is held since `time`.
fn held_axis(
    canvas: &mut Canvas,
    row: usize,
    span: Duration,
    time: jiff::Timestamp,
    local: &Local,
) {
    let before = span * TRIGGER_COLUMN as u32 / TRACE_COLUMNS as u32;
    let column = TRIGGER_COLUMN / CELL;
    canvas.write(0, row, &format!("-{}", length(before)), MUTED);
    canvas.write_right(COLUMNS, row, &format!("+{}", length(span - before)), MUTED);
    canvas.icon(column, row, Icon::Up, STRONG);
    let held = format!("HELD {}", local.clock(time));
    canvas.write(column + 2, row, &held, STRONG);
}

fn length(time: Duration) -> String {
    let (unit, seconds) = match time.as_secs() {
        0 => ("ms", 1e-3),
        1..120 => ("s", 1.0),
        120..3600 => ("min", 60.0),
        3600..172_800 => ("h", 3600.0),
        _ => ("days", 86_400.0),
    };
    format!("{} {unit}", number(time.as_secs_f64() / seconds, 3))
}
