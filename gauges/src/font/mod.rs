//! The 5 × 7 font. Printable ASCII has its usual codes, and 32 extra characters take the control codes 0 to 31.

mod pictures;

use core::ops::RangeInclusive;

use crate::frame::{CELL, Glyph};
use pictures::Strip;

/// The codes that every scene keeps for printable ASCII.
pub const ASCII_CODES: RangeInclusive<u8> = b' '..=b'~';

/// Marks where a text was shortened. Its glyph also shows that the extra characters are installed, so a user's font
/// must not replace it.
pub const ELLIPSIS: char = '…';
const ELLIPSIS_CODE: usize = 6;

const ASCII: [Glyph; 95] = cut(&pictures::ASCII);
const EXTRAS: [Glyph; 32] = cut(&pictures::EXTRAS);

/// Defines the glyphs of printable ASCII at their usual codes.
pub fn install(charset: &mut [Glyph; 256]) {
    charset[usize::from(b' ')..][..ASCII.len()].copy_from_slice(&ASCII);
}

/// Defines `° µ Ω ± ² ³ … §` and the common accented letters at the codes 0 to 31.
pub fn install_extras(charset: &mut [Glyph; 256]) {
    charset[..EXTRAS.len()].copy_from_slice(&EXTRAS);
}

/// Returns the code of `character`, if the font has it.
pub fn code(character: char) -> Option<u8> {
    match character {
        ' '..='~' => Some(character as u8),
        _ => pictures::EXTRA_CHARACTERS
            .chars()
            .position(|extra| extra == character)
            .map(|code| code as u8),
    }
}

/// Returns the character at `code`, or `None` if `charset` uses that code for graphics.
pub fn character(charset: &[Glyph; 256], code: u8) -> Option<char> {
    if ASCII_CODES.contains(&code) {
        Some(char::from(code))
    } else if charset[ELLIPSIS_CODE] == EXTRAS[ELLIPSIS_CODE] {
        pictures::EXTRA_CHARACTERS.chars().nth(usize::from(code))
    } else {
        None
    }
}

/// Cuts strips into glyphs, with one clear pixel to the left of each letter.
const fn cut<const N: usize>(strips: &[Strip]) -> [Glyph; N] {
    let mut glyphs = [[0; CELL]; N];
    let mut at = 0;
    while at < N * CELL * 5 {
        let (letter, y, x) = (at / (CELL * 5), at / 5 % CELL, at % 5);
        if strips[letter / 16][y].as_bytes()[letter % 16 * 6 + x] == b'#' {
            glyphs[letter][y] |= 0x40 >> x;
        }
        at += 1;
    }
    glyphs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_characters_look_alike() {
        let all = || ASCII.iter().chain(&EXTRAS);
        for glyph in all() {
            assert_eq!(
                all().filter(|other| *other == glyph).count(),
                1,
                "{glyph:?}"
            );
        }
    }

    #[test]
    fn a_code_names_its_character_only_where_the_font_is_installed() {
        let mut charset = [[0; CELL]; 256];
        assert_eq!(code(ELLIPSIS), Some(ELLIPSIS_CODE as u8));
        let degree = code('°').unwrap();
        assert_eq!(character(&charset, degree), None);
        install_extras(&mut charset);
        for extra in pictures::EXTRA_CHARACTERS.chars() {
            assert_eq!(character(&charset, code(extra).unwrap()), Some(extra));
        }
    }
}
