//! Space 94's enemies: four small species, each with its own movement, and the great alien at the end of a lap.

use fastrand::Rng;

use super::art;
use super::field::{RIGHTMOST, SHIP_Y, TOP};
use crate::games::shape::{Point, SHAPE_HEIGHT, SHAPE_WIDTH, Shape};

/// One pixel, in the fixed-point unit of an enemy's position and speed.
pub const PIXEL: i32 = 16;
const WEAVE_STEPS: u32 = 64;
/// An alien stops following the ship this far above it, so that it can be dodged.
const COMMITTED: i32 = 70;
/// The great alien sways at this height, then stands and glares, then dives at where the ship is.
const PERCH: i32 = TOP + 6;
const SWAY_STEPS: u32 = 200;
const GLARE_STEPS: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    /// Weaves.
    Snake,
    /// Drops straight.
    Apple,
    /// Crosses at a slant, and bounces off the sides.
    Planet,
    /// Follows the ship.
    Alien,
    /// An alien of twice the size, in four sprites, that takes many hits.
    Boss,
}

impl Species {
    pub const SMALL: [Self; 4] = [Self::Snake, Self::Apple, Self::Planet, Self::Alien];

    pub fn points(self) -> u32 {
        [10, 20, 30, 50, 50][self as usize]
    }

    /// Pixels a step, at full speed.
    fn speed(self) -> i32 {
        [1, 2, 3, 4, 2][self as usize]
    }

    pub fn size(self) -> Point {
        let scale = if self == Self::Boss { 2 } else { 1 };
        (scale * SHAPE_WIDTH, scale * SHAPE_HEIGHT)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Enemy {
    pub species: Species,
    pub x: i32,
    pub y: i32,
    pub drift: i32,
    pub fall: i32,
    pub age: u32,
}

impl Enemy {
    /// Creates an enemy above the screen, which comes into sight after `delay` steps.
    pub fn new(species: Species, pace: i32, delay: i32, rng: &mut Rng) -> Self {
        let (fall, side) = (species.speed() * pace, if rng.bool() { 1 } else { -1 });
        Self {
            species,
            x: rng.i32(0..=rightmost(species)) * PIXEL,
            y: (TOP - species.size().1) * PIXEL - delay * fall,
            drift: side * [5, 0, 12, 0, 18][species as usize],
            fall,
            age: 0,
        }
    }

    pub fn at(&self) -> Point {
        (self.x / PIXEL, self.y.div_euclid(PIXEL))
    }

    pub fn is_glaring(&self) -> bool {
        self.species == Species::Boss && self.age >= SWAY_STEPS
    }

    pub fn advance(&mut self, ship: i32, pace: i32) {
        self.age += 1;
        match self.species {
            Species::Snake if self.age.is_multiple_of(WEAVE_STEPS) => self.drift = -self.drift,
            Species::Alien if (0..SHIP_Y - COMMITTED).contains(&self.at().1) => {
                self.drift = (ship * PIXEL - self.x).clamp(-pace, pace);
            }
            Species::Alien => self.drift = 0,
            Species::Boss => self.stalk(ship, pace),
            _ => {}
        }
        let x = self.x + self.drift;
        self.x = x.clamp(0, rightmost(self.species) * PIXEL);
        self.y += self.fall;
        if self.x != x {
            self.drift = -self.drift;
        }
    }

    fn stalk(&mut self, ship: i32, pace: i32) {
        if self.age == SWAY_STEPS + GLARE_STEPS {
            self.fall = self.species.speed() * pace;
            let steps = (SHIP_Y - SHAPE_HEIGHT - PERCH) * PIXEL / self.fall;
            self.drift = ((ship - SHAPE_WIDTH / 2) * PIXEL - self.x) / steps;
        } else if self.age == SWAY_STEPS {
            self.drift = 0;
        } else if self.age < SWAY_STEPS && self.at().1 >= PERCH {
            self.fall = 0;
        }
    }

    /// Returns the enemy's sprite shapes, and their positions.
    pub fn parts(&self) -> impl Iterator<Item = (&'static Shape, Point)> + use<> {
        let ((x, y), pose) = (self.at(), self.age as usize / 12 % 2);
        let shapes = match self.species {
            Species::Boss => &art::GREAT[pose][..],
            small => core::slice::from_ref(&art::ENEMIES[small as usize][pose]),
        };
        let place = move |part: i32| (x + part % 2 * SHAPE_WIDTH, y + part / 2 * SHAPE_HEIGHT);
        shapes.iter().zip((0..).map(place))
    }

    pub fn touches(&self, other: &Shape, there: Point) -> bool {
        self.parts()
            .any(|(shape, at)| shape.touches(at, other, there))
    }
}

fn rightmost(species: Species) -> i32 {
    RIGHTMOST + SHAPE_WIDTH - species.size().0
}
