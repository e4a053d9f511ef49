//! Chooses a page's layout. The densities are tried from the most spacious to the most compact, and the first in which
//! all gauges fit is used.

use heapless::Vec;

use super::canvas::slot;
use super::column_table::LEAST_COLUMN_ROWS;
use super::heads::{self, RowWidths};
use super::view::GaugeView;
use super::{Style, columns, large};
use crate::Grid;
use crate::frame::ROWS;
use crate::text::width;
use crate::widgets::readout::LEAST_WIDTH;
use crate::widgets::{Area, DigitSize, Thickness};

/// The cells that are reserved for a long label beside large digits.
const LEAST_LABEL: usize = 14;
/// The narrowest half row in which a number or a lamp may share its row with another.
const LEAST_HALF: usize = 14;

/// How much room each gauge has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Density {
    pub digits: Option<DigitSize>,
    /// The rows for the label and readout, or 0 if they share the bar's row.
    pub head_rows: usize,
    pub bar_rows: usize,
    pub has_scale: bool,
    /// Empty rows between gauges.
    gap: usize,
    /// Whether this density is used only on screens below the full size.
    is_for_small: bool,
}

const fn density(
    digits: Option<DigitSize>,
    head_rows: usize,
    bar_rows: usize,
    has_scale: bool,
    gap: usize,
) -> Density {
    Density {
        digits,
        head_rows,
        bar_rows,
        has_scale,
        gap,
        is_for_small: false,
    }
}

/// Every density, the most spacious first.
const DENSITIES: [Density; 19] = [
    density(Some(DigitSize::Huge), 11, 5, true, 1),
    density(Some(DigitSize::Large), 6, 3, true, 1),
    density(Some(DigitSize::Large), 6, 2, true, 1),
    density(Some(DigitSize::Large), 6, 1, true, 1).for_small(),
    density(Some(DigitSize::Medium), 3, 2, true, 1),
    density(Some(DigitSize::Medium), 4, 2, true, 1).for_small(),
    density(Some(DigitSize::Medium), 3, 1, true, 1).for_small(),
    density(Some(DigitSize::Medium), 4, 1, true, 1).for_small(),
    density(Some(DigitSize::Small), 2, 1, true, 1),
    density(Some(DigitSize::Small), 3, 1, true, 1).for_small(),
    density(Some(DigitSize::Small), 2, 1, false, 1).for_small(),
    density(Some(DigitSize::Small), 3, 1, false, 1).for_small(),
    density(None, 1, 2, true, 1),
    density(None, 1, 1, true, 1),
    density(Some(DigitSize::Small), 2, 1, false, 0).for_small(),
    density(None, 1, 1, false, 1),
    density(None, 1, 1, false, 0),
    density(None, 0, 1, false, 1),
    density(None, 0, 1, false, 0),
];

impl Density {
    const fn for_small(self) -> Self {
        Self {
            is_for_small: true,
            ..self
        }
    }

    fn suits(self, grid: Grid) -> bool {
        !(self.is_for_small && grid.is_full()) && self.head_rows + 1 >= least_bar_rows(grid)
    }

    fn bar_height(self) -> usize {
        self.head_rows + self.bar_rows + usize::from(self.has_scale)
    }

    pub fn thickness(self) -> Thickness {
        if self.gap == 0 || self.head_rows == 0 {
            Thickness::Slim
        } else if self.bar_rows == 1 {
            Thickness::Thick
        } else {
            Thickness::Tall
        }
    }

    /// Whether a bar's label stands over its large digits, and not beside them.
    pub fn is_stacked(self) -> bool {
        self.digits.is_some_and(|size| self.head_rows > size.rows())
    }
}

/// A group of gauges that occupies whole rows. Gauges are given by their index on the page.
#[derive(Debug)]
pub(super) enum Block {
    Bar(usize),
    /// One number or lamp, or two side by side.
    Tiles(Vec<usize, 2>),
    /// All the page's vertical bars, and how many they are.
    Columns(usize),
}

/// Where everything on a page goes.
pub(super) struct Layout {
    pub density: Density,
    /// The cells that large readouts keep for their units.
    pub unit_room: usize,
    pub blocks: Vec<(Block, Area), ROWS>,
    /// The row after the last that is used.
    pub end_row: usize,
}

/// Returns the rows that a bar needs in the most compact layout.
pub(super) fn least_bar_rows(grid: Grid) -> usize {
    if grid.columns() < RowWidths::LEAST_COLUMNS {
        2
    } else {
        1
    }
}

/// Returns the most spacious layout of `views` that fits under the title and above `end_row`, if any does.
pub(super) fn fit(views: &[GaugeView], grid: Grid, end_row: usize) -> Option<Layout> {
    let unit_room = views.iter().map(|view| view.unit_cells).max().unwrap_or(0);
    let densities = DENSITIES.iter().filter(|density| density.suits(grid));
    // The height of the bars alone rules out most densities, which is quicker than arranging the page.
    let bars = views.iter().filter(|view| view.style == Style::Bar).count();
    densities
        .filter(|density| bars * density.bar_height() < end_row)
        .find_map(|&density| arrange(views, density, unit_room, grid, end_row))
}

