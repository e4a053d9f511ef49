//! The lander's difficulty, which rises with each landing.

use fastrand::Rng;

use super::physics::{CEILING, Craft, DRIFT_LIMIT, PIXEL, SINK_LIMIT, TANK, scaled};
use super::terrain::Terrain;
use crate::frame::WIDTH;

#[derive(Clone, Copy, Debug)]
pub struct Difficulty {
    pad_cells: usize,
    /// Gravity and the thrusters, in twelfths of their full strength. Less gives more time to think.
    strength: i32,
    fuel: i32,
    /// A landing needs a sink rate under `sink_limit`, and a drift under `drift_limit`.
    pub sink_limit: i32,
    pub drift_limit: i32,
}

impl Difficulty {
    /// Returns the difficulty after so many landings. First the pad narrows, gravity grows and the limits tighten; then
    /// the fuel shrinks.
    pub fn after(landings: u32) -> Self {
        let landings = landings.min(99) as i32;
        let leniency = (4 - landings).max(0);
        Self {
            sink_limit: SINK_LIMIT + SINK_LIMIT * leniency / 8,
            drift_limit: DRIFT_LIMIT + DRIFT_LIMIT * leniency / 4,
            pad_cells: 9 - landings.min(5) as usize,
            strength: 12 - leniency,
            fuel: TANK - 50 * (landings - 5).clamp(0, 10),
        }
    }

    /// Scales a full-strength acceleration to this difficulty.
    pub fn eased(self, acceleration: i32) -> i32 {
        acceleration * self.strength / 12
    }

    /// Generates new mountains, and a lander high above them on the side away from the pad.
    pub(super) fn approach(self, rng: &mut Rng) -> (Terrain, Craft) {
        let terrain = Terrain::new(rng, self.pad_cells);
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
            drift: direction * self.eased(rng.i32(0..scaled(900))),
            sink: 0,
            fuel: self.fuel,
        };
        (terrain, craft)
    }
}
