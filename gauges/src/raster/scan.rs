//! Renders one scan line of a frame as palette indexes: first the cells, then the sprites.

use core::ops::Range;

use crate::frame::{CELL, COLUMNS, Frame, HOST_ROW, SPRITE_WIDTH, Scroll, Sprite, WIDTH};

/// For each pixel, a palette index and the [`FOREGROUND`] bit.
pub type Line = [u8; WIDTH];

/// The bits of a pixel that hold its palette index.
pub const COLOR: u8 = 0x0f;
/// The bit of a pixel that is set where the cells show foreground.
pub const FOREGROUND: u8 = 0x10;

/// The bit of a cell's colour that makes it multicolour.
const IN_PAIRS: u8 = 0x08;

/// Fills `line[xs]`, which starts and ends on cell edges, with line `y` of the frame.
#[inline(never)]
pub fn line(frame: &Frame, y: usize, xs: Range<usize>, line: &mut Line) {
    cells(frame, y, xs.start / CELL, &mut line[xs.clone()]);
    if y < HOST_ROW * CELL {
        for shown in frame.sprites.iter().rev().flatten() {
            sprite(shown, y, &xs, line);
        }
    }
}

/// Fills `pixels` with line `y` of the cells from `first_column` on.
pub fn cells(frame: &Frame, y: usize, first_column: usize, pixels: &mut [u8]) {
    let background = frame.background & COLOR;
    let Some(y) = unscrolled(frame.scroll, y) else {
        return pixels.fill(background);
    };
    let first = y / CELL * COLUMNS + first_column;
    let cells = frame.codes[first..].iter().zip(&frame.colors[first..]);
    for (pixels, (&code, &color)) in pixels.as_chunks_mut::<CELL>().0.iter_mut().zip(cells) {
        let bits = frame.charset[usize::from(code)][y % CELL];
        if frame.multicolor && color & IN_PAIRS != 0 {
            let inks = [
                background,
                frame.shared_colors[0] & COLOR,
                frame.shared_colors[1] & COLOR | FOREGROUND,
                color & (IN_PAIRS - 1) | FOREGROUND,
            ];
            for (pair, shift) in pixels.as_chunks_mut().0.iter_mut().zip([6, 4, 2, 0]) {
                *pair = [inks[usize::from(bits >> shift & 3)]; 2];
            }
        } else {
            let inks = [background, color & COLOR | FOREGROUND];
            for (x, pixel) in pixels.iter_mut().enumerate() {
                *pixel = inks[usize::from(bits >> (7 - x) & 1)];
            }
        }
    }
}

/// Returns the rows that the scroll moves, which are none if its offset is zero.
pub fn scrolled_rows(scroll: Scroll) -> Range<usize> {
    match usize::from(scroll.offset) % CELL {
        0 => 0..0,
        _ => usize::from(scroll.first_row)..usize::from(scroll.end_row).min(HOST_ROW),
    }
}

/// Returns the line of the unscrolled picture that shows at `y`, or `None` in the strip that the scroll uncovers.
fn unscrolled(scroll: Scroll, y: usize) -> Option<usize> {
    let rows = scrolled_rows(scroll);
    if !rows.contains(&(y / CELL)) {
        return Some(y);
    }
    y.checked_sub(usize::from(scroll.offset) % CELL)
        .filter(|&source| source >= rows.start * CELL)
}

fn sprite(sprite: &Sprite, y: usize, xs: &Range<usize>, line: &mut Line) {
    let row = usize::try_from(y as i32 - i32::from(sprite.y)).ok();
    let Some(&[a, b, c]) = row.and_then(|row| sprite.bitmap.get(row)) else {
        return;
    };
    let bits = u32::from_be_bytes([a, b, c, 0]);
    let left = i32::from(sprite.x);
    let hidden_by = if sprite.behind { FOREGROUND } else { 0 };
    for x in left.max(xs.start as i32)..(left + SPRITE_WIDTH as i32).min(xs.end as i32) {
        let pixel = &mut line[x as usize];
        if (bits << (x - left)) >> 31 != 0 && *pixel & hidden_by == 0 {
            *pixel = *pixel & FOREGROUND | sprite.color & COLOR;
        }
    }
}
