//! Damage tracking: finds the cells that may look different between two frames, so that only those are repainted.

use core::{array, iter, ops::Range};

use super::scan::scrolled_rows;
use crate::frame::{CELL, COLUMNS, Frame, HOST_ROW, ROWS, SPRITE_HEIGHT, SPRITE_WIDTH, Sprite};

const WHOLE_ROW: u64 = (1 << COLUMNS) - 1;

/// The 8 × 8 squares to paint: for each row, a bit for each column.
pub struct Damage([u64; ROWS]);

impl Damage {
    /// The whole screen.
    pub const ALL: Self = Self([WHOLE_ROW; ROWS]);

    /// Returns the cells that must be painted to get from `old` to `new`.
    pub fn between(old: &Frame, new: &Frame) -> Self {
        if old.palette != new.palette
            || old.background != new.background
            || old.multicolor != new.multicolor
            || old.shared_colors != new.shared_colors
        {
            return Self::ALL;
        }
        let mut damage = Self([0; ROWS]);
        damage.add_cells(old, new);
        if old.scroll != new.scroll {
            for row in scrolled_rows(old.scroll).chain(scrolled_rows(new.scroll)) {
                damage.0[row] = WHOLE_ROW;
            }
        }
        for (before, after) in old.sprites.iter().zip(&new.sprites) {
            if before != after {
                before
                    .iter()
                    .chain(after)
                    .for_each(|s| damage.add_sprite(s));
            }
        }
        damage
    }

    /// Drops the damage outside the first `columns` and `rows`.
    pub fn within(mut self, columns: usize, rows: usize) -> Self {
        for (row, damaged) in self.0.iter_mut().enumerate() {
            *damaged &= if row < rows { (1 << columns) - 1 } else { 0 };
        }
        self
    }

    /// Returns each horizontal span of damaged cells, as its row and its columns.
    pub fn spans(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.0.iter().enumerate().flat_map(|(row, &columns)| {
            let mut left = columns;
            iter::from_fn(move || {
                (left != 0).then(|| {
                    let start = left.trailing_zeros();
                    let end = start + (left >> start).trailing_ones();
                    left &= u64::MAX << end;
                    (row, start as usize..end as usize)
                })
            })
        })
    }

    fn add_cells(&mut self, old: &Frame, new: &Frame) {
        let redefined: [bool; 256] = array::from_fn(|code| old.charset[code] != new.charset[code]);
        let scrolled = scrolled_rows(new.scroll);
        for row in 0..ROWS {
            let mut changed = 0;
            for column in 0..COLUMNS {
                let cell = row * COLUMNS + column;
                let code = new.codes[cell];
                if old.codes[cell] != code
                    || old.colors[cell] != new.colors[cell]
                    || redefined[usize::from(code)]
                {
                    changed |= 1 << column;
                }
            }
            self.0[row] |= changed;
            // A scrolled cell hangs into the row below.
            if scrolled.contains(&row) && scrolled.contains(&(row + 1)) {
                self.0[row + 1] |= changed;
            }
        }
    }

    fn add_sprite(&mut self, sprite: &Sprite) {
        let columns = cells_under(sprite.x, SPRITE_WIDTH, COLUMNS);
        for row in cells_under(sprite.y, SPRITE_HEIGHT, HOST_ROW) {
            self.0[row] |= (1 << columns.end) - (1 << columns.start);
        }
    }
}

/// Returns the cells, among the first `limit`, that `length` pixels from `start` touch.
fn cells_under(start: i16, length: usize, limit: usize) -> Range<usize> {
    let clip = |pixel: i32| pixel.clamp(0, (limit * CELL) as i32) as usize;
    let start = i32::from(start);
    clip(start) / CELL..clip(start + length as i32).div_ceil(CELL)
}
