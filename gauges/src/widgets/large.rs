//! Digits of several cells, to be read across a workshop.
//!
//! A digit is two rounded boxes, one on the other, with some of their sides left out. So the digits of
//! one size share most of their cells, and all fit in some 40 codes.

use heapless::Vec;

use super::GlyphPool;
use crate::frame::{BLANK, CELL, Frame, Glyph};
use crate::glyphs::from_pixels;

/// The shape of each character: an upper and a lower box, each as three rows of three parts.
///
/// `#` is a side or a square corner, `o` a round corner, `|` a stem through the middle, and `<` a stem
/// with the side to its left. The 7 gets its slant, and the plus its upright, on top of that.
const SHAPES: [(char, [&str; 6]); 13] = [
    ('0', ["o#o", "#.#", "#.#", "#.#", "#.#", "o#o"]),
    ('1', [".<.", ".|.", ".|.", ".|.", ".|.", "###"]),
    ('2', ["o#o", "..#", ".#o", "o#.", "#..", "###"]),
    ('3', ["o#o", "..#", ".#o", ".#o", "..#", "o#o"]),
    ('4', ["#.#", "#.#", "o##", "..#", "..#", "..#"]),
    ('5', ["###", "#..", "##.", ".#o", "..#", "o#o"]),
    ('6', ["o#o", "#..", "##.", "##o", "#.#", "o#o"]),
    ('7', ["###", "...", "...", "...", "...", "..."]),
    ('8', ["o#o", "#.#", "o#o", "o#o", "#.#", "o#o"]),
    ('9', ["o#o", "#.#", "o##", ".##", "..#", "o#o"]),
    ('-', ["...", "...", "###", "...", "...", "..."]),
    ('e', ["###", "#..", "##.", "##.", "#..", "###"]),
    ('+', ["...", "...", "###", "...", "...", "..."]),
];
const MOST_CELLS: usize = 5 * 8;

/// The sizes of large digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DigitSize {
    /// 2 × 2 cells.
    Small,
    /// 2 × 3 cells.
    Medium,
    /// 4 × 5 cells.
    Large,
    /// 5 × 8 cells.
    Huge,
}

/// A digit's dimensions in pixels.
#[derive(Clone, Copy)]
struct Measures {
    /// The clear pixels above it.
    top: usize,
    width: usize,
    height: usize,
    stroke: usize,
    radius: usize,
}

impl DigitSize {
    /// Smallest first.
    pub const ALL: [Self; 4] = [Self::Small, Self::Medium, Self::Large, Self::Huge];

    const fn measures(self) -> Measures {
        let (top, width, height, stroke, radius) = match self {
            Self::Small => (1, 12, 14, 2, 4),
            Self::Medium => (0, 13, 21, 3, 5),
            Self::Large => (2, 24, 36, 6, 8),
            Self::Huge => (0, 32, 56, 8, 12),
        };
        Measures {
            top,
            width,
            height,
            stroke,
            radius,
        }
    }

    /// Returns the cells from the start of one digit to the start of the next.
    pub const fn columns(self) -> usize {
        self.measures().width / CELL + 1
    }

    /// Returns the rows that a digit takes, with some room below it.
    pub const fn rows(self) -> usize {
        self.measures().height / CELL + 1
    }

    /// Returns the width of `number` in cells.
    pub fn width(self, number: &str) -> usize {
        number
            .chars()
            .map(|character| self.advance(character))
            .sum()
    }

    fn advance(self, character: char) -> usize {
        match (character, self) {
            ('.', Self::Huge) => 2,
            ('0'..='9' | '-' | '+' | 'e', _) => self.columns(),
            _ => 1,
        }
    }
}

impl Measures {
    fn is_set(self, character: char, shape: &[&str; 6], x: usize, y: usize) -> bool {
        let Some(y) = y.checked_sub(self.top) else {
            return false;
        };
        let waist = (self.height - self.stroke) / 2;
        let upright_of_plus =
            character == '+' && self.on_stem(x) && (2 * y + 1).abs_diff(self.height) < self.width;
        x < self.width
            && (upright_of_plus
                || character == '7' && self.on_slant(x, y)
                || self.box_has(&shape[..3], x, y, waist + self.stroke)
                || y >= waist && self.box_has(&shape[3..], x, y - waist, self.height - waist))
    }

    /// Whether a pixel is on the 7's diagonal, which runs from under the top right corner to the baseline, left of the
    /// middle.
    fn on_slant(self, x: usize, y: usize) -> bool {
        (self.stroke..self.height).contains(&y) && {
            let run = (self.width - self.stroke) * 3 / 4;
            let end = self.width - run * (y - self.stroke) / (self.height - self.stroke);
            (end - self.stroke - self.stroke / 6..end).contains(&x)
        }
    }

    fn on_stem(self, x: usize) -> bool {
        (2 * x + 1).abs_diff(self.width) < self.stroke
    }

