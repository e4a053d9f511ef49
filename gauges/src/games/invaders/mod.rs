//! Block Invaders, the game that the gauges' technique comes from: everything that moves smoothly is drawn with
//! [`crate::bar`].

mod aim;
mod autopilot;
mod bunkers;
mod draw;
mod field;
mod formation;
mod missiles;
#[cfg(test)]
mod tests;

use fastrand::Rng;

use super::card::OVER_STEPS;
use super::{Buttons, Hints, Sounds};
use aim::Aim;
use bunkers::Bunkers;
use field::{BARREL_ROW, BASE_ROW, GROUND_ROW, RIGHT_WALL};
use formation::Formation;

/// The base reaches this far to each side of the barrel.
const BASE_REACH: i32 = 7;
/// The cannon moves one pixel a step for this long, for aiming, and then two.
const FINE_STEPS: i32 = 6;
const SHOT_SPEED: i32 = 4;
/// A bomb reaches this far to each side of its middle.
const BOMB_REACH: i32 = 1;
const BOMB_LENGTH: i32 = 7;
const BONUS_WIDTH: i32 = 20;
const BONUS_POINTS: [u32; 4] = [25, 50, 75, 150];
const LIVES: u8 = 3;
const EXTRA_LIFE_EVERY: u32 = 5_000;
const MAX_LIVES: u8 = 9;
const HIT_STEPS: u8 = 20;
const PRIZE_STEPS: u8 = 50;
const READY_STEPS: u16 = 120;
const DYING_STEPS: u16 = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// The wave is announced. The cannon can move already.
    Ready,
    Fighting,
    Dying,
    Over,
}

/// The tip of a shot or a bomb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Missile {
    x: i32,
    y: i32,
}

#[derive(Clone, Copy, Debug)]
struct Bonus {
    x: i32,
    direction: i32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Hit {
    x: i32,
    row: i32,
    steps_left: u8,
}

#[derive(Clone, Debug)]
pub struct Invaders {
    rng: Rng,
    phase: Phase,
    steps_in_phase: u16,
    wave: u32,
    score: u32,
    lives: u8,
    formation: Formation,
    bunkers: Bunkers,
    /// The barrel's pixel column.
    cannon: i32,
    /// For how many steps the cannon has moved one way; negative for left.
    run: i32,
    shot: Option<Missile>,
    bombs: [Option<Missile>; 5],
    steps_to_bomb: u32,
    bonus: Option<Bonus>,
    steps_to_bonus: u32,
    /// A bit for each column of the top row that the bonus object has erased by passing over it.
    eaten: u64,
    /// The points of the last hit, which are shown under it for a while.
    prize: Option<(Hit, u32)>,
    aim: Aim,
    hits: [Hit; 2],
}

impl Invaders {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            phase: Phase::Ready,
            steps_in_phase: 0,
            wave: 1,
            score: 0,
            lives: LIVES,
            formation: Formation::new(1),
            bunkers: Bunkers::NEW,
            cannon: RIGHT_WALL / 2,
            run: 0,
            shot: None,
            bombs: [None; 5],
            steps_to_bomb: 120,
            bonus: None,
            steps_to_bonus: 420,
            eaten: 0,
            prize: None,
            aim: Aim::default(),
            hits: [Hit::default(); 2],
        }
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    pub fn hints(&self) -> Hints {
        match self.phase {
            Phase::Over => Hints::over(self.can_restart()),
            _ => Hints::new("move", "shoot", "leave"),
        }
    }

    /// Whether a wave or a game has just ended, which is a good moment for the demo to change games.
    pub fn is_between_rounds(&self) -> bool {
        self.phase == Phase::Ready || self.can_restart()
    }

    /// Advances by one step. `pressed` holds those of the `held` buttons that were up in the step before.
    pub fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds {
        self.steps_in_phase = self.steps_in_phase.saturating_add(1);
        self.fade();
        match self.phase {
            Phase::Ready => {
                self.move_cannon(held.direction());
                if self.steps_in_phase >= READY_STEPS || pressed.fires() && self.wave == 1 {
                    self.enter(Phase::Fighting);
                }
            }
            Phase::Fighting => return self.fight(held),
            Phase::Dying if self.steps_in_phase < DYING_STEPS => {}
            Phase::Dying if self.lives == 0 => {
                self.enter(Phase::Over);
                return Sounds::BELL;
            }
            Phase::Dying => self.enter(Phase::Fighting),
            Phase::Over => {
                if self.can_restart() && pressed.fires() {
                    *self = Self::new(self.rng.u64(..));
                }
            }
        }
        Sounds::NONE
    }

    fn can_restart(&self) -> bool {
        self.phase == Phase::Over && u32::from(self.steps_in_phase) >= OVER_STEPS
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.steps_in_phase = 0;
        self.shot = None;
        self.bombs.fill(None);
        self.bonus = None;
    }

    fn fade(&mut self) {
        let prize = self.prize.as_mut().map(|(hit, _)| hit);
        for hit in self.hits.iter_mut().chain(prize) {
            hit.steps_left = hit.steps_left.saturating_sub(1);
        }
        self.prize.take_if(|(hit, _)| hit.steps_left == 0);
        if self.bonus.is_none() {
            // The erased letters come back from the left, one each step.
            self.eaten &= self.eaten.wrapping_sub(1);
        }
    }

    fn fight(&mut self, held: Buttons) -> Sounds {
        let mut sounds = self.formation.march();
        self.bunkers.trample(&self.formation);
        self.move_cannon(held.direction());
        sounds |= self.move_bonus();
        sounds |= self.move_shot();
        if held.fires() && self.shot.is_none() {
            self.shot = Some(Missile {
                x: self.cannon,
                y: 8 * BARREL_ROW - SHOT_SPEED,
            });
            sounds |= Sounds::SHOT;
        }
        self.drop_bomb();
        let bombed = self.move_bombs();
        if self.formation.survivors() == 0 {
            self.wave += 1;
            self.formation = Formation::new(self.wave);
            self.bunkers = Bunkers::NEW;
            self.enter(Phase::Ready);
            sounds |= Sounds::BELL;
        } else if bombed || self.formation.has_landed() {
            self.lives = if self.formation.has_landed() {
                0
            } else {
                self.lives - 1
            };
            self.enter(Phase::Dying);
            sounds |= Sounds::EXPLOSION;
        }
        sounds
    }

    fn move_cannon(&mut self, direction: i32) {
        let so_far = (self.run * direction).clamp(0, FINE_STEPS);
        self.run = (so_far + 1) * direction;
        let speed = if so_far < FINE_STEPS { 1 } else { 2 };
        self.cannon = within_walls(self.cannon + speed * direction);
    }

    fn earn(&mut self, points: u32) -> Sounds {
        let before = self.score;
        self.score = before.saturating_add(points);
        if self.score / EXTRA_LIFE_EVERY == before / EXTRA_LIFE_EVERY {
            return Sounds::NONE;
        }
        self.lives = (self.lives + 1).min(MAX_LIVES);
        Sounds::BELL
    }
}

fn within_walls(cannon: i32) -> i32 {
    cannon.clamp(BASE_REACH, RIGHT_WALL - 1 - BASE_REACH)
}
