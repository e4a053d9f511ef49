//! Draws Space 94 during play: the landscape, the score panel, the sprites and the announcements.

use super::art::{self, color};
use super::enemy::Species;
use super::waves::WAVES;
use super::{BRIEFING_STEPS, ENEMIES, Phase, SHIP_Y, Space94, TOP};
use crate::frame::{AMBER, Frame, RED, Sprite, TEXT};
use crate::games::shape::{SHAPE_WIDTH, Shape};
use crate::games::stage::{self, QUARTERS};
use crate::games::{Hud, blast, card};
use crate::glyphs::{Bars, picture};
use crate::{bar, text};

// The character codes of this game's glyphs, which follow the shared quarter blocks.
const LIFE: u8 = QUARTERS.end();
const TRACK: u8 = LIFE + 1;
const PROGRESS_BAR: Bars = Bars::slim(TRACK + 1);
const TILES: u8 = PROGRESS_BAR.end();
/// The first column of the bar that shows the way home. It has a cell for each wave.
const WAY_COLUMN: usize = 23;
/// The offset from the ship to its shadow.
const SHADOW: (i32, i32) = (8, 11);

/// Which sprite shows what, from the front.
pub mod slot {
    pub const EXPLOSION: usize = 0;
    pub const SHIP: usize = 1;
    pub const BULLET: usize = 2;
    pub const ENEMIES: usize = 3;
    pub const SHADOW: usize = 7;
}

impl Space94 {
    pub fn draw(&self, frame: &mut Frame, hud: Hud) {
        if self.phase == Phase::Title {
            return self.draw_title(frame, hud);
        }
        stage::clear(frame, &art::PALETTE, color::GROUND);
        let [ground, rim, cliff] = art::LANDS[self.cleared % WAVES.len()];
        frame.palette[usize::from(color::GROUND)] = ground;
        frame.palette[usize::from(color::RIM)] = rim;
        frame.palette[usize::from(color::CLIFF)] = cliff;
        self.landscape.draw(frame, TILES);
        self.draw_panel(frame, hud);
        frame.sprites[slot::EXPLOSION] = self.explosion.and_then(|it| blast::sprite(it.at, it.age));
        if self.phase != Phase::Over {
            self.draw_flight(frame);
        }
        let (laps, wave) = (self.cleared / WAVES.len(), self.cleared % WAVES.len() + 1);
        match self.phase {
            Phase::Briefing => self.draw_briefing(frame),
            Phase::Home => {
                let lines = [
                    format_args!("SHIP BONUS {}", self.bonus),
                    format_args!("AND OUT AGAIN, FASTER"),
                ];
                card::triumph(frame, "HOME!", lines, hud);
            }
            Phase::Over if laps == 0 => {
                let facts = format_args!("WAVE {wave} OF {} ON THE WAY HOME", WAVES.len());
                card::over(frame, self.score, facts, hud);
            }
            Phase::Over => {
                let facts = format_args!("HOME AND BEYOND, TO WAVE {}", self.cleared + 1);
                card::over(frame, self.score, facts, hud);
            }
            Phase::Title | Phase::Flying => {}
        }
        for sprite in &mut frame.sprites {
            stage::hide_lines(sprite, i32::MIN..TOP);
        }
    }

    fn draw_panel(&self, frame: &mut Frame, hud: Hud) {
        stage::scores(frame, [0, 12], self.score, color::PALE_BLUE, hud);
        frame.charset[usize::from(LIFE)] = art::LIFE;
        frame.charset[usize::from(TRACK)] = const {
            picture("........ ........ ........ ...##... ........ ........ ........ ........")
        };
        PROGRESS_BAR.install(&mut frame.charset);
        let end = WAY_COLUMN + WAVES.len();
        (WAY_COLUMN..end).for_each(|column| frame.put(column, 0, TRACK, color::PALE_BLUE));
        let done = match self.phase {
            Phase::Home => 8 * WAVES.len(),
            _ => 8 * (self.cleared % WAVES.len()) + (8 * self.hits / self.wave().hits) as usize,
        };
        let left = 8 * WAY_COLUMN as i32;
        bar::run(
            frame,
            &PROGRESS_BAR,
            0,
            left,
            left + done as i32,
            color::GREEN,
        );
        text::write(frame, end, 0, "HOME", color::GREEN);
        for life in 0..usize::from(self.lives) {
            frame.put(end + 5 + life, 0, LIFE, color::CYAN);
        }
    }

    fn draw_flight(&self, frame: &mut Frame) {
        let ship = &art::SHIP_BURNING[self.steps_in_phase as usize / 3 % 2];
        let color = if self.invulnerable_steps % 20 < 10 {
            TEXT
        } else {
            color::RIM
        };
        frame.sprites[slot::SHIP] = Some(ship.at((self.ship, SHIP_Y), color));
        let shadow = art::SHIP.at((self.ship + SHADOW.0, SHIP_Y + SHADOW.1), color::GREY);
        frame.sprites[slot::SHADOW] = Some(Sprite {
            behind: true,
            ..shadow
        });
        frame.sprites[slot::BULLET] = self.bullet.map(|at| art::BULLET.at(at, color::YELLOW));
        for (enemy, first) in self.enemies.iter().zip(slot::ENEMIES..) {
            let Some(enemy) = enemy else { continue };
            let color = match enemy.species {
                Species::Boss if enemy.is_glaring() => RED,
                Species::Boss => color::PINK,
                small => art::ENEMY_COLORS[small as usize],
            };
            for ((shape, at), slot) in enemy.parts().zip(first..) {
                frame.sprites[slot] = Some(shape.at(at, color));
            }
        }
    }

    /// Announces the next wave. Text in cells would scroll with the ground, so it is drawn in the enemies' unused
    /// sprites.
    fn draw_briefing(&self, frame: &mut Frame) {
        let (words, color) = if self.bonus > 0 && self.steps_in_phase < BRIEFING_STEPS / 2 {
            (card::capitals(format_args!("+{}", self.bonus)), AMBER)
        } else if self.wave().cast == [Species::Boss] {
            (card::capitals(format_args!("DANGER!")), RED)
        } else {
            let wave = self.cleared % WAVES.len() + 1;
            (card::capitals(format_args!("WAVE {wave}")), TEXT)
        };
        let left = 160 - words.len() as i32 * SHAPE_WIDTH / 4;
        for (index, pair) in words.as_bytes().chunks(2).take(ENEMIES).enumerate() {
            let mut shape = Shape::EMPTY;
            for (letter, inset) in pair.iter().zip([0, 6]) {
                for (row, line) in shape.0.iter_mut().zip(frame.charset[usize::from(*letter)]) {
                    *row |= u32::from(line) << 24 >> inset;
                }
            }
            let at = (left + SHAPE_WIDTH * index as i32, 72);
            frame.sprites[slot::ENEMIES + index] = Some(shape.doubled(0).at(at, color));
        }
    }
}
