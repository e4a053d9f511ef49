//! A screen's size in cells. A frame always has 40 × 25, and a smaller screen shows only a part of it.

use core::{fmt, str::FromStr};

use crate::frame::{CELL, COLUMNS, ROWS};

/// The cells that a screen has, from 16 × 8 to 40 × 25. They are the top left corner of a frame.
///
/// ```
/// use blockgauge_gauges::Grid;
///
/// assert_eq!(Grid::fitting(240, 135), "30x16".parse().ok());
/// assert_eq!(Grid::fitting(800, 480), Some(Grid::FULL));
/// assert_eq!(Grid::fitting(128, 32), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    columns: u8,
    rows: u8,
}

impl Grid {
    /// The whole frame.
    pub const FULL: Self = Self {
        columns: COLUMNS as u8,
        rows: ROWS as u8,
    };
    /// A panel of 128 × 64 pixels.
    pub const SMALLEST: Self = Self {
        columns: 16,
        rows: 8,
    };

    /// Returns the grid of this size, or `None` if it is outside the limits.
    pub const fn new(columns: usize, rows: usize) -> Option<Self> {
        let is_enough = columns >= Self::SMALLEST.columns() && rows >= Self::SMALLEST.rows();
        if is_enough && columns <= COLUMNS && rows <= ROWS {
            Some(Self {
                columns: columns as u8,
                rows: rows as u8,
            })
        } else {
            None
        }
    }

    /// Returns the largest grid that fits in `width` × `height` pixels, or `None` if even the smallest does not.
    pub const fn fitting(width: usize, height: usize) -> Option<Self> {
        let (columns, rows) = (width / CELL, height / CELL);
        Self::new(
            if columns < COLUMNS { columns } else { COLUMNS },
            if rows < ROWS { rows } else { ROWS },
        )
    }

    /// Cells across.
    pub const fn columns(self) -> usize {
        self.columns as usize
    }

    /// Cells down.
    pub const fn rows(self) -> usize {
        self.rows as usize
    }

    /// Returns the bottom row, which shows status and alarms.
    pub const fn host_row(self) -> usize {
        self.rows() - 1
    }

    /// Pixels across.
    pub const fn width(self) -> usize {
        self.columns() * CELL
    }

    /// Pixels down.
    pub const fn height(self) -> usize {
        self.rows() * CELL
    }

    /// Whether it is the whole frame, which the games need.
    pub const fn is_full(self) -> bool {
        self.columns() == COLUMNS && self.rows() == ROWS
    }
}

impl Default for Grid {
    fn default() -> Self {
        Self::FULL
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.columns, self.rows)
    }
}

/// The error for a text that is not a valid [`Grid`] size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseGridError;

impl fmt::Display for ParseGridError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (least, most) = (Grid::SMALLEST, Grid::FULL);
        write!(out, "write COLUMNSxROWS in cells, from {least} to {most}")
    }
}

impl core::error::Error for ParseGridError {}

impl FromStr for Grid {
    type Err = ParseGridError;

    fn from_str(text: &str) -> Result<Self, ParseGridError> {
        text.split_once(['x', 'X', '×'])
            .and_then(|(columns, rows)| Self::new(columns.parse().ok()?, rows.parse().ok()?))
            .ok_or(ParseGridError)
    }
}
