//! Lunar Lander: bring the robot down on the pad, and the hog gives its verdict.

mod art;
mod autopilot;
mod debris;
mod draw;
mod terrain;
#[cfg(test)]
mod tests;

use fastrand::Rng;

use super::shape::{Point, SHAPE_WIDTH};
use super::{Buttons, Sounds};
use crate::frame::WIDTH;
use debris::Debris;
use terrain::Terrain;

pub use art::color;

/// One pixel, in the fixed-point unit of positions, speeds and accelerations.
pub const PIXEL: i32 = 1 << 16;
/// A full tank, in tenths of a unit of fuel.
pub const TANK: i32 = 1_000;
/// A landing needs a sink rate under this.
pub const SINK_LIMIT: i32 = scaled(800);
/// A landing needs a drift under this.
pub const DRIFT_LIMIT: i32 = scaled(500);

/// The feet are this far below the lander's centre.
const FEET: i32 = 10;
/// The feet reach this far to each side of it.
const STANCE: i32 = SHAPE_WIDTH / 2;
const GRAVITY: i32 = scaled(12);
const MAIN_THRUST: i32 = scaled(46);
const SIDE_THRUST: i32 = scaled(22);
const MAIN_BURN: i32 = 3;
const SIDE_BURN: i32 = 1;
/// The lander's centre stays below this, clear of the instruments.
const CEILING: i32 = 24 + FEET;
/// The flame shows for this many steps, or the autopilot's one-step pulses would strobe.
const AFTERGLOW: u8 = 4;
const READY_STEPS: u16 = 70;
const VERDICT_STEPS: u16 = 200;

/// Converts thousandths of a pixel from the canvas of the rules, where the feet are 16 pixels down.
const fn scaled(thousandths: i32) -> i32 {
    thousandths * (PIXEL * FEET / 16) / 1_000
}

/// Why a touch was no landing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mishap {
    OffThePad,
    TooFast,
    Sideways,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Ready,
    Flying,
    Landed,
    Crashed(Mishap),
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
}

#[derive(Clone, Copy, Debug, Default)]
struct Craft {
    x: i32,
    y: i32,
    drift: i32,
    sink: i32,
    fuel: i32,
}

#[derive(Clone, Debug)]
pub struct Lander {
    rng: Rng,
    phase: Phase,
    steps_in_phase: u16,
    terrain: Terrain,
    craft: Craft,
    /// The thrusters that burned in the last step, as the buttons that fire them.
    burning: Buttons,
    afterglow: u8,
    debris: Debris,
    landings: u32,
    crashes: u32,
    /// Landings since the last crash. The pad narrows as it grows.
    streak: u32,
    on_autopilot: bool,
    /// Whether the autopilot has flown any part of this flight.
    helped: bool,
    /// The fuel left over from unaided landings since the last crash.
    score: u32,
}

impl Lander {
    pub fn new(seed: u64, on_autopilot: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (terrain, craft) = approach(&mut rng, 0);
        Self {
            rng,
            phase: Phase::Ready,
            steps_in_phase: 0,
            terrain,
            craft,
            burning: Buttons::NONE,
            afterglow: 0,
            debris: Debris::default(),
            landings: 0,
            crashes: 0,
            streak: 0,
            on_autopilot,
            helped: false,
            score: 0,
        }
    }

    pub fn score(&self) -> u32 {
        self.score
    }

    pub fn is_on_autopilot(&self) -> bool {
        self.on_autopilot
    }

    /// Whether a flight is over, so that the demo can move on without a jolt.
    pub fn is_at_a_break(&self) -> bool {
        self.phase == Phase::Ready
    }

    pub fn readings(&self) -> Readings {
        let (x, y) = self.centre();
        Readings {
            fuel: self.craft.fuel,
            height: (self.terrain.height_at(x) - y - FEET - 1).max(0),
            sink: self.craft.sink,
            drift: self.craft.drift,
        }
    }

    /// Back hands over to the autopilot, and any thruster's button takes over from it.
    pub fn step(&mut self, held: Buttons, pressed: Buttons) -> Sounds {
        if !pressed.is_empty() {
            self.on_autopilot = pressed.contains(Buttons::BACK);
        }
        self.steps_in_phase = self.steps_in_phase.saturating_add(1);
        self.burning = Buttons::NONE;
        self.afterglow = self.afterglow.saturating_sub(1);
        match self.phase {
            Phase::Ready if self.steps_in_phase >= READY_STEPS => self.enter(Phase::Flying),
            Phase::Ready => {}
            Phase::Flying => {
                self.helped |= self.on_autopilot;
                return self.fly(if self.on_autopilot {
                    self.autopilot()
                } else {
                    held
                });
            }
            Phase::Landed | Phase::Crashed(_) if self.steps_in_phase >= VERDICT_STEPS => {
                (self.terrain, self.craft) = approach(&mut self.rng, self.streak);
                self.helped = false;
                if self.streak == 0 {
                    self.score = 0;
                }
                self.enter(Phase::Ready);
            }
            Phase::Landed => {}
            Phase::Crashed(_) => self.debris.tumble(&self.terrain),
        }
        Sounds::NONE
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
        let craft = &mut self.craft;
        craft.sink += GRAVITY;
        let thrusters = [
            (held.fires(), Buttons::FIRE, MAIN_BURN, 0, -MAIN_THRUST),
            (
                held.contains(Buttons::LEFT),
                Buttons::LEFT,
                SIDE_BURN,
                -SIDE_THRUST,
                0,
            ),
            (
                held.contains(Buttons::RIGHT),
                Buttons::RIGHT,
                SIDE_BURN,
                SIDE_THRUST,
                0,
            ),
        ];
        for (wanted, button, burn, drift, sink) in thrusters {
            if wanted && craft.fuel > 0 {
                craft.fuel = (craft.fuel - burn).max(0);
                craft.drift += drift;
                craft.sink += sink;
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
        let mishap = if !self.is_over_the_pad() {
            Mishap::OffThePad
        } else if self.craft.sink >= SINK_LIMIT {
            Mishap::TooFast
        } else if self.craft.drift.abs() >= DRIFT_LIMIT {
            Mishap::Sideways
        } else {
            self.craft.y = (self.terrain.pad_height() - FEET - 1) * PIXEL;
            self.landings += 1;
            self.streak += 1;
            self.score = self.score.saturating_add(self.reward());
            self.enter(Phase::Landed);
            return Sounds::BELL;
        };
        self.debris = Debris::burst(&mut self.rng, &self.craft);
        self.crashes += 1;
        self.streak = 0;
        self.enter(Phase::Crashed(mishap));
        Sounds::EXPLOSION
    }

    /// The points for landing now.
    fn reward(&self) -> u32 {
        if self.helped {
            0
        } else {
            self.craft.fuel as u32
        }
    }
}

/// New mountains, and a lander high above them that has some way to go to the pad.
fn approach(rng: &mut Rng, streak: u32) -> (Terrain, Craft) {
    let terrain = Terrain::new(rng, 7 - streak.min(3) as usize);
    let (width, pad) = (WIDTH as i32, terrain.pad().start);
    let inset = rng.i32(20..80);
    let (x, direction) = if pad < width / 2 {
        (width - inset, -1)
    } else {
        (inset, 1)
    };
    let craft = Craft {
        x: x * PIXEL,
        y: (CEILING + 4) * PIXEL,
        drift: direction * rng.i32(0..scaled(900)),
        sink: 0,
        fuel: TANK,
    };
    (terrain, craft)
}
