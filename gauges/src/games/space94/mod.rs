//! Space 94: a shooter with sprites over a scrolling landscape.

mod art;
mod autopilot;
mod draw;
mod enemy;
mod field;
mod landscape;
#[cfg(test)]
mod tests;
mod tiles;
mod title;
mod waves;

use fastrand::Rng;

use super::card::OVER_STEPS;
use super::shape::Point;
use super::{Buttons, Hints, Sounds, blast};
use enemy::{Enemy, Species};
use field::{BOTTOM, RIGHTMOST, SHIP_Y, TOP};
use landscape::Landscape;
use waves::{LAP_PACE, WAVES, Wave};

const SHIP_START: i32 = 160;
const SHIP_SPEED: i32 = 2;
/// From the ship's left edge to the bullet's.
const MUZZLE: i32 = 10;
const BULLET_SPEED: i32 = 6;
const BULLET_LENGTH: i32 = 9;
const LIVES: u8 = 5;
/// A new ship cannot be hit for this long.
const GRACE_STEPS: u8 = 120;
/// The most enemies at once. The ship, its shadow, the bullet and the explosion have the other four sprites.
const ENEMIES: usize = 4;
/// The enemies of a wave come in this many steps apart.
const STAGGER: i32 = 45;
const BRIEFING_STEPS: u32 = 120;
const HOME_STEPS: u32 = 330;
/// The bonus for a wave in which no ship was lost. It is multiplied by the wave's number.
const CLEAN_BONUS: u32 = 100;
/// The bonus for each ship that is left at the end of a lap.
const HOME_BONUS: u32 = 500;
/// Enemies must not get so fast that they pass through a bullet.
const FASTEST_PACE: i32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Only the autopilot waits here: a player has pressed fire already.
    Title,
    /// The next wave is announced. The ship can move and shoot already.
    Briefing,
    Flying,
    Home,
    Over,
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
    invulnerable_steps: u8,
    lives: u8,
    score: u32,
    /// The waves that have been cleared, over all laps.
    cleared: usize,
    /// The hits in this wave.
    hits: u32,
    is_clean: bool,
    /// The bonus that the last wave earned.
    bonus: u32,
    bullet: Option<Point>,
    enemies: [Option<Enemy>; ENEMIES],
    explosion: Option<Explosion>,
}

impl Space94 {
    pub fn new(seed: u64, with_title: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            phase: if with_title {
                Phase::Title
            } else {
                Phase::Briefing
            },
            steps_in_phase: 0,
            landscape: Landscape::new(rng.u32(..)),
            ship: SHIP_START,
            invulnerable_steps: 0,
            lives: LIVES,
            score: 0,
            cleared: 0,
            hits: 0,
            is_clean: true,
            bonus: 0,
            bullet: None,
            enemies: [None; ENEMIES],
            explosion: None,
            rng,
        }
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    /// Whether no wave is in progress, which is a good moment for the demo to change games.
    pub fn is_between_rounds(&self) -> bool {
        self.phase != Phase::Flying
    }

    pub fn hints(&self) -> Hints {
        match self.phase {
            Phase::Title => Hints::new("", "play", ""),
            Phase::Briefing | Phase::Flying => Hints::new("move", "shoot", "end"),
            Phase::Home => Hints::new("", "", "end"),
            Phase::Over => Hints::over(self.steps_in_phase >= OVER_STEPS),
        }
    }

    /// Advances by one step. `pressed` holds those of the `held` buttons that were up in the step before.
    pub fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds {
        self.steps_in_phase = self.steps_in_phase.saturating_add(1);
        if let Some(explosion) = &mut self.explosion {
            explosion.age += 1;
        }
        self.explosion
            .take_if(|explosion| explosion.age >= blast::STEPS);
        match self.phase {
            Phase::Title if pressed.fires() => self.enter(Phase::Briefing),
            Phase::Title => return Sounds::TUNE,
            Phase::Over if pressed.fires() && self.steps_in_phase >= OVER_STEPS => {
                *self = Self::new(self.rng.u64(..), false);
            }
            Phase::Over => {}
            _ if pressed.contains(Buttons::BACK) => {
                self.enter(Phase::Over);
                return Sounds::BELL;
            }
            Phase::Briefing => {
                if self.steps_in_phase >= BRIEFING_STEPS {
                    self.enter(Phase::Flying);
                    self.send_in(0);
                }
                return self.fly(held);
            }
            Phase::Flying => return self.fly(held) | self.fight(),
            Phase::Home if self.steps_in_phase < HOME_STEPS => return Sounds::TUNE,
            Phase::Home => {
                self.bonus = 0;
                self.enter(Phase::Briefing);
            }
        }
        Sounds::NONE
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.steps_in_phase = 0;
        self.enemies = [None; ENEMIES];
    }

