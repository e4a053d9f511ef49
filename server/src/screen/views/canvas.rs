//! Sets up the blank canvas that a view draws on.

use std::sync::LazyLock;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::page::Canvas;
use blockgauge_gauges::theme::{TEXT, WARNING};
use blockgauge_gauges::widgets::{DigitSize, LargeFont};

use super::Look;
use super::words::{printable, wrap};

/// The most rows that a broken bench file's message takes from a view.
const MOST_ERROR_ROWS: usize = 12;

pub(super) fn large_font(size: DigitSize) -> LargeFont {
    static FONTS: LazyLock<[LargeFont; 4]> = LazyLock::new(|| DigitSize::ALL.map(LargeFont::new));
    FONTS[size as usize].clone()
}

impl Look {
    /// Returns a blank canvas, with the error of a broken bench file at its foot. A small screen shows that error
    /// only in the status line.
    pub(super) fn canvas<'a>(&self, frame: &'a mut Frame, grid: Grid) -> Canvas<'a> {
        let mut canvas = Canvas::new(frame, grid, self.theme);
        let error = self.bench_error.as_deref().filter(|_| grid.is_full());
        let mut lines = wrap(&printable(error.unwrap_or_default()), COLUMNS);
        lines.truncate(MOST_ERROR_ROWS);
        if !lines.is_empty() {
            canvas.end_row -= 1 + lines.len();
            canvas.heading(canvas.end_row, "BENCH FILE NOT LOADED", "", WARNING);
            for (row, line) in (canvas.end_row + 1..).zip(&lines) {
                canvas.write(0, row, line, TEXT);
            }
        }
        canvas
    }

    pub(super) fn printable_title(&self) -> String {
        printable(self.title.as_deref().unwrap_or("Blockgauge"))
    }
}

/// Returns whether a screen has room for the full layout of the views, as a terminal of 24 rows does.
pub(super) fn fits_full_layout(grid: Grid) -> bool {
    grid.columns() == COLUMNS && grid.rows() >= 20
}
