//! The table of readouts under a page's vertical bars.
//!
//! What many labels share, as `Cell_Voltage_1` to `Cell_Voltage_16` do, is written once in a heading, with the unit
//! and which bars are the lowest and the highest. The entries are then short, and leave more rows for the bars.

use super::view::GaugeView;
use super::{Canvas, canvas, heads, labels};
use crate::font::ELLIPSIS;
use crate::text::{self, Line, width};
use crate::theme::TEXT;
use crate::widgets::Area;
use crate::{Grid, Quality};

/// The fewest rows that vertical bars are given.
pub(super) const LEAST_COLUMN_ROWS: usize = 5;

/// Fewer bars than this keep their whole labels, if those fit.
const MANY: usize = 7;
/// Labels keep a shared part that is shorter than this, such as the `t` of `t1`.
const LEAST_SHARED: usize = 3;
/// A bar's tag may be a letter if its short label is longer than this. The letter then stands before the entry.
const LONGEST_TAG: usize = 3;
/// The cells that a short entry keeps for icons between its label and its number.
const ICON_CELLS: usize = 2;
/// The cells between two short entries, so that a number is nearer to its own label than to the next.
const GAP: usize = 3;

/// Returns the most entries with whole labels that fit in a row of the table.
pub(super) fn most_across(grid: Grid) -> usize {
    if grid.columns() >= 38 { 2 } else { 1 }
}

/// Returns the indexes of the lowest and the highest good value, if there are three or more on one scale and they differ.
pub(super) fn extremes(views: &[&GaugeView]) -> Option<[usize; 2]> {
    let is_alike =
        |view: &&GaugeView| (view.scale, view.gauge.unit) == (views[0].scale, views[0].gauge.unit);
    let good = views
        .iter()
        .enumerate()
        .filter(|(_, view)| view.gauge.quality == Quality::Good);
    let values =
        good.filter_map(|(index, view)| Some((view.gauge.readout.or(view.gauge.value)?, index)));
    let lowest = values
        .clone()
        .min_by(|one, other| one.0.total_cmp(&other.0))?;
    let highest = values.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (views.len() > 2 && views.iter().all(is_alike) && lowest.0 < highest.0)
        .then_some([lowest.1, highest.1])
}

pub(super) struct Table<'a> {
    views: &'a [&'a GaugeView<'a>],
    /// Their labels without the words that all have.
    short: &'a [&'a str],
    /// The entries in a row.
    across: usize,
    /// Whether the entries have the short labels, and the heading has the rest.
    is_short: bool,
    /// Whether the heading has the unit in place of the entries.
    shares_unit: bool,
    has_heading: bool,
}