/// Lays the page out at one density, or returns `None` if it does not fit.
fn arrange(
    views: &[GaugeView],
    density: Density,
    unit_room: usize,
    grid: Grid,
    end_row: usize,
) -> Option<Layout> {
    let may_pair = |view: &GaugeView| views.len() > 2 && fits_half(view, density, grid);
    let blocks = blocks(views, may_pair, grid)?;
    let has_columns = blocks
        .iter()
        .any(|block| matches!(block, Block::Columns(_)));
    let is_densest = Some(&density) == DENSITIES.iter().rfind(|density| density.suits(grid));
    let height = |block: &Block| match block {
        Block::Bar(_) => density.bar_height(),
        Block::Tiles(_) if density.is_stacked() => density.head_rows,
        Block::Tiles(_) => 1 + density.digits.map_or(0, DigitSize::rows),
        Block::Columns(count) => {
            columns::foot_rows(*count, grid) + if is_densest { LEAST_COLUMN_ROWS } else { 9 }
        }
    };
    // The invisible copy of a large readout needs an empty row above the digits. A small screen does without it.
    let top_gap = usize::from(density.digits.is_some() && grid.is_full());
    let needed = blocks.iter().map(height).sum::<usize>()
        + density.gap * blocks.len().saturating_sub(1)
        + top_gap;
    let mut spare = (end_row - 1).checked_sub(needed)?;
    if density.digits.is_some_and(|size| {
        !views
            .iter()
            .all(|view| fits_whole(view, density, size, unit_room, grid))
    }) {
        return None;
    }

    let mut take = |rows: usize| spare.checked_sub(rows).map(|left| spare = left).is_some();
    let mut row = 1 + top_gap + usize::from(top_gap == 0 && take(1));
    // Spare rows widen the gaps between gauges. If there are vertical bars, they get the spare rows instead, less a
    // margin.
    let has_wide_gaps =
        !has_columns && density.gap > 0 && density.head_rows > 0 && take(blocks.len());
    let gap = density.gap + usize::from(has_wide_gaps);
    let last = blocks.len().saturating_sub(1);
    let margins = has_columns && take(if gap == 0 && last > 0 { 2 } else { 1 }) && gap == 0;
    let mut placed = Vec::new();
    for (index, block) in blocks.into_iter().enumerate() {
        let is_columns = matches!(block, Block::Columns(_));
        row += usize::from(is_columns && margins && index > 0);
        let area = Area {
            column: 0,
            row,
            width: grid.columns(),
            height: height(&block) + if is_columns { spare } else { 0 },
        };
        row += area.height
            + if index < last {
                gap + usize::from(is_columns && margins)
            } else {
                0
            };
        placed.push((block, area)).ok()?;
    }
    Some(Layout {
        density,
        unit_room,
        blocks: placed,
        end_row: row,
    })
}

/// Groups the gauges into blocks. All vertical bars form one block, at the position of the first of them.
fn blocks(
    views: &[GaugeView],
    may_pair: impl Fn(&GaugeView) -> bool,
    grid: Grid,
) -> Option<Vec<Block, ROWS>> {
    let is_column = |view: &GaugeView| view.style == Style::Column;
    let upright = views.iter().filter(|view| is_column(view)).count();
    let mut blocks = Vec::new();
    for (index, view) in views.iter().enumerate() {
        let block = match (view.style, blocks.last_mut()) {
            (Style::Bar, _) => Block::Bar(index),
            (Style::Column, _) if views[..index].iter().any(is_column) => continue,
            (Style::Column, _) => Block::Columns(upright),
            (_, Some(Block::Tiles(pair)))
                if !pair.is_full() && may_pair(&views[pair[0]]) && may_pair(view) =>
            {
                pair.push(index).ok()?;
                continue;
            }
            _ => Block::Tiles(Vec::from_array([index])),
        };
        blocks.push(block).ok()?;
    }
    (upright <= columns::most(grid)).then_some(blocks)
}

fn fits_half(view: &GaugeView, density: Density, grid: Grid) -> bool {
    let cells = slot(0, 2, grid).width;
    match density.digits {
        _ if cells < LEAST_HALF => false,
        Some(size) => {
            width(view.gauge.label) + 3 <= cells
                && large::readout_width(view, size) + view.unit_cells <= cells
        }
        None => width(view.gauge.label) <= heads::label_room(view, cells, grid),
    }
}

fn fits_whole(
    view: &GaugeView,
    density: Density,
    size: DigitSize,
    unit_room: usize,
    grid: Grid,
) -> bool {
    let label = match view.style {
        Style::Column => return true,
        Style::Bar if !density.is_stacked() => width(view.gauge.label).clamp(6, LEAST_LABEL) + 1,
        _ => 0,
    };
    label + large::readout_width(view, size).max(LEAST_WIDTH) + unit_room <= grid.columns()
}
