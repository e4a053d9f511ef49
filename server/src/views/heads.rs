//! A gauge's label, badges and readout: on one line, beside large digits, or around a short bar.

use blockgauge_gauges::frame::{CELL, COLUMNS};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::readout::LEAST_WIDTH;
use blockgauge_gauges::widgets::{Area, DigitSize, Icon, LargeDigits};

use super::badges;
use super::canvas::{Canvas, enlarged_width};
use super::dial::{Dial, Reading, unit_cells};
use super::theme::{BACKGROUND, FAINT, MUTED, STALE, TEXT};
use super::words::clip;
use crate::config::Style;

/// The cells between a label and its readout that are kept for badges.
const BADGE_ROOM: usize = 5;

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
fn readout(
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

/// The cells that the large readout of `dial` takes anywhere in its range, without its unit.
pub(super) fn large_width(dial: &Dial, size: DigitSize) -> usize {
    let ends = [dial.meter.scale.min(), dial.meter.scale.max()];
    match dial.style {
        Style::Lamp => size.rows() + 1 + dial.widest,
        _ => ends
            .map(|end| size.width(&dial.format.write(end, dial.widest)))
            .into_iter()
            .fold(dial.widest, usize::max),
    }
}

/// A large readout in `area`: at the right over a bar, and otherwise at the left, under its label.
/// The last `unit_room` cells are for the unit.
///
/// Returns its first column. What cannot be shown large is shown small.
pub(super) fn large(
    canvas: &mut Canvas,
    dial: &Dial,
    digits: LargeDigits,
    area: Area,
    unit_room: usize,
) -> usize {
    let size = digits.size();
    let (end, foot) = (area.columns().end - unit_room, area.row + digits.baseline());
    let mut room = area.width - unit_room;

    if dial.style == Style::Lamp {
        lamp(
            canvas,
            dial,
            Area {
                width: size.rows(),
                height: size.rows(),
                ..area
            },
        );
        room = room.saturating_sub(size.rows() + 1);
    }
    let end_of = |cells: usize| {
        if dial.style == Style::Bar {
            end
        } else {
            end - room + cells
        }
    };
    let mut readings = (LEAST_WIDTH..=dial.widest.max(10))
        .rev()
        .map(|cells| dial.reading(cells));
    match readings
        .find(|reading| matches!(reading, Reading::Word(_)) || size.width(reading.text()) <= room)
    {
        Some(Reading::Number(number)) => {
            let field = size.width(&number).max(large_width(dial, size)).min(room);
            let end = end_of(field);
            let column = end - size.width(&number);
            digits.write(&mut canvas.frame, column, area.row, &number, dial.color);
            canvas.write(
                end + 1,
                foot,
                &clip(&dial.unit, unit_room.saturating_sub(1)),
                MUTED,
            );
            return column;
        }
        Some(Reading::Word(word)) => {
            for times in [8, 4, 2]
                .into_iter()
                .filter(|&times| times <= size.rows() && enlarged_width(&word, times) <= room)
            {
                let column = end_of(enlarged_width(&word, times)) - enlarged_width(&word, times);
                if canvas.write_enlarged(
                    column,
                    area.row + size.rows() - times,
                    &word,
                    times,
                    dial.color,
                ) {
                    return column;
                }
            }
        }
        None => {}
    }
    readout(
        canvas,
        dial,
        end_of(width(dial.reading(room).text()).min(room)) + unit_room,
        foot,
        room,
        unit_room,
    )
}

/// A square with round corners: filled when it is on, and an outline when it is off.
fn lamp(canvas: &mut Canvas, dial: &Dial, area: Area) {
    let side = area.width * CELL;
    // In half pixels, from the nearest point of the square without its rim.
    let beyond = |at: usize| {
        (2 * CELL)
            .saturating_sub(2 * at.min(side - 1 - at) + 1)
            .pow(2)
    };
    let inner = if dial.is_lit() { 0 } else { 10 * 10 };
    if !canvas.picture(area, dial.lamp_color(), |x, y| {
        (inner..=14 * 14).contains(&(beyond(x) + beyond(y)))
    }) {
        canvas.icon(
            area.column,
            area.row,
            if dial.is_lit() { Icon::On } else { Icon::Off },
            dial.lamp_color(),
        );
    }
}

/// The readout as small text in the background's colour, which keeps a large one searchable in the
/// screen's text. It goes between `column` and `end`, or else into the empty row `spare_row`.
pub(super) fn caption(
    canvas: &mut Canvas,
    dial: &Dial,
    (column, end): (usize, usize),
    row: usize,
    spare: Area,
) {
    let text = match dial.reading(dial.widest.max(10)) {
        Reading::Number(number) if !dial.unit.is_empty() => format!("{number} {}", dial.unit),
        reading => reading.text().to_owned(),
    };
    if column + width(&text) <= end {
        canvas.write_right(end, row, &text, BACKGROUND);
    } else {
        canvas.write_right(
            spare.columns().end,
            spare.row,
            &clip(&text, spare.width),
            BACKGROUND,
        );
    }
}

/// The label and badges in the first row of `area`, and the large readout under them.
pub(super) fn stacked(
    canvas: &mut Canvas,
    dial: &Dial,
    label: &str,
    digits: LargeDigits,
    area: Area,
    unit_room: usize,
) {
    let end = area.columns().end;
    let above = Area {
        row: area.row - 1,
        ..area
    };
    let has_two_rows = area.height >= digits.size().rows() + 2;
    let doubled = enlarged_width(label, 2);
    if has_two_rows
        && doubled + 12 <= area.width
        && canvas.write_enlarged(area.column, area.row, label, 2, TEXT)
    {
        badges::draw(
            canvas,
            area.column + doubled + 1,
            end,
            area.row + 1,
            &dial.badges,
        );
        let column = canvas.write(area.column, above.row, label, BACKGROUND) + 1;
        caption(canvas, dial, (column, end), above.row, above);
    } else {
        let column = canvas.write(area.column, area.row, label, TEXT) + 1;
        let column = badges::draw(canvas, column, end, area.row, &dial.badges);
        caption(canvas, dial, (column, end), area.row, above);
    }
    large(
        canvas,
        dial,
        digits,
        Area {
            row: area.row + area.height - digits.size().rows(),
            ..area
        },
        unit_room,
    );
}

/// The badges over the label at the left of `area`, and the large readout at its right.
pub(super) fn beside(
    canvas: &mut Canvas,
    dial: &Dial,
    label: &str,
    digits: LargeDigits,
    area: Area,
    unit_room: usize,
) {
    let foot = area.row + digits.baseline();
    let column = canvas.write(area.column, foot, label, TEXT) + 1;
    let right = column.max(BADGE_ROOM + 1);
    let start = large(
        canvas,
        dial,
        digits,
        Area {
            column: right,
            width: area.columns().end - right,
            ..area
        },
        unit_room,
    );
    badges::draw(
        canvas,
        area.column,
        start.saturating_sub(1),
        foot - 1,
        &dial.badges,
    );
    caption(
        canvas,
        dial,
        (column, start.saturating_sub(1)),
        foot,
        Area {
            row: area.row - 1,
            ..area
        },
    );
}
