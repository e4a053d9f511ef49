//! A magnifier that shows how smooth bars are made of characters: a bar of five cells, at its real size and with each
//! pixel as large as a cell.

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, Glyph};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::{text, theme};

pub const FIRST_ROW: usize = 17;
const CELLS: usize = COLUMNS / CELL;
/// Slow enough to follow each pixel.
const MICROS_PER_PIXEL: u64 = 160_000;

/// Fills the rows from [`FIRST_ROW`] on.
pub fn draw(frame: &mut Frame, now: u64) {
    let travelled = (now / MICROS_PER_PIXEL + 19) % (2 * COLUMNS as u64);
    let length = COLUMNS - COLUMNS.abs_diff(travelled as usize);
    let first = text::write(
        frame,
        0,
        FIRST_ROW,
        "Five characters, 8 times enlarged:",
        theme::TEXT,
    ) + 1;
    for cell in 0..CELLS {
        let filled = length.saturating_sub(CELL * cell).min(CELL);
        let ink = if filled < CELL {
            theme::GOOD
        } else {
            theme::BAR
        };
        put(
            frame,
            first + cell,
            FIRST_ROW,
            grid(!(0xff_u16 >> filled) as u8, 0b0111_1100),
            ink,
        );
        for x in 0..CELL {
            // The last pixel of each character is narrower, which shows where it ends.
            let square = grid(if x == CELL - 1 { 0xf8 } else { 0xfe }, 0xfe);
            let color = if x < filled { ink } else { theme::FAINT };
            for row in FIRST_ROW + 2..FIRST_ROW + 6 {
                put(frame, CELL * cell + x, row, square, color);
            }
        }
        let color = if filled == 0 { theme::MUTED } else { ink };
        frame.put(CELL * cell + 2, FIRST_ROW + 6, b'0' + filled as u8, color);
        text::write(frame, CELL * cell + 3, FIRST_ROW + 6, "/8", color);
    }
}

/// Draws a glyph at a code that has it already, or else at one that the page above leaves unused.
fn put(frame: &mut Frame, column: usize, row: usize, glyph: Glyph, color: u8) {
    let code = (0..=u8::MAX)
        .find(|code| frame.charset[usize::from(*code)] == glyph)
        .or_else(|| (128..=u8::MAX).find(|code| !frame.codes.contains(code)));
    if let Some(code) = code {
        frame.charset[usize::from(code)] = glyph;
        frame.put(column, row, code, color);
    }
}
