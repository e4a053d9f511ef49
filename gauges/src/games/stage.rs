//! Drawing helpers that the games share: clearing the screen, scores, and large letters.

use core::ops::Range;

use super::Hud;
use crate::frame::{AMBER, BLANK, COLUMNS, Frame, HOST_ROW, Rgb, SPRITES, Scroll, Sprite, TEXT};
use crate::glyphs::Quarters;
use crate::{font, text};

/// The quarter blocks, which every game has. A game's own codes follow them.
pub const QUARTERS: Quarters = Quarters::new(128);
/// The rows that a [`banner`] takes.
pub const BANNER_ROWS: usize = 4;

/// Resets everything but the host's row, so that nothing shows through from an earlier scene.
pub fn clear(frame: &mut Frame, palette: &[Rgb; 16], background: u8) {
    erase(frame, 0, HOST_ROW);
    frame.charset.as_flattened_mut().fill(0);
    font::install(&mut frame.charset);
    QUARTERS.install(&mut frame.charset);
    frame.palette = *palette;
    frame.background = background;
    frame.multicolor = false;
    frame.shared_colors = [0; 2];
    frame.sprites = [None; SPRITES];
    frame.scroll = Scroll::default();
}

/// Blanks `rows` rows of cells from `first_row` on.
pub fn erase(frame: &mut Frame, first_row: usize, rows: usize) {
    let cells = COLUMNS * first_row..COLUMNS * (first_row + rows);
    frame.codes[cells.clone()].fill(BLANK);
    frame.colors[cells].fill(0);
}

/// Clears the pixels of a sprite that lie in these lines of the screen.
pub fn hide_lines(sprite: &mut Option<Sprite>, lines: Range<i32>) {
    if let Some(Sprite { y, bitmap, .. }) = sprite {
        for (row, _) in bitmap
            .iter_mut()
            .zip(i32::from(*y)..)
            .filter(|(_, y)| lines.contains(y))
        {
            *row = [0; 3];
        }
    }
}

/// Writes the score and the high score in the top row, from these columns. An autopilot's score is marked as a demo.
pub fn scores(frame: &mut Frame, columns: [usize; 2], score: u32, label_color: u8, hud: Hud) {
    let blinking = if hud.steps % 60 < 40 {
        AMBER
    } else {
        label_color
    };
    let label = if hud.played {
        ("SCORE", label_color)
    } else {
        ("DEMO ", blinking)
    };
    figure(frame, (columns[0], 0), label, (score, 5, TEXT));
    let (label, color) = if hud.has_overtaken {
        (("NEW!", blinking), AMBER)
    } else {
        (("HIGH", label_color), label_color)
    };
    figure(frame, (columns[1], 0), label, (hud.high_score, 5, color));
}

/// Writes a label and a number of at least `digits` digits, and returns the column after them.
pub fn figure(
    frame: &mut Frame,
    (column, row): (usize, usize),
    (label, label_color): (&str, u8),
    (number, digits, color): (u32, usize, u8),
) -> usize {
    let first = text::write(frame, column, row, label, label_color) + 1;
    let end = first + digits.max(number.checked_ilog10().unwrap_or(0) as usize + 1);
    let mut rest = number;
    for column in (first..end).rev() {
        frame.put(column, row, b'0' + (rest % 10) as u8, color);
        rest /= 10;
    }
    end
}

/// Writes up to 13 ASCII characters across the middle, each dot of the font a quarter block.
pub fn banner(frame: &mut Frame, row: usize, words: &str, color: u8) {
    let first = (COLUMNS + 1 - 3 * words.len()) / 2;
    for (index, letter) in words.bytes().enumerate() {
        let glyph = frame.charset[usize::from(letter)];
        for (down, lines) in glyph.chunks_exact(2).enumerate() {
            for across in 0..3 {
                let half = |line: u8| line.reverse_bits() >> (1 + 2 * across) & 3;
                let code = QUARTERS.code(half(lines[0]) | half(lines[1]) << 2);
                frame.put(first + 3 * index + across, row + down, code, color);
            }
        }
    }
}

/// Hashes a seed and a position to a pseudo-random number, for scenery that needs no state.
pub const fn hash_noise(seed: u32, x: u32, y: u32) -> u32 {
    let mixed = (seed ^ x.wrapping_mul(0x2c1b_3c6d)).wrapping_add(y.wrapping_mul(0x297a_2d39));
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca77);
    (mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae3d) >> 8
}
