//! A bitmap over the whole screen, which is rendered into a frame by defining glyphs. Equal cells share a glyph.

use blockgauge_gauges::frame::{BLANK, CELL, CELLS, COLUMNS, Frame};
use blockgauge_gauges::page::SPARE_CODES;
use foldhash::{HashMap, HashMapExt};

use super::shapes::{Bits, Shape, merge_until};

const LEFT_EDGE: Bits = 0x8080_8080_8080_8080;

pub(in crate::screen::views) struct PixelLayer {
    cells: [Bits; CELLS],
    /// Each cell's rank and colour. See [`Self::set`].
    inks: [(u8, u8); CELLS],
}

impl PixelLayer {
    pub fn new() -> Self {
        Self {
            cells: [0; CELLS],
            inks: [(0, 0); CELLS],
        }
    }

    /// Sets the pixels of column `x` from `top` to `bottom`.
    ///
    /// A cell has one colour: that of the highest `rank`, and then of the latest pixel.
    #[inline]
    pub fn set(&mut self, x: usize, top: usize, bottom: usize, ink: u8, rank: u8) {
        let mut paint = |row: usize, bits: Bits| {
            let cell = row * COLUMNS + x / CELL;
            self.cells[cell] |= bits;
            if rank >= self.inks[cell].0 {
                self.inks[cell] = (rank, ink);
            }
        };
        let whole = LEFT_EDGE >> (x % CELL);
        let mut bits = whole << (top % CELL * 8);
        for row in top / CELL..bottom / CELL {
            paint(row, std::mem::replace(&mut bits, whole));
        }
        paint(
            bottom / CELL,
            bits & whole >> ((CELL - 1 - bottom % CELL) * 8),
        );
    }

    /// Like [`Self::set`], for a reference line. In a cell of another colour it would pass for that cell's trace, so
    /// there its level parts are only dots, and its steps are left out.
    pub fn set_behind(&mut self, x: usize, top: usize, bottom: usize, ink: u8) {
        for row in top / CELL..=bottom / CELL {
            let (rank, own) = self.inks[row * COLUMNS + x / CELL];
            let (from, to) = (top.max(row * CELL), bottom.min(row * CELL + CELL - 1));
            if own == ink || self.is_clear(x / CELL, row) {
                self.set(x, from, to, ink, 0);
            } else if top == bottom && x.is_multiple_of(4) {
                self.set(x, from, to, own, rank);
            }
        }
    }

    /// Sets one pixel of a shade. A cell that already has a trace keeps its colour.
    pub fn shade(&mut self, x: usize, y: usize, ink: u8) {
        let (rank, ink) = match self.is_clear(x / CELL, y / CELL) {
            true => (0, ink),
            false => self.inks[y / CELL * COLUMNS + x / CELL],
        };
        self.set(x, y, y, ink, rank);
    }

    pub fn is_clear(&self, column: usize, row: usize) -> bool {
        self.cells[row * COLUMNS + column] == 0
    }

    /// Clears a cell, so that the frame's own contents show there, and returns the colour that it had.
    pub fn clear(&mut self, column: usize, row: usize) -> u8 {
        self.cells[row * COLUMNS + column] = 0;
        self.inks[row * COLUMNS + column].1
    }

    /// Renders the bitmap into `frame`. It may use every spare character code that no cell shows, so nothing may
    /// define a glyph afterwards.
    pub fn render(&self, frame: &mut Frame) {
        let drawn = self.drawn();
        let mut shapes = Vec::with_capacity(2 * drawn.len());
        let mut known = HashMap::with_capacity(drawn.len());
        let numbers = Vec::from_iter(drawn.iter().map(|&cell| {
            let number = *known.entry(self.cells[cell]).or_insert(shapes.len());
            if number == shapes.len() {
                shapes.push(Shape::new(self.cells[cell], 0));
            }
            shapes[number].cells += 1;
            number
        }));

        drawn.iter().for_each(|&cell| frame.codes[cell] = BLANK);
        let mut is_shown = [false; 256];
        for &code in &frame.codes {
            is_shown[usize::from(code)] = true;
        }
        let mut free = SPARE_CODES.filter(|&code| !is_shown[usize::from(code)]);
        merge_until(&mut shapes, free.clone().count());

        let mut codes = vec![BLANK; shapes.len()];
        for (number, shape) in shapes.iter().enumerate().rev() {
            if let Some(merged_into) = shape.merged_into {
                codes[number] = codes[merged_into];
            } else if let Some(code) = free.next() {
                frame.charset[usize::from(code)] = shape.bits.to_le_bytes();
                codes[number] = code;
            }
        }
        for (cell, number) in drawn.into_iter().zip(numbers) {
            (frame.codes[cell], frame.colors[cell]) = (codes[number], self.inks[cell].1);
        }
    }

    /// Returns the cells that have pixels. Most have none, so they are tested in blocks.
    fn drawn(&self) -> Vec<usize> {
        const BLOCK: usize = 8;
        let mut drawn = Vec::with_capacity(CELLS / 8);
        for (number, block) in self.cells.as_chunks::<BLOCK>().0.iter().enumerate() {
            if block.iter().fold(0, |any, bits| any | bits) != 0 {
                let cells = number * BLOCK..(number + 1) * BLOCK;
                drawn.extend(cells.filter(|&cell| self.cells[cell] != 0));
            }
        }
        drawn
    }
}
