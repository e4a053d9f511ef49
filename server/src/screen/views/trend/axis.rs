//! The time axis under a trend.

use std::time::Duration;

use blockgauge_gauges::frame::CELL;
use blockgauge_gauges::page::Canvas;
use blockgauge_gauges::theme::{MUTED, STRONG};
use blockgauge_gauges::widgets::Icon;

use crate::model::bench::{TRACE_COLUMNS, TRIGGER_COLUMN};
use crate::screen::views::LocalTime;
use crate::screen::views::words::number;

/// Draws the time axis of a scrolling trend. `middle` replaces the label at its centre.
pub(in crate::screen::views) fn live_axis(
    canvas: &mut Canvas,
    row: usize,
    span: Duration,
    middle: Option<&str>,
) {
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

/// Returns the pixel column at which a trigger is shown.
pub(super) fn trigger_x(canvas: &Canvas) -> usize {
    TRIGGER_COLUMN * canvas.grid.width() / TRACE_COLUMNS
}

/// Draws the time axis of a chart that a trigger has held since `time`.
pub(super) fn held_axis(
    canvas: &mut Canvas,
    row: usize,
    span: Duration,
    time: jiff::Timestamp,
    local: &LocalTime,
) {
    let before = span * TRIGGER_COLUMN as u32 / TRACE_COLUMNS as u32;
    let (before, after) = (
        format!("-{}", length(before)),
        format!("+{}", length(span - before)),
    );
    let (columns, column) = (canvas.columns(), trigger_x(canvas) / CELL);
    let held = format!("HELD {}", local.clock(time));
    // If space is short, the HELD label takes priority over the axis labels.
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