impl<'a> Table<'a> {
    /// Lays out the table of `views`. It shares `room` rows with the bars.
    pub fn new(
        views: &'a [&'a GaugeView<'a>],
        short: &'a [&'a str],
        room: usize,
        grid: Grid,
    ) -> Self {
        let half = canvas::slot(0, 2, grid).width;
        let fit_in = |cells| {
            let fits =
                |view: &&GaugeView| width(view.gauge.label) <= heads::label_room(view, cells, grid);
            views.iter().all(fits)
        };
        let shares_unit = views
            .iter()
            .all(|view| view.gauge.unit == views[0].gauge.unit);
        let unit_cells = |view: &GaugeView| if shares_unit { 0 } else { view.unit_cells };
        let cells = |(view, label): (&&GaugeView, &&str)| {
            let letter = if width(label) > LONGEST_TAG { 2 } else { 0 };
            letter + width(label) + ICON_CELLS + view.widest.max("FAULT".len()) + unit_cells(view)
        };
        let widest = views.iter().zip(short).map(cells).max().unwrap_or(0);
        let may_pair = widest <= half;
        let across = ((grid.columns() + GAP) / (widest + GAP)).max(1 + usize::from(may_pair));
        let compact = Self {
            views,
            short,
            across: across.clamp(1, views.len()),
            is_short: true,
            shares_unit,
            has_heading: true,
        };
        let leaves_room = |table: &Self| table.height() + LEAST_COLUMN_ROWS <= room;
        let shares_words =
            views.len() > 1 && width(short[0]) + LEAST_SHARED <= width(views[0].gauge.label);
        if shares_words
            && (views.len() >= MANY || !fit_in(grid.columns()))
            && widest <= grid.columns()
            && leaves_room(&compact)
        {
            return compact;
        }
        // The table has one entry a row if labels need that, and the bars can spare the rows.
        let is_listed = views.len() == 1 || !fit_in(half) && room >= views.len() + 8;
        let whole = |has_heading| Self {
            views,
            short,
            across: if is_listed { 1 } else { most_across(grid) },
            is_short: false,
            shares_unit: false,
            has_heading,
        };
        whole(views.len() > 2 && leaves_room(&whole(true)))
    }

    fn entry_rows(&self) -> usize {
        self.views.len().div_ceil(self.across)
    }

    /// Returns the rows that it takes.
    pub fn height(&self) -> usize {
        usize::from(self.has_heading) + self.entry_rows()
    }

    /// Draws it in the last rows of `area`. `whole` are the labels, and `tags` what is written under the bars. If
    /// those are `lettered`, each entry begins with its letter.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        area: Area,
        whole: &[&str],
        tags: &[&str],
        lettered: bool,
    ) {
        let (short, grid, rows) = (self.short, canvas.grid, self.entry_rows());
        let first_row = area.rows().end - rows;
        if self.has_heading {
            self.draw_heading(canvas, first_row - 1, tags);
        }
        let across = self.views.len().div_ceil(rows);
        let slot = |index: usize| match across {
            ..=2 => canvas::slot(index, across, grid),
            _ => {
                let pitch = (grid.columns() + GAP) / across;
                area.with_columns(index * pitch, pitch - GAP)
            }
        };
        let indent = if lettered { 2 } else { 0 };
        let cells = slot(0).width - indent;
        let rooms = self
            .views
            .iter()
            .map(|view| heads::label_room(view, cells, grid));
        let room = rooms.min().unwrap_or(0);
        // Numbers are aligned at the right.
        let longest = short.iter().map(|label| width(label)).max();
        let longest = longest.filter(|&cells| cells <= LONGEST_TAG).unwrap_or(0);
        for (index, &view) in self.views.iter().enumerate() {
            let label = match self.is_short {
                true => text::format(format_args!("{:>longest$}", short[index])),
                false => labels::shorten(whole, index, room),
            };
            let entry = slot(index / rows).with_rows(first_row + index % rows, 1);
            if lettered {
                canvas.write(entry.column, entry.row, tags[index], TEXT);
            }
            let view = GaugeView {
                unit_cells: if self.shares_unit { 0 } else { view.unit_cells },
                ..*view
            };
            let line = entry.with_columns(entry.column + indent, cells);
            let has_leader = across == 1 || self.is_short && across == 2;
            heads::line(canvas, &view, &label, line, has_leader);
        }
    }

    /// Draws the shared words and unit, and the tags of the lowest and highest bar.
    fn draw_heading(&self, canvas: &mut Canvas, row: usize, tags: &[&str]) {
        let (first, short) = (self.views[0].gauge, self.short[0]);
        let unit: Line = match self.shares_unit && !first.unit.is_empty() {
            true => text::format(format_args!(" ({})", first.unit)),
            false => Line::new(),
        };
        // `short` is a slice of the label.
        let start = short.as_ptr() as usize - first.label.as_ptr() as usize;
        let (head, tail) = (&first.label[..start], &first.label[start + short.len()..]);
        let head = head.trim_end_matches(['.', '_']);
        let shared: Line = match self.is_short {
            true => text::format(format_args!("{head}{ELLIPSIS}{tail}")),
            false => Line::new(),
        };
        let least = width(&shared).min(5) + width(&unit);
        let ends = extremes(self.views).map(|ends| ends.map(|index| tags[index]));
        let forms = ends.into_iter().flat_map(|[low, high]| -> [Line; 2] {
            [
                text::format(format_args!("lowest {low}  highest {high}")),
                text::format(format_args!("min {low} max {high}")),
            ]
        });
        let fits = |right: &Line, left: usize| left + width(right) < canvas.columns();
        // The words are chosen for the widest tags, so that they do not change with the values.
        let widest = tags.iter().map(|tag| width(tag)).max().unwrap_or(0);
        let longest = "lowest   highest ".len() + 2 * widest;
        let is_roomy = width(&shared) + width(&unit) + longest < canvas.columns();
        let mut forms = forms.skip(usize::from(!is_roomy));
        let right = forms.find(|right| fits(right, least)).unwrap_or_default();
        let room = canvas
            .columns()
            .saturating_sub(width(&unit) + width(&right) + usize::from(!right.is_empty()));
        let left: Line = text::format(format_args!("{}{unit}", text::clip(&shared, room)));
        canvas.heading(row, &left, &right, TEXT);
    }
}
