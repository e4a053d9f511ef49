//! The autopilot of Block Invaders. It aims ahead of a moving target, and dodges bombs.

use super::formation::Invader;
use super::{
    BARREL_ROW, BASE_REACH, BASE_ROW, BOMB_REACH, BONUS_WIDTH, GROUND_ROW, Invaders, Phase,
    SHOT_SPEED, within_walls,
};
use crate::games::Buttons;
use crate::games::card::DEMO_OVER_STEPS;

/// Bombs that need more steps than this to arrive are ignored.
const LOOKAHEAD_STEPS: i32 = 22;
/// With this many enemies left or fewer, the march is too fast to spend time on the bonus object.
const BUSY: u32 = 12;

impl Invaders {
    /// The buttons for the next step.
    pub fn autopilot(&self) -> Buttons {
        match self.phase {
            Phase::Fighting => {}
            Phase::Over => {
                return Buttons::NONE.firing(u32::from(self.steps_in_phase) > DEMO_OVER_STEPS);
            }
            Phase::Ready | Phase::Dying => return Buttons::NONE,
        }
        let offset = self.target().map_or(0, |x| x - self.cannon);
        let wanted = if offset.abs() > 1 { offset.signum() } else { 0 };
        let direction = if self.is_safe(wanted, 1) {
            wanted
        } else {
            let ways = [0, self.run.signum(), -1, 1];
            let safe = ways
                .into_iter()
                .find(|way| self.is_safe(*way, LOOKAHEAD_STEPS));
            safe.unwrap_or(self.run.signum())
        };
        Buttons::toward(direction).firing(offset.abs() <= 2)
    }

    /// Returns the x from which to fire the next shot.
    fn target(&self) -> Option<i32> {
        if let Some(bonus) = self.bonus.filter(|_| self.formation.survivors() > BUSY) {
            let x = bonus.x + BONUS_WIDTH / 2 + bonus.direction * flight_steps(0);
            if (x - self.cannon).abs() < 12 {
                return Some(x);
            }
        }
        let (room, pace) = (
            self.formation.room(),
            self.formation.steps_per_pixel() as i32,
        );
        let doomed = |invader: &Invader| {
            let on_course = |shot: super::Missile| {
                let steps = (shot.y - 8 * invader.row) / SHOT_SPEED;
                steps >= 0
                    && (invader.middle() + self.travel(steps / pace, room) - shot.x).abs() < 4
            };
            self.shot.is_some_and(on_course)
        };
        self.formation
            .front()
            .filter(|invader| !doomed(invader))
            .map(|invader| {
                let x = invader.middle() + self.travel(flight_steps(invader.row) / pace, room);
                let cover = if self.bunkers.covers(x) { 90 } else { 0 };
                // The lowest enemies land first, so they are preferred even if they are further away.
                ((x - self.cannon).abs() + cover - 12 * invader.row, x)
            })
            .min()
            .map(|(_, x)| x)
    }

    /// Returns how far to the right the formation has moved after marching `pixels`, allowing for a turn at a wall.
    fn travel(&self, pixels: i32, (left, right): (i32, i32)) -> i32 {
        let room = if self.formation.direction < 0 {
            left
        } else {
            right
        };
        self.formation.direction * pixels.min(2 * room - pixels)
    }

    /// Whether the cannon escapes all near bombs if it moves in `direction` for `steps` and then stops.
    fn is_safe(&self, direction: i32, steps: i32) -> bool {
        let after =
            |elapsed: i32| within_walls(self.cannon + direction * elapsed.min(steps) * 3 / 2);
        self.bombs.iter().flatten().all(|bomb| {
            let steps_to = |row: i32| ((8 * row - bomb.y) * 2 / self.bomb_pace()).max(0);
            let (arrives, leaves) = (steps_to(BASE_ROW), steps_to(GROUND_ROW) + 1);
            let (first, last) = (after(arrives), after(leaves));
            let reach = BASE_REACH + BOMB_REACH + 2;
            arrives > LOOKAHEAD_STEPS
                || bomb.x < first.min(last) - reach
                || bomb.x > first.max(last) + reach
        })
    }
}

fn flight_steps(row: i32) -> i32 {
    8 * (BARREL_ROW - row - 1) / SHOT_SPEED
}

#[cfg(test)]
impl crate::games::model::Playable for Invaders {
    fn start(seed: u64) -> Self {
        Self::new(seed)
    }

    fn misjudge(&mut self, eye: &mut crate::games::model::Eye) {
        self.steps_to_bomb = u32::MAX;
        self.cannon = within_walls(self.cannon + eye.error());
        for bomb in &mut self.bombs {
            bomb.take_if(|_| eye.overlooks());
        }
    }
}
