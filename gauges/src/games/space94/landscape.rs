//! Space 94's scrolling landscape: an endless plateau with chasms and stretches of open space.
//!
//! Value noise decides which cell corners lie over the void, and marching squares picks each cell's tile from its
//! corners.

use super::art::color;
use super::tiles::{self, COUNT, CRATER, GLYPHS, GROUND, PEBBLES, STARS, VOID};
use crate::frame::{COLUMNS, Frame, HOST_ROW, Scroll};
use crate::games::stage::hash_noise;

/// The row that is coming out from under the panel.
const FIRST_ROW: usize = 1;
const ROWS: usize = HOST_ROW - FIRST_ROW;
/// Rows from one stretch of open space to the next.
const TIDE_ROWS: u32 = 192;
/// A glyph row that is all the bit pair `01`, which draws the line under the panel.
const RULE: u8 = 0b0101_0101;

#[derive(Clone, Debug)]
pub struct Landscape {
    seed: u32,
    /// How many rows have been generated.
    rows: u32,
    /// The pixels scrolled since the last row was generated.
    offset: u8,
    /// A bit for each corner along the top edge that lies over the void.
    edge: u64,
    pub tiles: [[u8; COLUMNS]; ROWS],
}

impl Landscape {
    pub fn new(seed: u32) -> Self {
        let mut landscape = Self {
            seed,
            rows: 0,
            offset: 0,
            edge: 0,
            tiles: [[GROUND; COLUMNS]; ROWS],
        };
        (0..=ROWS).for_each(|_| landscape.lay_row());
        landscape
    }

    /// Moves down by one pixel.
    pub fn scroll(&mut self) {
        self.offset = (self.offset + 1) % 8;
        if self.offset == 0 {
            self.lay_row();
        }
    }

    /// Draws with twice [`COUNT`] codes from `first_code` on.
    pub fn draw(&self, frame: &mut Frame, first_code: u8) {
        frame.multicolor = true;
        frame.shared_colors = [color::RIM, color::BLACK];
        frame.scroll = Scroll {
            first_row: FIRST_ROW as u8,
            end_row: HOST_ROW as u8,
            offset: self.offset,
        };
        let (whole, cut) = frame.charset[usize::from(first_code)..].split_at_mut(COUNT);
        whole.copy_from_slice(&GLYPHS);
        // The first row uses copies cut off at the panel's edge, which would otherwise jitter with the scroll.
        let edge = usize::from(7 - self.offset);
        for (cut, whole) in cut.iter_mut().zip(&GLYPHS) {
            cut[edge..].copy_from_slice(&whole[edge..]);
            cut[edge] = RULE;
        }
        let cells = frame
            .codes
            .iter_mut()
            .zip(&mut frame.colors)
            .skip(COLUMNS * FIRST_ROW);
        for ((code, color), &tile) in cells.zip(self.tiles.as_flattened()) {
            (*code, *color) = (first_code + tile, tiles::cell_color(tile));
        }
        for code in &mut frame.codes[COLUMNS * FIRST_ROW..][..COLUMNS] {
            *code += COUNT as u8;
        }
    }

    fn lay_row(&mut self) {
        self.rows = self.rows.wrapping_add(1);
        let below = self.edge;
        self.edge = (0..=COLUMNS as u32)
            .rev()
            .fold(0, |edge, x| edge << 1 | u64::from(self.is_void(x)));
        self.tiles.copy_within(..ROWS - 1, 1);
        let row = &mut self.tiles[0];
        for column in 0..COLUMNS {
            let corners = (self.edge >> column & 3 | (below >> column & 3) << 2) as u8;
            let noise = hash_noise(self.seed, column as u32, self.rows) as usize % 128;
            row[column] = match (corners, noise) {
                (GROUND, 0..12) => PEBBLES[noise % 2],
                (GROUND, 12..14) if column > 0 && row[column - 1] == GROUND => {
                    row[column - 1] = CRATER[0];
                    CRATER[1]
                }
                (VOID, 0..10) => STARS[usize::from(noise < 2)],
                _ => corners,
            };
        }
    }

    fn is_void(&self, x: u32) -> bool {
        let roughness = self.noise(x, 1) / 16 - 8;
        let is_chasm = (self.noise(x, 4) + roughness - 128).abs() < 9;
        let tide = (self.rows % TIDE_ROWS).abs_diff(TIDE_ROWS / 2) as i32;
        is_chasm || self.noise(x, 3) + 2 * roughness > 80 + 2 * tide
    }

    /// Returns value noise from 0 to 255 at `x` along the top edge, with features `1 << scale` cells across.
    fn noise(&self, x: u32, scale: u32) -> i32 {
        let blend = |from: i32, to: i32, at: u32| {
            from + (((to - from) * (at % (1 << scale)) as i32) >> scale)
        };
        let along = |row: u32| {
            let corner = |column: u32| (hash_noise(self.seed ^ scale, column, row) % 256) as i32;
            blend(corner(x >> scale), corner((x >> scale) + 1), x)
        };
        blend(
            along(self.rows >> scale),
            along((self.rows >> scale) + 1),
            self.rows,
        )
    }
}
