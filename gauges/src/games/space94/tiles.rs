//! The few multicolour glyphs that the landscape is built from.
//!
//! Ground is drawn in the pairs `00` and `01`, which are not foreground, and the void in `10` and
//! `11`, which are. That alone makes the ship's shadow show on one and vanish over the other.

use super::art::color;
use crate::frame::{Glyph, TEXT};
use crate::games::shape::pairs;

/// Tiles 0 to 15 are numbered by a bit mask of their corners that lie over the void: top left 1, top right 2, bottom
/// left 4, bottom right 8.
pub const GROUND: u8 = 0;
pub const VOID: u8 = 15;
pub const PEBBLES: [u8; 2] = [16, 17];
/// The left and the right half.
pub const CRATER: [u8; 2] = [18, 19];
pub const STARS: [u8; 2] = [20, 21];
pub const COUNT: usize = 22;

pub static GLYPHS: [Glyph; COUNT] = {
    let details = [
        pairs(".... .1.. .... .... .... ...1 .... ...."),
        pairs(".... .... .... ..1. .111 .... .... ...."),
        pairs(".... ..11 .1.. 1... 1... 11.. .111 ..11"),
        pairs(".... 11.. ..1. ...1 ...1 ..11 111. 11.."),
        pairs("2222 2222 2322 2222 2222 2222 2222 2222"),
        pairs("2222 2222 2222 2222 2222 2232 2232 2222"),
    ];
    let mut glyphs = [[0; 8]; COUNT];
    let mut tile = 0;
    while tile < COUNT {
        glyphs[tile] = if tile <= VOID as usize {
            edge(tile as i32)
        } else {
            details[tile - 16]
        };
        tile += 1;
    }
    glyphs
};

/// The cell's colour: bit 3 for multicolour, and the colour of its pair `11`.
pub const fn cell_color(tile: u8) -> u8 {
    8 | match tile {
        20 => color::PALE_BLUE,
        21 => TEXT,
        _ => color::CLIFF,
    }
}

/// Builds the tile for a chasm's edge: a bright rim, and the cliff face under the far side.
const fn edge(corners: i32) -> Glyph {
    let mut glyph = [0; 8];
    let mut index = 0;
    while index < 32 {
        let (x, y) = (index % 4, index / 4);
        let pair = if is_void(corners, x, y) {
            if is_void(corners, x, y - 4) {
                0b10
            } else {
                0b11
            }
        } else {
            let beside = is_void(corners, x - 1, y) || is_void(corners, x + 1, y);
            (beside || is_void(corners, x, y - 1) || is_void(corners, x, y + 1)) as u8
        };
        glyph[y as usize] = glyph[y as usize] << 2 | pair;
        index += 1;
    }
    glyph
}

/// Whether a double-width pixel lies over the void, by bilinear interpolation between the cell's corners. Positions
/// outside the cell are clamped to it.
const fn is_void(corners: i32, x: i32, y: i32) -> bool {
    const fn weight(place: i32) -> i32 {
        match place {
            ..0 => 0,
            0..16 => place,
            16.. => 16,
        }
    }
    let (right, down) = (weight(4 * x + 2), weight(2 * y + 1));
    let top = (corners & 1) * (16 - right) + (corners >> 1 & 1) * right;
    let bottom = (corners >> 2 & 1) * (16 - right) + (corners >> 3 & 1) * right;
    top * (16 - down) + bottom * down > 128
}
