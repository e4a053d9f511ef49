//! Sprite shapes, which are written as text in the source and converted to bits at compile time.

use crate::frame::{Glyph, SPRITE_HEIGHT, SPRITE_WIDTH, Sprite};

/// A sprite's width, for sums with positions.
pub const SHAPE_WIDTH: i32 = SPRITE_WIDTH as i32;
/// A sprite's height, for sums with positions.
pub const SHAPE_HEIGHT: i32 = SPRITE_HEIGHT as i32;

/// A position in pixels.
pub type Point = (i32, i32);

/// The pixels of a sprite: a word for each row, with the leftmost pixel in bit 31.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape(pub [u32; SPRITE_HEIGHT]);

impl Shape {
    pub const EMPTY: Self = Self([0; SPRITE_HEIGHT]);

    /// Builds a shape from the pixels of `picture` that are the character `ink`. One picture can hold several sprites.
    pub const fn inked(picture: &[&str], ink: u8) -> Self {
        let mut shape = Self::EMPTY;
        let mut y = 0;
        while y < picture.len() {
            assert!(picture[y].len() <= SPRITE_WIDTH);
            shape.0[y] = bits(picture[y], ink);
            y += 1;
        }
        shape
    }

    /// The `#` pixels of `picture`.
    pub const fn new(picture: &[&str]) -> Self {
        Self::inked(picture, b'#')
    }

    /// Returns the union of two shapes.
    pub const fn with(mut self, other: &Self) -> Self {
        let mut y = 0;
        while y < SPRITE_HEIGHT {
            self.0[y] |= other.0[y];
            y += 1;
        }
        self
    }

    /// Returns one quarter of the shape at twice the size: 0 and 1 are the top quarters, 2 and 3 the bottom ones.
    pub const fn doubled(&self, quarter: usize) -> Self {
        let mut shape = Self::EMPTY;
        let mut y = 0;
        while y < SPRITE_HEIGHT {
            let row =
                self.0[(y + quarter / 2 * SPRITE_HEIGHT) / 2] << (quarter % 2 * SPRITE_WIDTH / 2);
            let mut x = 0;
            while x < SPRITE_WIDTH / 2 {
                shape.0[y] |= ((row << x >> 31) * 3) << (30 - 2 * x);
                x += 1;
            }
            y += 1;
        }
        shape
    }

    /// Whether this shape at `here` and `other` at `there` have a pixel in common.
    pub fn touches(&self, here: Point, other: &Self, there: Point) -> bool {
        let (right, down) = (there.0 - here.0, there.1 - here.1);
        if right.abs() >= SHAPE_WIDTH {
            return false;
        }
        (down.max(0)..SHAPE_HEIGHT.min(SHAPE_HEIGHT + down)).any(|y| {
            let (mine, theirs) = (self.0[y as usize], other.0[(y - down) as usize]);
            (mine >> (-right).max(0)) & (theirs >> right.max(0)) != 0
        })
    }

    /// Returns a sprite of this shape at a position, in front of the cells.
    pub fn at(&self, (x, y): Point, color: u8) -> Sprite {
        Sprite {
            x: x as i16,
            y: y as i16,
            color,
            behind: false,
            bitmap: self.0.map(|row| {
                let [left, middle, right, _] = row.to_be_bytes();
                [left, middle, right]
            }),
        }
    }
}

/// A multicolour glyph from eight words of four digits, each the value of a bit pair; `.` is 0.
pub const fn pairs(picture: &str) -> Glyph {
    let mut glyph = [0; 8];
    let mut index = 0;
    while index < 32 {
        let pair = match picture.as_bytes()[index + index / 4] {
            b'.' => 0,
            digit => digit - b'0',
        };
        glyph[index / 4] = glyph[index / 4] << 2 | pair;
        index += 1;
    }
    glyph
}

const fn bits(row: &str, ink: u8) -> u32 {
    let mut bits = 0;
    let mut x = 0;
    while x < row.len() {
        if row.as_bytes()[x] == ink {
            bits |= 1 << (31 - x);
        }
        x += 1;
    }
    bits
}
