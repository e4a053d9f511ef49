//! The lander's autopilot, a bang-bang controller: a thruster fires exactly when a speed is beyond its target.

use super::physics::{FEET, PIXEL, SIDE_THRUST, scaled};
use super::{Lander, Phase, READY_STEPS};
use crate::games::Buttons;

/// The target speed is the remaining distance divided by this many steps.
const APPROACH_STEPS: i32 = 50;
const FASTEST: i32 = scaled(1_800);
/// The fastest climb. Away from the pad the lander may climb, since heading straight for the pad's height would hit a
/// hillside.
const FASTEST_CLIMB: i32 = scaled(-800);
/// Without this floor the lander hovers over the pad until the tank is dry.
const SLOWEST_DESCENT: i32 = scaled(300);
/// How far above the highest peak the feet cruise.
const CLEARANCE: i32 = 14;

impl Lander {
    /// The buttons for the next step.
    pub fn autopilot(&self) -> Buttons {
        if self.phase != Phase::Flying {
            return Buttons::NONE
                .firing(self.phase == Phase::Ready && self.steps_in_phase >= READY_STEPS);
        }
        let error = self.wanted_drift() - self.craft.drift;
        // An error smaller than one push would only have the side thrusters fight each other.
        Buttons::toward(error / SIDE_THRUST).firing(self.craft.sink > self.wanted_sink())
    }

    pub(super) fn wanted_sink(&self) -> i32 {
        let (target, slowest) = if self.is_over_the_pad() {
            (self.terrain.pad_height(), SLOWEST_DESCENT)
        } else {
            (self.terrain.summit() - CLEARANCE, FASTEST_CLIMB)
        };
        let height = (target - FEET) * PIXEL - self.craft.y;
        (height / APPROACH_STEPS).clamp(slowest, FASTEST)
    }

    pub(super) fn wanted_drift(&self) -> i32 {
        let pad = self.terrain.pad();
        let distance = (pad.start + pad.end) * (PIXEL / 2) - self.craft.x;
        (distance / APPROACH_STEPS).clamp(-FASTEST, FASTEST)
    }
}

#[cfg(test)]
impl crate::games::model::Playable for Lander {
    fn start(seed: u64) -> Self {
        Self::new(seed, false)
    }

    fn misjudge(&mut self, eye: &mut crate::games::model::Eye) {
        let craft = &mut self.craft;
        craft.x = (craft.x + eye.error() * PIXEL).clamp(12 * PIXEL, 308 * PIXEL);
        craft.y += eye.error() * PIXEL;
        (craft.drift, craft.sink) = (eye.guess(craft.drift), eye.guess(craft.sink));
        // When the player overlooks the drift, it seems right, and so is not corrected.
        if eye.overlooks() {
            self.craft.drift = self.wanted_drift();
        }
    }
}
