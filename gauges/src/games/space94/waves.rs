//! The waves of one lap, or "way home": six of rising difficulty, and then the great alien.

use super::enemy::Species::{self, Alien, Apple, Boss, Planet, Snake};
use super::field::WAVE_COUNT;

pub struct Wave {
    /// The enemies that are on the screen together. One that is destroyed is replaced by the same species.
    pub cast: &'static [Species],
    /// How fast they fall, in sixteenths of their full speed.
    pub pace: i32,
    /// The hits that end the wave.
    pub hits: u32,
}

pub const WAVES: [Wave; WAVE_COUNT] = [
    wave(&[Snake, Snake], 12, 6),
    wave(&[Snake, Apple, Apple], 9, 10),
    wave(&[Snake, Apple, Planet], 9, 12),
    wave(&[Snake, Apple, Planet, Alien], 8, 14),
    wave(&[Apple, Planet, Planet, Alien], 10, 16),
    wave(&[Apple, Planet, Alien, Alien], 11, 18),
    wave(&[Boss], 16, 24),
];
/// What each further lap adds to the pace.
pub const LAP_PACE: i32 = 5;

const fn wave(cast: &'static [Species], pace: i32, hits: u32) -> Wave {
    Wave { cast, pace, hits }
}
