//! Draws a gauge's heading (its label, badges and readout) in normal text: either on a line of its own, or around a
//! short bar on a crowded page.

use super::view::{GaugeView, Reading};
use super::{Canvas, Style, badges};
use crate::Grid;
use crate::glyphs::grid;
use crate::text::{self, Line, clip, width};
use crate::theme::{FAINT, MUTED, STALE, TEXT};
use crate::widgets::readout::LEAST_WIDTH;
use crate::widgets::{Area, Icon};

/// The cells between a label and its readout that are kept for badges.
pub(super) const BADGE_ROOM: usize = 5;

/// How many badge icons a gauge shows however little room it has.
const ICONS: usize = 2;
const LEAST_LABEL: usize = 4;

/// Whether the screen is too narrow to keep [`BADGE_ROOM`] free between a label and its readout.
fn is_narrow(grid: Grid) -> bool {
    grid.columns() < 30
}

/// Returns the most cells that the unit and its leading space may take on a line of `cells`.
fn unit_room(view: &GaugeView, cells: usize) -> usize {
    let left = cells.saturating_sub(LEAST_LABEL + ICONS + number_room(view, cells));
    view.unit_cells.min(cells / 3).min(left)
}

fn number_room(view: &GaugeView, cells: usize) -> usize {
    view.widest.clamp(4, (cells / 3).max(LEAST_WIDTH))
}

/// Returns the cells that [`line`] leaves for the label.
pub(super) fn label_room(view: &GaugeView, cells: usize, grid: Grid) -> usize {
    let badges = if is_narrow(grid) {
        view.badges(true).len().clamp(1, ICONS)
    } else {
        BADGE_ROOM
    };
    let lamp = if view.style == Style::Lamp { 2 } else { 0 };
    cells
        .saturating_sub(lamp + badges + number_room(view, cells) + unit_room(view, cells))
        .max(1)
}

/// Writes the readout so that a unit of `unit_room` cells ends at `end`, and returns its first column.
pub(super) fn readout(
    canvas: &mut Canvas,
    view: &GaugeView,
    end: usize,
    row: usize,
    number_room: usize,
    unit_room: usize,
) -> usize {
    let reading = view.reading(number_room);
    if let Reading::Number(_) = reading {
        canvas.write(end + 1 - unit_room, row, &view.unit(unit_room), MUTED);
    }
    canvas.write_right(end - unit_room, row, reading.text(), view.color)
}

/// Draws the label, badges and readout in the first row of `area`. With `dotted`, a dotted leader fills the gap.
///
/// Returns the column after the label.
pub(super) fn line(
    canvas: &mut Canvas,
    view: &GaugeView,
    label: &str,
    area: Area,
    dotted: bool,
) -> usize {
    let mut column = area.column;
    if view.style == Style::Lamp {
        canvas.icon(column, area.row, view.lamp_icon(), view.lamp_color());
        column += 2;
    }

    let (end, unit_room) = (area.columns().end, unit_room(view, area.width));
    let number_room = number_room(view, area.width)
        .max((end - unit_room).saturating_sub(column + width(label) + 12));
    let start = readout(canvas, view, end, area.row, number_room, unit_room);
    let badges = view.badges(canvas.blink);
    // A readout that needs more room takes it from the label, and not from the badges.
    let room = start.saturating_sub(column + badges.len().clamp(1, ICONS));
    let label_end = canvas.write(column, area.row, &clip(label, room), TEXT);
    let (column, start) = if start > label_end + BADGE_ROOM {
        (label_end + 1, start - 1)
    } else {
        (label_end, start)
    };
    let column = badges::draw(canvas, column, start, area.row, &badges);
    if dotted && let Some(dots) = canvas.kit.define(canvas.frame, grid(0x44, 0x02)) {
        (column..start).for_each(|column| canvas.frame.put(column, area.row, dots, FAINT));
    }
    label_end
}

/// The widths of the label, number and unit in one-row gauges. They are common to a page, so that its rows line up.
#[derive(Clone, Copy)]
pub(super) struct RowWidths {
    pub label: usize,
    number: usize,
    unit: usize,
}

impl RowWidths {
    /// The fewest columns in which a gauge fits on one row.
    pub const LEAST_COLUMNS: usize = 28;

    pub fn of<'a>(views: impl Iterator<Item = &'a GaugeView<'a>> + Clone, columns: usize) -> Self {
        let most = |cells: fn(&GaugeView) -> usize| views.clone().map(cells).max().unwrap_or(0);
        // A number of over nine characters is written with an SI prefix instead, which leaves more room for the bars.
        let number = most(|view| {
            if view.widest > 9 && view.gauge.states.is_empty() {
                0
            } else {
                view.widest + 1
            }
        })
        .min(columns / 4)
        .max(LEAST_WIDTH);
        let unit = most(|view| view.unit_cells).min(columns / 5);
        let label = most(|view| width(view.gauge.label))
            .min(columns.saturating_sub(ICONS + columns / 4 + number + unit));
        Self {
            label,
            number,
            unit,
        }
    }
}

/// Draws a gauge's label, icons, bar and readout in one row.
pub(super) fn row(
    canvas: &mut Canvas,
    view: &GaugeView,
    label: &str,
    row: usize,
    widths: RowWidths,
) {
    let column = widths.label + ICONS;
    let end = canvas.columns() - widths.number - widths.unit;
    let bar = canvas.rows(row, 1).with_columns(column, end - column);
    canvas.write(0, row, label, TEXT);
    view.meter().draw(canvas.frame, &mut canvas.kit, bar);
    readout(
        canvas,
        view,
        canvas.columns(),
        row,
        widths.number - 1,
        widths.unit,
    );
    let badges = view.badges(canvas.blink);
    // The bar has its own arrows.
    let icons = || {
        badges
            .iter()
            .filter(|badge| !matches!(badge.icon, Icon::Left | Icon::Right))
            .take(ICONS)
    };
    for (column, badge) in (column - icons().count()..).zip(icons()) {
        canvas.icon(column, row, badge.icon, badge.color);
    }
    if let Some(stale) = badges.iter().find(|badge| badge.icon == Icon::Stale) {
        let age: &str = if bar.width >= 16 || stale.brief.is_empty() {
            &stale.word
        } else {
            &stale.brief
        };
        let age: Line = text::format(format_args!(" {age}"));
        canvas.write_right(bar.columns().end, row, &clip(&age, bar.width), STALE);
    }
}
