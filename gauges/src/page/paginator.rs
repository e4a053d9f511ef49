//! Pagination: decides where one page of gauges ends and the next begins.

use super::{Style, column_table, columns, layout};
use crate::Grid;

/// Fills pages greedily and in order, so that a new channel never moves an older one to another page.
#[derive(Clone, Copy, Debug)]
pub struct Paginator {
    grid: Grid,
    /// The rows that the page's gauges need, not counting vertical bars.
    lines: usize,
    upright: usize,
}

impl Paginator {
    /// Starts on an empty page.
    pub const fn new(grid: Grid) -> Self {
        Self {
            grid,
            lines: 0,
            upright: 0,
        }
    }

    /// Adds a gauge, and returns whether it had to begin a new page.
    pub fn add(&mut self, style: Style) -> bool {
        let is_full = !self.with(style).fits();
        *self = if is_full { Self::new(self.grid) } else { *self }.with(style);
        is_full
    }

    fn with(mut self, style: Style) -> Self {
        match style.on(self.grid) {
            Style::Bar => self.lines += layout::least_bar_rows(self.grid),
            Style::Column => self.upright += 1,
            Style::Number | Style::Lamp => self.lines += 1,
        }
        self
    }

    fn fits(self) -> bool {
        let block = match self.upright {
            0 => 0,
            count => column_table::LEAST_COLUMN_ROWS + columns::foot_rows(count, self.grid),
        };
        self.upright <= columns::most(self.grid) && self.lines + block < self.grid.host_row()
    }
}
