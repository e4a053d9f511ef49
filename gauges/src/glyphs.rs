//! Families of geometric glyphs: partly filled bars, thin lines and quarter blocks.
//!
//! A family takes consecutive codes. A scene installs those that it needs at codes of its choice, outside ASCII.
//!
//! ```
//! use blockgauge_gauges::frame::Frame;
//! use blockgauge_gauges::glyphs::{Bars, Strokes};
//!
//! const BARS: Bars = Bars::solid(128);
//! const STROKES: Strokes = Strokes::upright(BARS.end());
//!
//! let mut frame = Frame::EMPTY;
//! BARS.install(&mut frame.charset);
//! STROKES.install(&mut frame.charset);
//! frame.put(0, 0, STROKES.at(3), 1);
//! ```

use crate::frame::{BLANK, CELL, Glyph};

/// Every pixel set.
pub const FULL: Glyph = [0xff; CELL];
/// A small `x`.
pub const SMALL_CROSS: Glyph =
    picture("........ ........ ..#..#.. ...##... ...##... ..#..#.. ........ ........");
/// An `X` from corner to corner.
pub const LARGE_CROSS: Glyph =
    picture("#......# .#....#. ..#..#.. ...##... ...##... ..#..#.. .#....#. #......#");
/// Rays around an empty middle.
pub const SPARK: Glyph =
    picture("...#.... .#.#..#. ..#..#.. ......## ##...... ..#..#.. .#..#.#. ....#...");

/// The pixel rows that a slim bar fills, bit 7 being the top one.
pub const SLIM: u8 = 0b0111_1100;

/// Parses a glyph from eight rows of eight pixels, with one separator after each row. `#` is a set pixel.
pub const fn picture(rows: &str) -> Glyph {
    let mut glyph = [0; CELL];
    let mut at = 0;
    while at < CELL * CELL {
        let (y, x) = (at / CELL, at % CELL);
        if rows.as_bytes()[y * (CELL + 1) + x] == b'#' {
            glyph[y] |= 0x80 >> x;
        }
        at += 1;
    }
    glyph
}

/// Builds a glyph from a function that says whether the pixel at `(x, y)` is set.
pub(crate) fn from_pixels(is_set: impl Fn(usize, usize) -> bool) -> Glyph {
    core::array::from_fn(|y| (0..CELL).filter(|&x| is_set(x, y)).map(|x| 0x80 >> x).sum())
}

/// Builds a glyph whose pixels are set where the `columns` (bit 7 leftmost) cross the `rows` (bit 7 at the top).
pub const fn grid(columns: u8, rows: u8) -> Glyph {
    // The product has each bit of `rows` at the top of a byte of its own.
    let spread = (rows as u64).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101;
    (spread * columns as u64).to_le_bytes()
}

/// Bars filled 1 to 8 pixels from either of two opposite sides. Takes 15 codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bars {
    first: u8,
    thickness: u8,
    upright: bool,
}

impl Bars {
    /// How many codes the family takes.
    pub const CODES: u8 = 15;

    /// Horizontal bars that are as tall as the cell, at the codes from `first` on.
    pub const fn solid(first: u8) -> Self {
        Self::level(first, 0xff)
    }

    /// Horizontal bars that are slim enough for those on neighbouring rows to stay apart.
    pub const fn slim(first: u8) -> Self {
        Self::level(first, SLIM)
    }

    /// Horizontal bars that fill the given pixel `rows` (bit 7 at the top).
    pub const fn level(first: u8, rows: u8) -> Self {
        Self {
            first,
            thickness: rows,
            upright: false,
        }
    }

    /// Vertical bars that fill the given pixel `columns` (bit 7 leftmost).
    pub const fn upright(first: u8, columns: u8) -> Self {
        Self {
            first,
            thickness: columns,
            upright: true,
        }
    }

    /// Returns the first code after the family.
    pub const fn end(self) -> u8 {
        self.first.wrapping_add(Self::CODES)
    }

