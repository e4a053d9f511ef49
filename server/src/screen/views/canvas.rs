//! The empty screen that a view draws on.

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
    /// An empty screen, with a broken bench file's message at its foot. A small one has that in the bottom row alone.
    pub(super) fn canvas<'a>(&self, frame: &'a mut Frame, grid: Grid) -> Canvas<'a> {
        let mut canvas = self.bare_canvas(frame, grid);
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

    /// An empty screen.
    pub(super) fn bare_canvas<'a>(&self, frame: &'a mut Frame, grid: Grid) -> Canvas<'a> {
        Canvas::new(frame, grid, self.theme)
    }

    pub(super) fn printable_title(&self) -> String {
        printable(self.title.as_deref().unwrap_or("Blockgauge"))
    }
}

/// Whether a screen has room for the views in full, as a terminal of 24 rows does.
pub(super) fn is_roomy(grid: Grid) -> bool {
    grid.columns() == COLUMNS && grid.rows() >= 20
}
