//! Upright bars side by side, with a table of their readouts underneath.

use blockgauge_gauges::frame::{CELL, COLUMNS};
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::{Area, Scale, readout};

use super::canvas::Canvas;
use super::dial::Dial;
use super::theme::{MUTED, STRONG, TEXT};
use super::{heads, labels, layout};

/// The most columns on a page: each needs a cell, and one beside it.
pub(super) const MOST: usize = COLUMNS / 2;

const TAG_ROWS: usize = 2;

/// The fewest rows under the bars of `count` columns: their tags, and the table.
pub(super) fn foot_rows(count: usize) -> usize {
    TAG_ROWS + count.div_ceil(2)
}

/// Draws `dials` in `area`, and returns where each one's bar stands.
pub(super) fn draw(canvas: &mut Canvas, dials: &[&Dial], area: Area) -> Vec<Area> {
    // The table has one entry a row if labels need that, and the bars can spare the rows.
    let fits_half =
        |dial: &&Dial| width(&dial.label) <= heads::label_room(dial, layout::slot(0, 2).width);
    let is_listed =
        dials.len() == 1 || !dials.iter().all(fits_half) && area.height >= dials.len() + 10;
    let across = if is_listed { 1 } else { 2 };
    let rows = dials.len().div_ceil(across);
    let height = area.height - TAG_ROWS - rows;
    let scale = dials[0].meter.scale;
    let mut marks = axis_marks(scale, Area { height, ..area });
    let mut axis = marks
        .iter()
        .map(|(_, label)| label.len() + 1)
        .max()
        .unwrap_or(0);
    if axis + 2 * dials.len() > COLUMNS || dials.iter().any(|dial| dial.meter.scale != scale) {
        (marks, axis) = (Vec::new(), 0);
    }
    let pitch = (COLUMNS - axis) / dials.len();
    let thickness = (pitch * 2 / 3).clamp(1, 6);
    let left = axis + (COLUMNS - axis - pitch * dials.len()) / 2;

    for (row, label) in &marks {
        canvas.write_right(left - 1, *row, label, MUTED);
    }

    let whole: Vec<&str> = dials.iter().map(|dial| dial.label.as_str()).collect();
    let (tags, lettered) = tags(&whole, pitch);
    let staggered = tags.iter().any(|tag| width(tag) >= pitch);
    let bar_column = |index: usize| left + index * pitch + (pitch - thickness) / 2;
    let centres = (0..tags.len()).map(|index| 2 * bar_column(index) + thickness + 1);
    let tag_columns = tag_columns(&tags, centres, if staggered { 2 } else { 1 });
    let mut bars = Vec::with_capacity(dials.len());
    for (index, (dial, tag)) in dials.iter().zip(&tags).enumerate() {
        let slot = Area {
            column: left + index * pitch,
            row: area.row,
            width: pitch,
            height,
        };
        let bar = Area {
            column: bar_column(index),
            width: thickness,
            ..slot
        };
        dial.meter
            .draw_upright(&mut canvas.frame, &mut canvas.kit, bar);
        let row = area.row + height + usize::from(staggered && index % 2 == 1);
        canvas.write(
            tag_columns[index],
            row,
            tag,
            if dial.color == STRONG {
                MUTED
            } else {
                dial.color
            },
        );
        bars.push(Area {
            height: height + 1,
            ..slot
        });
    }

    let indent = if lettered { 2 } else { 0 };
    let cells = layout::slot(0, across).width - indent;
    let room = dials
        .iter()
        .map(|dial| heads::label_room(dial, cells))
        .min()
        .unwrap_or(0);
    for (index, dial) in dials.iter().enumerate() {
        let label = labels::shorten(&whole, index, room);
        let entry = Area {
            row: area.rows().end - rows + index % rows,
            ..layout::slot(index / rows, across)
        };
        if lettered {
            canvas.write(entry.column, entry.row, &tags[index], TEXT);
        }
        heads::line(
            canvas,
            dial,
            &label,
            Area {
                column: entry.column + indent,
                width: cells,
                ..entry
            },
            across == 1,
        );
    }
    bars
}

/// What stands under each bar, and whether those are letters that the table has to explain.
fn tags(labels: &[&str], pitch: usize) -> (Vec<String>, bool) {
    let fit = |tags: &[&str], cells: usize| tags.iter().all(|tag| width(tag) <= cells);
    let differences = labels::differences(labels);
    if fit(labels, pitch - 1) {
        (labels.iter().map(ToString::to_string).collect(), false)
    } else if fit(&differences, (2 * pitch - 1).min(pitch + 1).min(COLUMNS)) {
        (differences.iter().map(ToString::to_string).collect(), false)
    } else {
        (('A'..).take(labels.len()).map(String::from).collect(), true)
    }
}

/// Where each tag begins: around its centre, given in half cells, but on the screen and apart from the next in its row.
fn tag_columns(tags: &[String], centres: impl Iterator<Item = usize>, rows: usize) -> Vec<usize> {
    let centred = |(centre, tag): (usize, &String)| centre.saturating_sub(width(tag)) / 2;
    let mut columns = Vec::from_iter(centres.zip(tags).map(centred));
    for index in rows..tags.len() {
        let before = index - rows;
        columns[index] = columns[index].max(columns[before] + width(&tags[before]) + 1);
    }
    for index in (0..tags.len()).rev() {
        let next = columns.get(index + rows);
        let end = next.map_or(COLUMNS, |next| next.saturating_sub(1));
        columns[index] = columns[index].min(end.saturating_sub(width(&tags[index])));
    }
    columns
}

/// The rows of `room` that `scale` is labelled in, and their labels.
fn axis_marks(scale: Scale, room: Area) -> Vec<(usize, readout::Digits)> {
    let scale = scale.with_zero_on_edge(room.height);
    let ticks = scale.ticks();
    let every = (ticks.len() + 1).div_ceil((room.height / 2).max(1));
    let mut labels: Vec<(usize, readout::Digits)> = Vec::new();
    for &value in [scale.max(), scale.min()]
        .iter()
        .chain(ticks.iter().filter(|tick| **tick == 0.0))
        .chain(ticks.iter().skip(every - 1).step_by(every))
    {
        let row = room.rows().end
            - 1
            - (scale.pixel(value, room.height * CELL) / CELL).min(room.height - 1);
        if labels.iter().all(|(taken, _)| taken.abs_diff(row) > 1) {
            labels.push((row, readout::tick(value, scale)));
        }
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_tags_of_a_full_page_stay_apart_and_on_the_screen() {
        let tags = Vec::from_iter((40..60).map(|number| format!("{number:03}")));
        let columns = tag_columns(&tags, (0..MOST).map(|index| 4 * index + 2), 2);
        assert!(
            columns.windows(3).all(|it| it[2] > it[0] + 3),
            "{columns:?}"
        );
        assert!(columns[MOST - 1] + 3 <= COLUMNS);
    }
}