    fn wave(&self) -> &'static Wave {
        &WAVES[self.cleared % WAVES.len()]
    }

    fn pace(&self) -> i32 {
        let laps = (self.cleared / WAVES.len()).min(FASTEST_PACE as usize) as i32;
        (self.wave().pace + LAP_PACE * laps).min(FASTEST_PACE)
    }

    /// Starts the wave's enemies afresh, the first after `delay` steps.
    fn send_in(&mut self, delay: i32) {
        let pace = self.pace();
        for (slot, species) in self.wave().cast.iter().enumerate() {
            let delay = delay + STAGGER * slot as i32;
            self.enemies[slot] = Some(Enemy::new(*species, pace, delay, &mut self.rng));
        }
    }

    fn fly(&mut self, held: Buttons) -> Sounds {
        self.landscape.scroll();
        self.invulnerable_steps = self.invulnerable_steps.saturating_sub(1);
        self.ship = (self.ship + SHIP_SPEED * held.direction()).clamp(0, RIGHTMOST);
        if let Some((x, y)) = self.bullet {
            self.bullet = Some((x, y - BULLET_SPEED)).filter(|(_, y)| y + BULLET_LENGTH > TOP);
        } else if held.fires() {
            self.bullet = Some((self.ship + MUZZLE, SHIP_Y - BULLET_LENGTH));
            return Sounds::SHOT;
        }
        Sounds::NONE
    }

    fn fight(&mut self) -> Sounds {
        let mut sounds = Sounds::NONE;
        for slot in 0..ENEMIES {
            sounds |= self.move_enemy(slot);
        }
        if self.lives == 0 {
            self.enter(Phase::Over);
        } else if self.hits >= self.wave().hits {
            self.end_wave();
            sounds |= Sounds::BELL;
        }
        sounds
    }

    fn move_enemy(&mut self, slot: usize) -> Sounds {
        let (ship, pace) = ((self.ship, SHIP_Y), self.pace());
        let Some(enemy) = &mut self.enemies[slot] else {
            return Sounds::NONE;
        };
        enemy.advance(self.ship, pace);
        let (species, mut sounds) = (enemy.species, Sounds::NONE);
        let shot = self.bullet.take_if(|at| enemy.touches(&art::BULLET, *at));
        if let Some((x, y)) = shot {
            self.score = self.score.saturating_add(species.points());
            self.hits += 1;
            let at = match species {
                Species::Boss => (x - MUZZLE, y - BULLET_LENGTH),
                _ => enemy.at(),
            };
            self.explosion = Some(Explosion { at, age: 0 });
            sounds = Sounds::HIT;
        } else if self.invulnerable_steps == 0 && enemy.touches(&art::SHIP, ship) {
            self.explosion = Some(Explosion { at: ship, age: 0 });
            (self.lives, self.is_clean) = (self.lives - 1, false);
            self.invulnerable_steps = GRACE_STEPS;
            // All enemies start again, so that one mistake costs only one ship.
            self.send_in(i32::from(GRACE_STEPS) / 2);
            return Sounds::EXPLOSION;
        }
        if enemy.at().1 >= BOTTOM || shot.is_some() && species != Species::Boss {
            let delay = self.rng.i32(0..STAGGER);
            *enemy = Enemy::new(species, pace, delay, &mut self.rng);
        }
        sounds
    }

    fn end_wave(&mut self) {
        self.cleared += 1;
        let is_home = self.cleared.is_multiple_of(WAVES.len());
        self.bonus = if is_home {
            HOME_BONUS * u32::from(self.lives)
        } else {
            CLEAN_BONUS * self.cleared as u32 * u32::from(self.is_clean)
        };
        self.score = self.score.saturating_add(self.bonus);
        (self.hits, self.is_clean) = (0, true);
        self.lives = (self.lives + 1).min(LIVES);
        self.enter(if is_home {
            Phase::Home
        } else {
            Phase::Briefing
        });
    }
}
