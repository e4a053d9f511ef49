//! A gauge's label, badges and readout in small text: on one line, or around a short bar.

use blockgauge_gauges::frame::COLUMNS;
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::readout::LEAST_WIDTH;
use blockgauge_gauges::widgets::{Area, Icon};

use super::badges;
use super::canvas::Canvas;
use super::dial::{Dial, Reading, unit_cells};
use super::theme::{FAINT, MUTED, STALE, TEXT};
use super::words::clip;
use crate::model::config::Style;

/// The cells between a label and its readout that are kept for badges.
pub(super) const BADGE_ROOM: usize = 5;

/// The most cells that a unit takes on a line of `cells`, with its space.
fn unit_room(dial: &Dial, cells: usize) -> usize {
    unit_cells(&dial.unit).min(cells / 3)
}

fn number_room(dial: &Dial, cells: usize) -> usize {
    dial.widest.clamp(4, (cells / 3).max(LEAST_WIDTH))
}

/// The cells that [`line`] leaves for the label.
pub(super) fn label_room(dial: &Dial, cells: usize) -> usize {
    let lamp = if dial.style == Style::Lamp { 2 } else { 0 };
    cells
        .saturating_sub(lamp + BADGE_ROOM + number_room(dial, cells) + unit_room(dial, cells))
        .max(1)
}

/// Writes the readout so that a unit of `unit_room` cells ends at `end`, and returns its first column.
pub(super) fn readout(
    canvas: &mut Canvas,
    dial: &Dial,
    end: usize,
    row: usize,
    number_room: usize,
    unit_room: usize,
) -> usize {
    let reading = dial.reading(number_room);
    if let Reading::Number(_) = reading {
        canvas.write(
            end + 1 - unit_room,
            row,
            &clip(&dial.unit, unit_room.saturating_sub(1)),
            MUTED,
        );
    }
    canvas.write_right(end - unit_room, row, reading.text(), dial.color)
}

/// Label, badges and readout in the first row of `area`, joined by dots if it is `led`.
pub(super) fn line(canvas: &mut Canvas, dial: &Dial, label: &str, area: Area, led: bool) {
    let mut column = area.column;
    if dial.style == Style::Lamp {
        canvas.icon(
            column,
            area.row,
            if dial.is_lit() { Icon::On } else { Icon::Off },
            dial.lamp_color(),
        );
        column += 2;
    }
    column = canvas.write(column, area.row, label, TEXT);
    let (end, unit_room) = (area.columns().end, unit_room(dial, area.width));
    let number_room =
        number_room(dial, area.width).max((end - unit_room).saturating_sub(column + 12));
    let start = readout(canvas, dial, end, area.row, number_room, unit_room);
    let (column, start) = if start > column + BADGE_ROOM {
        (column + 1, start - 1)
    } else {
        (column, start)
    };
    let column = badges::draw(canvas, column, start, area.row, &dial.badges);
    if led && let Some(dots) = canvas.kit.define(&mut canvas.frame, grid(0x44, 0x02)) {
        (column..start).for_each(|column| canvas.frame.put(column, area.row, dots, FAINT));
    }
}

/// How the gauges of a crowded page share each row, so that their parts line up.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    pub label: usize,
    number: usize,
    unit: usize,
}

impl Shares {
    const ICONS: usize = 2;
    const LEAST_BAR: usize = 10;

    pub fn of<'a>(dials: impl Iterator<Item = &'a Dial<'a>> + Clone) -> Self {
        let most = |cells: fn(&Dial) -> usize| dials.clone().map(cells).max().unwrap_or(0);
        // Longer numbers take a prefix, which leaves more to the bars.
        let number = most(|dial| {
            if dial.widest > 9 && dial.gauge.settings.states.is_none() {
                0
            } else {
                dial.widest + 1
            }
        })
        .clamp(LEAST_WIDTH, 10);
        let unit = most(|dial| unit_cells(&dial.unit)).min(8);
        let label = most(|dial| width(&dial.label))
            .min(COLUMNS - Self::ICONS - Self::LEAST_BAR - number - unit);
        Self {
            label,
            number,
            unit,
        }
    }
}

/// Label, icons, bar and readout in one row.
pub(super) fn row(canvas: &mut Canvas, dial: &Dial, label: &str, row: usize, shares: Shares) {
    let column = shares.label + Shares::ICONS;
    let bar = Area {
        column,
        row,
        width: COLUMNS - column - shares.number - shares.unit,
        height: 1,
    };
    canvas.write(0, row, label, TEXT);
    dial.meter.draw(&mut canvas.frame, &mut canvas.kit, bar);
    readout(canvas, dial, COLUMNS, row, shares.number - 1, shares.unit);
    // The bar has its own arrows.
    let icons = || {
        dial.badges
            .iter()
            .filter(|badge| !matches!(badge.icon, Icon::Left | Icon::Right))
            .take(Shares::ICONS)
    };
    for (column, badge) in (column - icons().count()..).zip(icons()) {
        canvas.icon(column, row, badge.icon, badge.color);
    }
    if let Some(stale) = dial.badges.iter().find(|badge| badge.icon == Icon::Stale) {
        let text = if bar.width >= 16 || stale.brief.is_empty() {
            &stale.word
        } else {
            &stale.brief
        };
        canvas.write_right(bar.columns().end, row, &format!(" {text}"), STALE);
    }
}
