//! Draws a gauge's heading with the readout in large digits, either under the label or beside it.

use super::heads::{BADGE_ROOM, readout};
use super::view::{GaugeView, Reading};
use super::{Canvas, Style, badges, enlarged_width};
use crate::frame::CELL;
use crate::text::{self, clip, width};
use crate::theme::{BACKGROUND, MUTED, TEXT};
use crate::widgets::readout::LEAST_WIDTH;
use crate::widgets::{Area, DigitSize, LargeDigits};

/// Returns the most cells that the large readout of `view` takes anywhere in its range, without its unit.
pub(super) fn readout_width(view: &GaugeView, size: DigitSize) -> usize {
    let ends = [view.scale.min(), view.scale.max()];
    match view.style {
        Style::Lamp => size.rows() + 1 + view.widest,
        _ => ends
            .map(|end| size.width(&view.format.write(end, view.widest)))
            .into_iter()
            .fold(view.widest, usize::max),
    }
}

/// Draws a large readout in `area`: right-aligned for a bar, and otherwise left-aligned under its label. The last
/// `unit_room` cells are for the unit.
///
/// Returns the readout's first column. A readout that cannot be shown large is written in normal text.
fn large_readout(
    canvas: &mut Canvas,
    view: &GaugeView,
    digits: LargeDigits,
    area: Area,
    unit_room: usize,
) -> usize {
    let size = digits.size();
    let (end, foot) = (area.columns().end - unit_room, area.row + digits.baseline());
    let mut room = area.width - unit_room;

    if view.style == Style::Lamp {
        lamp(canvas, view, area.with_columns(area.column, size.rows()));
        room = room.saturating_sub(size.rows() + 1);
    }
    let end_of = |cells: usize| {
        if view.style == Style::Bar {
            end
        } else {
            end - room + cells
        }
    };
    let mut readings = (LEAST_WIDTH..=view.widest.max(10))
        .rev()
        .map(|cells| view.reading(cells));
    match readings
        .find(|reading| matches!(reading, Reading::Word(_)) || size.width(reading.text()) <= room)
    {
        Some(Reading::Number(number)) => {
            let field = size.width(&number).max(readout_width(view, size)).min(room);
            let end = end_of(field);
            let column = end - size.width(&number);
            digits.write(canvas.frame, column, area.row, &number, view.color);
            canvas.write(end + 1, foot, &view.unit(unit_room), MUTED);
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
                    view.color,
                ) {
                    return column;
                }
            }
        }
        None => {}
    }
    readout(
        canvas,
        view,
        end_of(width(view.reading(room).text()).min(room)) + unit_room,
        foot,
        room,
        unit_room,
    )
}

/// Draws a large lamp: a square with round corners that is filled when on, and an outline when off.
fn lamp(canvas: &mut Canvas, view: &GaugeView, area: Area) {
    let area = area.with_rows(area.row, area.width);
    let side = area.width * CELL;
    // The squared distance along one axis, in half pixels, from the square that is left when the rounded rim is
    // removed.
    let beyond = |at: usize| {
        (2 * CELL)
            .saturating_sub(2 * at.min(side - 1 - at) + 1)
            .pow(2)
    };
    let inner = if view.is_lit() { 0 } else { 10 * 10 };
    if !canvas.picture(area, view.lamp_color(), &|x, y| {
        (inner..=14 * 14).contains(&(beyond(x) + beyond(y)))
    }) {
        canvas.icon(area.column, area.row, view.lamp_icon(), view.lamp_color());
    }
}

/// Writes the readout as invisible text, in the background's colour, so that a large readout can be found in the
/// screen's text. It goes between `column` and `end`, or else into the row of `spare` if that is empty.
fn caption(
    canvas: &mut Canvas,
    view: &GaugeView,
    (column, end): (usize, usize),
    row: usize,
    spare: Area,
) {
    let text = match view.reading(view.widest.max(10)) {
        Reading::Number(number) if view.unit_cells > 0 => {
            text::format(format_args!("{number} {}", view.unit(usize::MAX)))
        }
        reading => text::collect(reading.text().chars()),
    };
    if column + width(&text) <= end {
        canvas.write_right(end, row, &text, BACKGROUND);
    } else if canvas.is_blank(spare) {
        canvas.write_right(
            spare.columns().end,
            spare.row,
            &clip(&text, spare.width),
            BACKGROUND,
        );
    }
}

/// Draws the label and badges in the first row of `area`, and the large readout under them.
pub(super) fn stacked(
    canvas: &mut Canvas,
    view: &GaugeView,
    label: &str,
    digits: LargeDigits,
    area: Area,
    unit_room: usize,
) {
    let end = area.columns().end;
    let above = area.with_rows(area.row - 1, 1);
    let badges = view.badges(canvas.blink);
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
            &badges,
        );
        if canvas.is_blank(above) {
            let column = canvas.write(area.column, above.row, label, BACKGROUND) + 1;
            caption(canvas, view, (column, end), above.row, above);
        }
    } else {
        let column = canvas.write(area.column, area.row, label, TEXT) + 1;
        let column = badges::draw(canvas, column, end, area.row, &badges);
        caption(canvas, view, (column, end), area.row, above);
    }
    let rows = digits.size().rows();
    let below = area.with_rows(area.rows().end - rows, rows);
    large_readout(canvas, view, digits, below, unit_room);
}

/// Draws the badges over the label at the left of `area`, and the large readout at its right.
pub(super) fn beside(
    canvas: &mut Canvas,
    view: &GaugeView,
    label: &str,
    digits: LargeDigits,
    area: Area,
    unit_room: usize,
) {
    let foot = area.row + digits.baseline();
    let column = canvas.write(area.column, foot, label, TEXT) + 1;
    let badges = view.badges(canvas.blink);
    let left = column.max(BADGE_ROOM + 1);
    let right = area.with_columns(left, area.columns().end - left);
    let start = large_readout(canvas, view, digits, right, unit_room);
    let (end, above) = (start.saturating_sub(1), area.with_rows(area.row - 1, 1));
    badges::draw(canvas, area.column, end, foot - 1, &badges);
    caption(canvas, view, (column, end), foot, above);
}
