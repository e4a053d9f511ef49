//! The bunkers: quarter blocks, a 4-bit mask for each cell.

use super::formation::Formation;
use crate::frame::COLUMNS;

pub const FIRST_ROW: i32 = 18;
const ROWS: usize = 2;
const FIRST_COLUMNS: [usize; 4] = [4, 13, 22, 31];
const BUNKER: [&str; 2 * ROWS] = [
    "..######..", //
    ".########.", //
    "##########", //
    "###....###", //
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bunkers(pub [[u8; COLUMNS]; ROWS]);

impl Bunkers {
    pub const NEW: Self = {
        let mut masks = [[0; COLUMNS]; ROWS];
        let width = BUNKER[0].len();
        let mut index = 0;
        while index < FIRST_COLUMNS.len() * BUNKER.len() * width {
            let (x, y) = (index % width, index / width % BUNKER.len());
            if BUNKER[y].as_bytes()[x] == b'#' {
                let first = FIRST_COLUMNS[index / width / BUNKER.len()];
                masks[y / 2][first + x / 2] |= quarter(4 * x as i32, 4 * y as i32);
            }
            index += 1;
        }
        Self(masks)
    };

    /// Removes the quarter that covers the pixel, and returns whether there was one.
    pub fn erode(&mut self, x: i32, y: i32) -> bool {
        let Some(row) = self.row(y / 8) else {
            return false;
        };
        let mask = &mut row[x as usize / 8];
        let was_there = *mask & quarter(x, y) != 0;
        *mask &= !quarter(x, y);
        was_there
    }

    /// Whether any quarter stands in the pixel column.
    pub fn covers(&self, x: i32) -> bool {
        let side = quarter(x, 0) | quarter(x, 4);
        self.0
            .iter()
            .any(|row| row.get(x as usize / 8).is_some_and(|mask| mask & side != 0))
    }

    /// Clears the bunkers' cells that enemies have marched into.
    pub fn trample(&mut self, formation: &Formation) {
        if formation.front().all(|invader| invader.row < FIRST_ROW) {
            return;
        }
        for invader in formation.invaders() {
            if let Some(row) = self.row(invader.row) {
                row[invader.left as usize / 8..=(invader.right as usize - 1) / 8].fill(0);
            }
        }
    }

    fn row(&mut self, row: i32) -> Option<&mut [u8; COLUMNS]> {
        self.0.get_mut(usize::try_from(row - FIRST_ROW).ok()?)
    }
}

/// The bit of the quarter that a pixel lies in.
const fn quarter(x: i32, y: i32) -> u8 {
    1 << ((x >> 2 & 1) + 2 * (y >> 2 & 1))
}
