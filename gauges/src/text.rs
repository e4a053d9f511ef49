//! Text in cells, one character each.

use crate::font;
use crate::frame::{COLUMNS, Frame};

/// Writes `text` from `column` on, cut off at the screen's edge, and returns the column after it.
///
/// A character that the scene's character set lacks becomes `?`.
pub fn write(frame: &mut Frame, column: usize, row: usize, text: &str, color: u8) -> usize {
    let mut next = column;
    for character in text.chars().take(COLUMNS.saturating_sub(column)) {
        let code =
            font::code(character).filter(|&code| font::character(&frame.charset, code).is_some());
        frame.put(next, row, code.unwrap_or(b'?'), color);
        next += 1;
    }
    next
}

/// Writes `text` so that it ends just before the column `end`, and returns its first column.
pub fn write_right(frame: &mut Frame, end: usize, row: usize, text: &str, color: u8) -> usize {
    let column = end.saturating_sub(width(text));
    write(frame, column, row, text, color);
    column
}

/// Writes `text` in the middle of `row`.
pub fn write_centered(frame: &mut Frame, row: usize, text: &str, color: u8) {
    write(
        frame,
        COLUMNS.saturating_sub(width(text)) / 2,
        row,
        text,
        color,
    );
}

/// The cells that `text` takes.
pub fn width(text: &str) -> usize {
    text.chars().count()
}

/// As much of `text` as fits in `cells`.
pub(crate) fn head(text: &str, cells: usize) -> &str {
    let end = text.char_indices().nth(cells);
    end.map_or(text, |(end, _)| &text[..end])
}
