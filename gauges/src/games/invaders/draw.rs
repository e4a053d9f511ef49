//! Draws Block Invaders, with cells only and no sprites. A later write replaces a cell, so the order of drawing
//! matters.

use super::formation::{POINTS, RANKS};
use super::{
    BARREL_ROW, BASE_REACH, BASE_ROW, BONUS_WIDTH, GROUND_ROW, Hit, Invaders, Missile, Phase, aim,
    bunkers,
};
use crate::frame::{AMBER, BLANK, COLUMNS, Frame, Glyph, RED, Rgb, TEXT};
use crate::games::stage::{self, QUARTERS};
use crate::games::{Hud, card};
use crate::glyphs::{Bars, LARGE_CROSS, SMALL_CROSS, SPARK, Strokes, picture};
use crate::{bar, text};

/// The bars for each rank. Ranks differ in height as well as colour, so that they can be told apart on a monochrome
/// panel too.
const RANK_BARS: [Bars; RANKS] = [
    Bars::level(QUARTERS.end(), 0b0011_1100),
    Bars::level(QUARTERS.end() + Bars::CODES, 0b0111_1100),
    Bars::level(QUARTERS.end() + 2 * Bars::CODES, 0b0111_1110),
    Bars::solid(QUARTERS.end() + 3 * Bars::CODES),
];
const RANK_COLORS: [u8; RANKS] = [PINK, YELLOW, BLUE, TEXT];
/// The bonus object is striped, so that it is not taken for an enemy.
const STRIPES: Bars = Bars::level(RANK_BARS[RANKS - 1].end(), 0b1101_1011);
/// The bars for the cannon's base, which look like a hull on a track.
const CARRIAGE: Bars = Bars::level(STRIPES.end(), 0b1111_1011);
pub const STROKES: Strokes = Strokes::upright(CARRIAGE.end());
const SMALL: u8 = STROKES.end();
const LARGE: u8 = SMALL + 1;
const FLASH: u8 = SMALL + 2;
const GROUND: u8 = SMALL + 3;
/// Each bomb has two codes, redefined as it falls, so that it too moves by the pixel.
const BOMBS: u8 = SMALL + 4;
/// The aim gauge's first column in the ground row, and its cells.
const AIM_COLUMN: usize = 15;
const AIM_CELLS: usize = 12;

const SOIL: Glyph =
    picture("######## ........ #...#... ........ ..#...#. ........ ........ ........");
/// A zigzag in the three leftmost pixels. A bomb shows seven rows of it, and so seems to wriggle.
const ZIGZAG: [u8; 4] = [0xc0, 0x40, 0x60, 0x40];

const BRIGHT: u8 = 3;
const DIM: u8 = 4;
const FAINT: u8 = 5;
const PINK: u8 = 8;
const YELLOW: u8 = 9;
const BLUE: u8 = 10;
const PALETTE: [Rgb; 16] = {
    let mut palette = [[0; 3]; 16];
    palette[TEXT as usize] = [0x4c, 0xf0, 0x6c];
    palette[BRIGHT as usize] = [0xc4, 0xff, 0xcc];
    palette[DIM as usize] = [0x2c, 0xa8, 0x48];
    palette[FAINT as usize] = [0x1c, 0x70, 0x30];
    palette[PINK as usize] = [0xff, 0x70, 0xd8];
    palette[YELLOW as usize] = [0xf8, 0xe8, 0x58];
    palette[BLUE as usize] = [0x48, 0xc8, 0xff];
    palette[RED as usize] = [0xff, 0x54, 0x48];
    palette[AMBER as usize] = [0xff, 0xbc, 0x30];
    palette
};

impl Invaders {
    pub fn draw(&self, frame: &mut Frame, hud: Hud) {
        stage::clear(frame, &PALETTE, 0);
        for bars in RANK_BARS {
            bars.install(&mut frame.charset);
        }
        STRIPES.install(&mut frame.charset);
        CARRIAGE.install(&mut frame.charset);
        STROKES.install(&mut frame.charset);
        frame.charset[usize::from(SMALL)..][..4].copy_from_slice(&[
            SMALL_CROSS,
            LARGE_CROSS,
            SPARK,
            SOIL,
        ]);

        self.draw_top_row(frame, hud);
        self.draw_prize(frame);
        if let Some(Missile { x, y }) = self.shot {
            put(frame, x, y / 8, STROKES.at(x as usize), BRIGHT);
        }
        for (bomb, code) in self.bombs.iter().zip((BOMBS..).step_by(2)) {
            if let Some(bomb) = bomb {
                draw_bomb(frame, *bomb, code);
            }
        }
        for hit in self.hits.iter().filter(|hit| hit.steps_left > 0) {
            draw_hit(frame, *hit);
        }
        self.draw_defences(frame);
        self.draw_aim(frame);
        for invader in self.formation.invaders() {
            bar::run(
                frame,
                &RANK_BARS[invader.rank],
                invader.row as usize,
                invader.left,
                invader.right,
                RANK_COLORS[invader.rank],
            );
        }
        if let Some(bonus) = self.bonus {
            bar::run(frame, &STRIPES, 0, bonus.x, bonus.x + BONUS_WIDTH, BRIGHT);
        }
        self.draw_announcement(frame, hud);
    }

