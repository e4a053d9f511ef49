//! Goes for the best enemy that it can reach in time, and keeps out from under the rest.

use super::{
    BULLET_SPEED, ENEMIES, POINTS, Phase, RIGHTMOST, SHIP_SPEED, SHIP_START, SHIP_Y, SPEEDS,
    Space94, TOP,
};
use crate::games::Buttons;
use crate::games::shape::{SHAPE_HEIGHT, SHAPE_WIDTH};

/// How long the title is shown.
const TITLE_STEPS: u32 = 200;
/// Enemies that need longer than this to arrive are not yet a worry.
const FORESIGHT: i32 = 16;
/// A bullet hits an enemy whose left edge is this near the ship's.
const ON_TARGET: i32 = 6;

impl Space94 {
    /// The buttons for the next step.
    pub fn autopilot(&self) -> Buttons {
        match self.phase {
            Phase::Title => return Buttons::NONE.firing(self.steps_in_phase >= TITLE_STEPS),
            Phase::Ending => return Buttons::NONE,
            Phase::Flying => {}
        }
        let wanted = ((self.prey().unwrap_or(SHIP_START) - self.ship) / SHIP_SPEED).signum();
        let direction = if self.is_safe(wanted, 1) {
            wanted
        } else {
            let safe = [0, -1, 1]
                .into_iter()
                .find(|way| self.is_safe(*way, FORESIGHT));
            safe.unwrap_or(wanted)
        };
        let in_sights =
            |&(x, y): &(i32, i32)| (x - self.ship).abs() <= ON_TARGET && (TOP..SHIP_Y).contains(&y);
        Buttons::toward(direction).firing(self.enemies.iter().any(in_sights))
    }

    /// The x of the enemy that gives the most points for the time it takes.
    fn prey(&self) -> Option<i32> {
        let reload = self.bullet.map_or(0, |(_, y)| (y - TOP) / BULLET_SPEED);
        let worth = |index: usize| {
            let (x, y) = self.enemies[index];
            let doomed =
                |(left, tip): (i32, i32)| tip > y && (left - super::MUZZLE - x).abs() <= ON_TARGET;
            let steps = (((x - self.ship).abs() - ON_TARGET) / SHIP_SPEED).max(reload);
            let in_time = steps + FORESIGHT / 2 < self.steps_to_arrive(index);
            (in_time && !self.bullet.is_some_and(doomed))
                .then(|| (POINTS[index] as i32 * 64 / (steps + 16), x))
        };
        (0..ENEMIES).filter_map(worth).max().map(|(_, x)| x)
    }

    fn steps_to_arrive(&self, index: usize) -> i32 {
        (SHIP_Y - SHAPE_HEIGHT - self.enemies[index].1) / SPEEDS[index]
    }

    /// Whether no near enemy hits a ship that goes one way for so many steps and then stops.
    fn is_safe(&self, direction: i32, steps: i32) -> bool {
        let after = |elapsed: i32| {
            (self.ship + direction * SHIP_SPEED * elapsed.clamp(1, steps)).clamp(0, RIGHTMOST)
        };
        (0..ENEMIES).all(|index| {
            let (x, arrives) = (self.enemies[index].0, self.steps_to_arrive(index));
            let (first, last) = (after(arrives), after(steps));
            arrives > FORESIGHT
                || x <= first.min(last) - SHAPE_WIDTH
                || x >= first.max(last) + SHAPE_WIDTH
        })
    }
}
