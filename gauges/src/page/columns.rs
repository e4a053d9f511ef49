//! Draws the gauges of the column style: vertical bars side by side, each with a short tag under it, and below them a
//! table of their labels and readouts. The lowest and the highest bar are brighter.

use heapless::Vec;

use super::column_table::{self, Table, most_across};
use super::view::GaugeView;
use super::{Canvas, labels};
use crate::Grid;
use crate::frame::{CELL, COLUMNS, ROWS};
use crate::text::width;
use crate::theme::{MUTED, STRONG, TEXT};
use crate::widgets::{Area, Scale, readout};

const MOST: usize = COLUMNS / 2;
const TAG_ROWS: usize = 2;
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRST";

/// Returns the most columns that fit on a page. Each needs one cell, and one more as a gap.
pub(super) fn most(grid: Grid) -> usize {
    grid.columns() / 2
}

/// Returns the fewest rows that the tags and the table of `count` columns need.
pub(super) fn foot_rows(count: usize, grid: Grid) -> usize {
    TAG_ROWS + count.div_ceil(most_across(grid))
}

/// Draws `views`, of which there must be no more than [`most`], in `area`. Returns the area of each bar.
pub(super) fn draw<'a>(
    canvas: &mut Canvas,
    views: impl Iterator<Item = &'a GaugeView<'a>>,
    area: Area,
) -> Vec<Area, MOST> {
    let (views, grid): (Vec<_, MOST>, _) = (views.collect(), canvas.grid);
    let whole: Vec<&str, MOST> = views.iter().map(|view| view.gauge.label).collect();
    let short = labels::differences(&whole);
    let table = Table::new(&views, &short, area.height - TAG_ROWS, grid);
    let height = area.height - TAG_ROWS - table.height();
    let scale = views[0].scale;
    let plot = area.with_rows(area.row, height);
    let mut marks = axis_marks(scale, plot);
    let mut axis = marks
        .iter()
        .map(|(_, label)| label.len() + 1)
        .max()
        .unwrap_or(0);
    if axis + 2 * views.len() > area.width || views.iter().any(|view| view.scale != scale) {
        (marks, axis) = (Vec::new(), 0);
    }
    let pitch = (area.width - axis) / views.len();
    let thickness = (pitch * 2 / 3).clamp(1, 6);
    let left = axis + (area.width - axis - pitch * views.len()) / 2;

    for (row, label) in &marks {
        canvas.write_right(left - 1, *row, label, MUTED);
    }

    let extremes = column_table::extremes(&views);
    let (tags, lettered) = tags(&whole, pitch, area.width);
    let staggered = tags.iter().any(|tag| width(tag) >= pitch);
    let bar_column = |index: usize| left + index * pitch + (pitch - thickness) / 2;
    let centres = (0..tags.len()).map(|index| 2 * bar_column(index) + thickness + 1);
    let tag_columns = tag_columns(&tags, centres, if staggered { 2 } else { 1 }, area.width);
    let mut bars = Vec::new();
    for (index, (view, tag)) in views.iter().zip(&tags).enumerate() {
        let slot = area.with_columns(left + index * pitch, pitch);
        let bar = plot.with_columns(bar_column(index), thickness);
        let is_extreme = extremes.is_some_and(|ends| ends.contains(&index));
        let mut meter = view.meter();
        if is_extreme && view.color == STRONG {
            meter.inks.bar = TEXT;
        }
        meter.draw_upright(canvas.frame, &mut canvas.kit, bar);
        let row = area.row + height + usize::from(staggered && index % 2 == 1);
        let color = match view.color {
            STRONG if !is_extreme => MUTED,
            color => color,
        };
        canvas.write(tag_columns[index], row, tag, color);
        let _ = bars.push(slot.with_rows(area.row, height + 1));
    }

    table.draw(canvas, area, &whole, &tags, lettered);
    bars
}

/// Returns the tag for each bar: its label if all fit, or else the part that differs, or else a letter. The flag is set
/// for letters, which the table must then explain.
fn tags<'a>(labels: &[&'a str], pitch: usize, cells: usize) -> (Vec<&'a str, MOST>, bool) {
    let fit = |tags: &[&str], cells: usize| tags.iter().all(|tag| width(tag) <= cells);
    let differences = labels::differences(labels);
    if fit(labels, pitch - 1) {
        (labels.iter().copied().collect(), false)
    } else if fit(&differences, (2 * pitch - 1).min(pitch + 1).min(cells)) {
        (differences.iter().copied().collect(), false)
    } else {
        (
            (0..labels.len()).map(|at| &LETTERS[at..=at]).collect(),
            true,
        )
    }
}

/// Returns the first column of each tag. A tag is centred on its entry of `centres`, given in half cells, and then
/// moved to stay on the screen and clear of its neighbours in the same row.
fn tag_columns(
    tags: &[&str],
    centres: impl Iterator<Item = usize>,
    rows: usize,
    cells: usize,
) -> Vec<usize, MOST> {
    let centred = |(centre, tag): (usize, &&str)| centre.saturating_sub(width(tag)) / 2;
    let mut columns = Vec::<_, MOST>::from_iter(centres.zip(tags).map(centred));
    for index in rows..tags.len() {
        let before = index - rows;
        columns[index] = columns[index].max(columns[before] + width(tags[before]) + 1);
    }
    for index in (0..tags.len()).rev() {
        let next = columns.get(index + rows);
        let end = next.map_or(cells, |next| next.saturating_sub(1));
        columns[index] = columns[index].min(end.saturating_sub(width(tags[index])));
    }
    columns
}

/// Returns the labels of the vertical axis for `scale` in `room`, each with its row.
fn axis_marks(scale: Scale, room: Area) -> Vec<(usize, readout::Digits), { ROWS / 2 + 1 }> {
    let scale = scale.with_zero_on_edge(room.height);
    let ticks = scale.ticks();
    let every = (ticks.len() + 1).div_ceil((room.height / 2).max(1));
    let mut labels: Vec<(usize, readout::Digits), { ROWS / 2 + 1 }> = Vec::new();
    for &value in [scale.max(), scale.min()]
        .iter()
        .chain(ticks.iter().filter(|tick| **tick == 0.0))
        .chain(ticks.iter().skip(every - 1).step_by(every))
    {
        let row = room.rows().end
            - 1
            - (scale.pixel(value, room.height * CELL) / CELL).min(room.height - 1);
        if labels.iter().all(|(taken, _)| taken.abs_diff(row) > 1) {
            let _ = labels.push((row, readout::tick(value, scale)));
        }
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_what_sets_a_label_apart() {
        let (tags, lettered) = tags(&["cell.1.v", "cell.10.v", "cell.11.v"], 2, COLUMNS);
        assert_eq!((&tags[..], lettered), (&["1", "10", "11"][..], false));
    }

    #[test]
    fn the_widest_tags_of_a_full_page_stay_apart_and_on_the_screen() {
        let tags = ["040"; MOST];
        let columns = tag_columns(&tags, (0..MOST).map(|index| 4 * index + 2), 2, COLUMNS);
        assert!(
            columns.windows(3).all(|it| it[2] > it[0] + 3),
            "{columns:?}"
        );
        assert!(columns[MOST - 1] + 3 <= COLUMNS);
    }
}
