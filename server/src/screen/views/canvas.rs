//! A frame while a view draws on it.

use std::ops::Range;
use std::sync::LazyLock;

use blockgauge_gauges::font;
use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, Glyph, HOST_ROW};
use blockgauge_gauges::text::{self, width};
use blockgauge_gauges::widgets::{Area, DigitSize, Icon, Kit, LargeDigits, LargeFont, Thickness};

use super::Look;
use super::theme::{self, FAINT, MUTED, TEXT, TITLE, WARNING};
use super::words::{capitals, clip, printable, wrap};

/// The codes between printable ASCII and the widgets' own.
pub(super) const SPARE_CODES: Range<u8> = 127..240;
/// The most rows that a broken bench file's message takes from a view.
const MOST_ERROR_ROWS: usize = 12;

static LARGE_FONTS: LazyLock<[LargeFont; 4]> = LazyLock::new(|| DigitSize::ALL.map(LargeFont::new));

pub(super) struct Canvas {
    pub frame: Frame,
    pub kit: Kit,
    /// The row after the last that the view may use.
    pub end_row: usize,
}

impl Canvas {
    /// An empty screen, with a broken bench file's message at its foot.
    pub fn new(look: &Look, thickness: Thickness) -> Self {
        let mut canvas = Self::bare(look, thickness);
        let lines = error_lines(look);
        if !lines.is_empty() {
            canvas.end_row = end_row(look);
            canvas.heading(canvas.end_row, "BENCH FILE NOT LOADED", "", WARNING);
            for (row, line) in (canvas.end_row + 1..).zip(&lines) {
                canvas.write(0, row, line, TEXT);
            }
        }
        canvas
    }

    /// An empty screen.
    pub fn bare(look: &Look, thickness: Thickness) -> Self {
        let mut frame = Frame {
            palette: theme::palette(look.theme),
            ..Frame::EMPTY
        };
        frame.colors.fill(TEXT);
        font::install(&mut frame.charset);
        font::install_extras(&mut frame.charset);
        let kit = Kit::install(&mut frame.charset, SPARE_CODES.start, thickness);
        Self {
            frame,
            kit,
            end_row: HOST_ROW,
        }
    }

    /// Writes printable text, and returns the column after it.
    pub fn write(&mut self, column: usize, row: usize, text: &str, color: u8) -> usize {
        if row < HOST_ROW {
            text::write(&mut self.frame, column, row, text, color)
        } else {
            column
        }
    }

    /// Writes printable text that ends before the column `end`, and returns its first column.
    pub fn write_right(&mut self, end: usize, row: usize, text: &str, color: u8) -> usize {
        let column = end.saturating_sub(width(text));
        self.write(column, row, text, color);
        column
    }

    pub fn icon(&mut self, column: usize, row: usize, icon: Icon, color: u8) {
        self.frame.put(column, row, icon.code(), color);
    }

    /// The top row: a user's `title`, and `place` at the right.
    pub fn title(&mut self, title: &str, place: &str) {
        self.heading(0, &capitals(&printable(title)), place, TITLE);
    }

    /// A rule across `row` from one printable text to another.
    pub fn heading(&mut self, row: usize, left: &str, right: &str, color: u8) {
        let start = self.write_right(COLUMNS, row, right, MUTED);
        let rule_end = if right.is_empty() {
            COLUMNS
        } else {
            start.saturating_sub(1)
        };
        let end = self.write(0, row, &clip(left, rule_end), color);
        (end + 1..rule_end).for_each(|column| self.icon(column, row, Icon::Rule, FAINT));
    }

    pub fn large_digits(&mut self, size: DigitSize) -> Option<LargeDigits<'static>> {
        LARGE_FONTS[size as usize].install(&mut self.frame, &mut self.kit)
    }

    /// Fills `area` with the picture that `is_set` describes, unless too few codes are left for it.
    pub fn picture(
        &mut self,
        area: Area,
        color: u8,
        is_set: impl Fn(usize, usize) -> bool,
    ) -> bool {
        let mut cells = Vec::new();
        for (down, across) in
            (0..area.height).flat_map(|down| (0..area.width).map(move |across| (down, across)))
        {
            let line = |y: usize| {
                (0..CELL)
                    .filter(|x| is_set(across * CELL + x, down * CELL + y))
                    .map(|x| 0x80 >> x)
                    .sum()
            };
            let glyph: Glyph = std::array::from_fn(line);
            if glyph != [0; CELL] {
                let Some(code) = self.kit.define(&mut self.frame, glyph) else {
                    return false;
                };
                cells.push((area.column + across, area.row + down, code));
            }
        }
        cells
            .into_iter()
            .for_each(|(column, row, code)| self.frame.put(column, row, code, color));
        true
    }

    /// Writes printable text `times` its size, unless too few codes are left for it.
    pub fn write_enlarged(
        &mut self,
        column: usize,
        row: usize,
        text: &str,
        times: usize,
        color: u8,
    ) -> bool {
        let glyph =
            |character| self.frame.charset[usize::from(font::code(character).unwrap_or(b'?'))];
        let glyphs: Vec<Glyph> = text.chars().map(glyph).collect();
        let pitch = enlarged_width("m", times) * CELL;
        let area = Area {
            column,
            row,
            width: enlarged_width(text, times),
            height: times,
        };
        self.picture(area, color, |x, y| {
            glyphs[x / pitch][y / times] & (0x40 >> (x % pitch / times)) != 0
        })
    }
}

/// The cells that `text` takes at `times` its size.
pub(super) fn enlarged_width(text: &str, times: usize) -> usize {
    width(text) * (6 * times).div_ceil(CELL)
}

/// The row after the last that a view may use.
pub(super) fn end_row(look: &Look) -> usize {
    match error_lines(look).len() {
        0 => HOST_ROW,
        lines => HOST_ROW - 1 - lines,
    }
}

fn error_lines(look: &Look) -> Vec<String> {
    let mut lines = wrap(
        &printable(look.bench_error.as_deref().unwrap_or_default()),
        COLUMNS,
    );
    lines.truncate(MOST_ERROR_ROWS);
    lines
}
