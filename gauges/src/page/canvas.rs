//! The canvas that views draw on: a frame together with the screen's size and the allocator of spare glyph codes.

use core::ops::Range;

use crate::frame::{BLANK, CELL, COLUMNS, Frame, Glyph};
use crate::text::{self, Line, clip, width};
use crate::theme::{FAINT, MUTED, TEXT, TITLE};
use crate::widgets::{Area, GlyphPool, Icon, Thickness};
use crate::{Grid, Theme, font, glyphs};

/// The codes that are free for graphics: after printable ASCII, and before the widgets' icons.
pub const SPARE_CODES: Range<u8> = 127..240;

/// A frame that a view is drawing on. Text is clipped to the grid, and kept out of its bottom row.
#[derive(Debug)]
pub struct Canvas<'a> {
    /// The frame that is drawn on.
    pub frame: &'a mut Frame,
    /// Allocates the spare codes.
    pub kit: GlyphPool,
    /// The screen's size.
    pub grid: Grid,
    /// The row after the last that the view may use.
    pub end_row: usize,
    /// Whether the marks of unacknowledged alarms are lit.
    pub blink: bool,
}

impl<'a> Canvas<'a> {
    /// Clears `frame`, and installs the theme's palette, the font and the icons.
    pub fn new(frame: &'a mut Frame, grid: Grid, theme: Theme) -> Self {
        frame.clear();
        frame.palette = theme.palette();
        frame.colors.fill(TEXT);
        font::install(&mut frame.charset);
        font::install_extras(&mut frame.charset);
        Self {
            kit: GlyphPool::install(&mut frame.charset, SPARE_CODES.start, Thickness::Slim),
            frame,
            grid,
            end_row: grid.host_row(),
            blink: true,
        }
    }

    /// Cells across.
    pub fn columns(&self) -> usize {
        self.grid.columns()
    }

    /// Returns the area of `height` whole rows from `row` on.
    pub fn rows(&self, row: usize, height: usize) -> Area {
        Area {
            column: 0,
            row,
            width: self.columns(),
            height,
        }
    }

    /// Writes text, and returns the column after it.
    pub fn write(&mut self, column: usize, row: usize, text: &str, color: u8) -> usize {
        if row < self.grid.host_row() {
            let text = text::head(text, self.columns().saturating_sub(column));
            text::write(self.frame, column, row, text, color)
        } else {
            column
        }
    }

    /// Writes text that ends before the column `end`, and returns its first column.
    pub fn write_right(&mut self, end: usize, row: usize, text: &str, color: u8) -> usize {
        let column = end.saturating_sub(width(text));
        self.write(column, row, text, color);
        column
    }

    /// Writes text in the middle of `row`.
    pub fn write_centered(&mut self, row: usize, text: &str, color: u8) {
        let column = self.columns().saturating_sub(width(text)) / 2;
        self.write(column, row, text, color);
    }

    /// Whether nothing is drawn in the first row of `area`.
    pub(super) fn is_blank(&self, area: Area) -> bool {
        area.columns()
            .all(|column| self.frame.codes[area.row * COLUMNS + column] == BLANK)
    }

    /// Draws an icon in one cell.
    pub fn icon(&mut self, column: usize, row: usize, icon: Icon, color: u8) {
        self.frame.put(column, row, icon.code(), color);
    }

    /// Draws the top row: `title` in capitals, and `place`, such as a page number, at the right.
    pub fn title(&mut self, title: &str, place: &str) {
        let title = text::collect(title.chars().map(text::capital));
        self.heading(0, &title, place, TITLE);
    }

    /// Draws the top row of page `index` of `count`. On a narrow screen the page's `name`, if any, replaces the title.
    pub fn page_title(&mut self, title: &str, name: &str, index: usize, count: usize) {
        let number: Line = match count {
            0 | 1 => Line::new(),
            _ => text::format(format_args!("{}/{count}", index + 1)),
        };
        if name.is_empty() {
            self.title(title, &number);
        } else if self.columns() < 30 {
            self.title(name, &number);
        } else {
            let place: Line = text::format(format_args!("{} {number}", clip(name, 14)));
            self.title(title, place.trim_ascii_end());
        }
    }

    /// Draws a text at each end of `row`, with a horizontal rule between them.
    pub fn heading(&mut self, row: usize, left: &str, right: &str, color: u8) {
        let start = self.write_right(self.columns(), row, right, MUTED);
        let rule_end = if right.is_empty() {
            self.columns()
        } else {
            start.saturating_sub(1)
        };
        let end = self.write(0, row, &clip(left, rule_end), color);
        (end + 1..rule_end).for_each(|column| self.icon(column, row, Icon::Rule, FAINT));
    }

    /// Fills `area` with the bitmap that `is_set` describes. Draws nothing and returns `false` if too few spare codes
    /// are left.
    pub fn picture(
        &mut self,
        area: Area,
        color: u8,
        is_set: &dyn Fn(usize, usize) -> bool,
    ) -> bool {
        // The first pass only defines the glyphs, so that a picture is whole or absent.
        for is_drawn in [false, true] {
            for cell in 0..area.width * area.height {
                let (across, down) = (cell % area.width, cell / area.width);
                let glyph = glyphs::from_pixels(|x, y| is_set(across * CELL + x, down * CELL + y));
                if glyph == [0; CELL] {
                    continue;
                }
                let Some(code) = self.kit.define(self.frame, glyph) else {
                    return false;
                };
                if is_drawn {
                    self.frame
                        .put(area.column + across, area.row + down, code, color);
                }
            }
        }
        true
    }

    /// Writes text enlarged by the factor `times`. Draws nothing and returns `false` if too few spare codes are left.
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
        let glyphs: heapless::Vec<Glyph, COLUMNS> = text.chars().take(COLUMNS).map(glyph).collect();
        let pitch = enlarged_width("m", times) * CELL;
        let area = Area {
            column,
            row,
            width: enlarged_width(text::head(text, COLUMNS), times),
            height: times,
        };
        self.picture(area, color, &|x, y| {
            glyphs[x / pitch][y / times] & (0x40 >> (x % pitch / times)) != 0
        })
    }
}

/// Returns the cells that `text` takes when it is enlarged by the factor `times`.
pub fn enlarged_width(text: &str, times: usize) -> usize {
    width(text) * (6 * times).div_ceil(CELL)
}

/// Returns the columns of entry `index` in a row that is divided among `across` entries, which is 1 or 2.
pub(super) fn slot(index: usize, across: usize, grid: Grid) -> Area {
    let width = if across == 1 {
        grid.columns()
    } else {
        grid.columns() / 2 - 1
    };
    Area {
        column: index * (grid.columns() - width),
        row: 0,
        width,
        height: 1,
    }
}