    fn draw_prize(&self, frame: &mut Frame) {
        if let Some((Hit { x, row, .. }, points)) = self.prize {
            let words = card::capitals(format_args!("{points}"));
            let width = words.len() as i32;
            let column = ((x + 4 - 4 * width) / 8).clamp(0, COLUMNS as i32 - width);
            text::write(frame, column as usize, row as usize, &words, AMBER);
        }
    }

    /// Draws the aim gauge in the ground row.
    fn draw_aim(&self, frame: &mut Frame) {
        let (row, factor) = (GROUND_ROW as usize, self.aim.factor());
        let color = if factor > 1 { AMBER } else { DIM };
        text::write(frame, AIM_COLUMN - 5, row, " AIM ............ x  ", FAINT);
        text::write(frame, AIM_COLUMN - 4, row, "AIM", DIM);
        let (left, filled) = (
            8 * AIM_COLUMN,
            8 * AIM_CELLS * self.aim.level as usize / aim::FULL as usize,
        );
        bar::run(
            frame,
            &RANK_BARS[1],
            row,
            left as i32,
            (left + filled) as i32,
            color,
        );
        let column = text::write(frame, AIM_COLUMN + AIM_CELLS + 1, row, "x", color);
        frame.put(column, row, b'0' + factor as u8, color);
    }

    fn draw_top_row(&self, frame: &mut Frame, hud: Hud) {
        stage::scores(frame, [0, 18], self.score, DIM, hud);
        stage::figure(
            frame,
            (COLUMNS - 5, 0),
            ("MEN", DIM),
            (self.lives.into(), 1, TEXT),
        );
        for column in (0..COLUMNS).filter(|column| self.eaten >> column & 1 != 0) {
            frame.put(column, 0, BLANK, 0);
        }
    }

    fn draw_defences(&self, frame: &mut Frame) {
        for (masks, row) in self.bunkers.0.iter().zip(bunkers::FIRST_ROW as usize..) {
            for (column, &mask) in masks.iter().enumerate().filter(|(_, mask)| **mask != 0) {
                frame.put(column, row, QUARTERS.code(mask), DIM);
            }
        }
        for column in 0..COLUMNS {
            frame.put(column, GROUND_ROW as usize, GROUND, FAINT);
        }
        let x = self.cannon;
        match self.phase {
            Phase::Ready | Phase::Fighting => {
                bar::run(
                    frame,
                    &CARRIAGE,
                    BASE_ROW as usize,
                    x - BASE_REACH,
                    x + BASE_REACH + 1,
                    BRIGHT,
                );
                put(frame, x, BARREL_ROW, STROKES.at(x as usize), BRIGHT);
            }
            Phase::Dying => {
                for (row, lead) in [(BASE_ROW, 0), (BARREL_ROW, 4)] {
                    let steps_left = self.steps_in_phase as u8 + lead;
                    draw_hit(frame, Hit { x, row, steps_left });
                }
            }
            Phase::Over => {}
        }
    }

    fn draw_announcement(&self, frame: &mut Frame, hud: Hud) {
        match self.phase {
            Phase::Ready if self.wave == 1 => {
                text::write_centered(frame, 11, "B  L  O  C  K", BRIGHT);
                stage::banner(frame, 13, "INVADERS", BRIGHT);
                text::write_centered(frame, 1, "HITS IN A ROW MULTIPLY THE POINTS", AMBER);
                for (rank, row) in (self.formation.row as usize..)
                    .step_by(2)
                    .take(RANKS)
                    .enumerate()
                {
                    for column in [0, COLUMNS - 4] {
                        stage::figure(
                            frame,
                            (column, row),
                            ("", 0),
                            (POINTS[rank], 1, RANK_COLORS[rank]),
                        );
                    }
                }
            }
            Phase::Ready => {
                stage::figure(frame, (17, 16), ("WAVE", BRIGHT), (self.wave, 1, BRIGHT));
            }
            Phase::Over => {
                let facts = format_args!(
                    "WAVE {}, AND {}% OF SHOTS HIT",
                    self.wave,
                    self.aim.percent()
                );
                card::over(frame, self.score, facts, hud);
            }
            Phase::Fighting | Phase::Dying => {}
        }
    }
}

/// Writes the cell that holds the pixel column `x`, if that is on the screen.
fn put(frame: &mut Frame, x: i32, row: i32, code: u8, color: u8) {
    if let Ok(x) = usize::try_from(x) {
        frame.put(x / 8, row as usize, code, color);
    }
}

fn draw_hit(frame: &mut Frame, Hit { x, row, steps_left }: Hit) {
    if steps_left / 4 % 2 == 0 {
        for (offset, code) in [(-8, SMALL), (0, LARGE), (8, SMALL)] {
            put(frame, x + offset, row, code, BRIGHT);
        }
    } else {
        put(frame, x, row, FLASH, BRIGHT);
    }
}

fn draw_bomb(frame: &mut Frame, Missile { x, y: tip }: Missile, first_code: u8) {
    for y in tip + 1 - super::BOMB_LENGTH..=tip {
        let code = first_code + (y / 8 % 2) as u8;
        frame.charset[usize::from(code)][y as usize % 8] =
            ZIGZAG[y as usize / 2 % 4] >> (x % 8 - 1);
        put(frame, x, y / 8, code, TEXT);
    }
}
