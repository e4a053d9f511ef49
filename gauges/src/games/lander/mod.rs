//! Lunar Lander: bring the robot down on the pad, where a hog signals whether the landing was good.

mod art;
mod autopilot;
mod debris;
mod difficulty;
mod draw;
mod physics;
mod terrain;
#[cfg(test)]
mod tests;

use fastrand::Rng;

use super::card::{DEMO_OVER_STEPS, OVER_STEPS};
use super::shape::Point;
use super::{Buttons, Hints, Sounds};
use crate::frame::WIDTH;
use debris::Debris;
use difficulty::Difficulty;
use physics::{
    CEILING, Craft, FEET, GRAVITY, MAIN_BURN, MAIN_THRUST, SIDE_BURN, SIDE_THRUST, STANCE,
};
use terrain::Terrain;

pub use art::color;
pub use physics::{PIXEL, TANK};

/// The flame shows for this many steps, or the autopilot's one-step pulses would strobe.
const AFTERGLOW: u8 = 4;
/// The autopilot starts its flight after this many steps. A person's lander hovers until the first thrust.
const READY_STEPS: u16 = 70;
/// The steps between touching the ground and showing the result.
const VERDICT_DELAY: u16 = 24;
/// Fire skips the result only after this many steps, when the player has stopped pressing it for the landing.
const SKIPPABLE: u16 = 45;
const VERDICT_STEPS: u16 = 200;
const LANDERS: u8 = 4;
/// The highest factor by which a streak multiplies the points.
const MOST_FACTOR: u32 = 5;

/// Why touching the ground was a crash and not a landing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CrashCause {
    OffThePad,
    TooFast,
    Sideways,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Ready,
    Flying,
    Landed,
    Crashed(CrashCause),
    Over,
}

/// What the instruments show.
#[derive(Clone, Copy, Debug)]
pub struct Readings {
    /// Out of [`TANK`].
    pub fuel: i32,
    /// Whole pixels from the feet to the ground.
    pub height: i32,
    /// Downward speed, in [`PIXEL`]s a step.
    pub sink: i32,
    /// Speed to the right, in [`PIXEL`]s a step.
    pub drift: i32,
    /// The flight's difficulty, which has the speed limits for landing.
    pub difficulty: Difficulty,
}

#[derive(Clone, Debug)]
pub struct Lander {
    rng: Rng,
    phase: Phase,
    steps_in_phase: u16,
    difficulty: Difficulty,
    terrain: Terrain,
    craft: Craft,
    /// The thrusters that burned in the last step, as the buttons that fire them.
    burning: Buttons,
    afterglow: u8,
    debris: Debris,
    /// The landings in this game without the autopilot's help. Each one raises the difficulty.
    landings: u32,
    landers: u8,
    /// Unaided landings since the last crash or help.
    streak: u32,
    longest_streak: u32,
    /// Whether nobody plays, so that the autopilot's landings count.
    is_demo: bool,
    on_autopilot: bool,
    /// Whether the autopilot has flown any part of a person's flight.
    helped: bool,
    score: u32,
}