    /// Returns the code that is filled by `pixels` from the left or top. It is blank for 0, and full from 8 on.
    pub const fn leading(self, pixels: usize) -> u8 {
        match pixels {
            0 => BLANK,
            1..CELL => self.first + pixels as u8,
            _ => self.first,
        }
    }

    /// Returns the code that is filled by `pixels` from the right or bottom. It is blank for 0, and full from 8 on.
    pub const fn trailing(self, pixels: usize) -> u8 {
        match pixels {
            1..CELL => self.first + 7 + pixels as u8,
            _ => self.leading(pixels),
        }
    }

    /// Returns the code that is filled from side to side.
    pub const fn full(self) -> u8 {
        self.first
    }

    /// Writes the family's glyphs into `charset`.
    pub fn install(self, charset: &mut [Glyph; 256]) {
        for pixels in 1..=CELL {
            let rest = CELL - pixels;
            for (code, filled) in [
                (self.leading(pixels), 0xff << rest),
                (self.trailing(pixels), 0xff >> rest),
            ] {
                charset[usize::from(code)] = if self.upright {
                    grid(self.thickness, filled)
                } else {
                    grid(filled, self.thickness)
                };
            }
        }
    }
}

/// Lines one pixel thick, one for each position in a cell. Takes 8 codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strokes {
    first: u8,
    length: u8,
    upright: bool,
}

impl Strokes {
    /// How many codes the family takes.
    pub const CODES: u8 = 8;

    /// Vertical lines, one for each pixel column, at the codes from `first` on.
    pub const fn upright(first: u8) -> Self {
        Self {
            first,
            length: 0xff,
            upright: true,
        }
    }

    /// Horizontal lines, one for each pixel row, at the codes from `first` on.
    pub const fn level(first: u8) -> Self {
        Self {
            first,
            length: 0xff,
            upright: false,
        }
    }

    /// Keeps only the pixels of `mask` along each line, with bit 7 at the top or the left.
    pub const fn masked(self, mask: u8) -> Self {
        Self {
            length: mask,
            ..self
        }
    }

    /// Returns the first code after the family.
    pub const fn end(self) -> u8 {
        self.first.wrapping_add(Self::CODES)
    }

    /// Returns the code whose line is at `pixel`, modulo 8.
    pub const fn at(self, pixel: usize) -> u8 {
        self.first + (pixel % CELL) as u8
    }

    /// Writes the family's glyphs into `charset`.
    pub fn install(self, charset: &mut [Glyph; 256]) {
        for pixel in 0..CELL {
            let place = 0x80 >> pixel;
            charset[usize::from(self.at(pixel))] = if self.upright {
                grid(place, self.length)
            } else {
                grid(self.length, place)
            };
        }
    }
}

/// Quarter blocks, one for each 4-bit mask but the empty one. Takes 15 codes.
///
/// A mask's bits are 1 for the top left, 2 for the top right, 4 for the bottom left and 8 for the bottom right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quarters {
    first: u8,
}

impl Quarters {
    /// How many codes the family takes.
    pub const CODES: u8 = 15;

    /// The family that starts at the code `first`.
    pub const fn new(first: u8) -> Self {
        Self { first }
    }

    /// Returns the first code after the family.
    pub const fn end(self) -> u8 {
        self.first.wrapping_add(Self::CODES)
    }

    /// Returns the code that shows the quarters in the low four bits of `mask`.
    pub const fn code(self, mask: u8) -> u8 {
        match mask & 0x0f {
            0 => BLANK,
            mask => self.first + (mask - 1),
        }
    }

    /// Writes the family's glyphs into `charset`.
    pub fn install(self, charset: &mut [Glyph; 256]) {
        const HALVES: [u8; 4] = [0x00, 0xf0, 0x0f, 0xff];
        for mask in 1..16 {
            let glyph = &mut charset[usize::from(self.code(mask))];
            glyph[..4].fill(HALVES[usize::from(mask & 3)]);
            glyph[4..].fill(HALVES[usize::from(mask >> 2)]);
        }
    }
}
