//! The title screen.

use super::art::{self, LOGO, color};
use super::enemy::Species;
use super::{ENEMIES, Space94};
use crate::frame::{AMBER, COLUMNS, Frame, HOST_ROW, RED, TEXT};
use crate::games::Hud;
use crate::games::stage::{self, QUARTERS, hash_noise};
use crate::glyphs::Strokes;
use crate::text;

const STARS: Strokes = Strokes::level(QUARTERS.end()).masked(0x10);
const LOGO_ROW: usize = 3;
const RAINBOW: [u8; 10] = [
    color::YELLOW,
    AMBER,
    color::ORANGE,
    RED,
    color::PINK,
    color::VIOLET,
    color::PALE_BLUE,
    color::CYAN,
    color::GREEN,
    color::LIME,
];
/// The logo as masks of quarter blocks.
static LOGO_CELLS: [[u8; COLUMNS]; LOGO.len() / 2] = {
    let mut cells = [[0; COLUMNS]; LOGO.len() / 2];
    let width = LOGO[0].len();
    let mut index = 0;
    while index < width * LOGO.len() {
        let (x, y) = (index % width, index / width);
        let across = COLUMNS - width / 2 + x;
        if LOGO[y].as_bytes()[x] == b'#' {
            cells[y / 2][across / 2] |= 1 << (across % 2 + 2 * (y % 2));
        }
        index += 1;
    }
    cells
};

impl Space94 {
    pub(super) fn draw_title(&self, frame: &mut Frame, hud: Hud) {
        let steps = self.steps_in_phase as usize;
        stage::clear(frame, &art::PALETTE, color::BLACK);
        draw_stars(frame, self.steps_in_phase);
        for (row, masks) in LOGO_CELLS.iter().enumerate() {
            let color = RAINBOW[(row + steps / 10) % RAINBOW.len()];
            for (column, &mask) in masks.iter().enumerate().filter(|(_, mask)| **mask != 0) {
                frame.put(column, LOGO_ROW + row, QUARTERS.code(mask), color);
            }
        }
        for (index, species) in Species::SMALL.into_iter().enumerate() {
            let (column, color) = (7 + 8 * index, art::ENEMY_COLORS[index]);
            let bob = [0, 1, 2, 3, 3, 2, 1, 0][(steps / 6 + 2 * index) % 8];
            frame.sprites[index] = Some(
                art::ENEMIES[index][steps / 12 % 2].at((8 * column as i32 - 4, 90 + bob), color),
            );
            stage::figure(
                frame,
                (column - 1, 15),
                ("", 0),
                (species.points(), 2, color),
            );
        }
        stage::scores(frame, [1, 29], self.score, color::PALE_BLUE, hud);
        text::write_centered(frame, 18, "SEVEN WAVES FROM HOME", TEXT);
        frame.sprites[ENEMIES] = Some(art::SHIP_BURNING[steps / 3 % 2].at((148, 162), TEXT));
    }
}

/// Three layers of stars, the nearer ones faster and brighter.
fn draw_stars(frame: &mut Frame, steps: u32) {
    STARS.install(&mut frame.charset);
    for star in 0..COLUMNS as u32 {
        let place = hash_noise(94, star, 0);
        let (color, pace) = [(color::RIM, 1), (color::PALE_BLUE, 2), (TEXT, 4)][place as usize % 3];
        let y = (place / 3 + steps.wrapping_mul(pace) / 4) as usize % (8 * HOST_ROW);
        frame.put(star as usize, y / 8, STARS.at(y), color);
    }
}
