//! The formation of enemies, and its march. A *rank* is a row of the formation, and a *file* is a column.

use super::field::{BARREL_ROW, RIGHT_WALL};
use crate::games::Sounds;

pub const FILE_COUNT: usize = 11;
/// Each rank's width in pixels, from the top. A bar narrower than 8 could not be drawn at every pixel offset.
const WIDTHS: [i32; RANKS] = [8, 9, 10, 11];
pub const POINTS: [u32; RANKS] = [20, 15, 10, 5];
pub const RANKS: usize = 4;
/// The pixels from one file to the next. It leaves more than one cell between neighbours, so they never share one.
const PITCH: i32 = 24;
const RANK_ROWS: i32 = 2;
const FIRST_ROW: i32 = 3;
const MAX_START_ROW_OFFSET: u32 = 5;
/// The march's speed, as (minimum survivors, game steps per pixel moved). The first match applies.
const PACE: [(u32, u32); 5] = [(34, 5), (22, 4), (10, 3), (2, 2), (0, 1)];
/// Pixels from one beat of the march to the next.
const BEAT: i32 = 8;

/// One enemy: the pixels `left..right` of a row of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invader {
    pub left: i32,
    pub right: i32,
    pub row: i32,
    /// From the top.
    pub rank: usize,
}

impl Invader {
    pub fn middle(&self) -> i32 {
        (self.left + self.right) / 2
    }
}

#[derive(Clone, Debug)]
pub struct Formation {
    /// For each file, a bit for each rank that is alive; bit 0 is the top.
    pub alive: [u8; FILE_COUNT],
    /// The left edge of the first file's widest enemy, dead or alive.
    pub x: i32,
    /// The top rank's row.
    pub row: i32,
    pub direction: i32,
    waited: u32,
    clock: u32,
}

impl Formation {
    /// Each wave starts a row lower than the last, down to a limit.
    pub fn new(wave: u32) -> Self {
        Self {
            alive: [(1 << RANKS) - 1; FILE_COUNT],
            x: (RIGHT_WALL - (FILE_COUNT as i32 - 1) * PITCH - WIDTHS[RANKS - 1]) / 2,
            row: FIRST_ROW + (wave - 1).min(MAX_START_ROW_OFFSET) as i32,
            direction: 1,
            waited: 0,
            clock: 0,
        }
    }

    pub fn survivors(&self) -> u32 {
        self.alive.iter().map(|file| file.count_ones()).sum()
    }

    /// Steps since the wave began to march.
    pub fn clock(&self) -> u32 {
        self.clock
    }

    pub fn steps_per_pixel(&self) -> u32 {
        let survivors = self.survivors();
        let pace = PACE.iter().find(|(least, _)| survivors >= *least);
        pace.map_or(1, |(_, steps)| *steps)
    }

    pub fn invaders(&self) -> impl Iterator<Item = Invader> {
        (0..FILE_COUNT).flat_map(move |file| {
            let alive = move |rank: &usize| self.alive[file] >> rank & 1 != 0;
            (0..RANKS)
                .filter(alive)
                .map(move |rank| self.invader(file, rank))
        })
    }

    /// The lowest survivor of each file, from the left. It is also the widest.
    pub fn front(&self) -> impl Iterator<Item = Invader> {
        (0..FILE_COUNT).filter_map(|file| {
            let rank = self.alive[file].checked_ilog2()?;
            Some(self.invader(file, rank as usize))
        })
    }

    /// Returns how many pixels the formation can move to the left and to the right.
    pub fn room(&self) -> (i32, i32) {
        self.front()
            .fold((RIGHT_WALL, RIGHT_WALL), |(left, _), invader| {
                (left.min(invader.left), RIGHT_WALL - invader.right)
            })
    }

    pub fn has_landed(&self) -> bool {
        self.front().any(|invader| invader.row >= BARREL_ROW)
    }

    pub fn march(&mut self) -> Sounds {
        self.clock = self.clock.wrapping_add(1);
        self.waited += 1;
        if self.waited < self.steps_per_pixel() {
            return Sounds::NONE;
        }
        self.waited = 0;
        let (left, right) = self.room();
        if (if self.direction < 0 { left } else { right }) == 0 {
            self.row += 1;
            self.direction = -self.direction;
            return Sounds::NONE;
        }
        self.x += self.direction;
        if self.x % BEAT == 0 {
            Sounds::MARCH
        } else {
            Sounds::NONE
        }
    }

    /// Removes the enemy that covers the pixel.
    pub fn shoot(&mut self, x: i32, y: i32) -> Option<Invader> {
        let file = usize::try_from((x - self.x) / PITCH).ok()?;
        let rank = usize::try_from((y / 8 - self.row) / RANK_ROWS).ok()?;
        if rank >= RANKS || self.alive.get(file)? >> rank & 1 == 0 {
            return None;
        }
        let invader = self.invader(file, rank);
        if invader.row != y / 8 || !(invader.left..invader.right).contains(&x) {
            return None;
        }
        self.alive[file] &= !(1 << rank);
        Some(invader)
    }

    fn invader(&self, file: usize, rank: usize) -> Invader {
        let left = self.x + PITCH * file as i32 + (WIDTHS[RANKS - 1] - WIDTHS[rank]) / 2;
        Invader {
            left,
            right: left + WIDTHS[rank],
            row: self.row + RANK_ROWS * rank as i32,
            rank,
        }
    }
}
