//! Moves the shot, the bombs and the bonus object, and detects their collisions to the pixel.

use super::formation::POINTS;
use super::{
    BARREL_ROW, BASE_REACH, BASE_ROW, BOMB_LENGTH, BOMB_REACH, BONUS_POINTS, BONUS_WIDTH, Bonus,
    GROUND_ROW, HIT_STEPS, Hit, Invaders, Missile, PRIZE_STEPS, RIGHT_WALL, SHOT_SPEED,
};
use crate::games::Sounds;

/// The least steps from one bomb to the next, in each wave.
const BOMB_PAUSES: [u32; 8] = [100, 60, 40, 28, 24, 20, 16, 12];

impl Invaders {
    pub(super) fn move_bonus(&mut self) -> Sounds {
        let Some(bonus) = &mut self.bonus else {
            self.steps_to_bonus -= 1;
            if self.steps_to_bonus == 0 {
                self.steps_to_bonus = self.rng.u32(720..1200);
                let (x, direction) = if self.rng.bool() {
                    (-BONUS_WIDTH, 1)
                } else {
                    (RIGHT_WALL, -1)
                };
                self.bonus = Some(Bonus { x, direction });
            }
            return Sounds::NONE;
        };
        bonus.x += bonus.direction;
        let x = bonus.x;
        if x <= -BONUS_WIDTH || x >= RIGHT_WALL {
            self.bonus = None;
            return Sounds::NONE;
        }
        for column in x.max(0) / 8..=(x + BONUS_WIDTH - 1).min(RIGHT_WALL - 1) / 8 {
            self.eaten |= 1 << column;
        }
        if x % 16 == 0 {
            Sounds::BONUS
        } else {
            Sounds::NONE
        }
    }

    pub(super) fn move_shot(&mut self) -> Sounds {
        let Some(Missile { x, y }) = self.shot.take() else {
            return Sounds::NONE;
        };
        // Collisions are tested before the shot moves, so it has been drawn next to what it hits.
        if self.bunkers.erode(x, y) {
            self.aim.miss();
            return Sounds::NONE;
        }
        if let Some(invader) = self.formation.shoot(x, y) {
            return self.hit(invader.middle(), invader.row, POINTS[invader.rank]);
        }
        let under = |bonus: &mut Bonus| y < 8 && (bonus.x..bonus.x + BONUS_WIDTH).contains(&x);
        if let Some(bonus) = self.bonus.take_if(under) {
            let x = bonus.x + BONUS_WIDTH / 2;
            let points = BONUS_POINTS[usize::from(self.rng.u8(..4))];
            return Sounds::BELL | self.hit(x, 0, points);
        }
        let met = |bomb: &mut Missile| {
            (bomb.x - x).abs() <= BOMB_REACH && (0..BOMB_LENGTH).contains(&(bomb.y - y))
        };
        if self
            .bombs
            .iter_mut()
            .any(|bomb| bomb.take_if(met).is_some())
        {
            self.flicker(x, y / 8);
        } else if y >= SHOT_SPEED {
            self.shot = Some(Missile {
                x,
                y: y - SHOT_SPEED,
            });
        } else {
            self.aim.miss();
        }
        Sounds::NONE
    }

    fn hit(&mut self, x: i32, row: i32, points: u32) -> Sounds {
        let points = self.aim.hit(points);
        self.flicker(x, row);
        let under = Hit {
            x,
            row: row + 1,
            steps_left: PRIZE_STEPS,
        };
        self.prize = Some((under, points));
        Sounds::HIT | self.earn(points)
    }

    fn flicker(&mut self, x: i32, row: i32) {
        self.hits = [
            Hit {
                x,
                row,
                steps_left: HIT_STEPS,
            },
            self.hits[0],
        ];
    }

    pub(super) fn drop_bomb(&mut self) {
        self.steps_to_bomb -= 1;
        if self.steps_to_bomb > 0 {
            return;
        }
        let pause = BOMB_PAUSES[(self.wave as usize).min(BOMB_PAUSES.len()) - 1];
        self.steps_to_bomb = self.rng.u32(pause..2 * pause);
        // One bomb in three is aimed, so that standing still is no way to win.
        let aim = if self.rng.u8(..3) == 0 {
            self.cannon
        } else {
            self.rng.i32(0..RIGHT_WALL)
        };
        let bomber = self
            .formation
            .front()
            .min_by_key(|invader| (invader.middle() - aim).abs());
        let free = self.bombs.iter_mut().find(|bomb| bomb.is_none());
        if let (Some(bomber), Some(free)) = (bomber, free) {
            let middle = bomber.middle();
            // A bomb stays within one column of cells.
            let x = middle - middle % 8 + (middle % 8).clamp(BOMB_REACH, 7 - BOMB_REACH);
            *free = Some(Missile {
                x,
                y: 8 * (bomber.row + 1),
            });
        }
    }

    /// Pixels that a bomb falls in two steps.
    pub(super) fn bomb_pace(&self) -> i32 {
        (1 + self.wave.min(3)) as i32
    }

    /// Returns whether the cannon is hit.
    pub(super) fn move_bombs(&mut self) -> bool {
        let fall = (self.bomb_pace() + (self.formation.clock() & 1) as i32) / 2;
        let mut bombed = false;
        for slot in &mut self.bombs {
            let Some(bomb) = slot else { continue };
            bomb.y += fall;
            let apart = (bomb.x - self.cannon).abs() - BOMB_REACH;
            bombed |= match bomb.y / 8 {
                BARREL_ROW => apart <= 0,
                BASE_ROW => apart <= BASE_REACH,
                _ => false,
            };
            if bomb.y >= 8 * GROUND_ROW || self.bunkers.erode(bomb.x, bomb.y) {
                *slot = None;
            }
        }
        bombed
    }
}
