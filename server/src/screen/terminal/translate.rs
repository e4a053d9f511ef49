//! Converts a frame to terminal characters. In a wide enough window a cell takes two columns, which makes it square.

use blockgauge_gauges::frame::{AMBER, CELL, COLUMNS, Frame, Rgb, TEXT};

use super::grid::{CellGrid, Window};
use super::messages::GaugeArea;
use super::tile::tiles;
use super::{shapes, words};

/// A frame as characters, with the colours and geometry that overlays need.
pub(super) struct TextScreen {
    pub grid: CellGrid,
    pub text: Rgb,
    pub amber: Rgb,
    /// For each row of the grid, the frame's row that it shows.
    frame_rows: Vec<usize>,
    /// Terminal columns per frame cell.
    stretch: usize,
}

/// Converts as much of a `frame` of this `size` as fits in `window`. Its bottom row is always included.
pub(super) fn screen(
    frame: Option<&Frame>,
    size: blockgauge_gauges::Grid,
    window: Window,
) -> TextScreen {
    let mut unlit = Frame::EMPTY;
    unlit.palette[usize::from(TEXT)] = [200; 3];
    unlit.palette[usize::from(AMBER)] = [255, 176, 0];
    let frame = frame.unwrap_or(&unlit);
    let ground = frame.palette[usize::from(frame.background & 0x0f)];
    let stretch = (window.columns / COLUMNS).clamp(1, 2);
    let tiles = tiles(frame, ground);
    let mut rows = shapes::draw(&tiles, stretch);
    rows.truncate(size.rows());
    for (row, cells) in rows.iter_mut().enumerate() {
        words::set(&tiles, row, stretch, cells);
        cells.truncate(window.columns.min(stretch * size.columns()));
    }
    let mut frame_rows: Vec<usize> = (0..size.rows()).collect();
    // Only a game, or an old daemon without sizes, has too many rows. The first row without text is dropped.
    while rows.len() > window.rows.max(1) {
        let is_wordless = |row: &usize| {
            !rows[*row]
                .iter()
                .any(|cell| cell.character.is_alphanumeric())
        };
        let spare = (0..rows.len() - 1).find(is_wordless).unwrap_or(0);
        rows.remove(spare);
        frame_rows.remove(spare);
    }
    TextScreen {
        grid: CellGrid {
            rows,
            ground,
            corner: (0, 0),
        },
        text: frame.palette[usize::from(TEXT)],
        amber: frame.palette[usize::from(AMBER)],
        frame_rows,
        stretch,
    }
}

impl TextScreen {
    /// Highlights the first word in a gauge's area.
    pub fn choose(&mut self, area: &GaugeArea) {
        let cells = |start: usize, length| start / CELL..start.saturating_add(length) / CELL;
        let (columns, rows) = (cells(area.x, area.width), cells(area.y, area.height));
        let inside = self.grid.rows.iter_mut().zip(&self.frame_rows);
        for (row, _) in inside.filter(|(_, row)| rows.contains(row)) {
            let row = row.iter_mut().take(columns.end * self.stretch);
            let row = row.skip(columns.start * self.stretch);
            let mut word = row
                .skip_while(|cell| {
                    !cell.character.is_alphanumeric() || cell.ink == self.grid.ground
                })
                .take_while(|cell| cell.character != ' ')
                .peekable();
            if word.peek().is_some() {
                return word.for_each(|cell| cell.reversed = true);
            }
        }
    }
}
