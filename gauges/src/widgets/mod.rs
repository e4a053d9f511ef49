//! The parts of a gauge: its scale and readout, bars and large digits.
//!
//! ```
//! use blockgauge_gauges::frame::Frame;
//! use blockgauge_gauges::widgets::{Area, GlyphPool, Meter, Scale, Thickness};
//!
//! let mut frame = Frame::EMPTY;
//! let mut kit = GlyphPool::install(&mut frame.charset, 192, Thickness::Slim);
//! let fuel = Meter { value: Some(62.0), ..Meter::new(Scale::linear(0.0, 100.0)) };
//! fuel.draw(&mut frame, &mut kit, Area { column: 6, row: 0, width: 10, height: 1 });
//! ```

mod brackets;
mod glyph_pool;
mod large;
mod meter;
pub mod readout;
mod scale;
mod strip;
#[cfg(test)]
mod tests;

pub use glyph_pool::{GlyphPool, Icon, Thickness};
pub use large::{DigitSize, LargeDigits, LargeFont};
pub use meter::{Band, Inks, Marks, Meter};
pub use scale::{Scale, ScaleRequest};
pub use strip::{hatched, is_hatched};

use core::ops::Range;

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    /// Its first column.
    pub column: usize,
    /// Its first row.
    pub row: usize,
    /// Cells across.
    pub width: usize,
    /// Cells down.
    pub height: usize,
}

impl Area {
    /// Returns the area with the same columns, and `height` rows from `row` on.
    pub const fn with_rows(self, row: usize, height: usize) -> Self {
        Self {
            row,
            height,
            ..self
        }
    }

    /// Returns the area with the same rows, and `width` columns from `column` on.
    pub const fn with_columns(self, column: usize, width: usize) -> Self {
        Self {
            column,
            width,
            ..self
        }
    }

    /// Returns the range of its columns.
    pub const fn columns(self) -> Range<usize> {
        self.column..self.column + self.width
    }

    /// Returns the range of its rows.
    pub const fn rows(self) -> Range<usize> {
        self.row..self.row + self.height
    }
}
