//! Space 94: a shooter with sprites over a scrolling landscape.

mod art;
mod autopilot;
mod draw;
mod landscape;
#[cfg(test)]
mod tests;
mod tiles;
mod title;

use fastrand::Rng;

use super::shape::{Point, SHAPE_HEIGHT, Shape};
use super::{Buttons, Sounds, blast};
use crate::frame::HOST_ROW;
use landscape::Landscape;

/// The first line of pixels under the panel.
const TOP: i32 = 16;
const BOTTOM: i32 = 8 * HOST_ROW as i32;
const RIGHTMOST: i32 = 294;
const SHIP_START: i32 = 160;
const SHIP_Y: i32 = 162;
const SHIP_SPEED: i32 = 2;
/// From the ship's left edge to the bullet's.
const MUZZLE: i32 = 10;
const BULLET_SPEED: i32 = 6;
const BULLET_LENGTH: i32 = 9;
const LIVES: u8 = 5;
/// A new ship cannot be hit for this long, since it may appear right under an enemy.
const GRACE_STEPS: u8 = 60;
/// The snake, the apple, the planet and the alien.
const ENEMIES: usize = 4;
const SPEEDS: [i32; ENEMIES] = [1, 2, 3, 4];
const POINTS: [u32; ENEMIES] = [10, 20, 30, 50];
/// When, after the game's end, the two bells ring and the title returns.
const BELLS: [u32; 2] = [30, 70];
const ENDING_STEPS: u32 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Title,
    Flying,
    Ending,
}

#[derive(Clone, Copy, Debug)]
struct Explosion {
    at: Point,
    age: usize,
}

#[derive(Clone, Debug)]
pub struct Space94 {
    rng: Rng,
    phase: Phase,
    steps_in_phase: u32,
    landscape: Landscape,
    ship: i32,
    grace: u8,
    lives: u8,
    score: u32,
    bullet: Option<Point>,
    enemies: [Point; ENEMIES],
    explosion: Option<Explosion>,
}

impl Space94 {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            phase: Phase::Title,
            steps_in_phase: 0,
            landscape: Landscape::new(rng.u32(..)),
            ship: SHIP_START,
            grace: 0,
            lives: LIVES,
            score: 0,
            bullet: None,
            enemies: core::array::from_fn(|_| entrance(&mut rng)),
            explosion: None,
            rng,
        }
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn is_flying(&self) -> bool {
        self.phase == Phase::Flying
    }

    /// Whether a game is over, so that the demo can move on without a jolt.
    pub fn is_at_a_break(&self) -> bool {
        self.phase == Phase::Title
    }

    /// `pressed` holds those of the `held` buttons that were up in the step before.
    pub fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds {
        self.steps_in_phase = self.steps_in_phase.wrapping_add(1);
        if let Some(explosion) = &mut self.explosion {
            explosion.age += 1;
        }
        self.explosion
            .take_if(|explosion| explosion.age >= blast::STEPS);
        match self.phase {
            Phase::Title if pressed.fires() => {
                *self = Self::new(self.rng.u64(..));
                self.enter(Phase::Flying);
            }
            Phase::Title => return Sounds::TUNE,
            Phase::Flying if pressed.contains(Buttons::BACK) => self.enter(Phase::Ending),
            Phase::Flying => return self.fly(held),
            Phase::Ending if BELLS.contains(&self.steps_in_phase) => return Sounds::BELL,
            Phase::Ending if self.steps_in_phase >= ENDING_STEPS => self.enter(Phase::Title),
            Phase::Ending => {}
        }
        Sounds::NONE
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.steps_in_phase = 0;
        self.bullet = None;
        self.grace = 0;
    }

    fn fly(&mut self, held: Buttons) -> Sounds {
        let mut sounds = Sounds::NONE;
        self.landscape.scroll();
        self.grace = self.grace.saturating_sub(1);
        self.ship = (self.ship + SHIP_SPEED * held.direction()).clamp(0, RIGHTMOST);
        self.bullet = match self.bullet {
            Some((x, y)) => Some((x, y - BULLET_SPEED)).filter(|(_, y)| y + BULLET_LENGTH > TOP),
            None if held.fires() => {
                sounds |= Sounds::SHOT;
                Some((self.ship + MUZZLE, SHIP_Y - BULLET_LENGTH))
            }
            None => None,
        };
        for index in 0..ENEMIES {
            sounds |= self.move_enemy(index);
        }
        if self.lives == 0 {
            self.enter(Phase::Ending);
        }
        sounds
    }

    fn move_enemy(&mut self, index: usize) -> Sounds {
        self.enemies[index].1 += SPEEDS[index];
        let (at, shape) = (self.enemies[index], self.enemy_shape(index));
        let ship = (self.ship, SHIP_Y);
        let shot = |bullet: &mut Point| shape.touches(at, &art::BULLET, *bullet);
        let sounds = if self.bullet.take_if(shot).is_some() {
            self.score = self.score.saturating_add(POINTS[index]);
            self.explosion = Some(Explosion { at, age: 0 });
            Sounds::HIT
        } else if self.grace == 0 && shape.touches(at, &art::SHIP, ship) {
            self.explosion = Some(Explosion { at: ship, age: 0 });
            self.lives -= 1;
            self.ship = SHIP_START;
            self.grace = GRACE_STEPS;
            Sounds::EXPLOSION
        } else if at.1 >= BOTTOM {
            Sounds::NONE
        } else {
            return Sounds::NONE;
        };
        self.enemies[index] = entrance(&mut self.rng);
        sounds
    }

    fn enemy_shape(&self, index: usize) -> &'static Shape {
        &art::ENEMIES[index][self.steps_in_phase as usize / 12 % 2]
    }
}

/// A place just out of sight at the top.
fn entrance(rng: &mut Rng) -> Point {
    (rng.i32(0..=RIGHTMOST), TOP - SHAPE_HEIGHT)
}
