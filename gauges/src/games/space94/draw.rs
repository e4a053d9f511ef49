//! The picture of a game in flight.

use super::art::{self, color};
use super::{ENEMIES, Phase, SHIP_Y, Space94, TOP};
use crate::frame::{AMBER, Frame, Sprite, TEXT};
use crate::games::stage::{self, BANNER_ROWS, QUARTERS};
use crate::games::{Billing, blast};
use crate::text;

const LIFE: u8 = QUARTERS.end();
const TILES: u8 = LIFE + 1;
/// From the ship to its shadow.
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
    pub fn draw(&self, frame: &mut Frame, billing: Billing) {
        if self.phase == Phase::Title {
            return self.draw_title(frame, billing);
        }
        stage::clear(frame, &art::PALETTE, color::GROUND);
        self.landscape.draw(frame, TILES);
        self.draw_panel(frame, billing.high_score);
        frame.sprites[slot::EXPLOSION] = self.explosion.and_then(|it| blast::sprite(it.at, it.age));
        if self.phase == Phase::Flying {
            self.draw_flight(frame);
        } else {
            stage::erase(frame, 8, BANNER_ROWS + 2);
            stage::banner(frame, 9, "GAME OVER", TEXT);
        }
        frame
            .sprites
            .iter_mut()
            .flatten()
            .for_each(hide_under_panel);
    }

    fn draw_panel(&self, frame: &mut Frame, high_score: u32) {
        stage::figure(
            frame,
            (1, 0),
            ("SCORE", color::PALE_BLUE),
            (self.score, 5, TEXT),
        );
        stage::figure(
            frame,
            (15, 0),
            ("HIGH", color::PALE_BLUE),
            (high_score, 5, AMBER),
        );
        let first = text::write(frame, 28, 0, "LIVES ", color::PALE_BLUE);
        frame.charset[usize::from(LIFE)] = art::LIFE;
        for life in 0..usize::from(self.lives) {
            frame.put(first + life, 0, LIFE, color::CYAN);
        }
    }

    fn draw_flight(&self, frame: &mut Frame) {
        let ship = &art::SHIP_BURNING[self.steps_in_phase as usize / 3 % 2];
        let color = if self.grace % 20 < 10 {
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
        for index in 0..ENEMIES {
            let enemy = self
                .enemy_shape(index)
                .at(self.enemies[index], art::ENEMY_COLORS[index]);
            frame.sprites[slot::ENEMIES + index] = Some(enemy);
        }
    }
}

fn hide_under_panel(sprite: &mut Sprite) {
    let hidden = usize::try_from(TOP - i32::from(sprite.y)).unwrap_or(0);
    for row in sprite.bitmap.iter_mut().take(hidden) {
        *row = [0; 3];
    }
}
