//! Shares a page's rows among its gauges, as roomily as they allow.

use blockgauge_gauges::frame::COLUMNS;
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::{Area, DigitSize, Thickness};

use super::dial::{Dial, unit_cells};
use super::{columns, heads, large};
use crate::model::config::Style;

/// The fewest rows that upright bars are given.
pub(super) const LEAST_COLUMN_ROWS: usize = 5;
/// The cells that a label beside large digits may count on.
const LEAST_LABEL: usize = 14;

/// How much room each gauge has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Density {
    pub digits: Option<DigitSize>,
    /// The rows of label and readout; none if they share the bar's row.
    pub head_rows: usize,
    pub bar_rows: usize,
    pub has_scale: bool,
    /// Empty rows between gauges.
    gap: usize,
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
    }
}

/// The roomiest first.
const DENSITIES: [Density; 11] = [
    density(Some(DigitSize::Huge), 11, 5, true, 1),
    density(Some(DigitSize::Large), 6, 3, true, 1),
    density(Some(DigitSize::Large), 6, 2, true, 1),
    density(Some(DigitSize::Medium), 3, 2, true, 1),
    density(Some(DigitSize::Small), 2, 1, true, 1),
    density(None, 1, 2, true, 1),
    density(None, 1, 1, true, 1),
    density(None, 1, 1, false, 1),
    density(None, 1, 1, false, 0),
    density(None, 0, 1, false, 1),
    density(None, 0, 1, false, 0),
];

impl Density {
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
        self.digits >= Some(DigitSize::Large)
    }
}

/// Gauges that share some rows, by their places on the page.
#[derive(Debug)]
pub(super) enum Block {
    Bar(usize),
    /// One number or lamp, or two side by side.
    Tiles(Vec<usize>),
    Columns(Vec<usize>),
}

/// Where everything on a page goes.
pub(super) struct Layout {
    pub density: Density,
    /// The cells that large readouts keep for their units.
    pub unit_room: usize,
    pub blocks: Vec<(Block, Area)>,
    /// The row after the last that is used.
    pub end_row: usize,
}

/// The place `index` of `across` that share a row.
pub(super) fn slot(index: usize, across: usize) -> Area {
    let width = if across == 1 {
        COLUMNS
    } else {
        COLUMNS / 2 - 1
    };
    Area {
        column: index * (COLUMNS - width),
        row: 0,
        width,
        height: 1,
    }
}

/// The roomiest layout of `dials` under the title and above `end_row`, if any fits.
pub(super) fn fit(dials: &[Dial], end_row: usize) -> Option<Layout> {
    let unit_room = dials
        .iter()
        .map(|dial| unit_cells(&dial.unit))
        .max()
        .unwrap_or(0);
    DENSITIES
        .into_iter()
        .find_map(|density| arrange(dials, density, unit_room, end_row))
}

fn arrange(dials: &[Dial], density: Density, unit_room: usize, end_row: usize) -> Option<Layout> {
    let blocks = blocks(dials, |dial| dials.len() > 2 && fits_half(dial, density));
    let has_columns = blocks
        .iter()
        .any(|block| matches!(block, Block::Columns(_)));
    let is_densest = Some(&density) == DENSITIES.last();
    let height = |block: &Block| match block {
        Block::Bar(_) => density.head_rows + density.bar_rows + usize::from(density.has_scale),
        Block::Tiles(_) if density.is_stacked() => density.head_rows,
        Block::Tiles(_) => 1 + density.digits.map_or(0, DigitSize::rows),
        Block::Columns(members) => {
            columns::foot_rows(members.len()) + if is_densest { LEAST_COLUMN_ROWS } else { 9 }
        }
    };
    // Hidden captions need the empty row over large digits.
    let top_gap = usize::from(density.digits.is_some());
    let needed = blocks.iter().map(height).sum::<usize>()
        + density.gap * blocks.len().saturating_sub(1)
        + top_gap;
    let mut spare = (end_row - 1).checked_sub(needed)?;
    if density.digits.is_some_and(|size| {
        !dials
            .iter()
            .all(|dial| fits_whole(dial, density, size, unit_room))
    }) {
        return None;
    }

    let mut take = |rows: usize| spare.checked_sub(rows).map(|left| spare = left).is_some();
    let mut row = 1 + top_gap + usize::from(top_gap == 0 && take(1));
    // Spare rows go between the gauges, or else to the upright bars, less a margin around them.
    let is_airy = !has_columns && density.gap > 0 && density.head_rows > 0 && take(blocks.len());
    let gap = density.gap + usize::from(is_airy);
    let last = blocks.len().saturating_sub(1);
    let margins = has_columns && take(if gap == 0 && last > 0 { 2 } else { 1 }) && gap == 0;
    let mut placed = Vec::with_capacity(blocks.len());
    for (index, block) in blocks.into_iter().enumerate() {
        let is_columns = matches!(block, Block::Columns(_));
        row += usize::from(is_columns && margins && index > 0);
        let area = Area {
            column: 0,
            row,
            width: COLUMNS,
            height: height(&block) + if is_columns { spare } else { 0 },
        };
        row += area.height
            + if index < last {
                gap + usize::from(is_columns && margins)
            } else {
                0
            };
        placed.push((block, area));
    }
    Some(Layout {
        density,
        unit_room,
        blocks: placed,
        end_row: row,
    })
}

/// All the columns stand together, where the first of them would.
fn blocks(dials: &[Dial], may_pair: impl Fn(&Dial) -> bool) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (index, dial) in dials.iter().enumerate() {
        let joined = match dial.style {
            Style::Bar => None,
            Style::Column => blocks.iter_mut().find_map(|block| match block {
                Block::Columns(members) => Some(members),
                _ => None,
            }),
            Style::Number | Style::Lamp => match blocks.last_mut() {
                Some(Block::Tiles(pair))
                    if pair.len() == 1 && may_pair(&dials[pair[0]]) && may_pair(dial) =>
                {
                    Some(pair)
                }
                _ => None,
            },
        };
        match (joined, dial.style) {
            (Some(members), _) => members.push(index),
            (None, Style::Bar) => blocks.push(Block::Bar(index)),
            (None, Style::Column) => blocks.push(Block::Columns(vec![index])),
            (None, Style::Number | Style::Lamp) => blocks.push(Block::Tiles(vec![index])),
        }
    }
    blocks
}

fn fits_half(dial: &Dial, density: Density) -> bool {
    let cells = slot(0, 2).width;
    match density.digits {
        Some(size) => {
            width(&dial.label) + 3 <= cells
                && large::readout_width(dial, size) + unit_cells(&dial.unit) <= cells
        }
        None => width(&dial.label) <= heads::label_room(dial, cells),
    }
}

fn fits_whole(dial: &Dial, density: Density, size: DigitSize, unit_room: usize) -> bool {
    let label = match dial.style {
        Style::Column => return true,
        Style::Bar if !density.is_stacked() => width(&dial.label).clamp(6, LEAST_LABEL) + 1,
        _ => 0,
    };
    label + large::readout_width(dial, size) + unit_room <= COLUMNS
}
