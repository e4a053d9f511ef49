//! Trends at a column a pixel, drawn into glyphs that are defined for each frame.

mod lane;
mod page;
mod shapes;
mod sheet;
mod stroke;

use std::time::Duration;

use blockgauge_gauges::frame::CELL;
use blockgauge_gauges::page::Canvas;
use blockgauge_gauges::theme::{MUTED, STRONG};
use blockgauge_gauges::widgets::Icon;

pub(super) use lane::Lane;
pub(super) use page::most_traces;
pub(crate) use page::trend_page;
pub(super) use sheet::Sheet;

use super::Local;
use super::words::number;
use crate::model::bench::{TRACE_COLUMNS, TRIGGER_COLUMN};

/// The time axis of a trend that moves, with `middle` in the place of its half-way time.
pub(super) fn live_axis(canvas: &mut Canvas, row: usize, span: Duration, middle: Option<&str>) {
    let (columns, start) = (canvas.columns(), format!("-{}", length(span)));
    let half = format!("-{}", length(span / 2));
    let fits = |text: &str| 2 * (start.len() + 2) + text.len() <= columns;
    match middle {
        Some(middle) if !fits(middle) => return canvas.write_centered(row, middle, MUTED),
        Some(middle) => canvas.write_centered(row, middle, MUTED),
        None if fits(&half) => canvas.write_centered(row, &half, MUTED),
        None => {}
    }
    canvas.write(0, row, &start, MUTED);
    canvas.write_right(columns, row, "now", MUTED);
}

/// The pixel column of a trigger's moment.
fn trigger_x(canvas: &Canvas) -> usize {
    TRIGGER_COLUMN * canvas.grid.width() / TRACE_COLUMNS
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
    let (before, after) = (
        format!("-{}", length(before)),
        format!("+{}", length(span - before)),
    );
    let (columns, column) = (canvas.columns(), trigger_x(canvas) / CELL);
    let held = format!("HELD {}", local.clock(time));
    // That the picture is held matters more than its times.
    let end = if column + 2 + held.len() <= columns {
        if before.len() <= column {
            canvas.write(0, row, &before, MUTED);
        }
        canvas.icon(column, row, Icon::Up, STRONG);
        canvas.write(column + 2, row, &held, STRONG)
    } else {
        canvas.write(0, row, &held, STRONG)
    };
    if end + after.len() < columns {
        canvas.write_right(columns, row, &after, MUTED);
    }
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
