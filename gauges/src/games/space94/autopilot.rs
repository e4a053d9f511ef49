//! The autopilot of Space 94. It attacks the most valuable enemy that it can reach in time, and dodges the others.

use super::enemy::{Enemy, PIXEL};
use super::{BULLET_SPEED, MUZZLE, Phase, RIGHTMOST, SHIP_SPEED, SHIP_START, SHIP_Y, Space94, TOP};
use crate::games::Buttons;
use crate::games::card::DEMO_OVER_STEPS;
use crate::games::shape::{SHAPE_HEIGHT, SHAPE_WIDTH};

/// How long the title is shown.
const TITLE_STEPS: u32 = 200;
/// Enemies that need more steps than this to arrive are not dodged yet.
const LOOKAHEAD_STEPS: i32 = 26;
/// A bullet hits an enemy whose middle is this near the ship's.
const ON_TARGET: i32 = 6;

impl Space94 {
    /// The buttons for the next step.
    pub fn autopilot(&self) -> Buttons {
        let after = |steps| Buttons::NONE.firing(self.steps_in_phase >= steps);
        match self.phase {
            Phase::Title => return after(TITLE_STEPS),
            Phase::Over => return after(DEMO_OVER_STEPS),
            Phase::Home => return Buttons::NONE,
            Phase::Briefing | Phase::Flying => {}
        }
        let wanted =
            ((self.best_target().unwrap_or(SHIP_START) - self.ship) / (2 * SHIP_SPEED)).signum();
        let direction = if self.is_safe(wanted, 1) {
            wanted
        } else {
            let safe = [0, -1, 1]
                .into_iter()
                .find(|way| self.is_safe(*way, LOOKAHEAD_STEPS));
            safe.unwrap_or(wanted)
        };
        let in_sights = |enemy: Enemy| (lead(&enemy) - self.ship).abs() <= ON_TARGET;
        Buttons::toward(direction).firing(self.in_sight().any(in_sights))
    }

    fn in_sight(&self) -> impl Iterator<Item = Enemy> {
        let all = self.enemies.into_iter().flatten();
        all.filter(|enemy| (TOP - SHAPE_HEIGHT / 2..SHIP_Y).contains(&enemy.at().1))
    }

    /// Returns the x from which to shoot at the enemy that gives the most points for the time it takes.
    fn best_target(&self) -> Option<i32> {
        let reload = self.bullet.map_or(0, |(_, y)| (y - TOP) / BULLET_SPEED);
        let worth = |enemy: Enemy| {
            let x = lead(&enemy);
            let doomed = |(left, tip): (i32, i32)| {
                tip > enemy.at().1 && (left - MUZZLE - x).abs() <= ON_TARGET
            };
            let steps = (((x - self.ship).abs() - ON_TARGET) / SHIP_SPEED).max(reload);
            let in_time = steps + LOOKAHEAD_STEPS / 2 < steps_to(&enemy, SHIP_Y);
            (in_time && !self.bullet.is_some_and(doomed))
                .then(|| (enemy.species.points() as i32 * 64 / (steps + 16), x))
        };
        self.in_sight().filter_map(worth).max().map(|(_, x)| x)
    }

    /// Whether the ship escapes all near enemies if it moves in `direction` for `steps` and then stops.
    fn is_safe(&self, direction: i32, steps: i32) -> bool {
        let after = |elapsed: i32| {
            (self.ship + direction * SHIP_SPEED * elapsed.clamp(1, steps)).clamp(0, RIGHTMOST)
        };
        self.enemies.iter().flatten().all(|enemy| {
            let (width, height) = enemy.species.size();
            let arrives = steps_to(enemy, SHIP_Y).max(0);
            let leaves = steps_to(enemy, SHIP_Y + SHAPE_HEIGHT + height).max(0);
            let gap = |elapsed| above(enemy, elapsed) - after(elapsed);
            let reach = (width + SHAPE_WIDTH) / 2;
            let (first, last) = (gap(arrives), gap(leaves.min(arrives + LOOKAHEAD_STEPS)));
            arrives > LOOKAHEAD_STEPS || first.min(last) >= reach || first.max(last) <= -reach
        })
    }
}

/// Returns the steps until the enemy's lower edge reaches `y`.
fn steps_to(enemy: &Enemy, y: i32) -> i32 {
    ((y - enemy.species.size().1) * PIXEL - enemy.y) / enemy.fall.max(1)
}

/// Returns the x of a ship that is right under the enemy after `steps`.
fn above(enemy: &Enemy, steps: i32) -> i32 {
    let inset = (enemy.species.size().0 - SHAPE_WIDTH) / 2;
    ((enemy.x + enemy.drift * steps) / PIXEL + inset).clamp(0, RIGHTMOST)
}

/// Returns the x from which a bullet that is fired now hits the enemy.
fn lead(enemy: &Enemy) -> i32 {
    let apart = (SHIP_Y - enemy.species.size().1) * PIXEL - enemy.y;
    above(enemy, apart / (BULLET_SPEED * PIXEL + enemy.fall))
}

#[cfg(test)]
impl crate::games::model::Playable for Space94 {
    fn start(seed: u64) -> Self {
        Self::new(seed, false)
    }

    fn misjudge(&mut self, eye: &mut crate::games::model::Eye) {
        self.rng = eye.rng.fork();
        for slot in &mut self.enemies {
            slot.take_if(|enemy| enemy.at().1 < TOP - SHAPE_HEIGHT || eye.overlooks());
            if let Some(enemy) = slot {
                enemy.x += eye.error() * PIXEL;
                enemy.drift = eye.guess(enemy.drift);
            }
        }
    }
}