    fn box_has(self, parts: &[&str], x: usize, y: usize, height: usize) -> bool {
        if y >= height {
            return false;
        }
        // Which third of the box a pixel is in, and how far from the nearer edge.
        let locate = |at: usize, length: usize| match (at, length - 1 - at) {
            (near, far) if near < self.radius && near <= far => (0, near),
            (_, far) if far < self.radius => (2, far),
            (near, far) => (1, near.min(far)),
        };
        let ((across, dx), (down, dy)) = (locate(x, self.width), locate(y, height));
        let part = |across: usize, down: usize| parts[down].as_bytes()[across];
        let (on_side, on_end) = (dx < self.stroke, dy < self.stroke);
        let has_stem = matches!(part(1, 1), b'|');
        let flag =
            part(1, 0) == b'<' && y < self.stroke && (self.stroke / 2..self.width / 2).contains(&x);
        let own = match (part(across, down), across, down) {
            (b'o', ..) => {
                let distance =
                    (2 * (self.radius - dx) - 1).pow(2) + (2 * (self.radius - dy) - 1).pow(2);
                ((2 * (self.radius - self.stroke)).pow(2)..=(2 * self.radius).pow(2))
                    .contains(&distance)
            }
            (b'#', 1, _) => on_end,
            (b'#', _, 1) => on_side,
            (b'#', ..) => on_side && part(across, 1) == b'#' || on_end && part(1, down) == b'#',
            _ => false,
        };
        own || flag || has_stem && self.on_stem(x)
    }
}

/// The digits of one size, cut into cells. They are slow to compute, so cache the result.
#[derive(Clone, Debug)]
pub struct LargeFont {
    size: DigitSize,
    /// The distinct glyphs. The first is the decimal point.
    tiles: Vec<Glyph, 64>,
    /// For each shape, row by row, the index in `tiles` of each cell that is not empty.
    cells: [[Option<u8>; MOST_CELLS]; SHAPES.len()],
}

impl LargeFont {
    /// Computes the digits of `size`.
    pub fn new(size: DigitSize) -> Self {
        let measures = size.measures();
        let mut font = Self {
            size,
            tiles: Vec::new(),
            cells: [[None; MOST_CELLS]; SHAPES.len()],
        };
        let baseline = (measures.top + measures.height - 1) % CELL + 1;
        let dot = measures.stroke.max(3).min(baseline);
        let left = if dot < 5 { 1 } else { 0 };
        font.index(from_pixels(|x, y| {
            (left..left + dot).contains(&x) && (baseline - dot..baseline).contains(&y)
        }));
        for (index, (character, shape)) in SHAPES.iter().enumerate() {
            for cell in 0..size.columns() * size.rows() {
                let (left, top) = (cell % size.columns() * CELL, cell / size.columns() * CELL);
                font.cells[index][cell] = font.index(from_pixels(|x, y| {
                    measures.is_set(*character, shape, left + x, top + y)
                }));
            }
        }
        font
    }

    fn index(&mut self, glyph: Glyph) -> Option<u8> {
        if glyph == [0; CELL] {
            return None;
        }
        if !self.tiles.contains(&glyph) {
            self.tiles.push(glyph).ok()?;
        }
        self.tiles
            .iter()
            .position(|tile| *tile == glyph)
            .map(|index| index as u8)
    }

    /// Defines its glyphs in spare codes of `kit`, if enough are left.
    pub fn install(&self, frame: &mut Frame, kit: &mut GlyphPool) -> Option<LargeDigits<'_>> {
        let first = kit.reserve(self.tiles.len() as u8)?;
        frame.charset[usize::from(first)..][..self.tiles.len()].copy_from_slice(&self.tiles);
        Some(LargeDigits { font: self, first })
    }
}

/// A [`LargeFont`] that a scene has installed.
#[derive(Clone, Copy, Debug)]
pub struct LargeDigits<'a> {
    font: &'a LargeFont,
    first: u8,
}

impl LargeDigits<'_> {
    /// Returns the digits' size.
    pub fn size(self) -> DigitSize {
        self.font.size
    }

    /// Returns the row of the digits' baseline, counted from their first row.
    pub fn baseline(self) -> usize {
        (self.font.size.measures().height - 1) / CELL
    }

    /// Writes `number` from the cell at `column` and `row`. A prefix such as `k` stays small.
    pub fn write(self, frame: &mut Frame, mut column: usize, row: usize, number: &str, color: u8) {
        let size = self.font.size;
        for character in number.chars() {
            if let Some(shape) = SHAPES.iter().position(|(shaped, _)| *shaped == character) {
                for (cell, tile) in self.font.cells[shape].iter().enumerate() {
                    if let Some(tile) = tile {
                        frame.put(
                            column + cell % size.columns(),
                            row + cell / size.columns(),
                            self.first + tile,
                            color,
                        );
                    }
                }
            } else {
                let code = if character == '.' {
                    self.first
                } else {
                    crate::font::code(character).unwrap_or(BLANK)
                };
                frame.put(column, row + self.baseline(), code, color);
            }
            column += size.advance(character);
        }
    }
}