impl Lander {
    pub fn new(seed: u64, is_demo: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let difficulty = Difficulty::after(0);
        let (terrain, craft) = difficulty.approach(&mut rng);
        Self {
            rng,
            phase: Phase::Ready,
            steps_in_phase: 0,
            difficulty,
            terrain,
            craft,
            burning: Buttons::NONE,
            afterglow: 0,
            debris: Debris::default(),
            landings: 0,
            landers: LANDERS,
            streak: 0,
            longest_streak: 0,
            is_demo,
            on_autopilot: is_demo,
            helped: false,
            score: 0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    pub fn hints(&self) -> Hints {
        let back = if self.on_autopilot {
            "leave"
        } else {
            "autopilot"
        };
        match self.phase {
            Phase::Over => Hints::over(u32::from(self.steps_in_phase) >= OVER_STEPS),
            _ if self.on_autopilot => Hints::new("", "take over", back),
            Phase::Ready | Phase::Flying => Hints::new("steer", "thrust", back),
            _ if self.steps_in_phase >= SKIPPABLE => Hints::new("", "go on", back),
            _ => Hints::new("", "", back),
        }
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn is_on_autopilot(&self) -> bool {
        self.on_autopilot
    }

    /// Whether a flight is over, which is a good moment for the demo to change games.
    pub fn is_between_rounds(&self) -> bool {
        self.phase == Phase::Ready
    }

    pub fn readings(&self) -> Readings {
        let (x, y) = self.centre();
        Readings {
            fuel: self.craft.fuel,
            height: (self.terrain.height_at(x) - y - FEET - 1).max(0),
            sink: self.craft.sink,
            drift: self.craft.drift,
            difficulty: self.difficulty,
        }
    }

    /// Advances by one step. Back hands over to the autopilot, and any thruster's button takes over from it.
    pub fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds {
        if !pressed.is_empty() {
            self.on_autopilot = pressed.contains(Buttons::BACK);
        }
        self.steps_in_phase = self.steps_in_phase.saturating_add(1);
        self.burning = Buttons::NONE;
        self.afterglow = self.afterglow.saturating_sub(1);
        let steps = self.steps_in_phase;
        match self.phase {
            Phase::Ready if self.on_autopilot && steps < READY_STEPS => {}
            Phase::Ready if !self.on_autopilot && pressed.is_empty() => {}
            Phase::Ready | Phase::Flying => {
                if self.phase == Phase::Ready {
                    self.enter(Phase::Flying);
                }
                self.helped |= self.on_autopilot && !self.is_demo;
                return self.fly(if self.on_autopilot {
                    self.autopilot()
                } else {
                    held
                });
            }
            Phase::Over => {
                let is_asked = pressed.fires() && u32::from(steps) >= OVER_STEPS;
                if is_asked || self.is_demo && u32::from(steps) >= DEMO_OVER_STEPS {
                    *self = Self::new(self.rng.u64(..), self.is_demo);
                }
            }
            _ if steps >= VERDICT_STEPS || steps >= SKIPPABLE && pressed.fires() => self.go_on(),
            Phase::Landed => {}
            Phase::Crashed(_) => self.debris.tumble(&self.terrain),
        }
        Sounds::NONE
    }

    fn go_on(&mut self) {
        if self.landers == 0 {
            return self.enter(Phase::Over);
        }
        self.difficulty = Difficulty::after(self.landings);
        (self.terrain, self.craft) = self.difficulty.approach(&mut self.rng);
        self.helped = false;
        self.enter(Phase::Ready);
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.steps_in_phase = 0;
    }

    fn centre(&self) -> Point {
        (self.craft.x / PIXEL, self.craft.y / PIXEL)
    }

    /// The top left of the lander's sprites.
    fn corner(&self) -> Point {
        let (x, y) = self.centre();
        (x - STANCE, y - FEET)
    }

    fn is_over_the_pad(&self) -> bool {
        let ((x, _), pad) = (self.centre(), self.terrain.pad());
        pad.start <= x - STANCE && x + STANCE <= pad.end
    }

    fn fly(&mut self, held: Buttons) -> Sounds {
        let (craft, difficulty) = (&mut self.craft, self.difficulty);
        craft.sink += difficulty.eased(GRAVITY);
        let thrusters = [
            (Buttons::FIRE, MAIN_BURN, 0, -MAIN_THRUST),
            (Buttons::LEFT, SIDE_BURN, -SIDE_THRUST, 0),
            (Buttons::RIGHT, SIDE_BURN, SIDE_THRUST, 0),
        ];
        let held = held.firing(held.fires());
        for (button, burn, drift, sink) in thrusters {
            if held.contains(button) && craft.fuel > 0 {
                craft.fuel = (craft.fuel - burn).max(0);
                craft.drift += difficulty.eased(drift);
                craft.sink += difficulty.eased(sink);
                self.burning |= button;
            }
        }
        if self.burning.fires() {
            self.afterglow = AFTERGLOW;
        }
        let (x, y) = (craft.x + craft.drift, craft.y + craft.sink);
        craft.x = x.clamp(STANCE * PIXEL, (WIDTH as i32 - STANCE) * PIXEL);
        craft.y = y.max(CEILING * PIXEL);
        if craft.x != x {
            craft.drift = 0;
        }
        if craft.y != y {
            craft.sink = 0;
        }
        if self.terrain.touches(&art::OUTLINE, self.corner()) {
            self.touch_down()
        } else if self.burning.is_empty() {
            Sounds::NONE
        } else {
            Sounds::THRUST
        }
    }

    fn touch_down(&mut self) -> Sounds {
        let cause = if !self.is_over_the_pad() {
            CrashCause::OffThePad
        } else if self.craft.sink >= self.difficulty.sink_limit {
            CrashCause::TooFast
        } else if self.craft.drift.abs() >= self.difficulty.drift_limit {
            CrashCause::Sideways
        } else {
            self.craft.y = (self.terrain.pad_height() - FEET - 1) * PIXEL;
            self.landings += u32::from(!self.helped);
            self.streak = if self.helped { 0 } else { self.streak + 1 };
            self.longest_streak = self.longest_streak.max(self.streak);
            self.score = self.score.saturating_add(self.reward());
            self.enter(Phase::Landed);
            return Sounds::BELL;
        };
        self.debris = Debris::burst(&mut self.rng, &self.craft);
        self.landers -= 1;
        self.streak = 0;
        self.enter(Phase::Crashed(cause));
        Sounds::EXPLOSION
    }

    fn factor(&self) -> u32 {
        self.streak.min(MOST_FACTOR)
    }

    /// The points of the landing that has just been made.
    fn reward(&self) -> u32 {
        self.craft.fuel as u32 * self.factor()
    }
}
