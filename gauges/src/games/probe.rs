//! Reads frames back as text and pixels, for the games' tests.

extern crate std;

use core::ops::Range;
pub use std::println;
pub use std::string::String;
pub use std::vec::Vec;

use crate::frame::{COLUMNS, Frame, Glyph, HEIGHT, HOST_ROW, Rgb, WIDTH};
use crate::raster;

/// A row of cells, with `#` for what is not ASCII.
pub fn row_text(frame: &Frame, row: usize) -> String {
    let shown = |&code: &u8| {
        if (b' '..=b'~').contains(&code) {
            char::from(code)
        } else {
            '#'
        }
    };
    frame.codes[COLUMNS * row..][..COLUMNS]
        .iter()
        .map(shown)
        .collect()
}

/// Whether any row holds `words`.
pub fn shows(frame: &Frame, words: &str) -> bool {
    (0..HOST_ROW).any(|row| row_text(frame, row).contains(words))
}

/// The glyph in a cell.
pub fn glyph_at(frame: &Frame, column: i32, row: i32) -> Glyph {
    frame.charset[usize::from(frame.codes[COLUMNS * row as usize + column as usize])]
}

/// The runs of foreground in one line of pixels.
pub fn runs(frame: &Frame, y: i32) -> Vec<Range<i32>> {
    let mut runs: Vec<Range<i32>> = Vec::new();
    for x in (0..WIDTH as i32).filter(|x| raster::is_foreground(frame, *x, y)) {
        match runs.last_mut() {
            Some(run) if run.end == x => run.end += 1,
            _ => runs.push(x..x + 1),
        }
    }
    runs
}

/// Where a sprite's set pixels are on the screen.
pub fn sprite_pixels(frame: &Frame, slot: usize) -> Vec<(i32, i32)> {
    let Some(sprite) = frame.sprites[slot] else {
        return Vec::new();
    };
    (0..21 * 24)
        .map(|index| (index % 24, index / 24))
        .filter(|(x, y)| sprite.bitmap[*y][x / 8] << (x % 8) & 0x80 != 0)
        .map(|(x, y)| {
            (
                i32::from(sprite.x) + x as i32,
                i32::from(sprite.y) + y as i32,
            )
        })
        .collect()
}

/// A frame as the rasteriser paints it.
pub struct Picture(pub Vec<Rgb>);

impl Picture {
    pub fn of(frame: &Frame) -> Self {
        let mut picture = Self(std::vec![[0; 3]; WIDTH * HEIGHT]);
        let Ok(()) = raster::draw(
            frame,
            crate::Grid::FULL,
            &mut raster::Plot(|x, y, color| picture.0[WIDTH * y + x] = color),
        );
        picture
    }

    pub fn line(&self, y: usize) -> &[Rgb] {
        &self.0[WIDTH * y..][..WIDTH]
    }
}
