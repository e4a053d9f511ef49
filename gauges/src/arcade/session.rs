//! Runs a cabinet against a clock: a fixed time step, pauses, interruptions by alarms, and a time-out when the player
//! has gone.

use super::latch::ButtonLatch;
use super::{Cabinet, HighScores, PressGuard, STEPS_PER_SECOND};
use crate::frame::Frame;
use crate::games::{Buttons, Hints, Keys, Sounds, card};

const SECOND: u64 = 1_000_000;
const RATE: u64 = STEPS_PER_SECOND as u64;
/// The most steps that a demo catches up at once. It is large, so that a game that is only polled still moves.
const WATCHED_CATCH_UP: u64 = RATE;
/// The most steps that a played game catches up at once. It is small, so that a stall does not cost a life.
const PLAYED_CATCH_UP: u64 = 6;
/// Each of the countdown's three numbers shows for this many steps.
const COUNT_STEPS: u8 = 36;
const UNTOUCHED_FOR: u64 = 60 * SECOND;

const PAUSED: Hints = Hints::new("", "go on", "leave");

/// Returns the time of the first step after `now`, in microseconds. All sessions on one clock step together.
pub fn next_step(now: u64) -> u64 {
    ((step_at(now) + 1) * SECOND).div_ceil(RATE)
}

fn step_at(now: u64) -> u64 {
    now.saturating_mul(RATE) / SECOND
}

/// What a [`Session`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The game moves.
    Running,
    /// The player has paused the game. Fire resumes it, and back leaves.
    Paused,
    /// An alarm has paused the game, and the host shows the alarm instead. Buttons count only once the [`PressGuard`]
    /// allows them.
    Interrupted,
    /// The game is about to resume, and counts down from three.
    Resuming,
}

/// Runs a [`Cabinet`] at its own pace however seldom it is drawn. Times are microseconds since any fixed moment.
///
/// ```
/// use blockgauge_gauges::arcade::{Activity, Cabinet, HighScores, Session};
/// use blockgauge_gauges::games::{Buttons, Kind};
///
/// let mut session = Session::new(Cabinet::play(Kind::Lander, 7), 0);
/// session.advance(50_000, &mut HighScores::default());
/// session.interrupt(50_000);
/// session.press(Buttons::FIRE, 200_000);
/// assert_eq!(session.activity(), Activity::Interrupted);
/// session.press(Buttons::NONE, 300_000);
/// session.press(Buttons::FIRE, 2_000_000);
/// assert_eq!(session.activity(), Activity::Resuming);
/// ```
#[derive(Clone, Debug)]
pub struct Session {
    cabinet: Cabinet,
    activity: Activity,
    step: u64,
    held: Buttons,
    latch: ButtonLatch,
    countdown: u8,
    quiet: PressGuard,
    touched: u64,
}

impl Session {
    /// Starts at `now`.
    pub fn new(cabinet: Cabinet, now: u64) -> Self {
        Self {
            cabinet,
            activity: Activity::Running,
            step: step_at(now),
            held: Buttons::NONE,
            latch: ButtonLatch::default(),
            countdown: 0,
            quiet: PressGuard::default(),
            touched: now,
        }
    }

    /// The game.
    pub fn cabinet(&self) -> &Cabinet {
        &self.cabinet
    }

    /// Returns whether the game is running, paused or resuming.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Sets the input device whose keys the game's hints name.
    pub fn set_keys(&mut self, keys: Keys) {
        self.cabinet.keys = keys;
    }

    /// Returns the input device whose keys the game's hints name.
    pub fn keys(&self) -> Keys {
        self.cabinet.keys
    }

    /// Returns what the buttons do at `now`.
    pub fn hints(&self, now: u64) -> Hints {
        match self.activity {
            Activity::Running => self.cabinet.hints(),
            Activity::Resuming => Hints::new("", "", "pause"),
            _ if self.ignores_buttons(now) => Hints::default(),
            _ => PAUSED,
        }
    }

    /// Whether buttons are ignored because an alarm has interrupted the game, and the player has not yet stopped
    /// pressing.
    pub fn ignores_buttons(&self, now: u64) -> bool {
        self.activity == Activity::Interrupted && !self.quiet.is_over(now)
    }

    /// Whether the player has pressed and released nothing for a minute, so that the game should give the screen back.
    pub fn is_abandoned(&self, now: u64) -> bool {
        self.cabinet.is_played() && now.saturating_sub(self.touched) >= UNTOUCHED_FOR
    }

    /// Sets the buttons that are already down, without counting them as presses.
    pub fn hand_over(&mut self, held: Buttons, now: u64) {
        (self.held, self.touched) = (held, now);
        self.latch = ButtonLatch::default();
        self.latch.set(held);
        self.cabinet.held = held;
    }

    /// Takes the buttons that are down now.
    pub fn press(&mut self, held: Buttons, now: u64) {
        if held == self.held {
            return;
        }
        let pressed = held.since(self.held);
        (self.held, self.touched) = (held, now);
        let backs = pressed.contains(Buttons::BACK);
        match self.activity {
            Activity::Running => self.latch.set(held),
            Activity::Resuming if backs => self.pause(now),
            Activity::Resuming => {}
            _ if pressed.is_empty() => {}
            _ if self.ignores_buttons(now) => self.quiet.restart(now),
            _ if backs => self.cabinet.leave(),
            _ if pressed.fires() => self.resume(now),
            _ => self.quiet.restart(now),
        }
    }

    /// Pauses a played game until fire or [`resume`](Self::resume). It has no effect on a game that is over.
    pub fn pause(&mut self, now: u64) {
        let is_moving = matches!(self.activity, Activity::Running | Activity::Resuming);
        if self.cabinet.is_played() && !self.cabinet.is_over() && is_moving {
            (self.activity, self.touched) = (Activity::Paused, now);
        }
    }

    /// Stops a played game for a new alarm.
    pub fn interrupt(&mut self, now: u64) {
        if self.cabinet.is_played() {
            self.activity = Activity::Interrupted;
            self.quiet.restart(now);
        }
    }

    /// Starts the countdown, as fire does.
    pub fn resume(&mut self, now: u64) {
        self.touched = now;
        if self.ignores_buttons(now) {
            self.quiet.restart(now);
        } else if matches!(self.activity, Activity::Paused | Activity::Interrupted) {
            (self.activity, self.countdown) = (Activity::Resuming, 3 * COUNT_STEPS);
            self.step = step_at(now);
            if self.cabinet.is_over() {
                self.countdown = 1;
            }
        }
    }

    /// Runs the steps that are due. Returns their sounds, or `None` if there was no step.
    pub fn advance(&mut self, now: u64, scores: &mut HighScores) -> Option<Sounds> {
        let most = if self.cabinet.is_played() {
            PLAYED_CATCH_UP
        } else {
            WATCHED_CATCH_UP
        };
        let due = step_at(now).saturating_sub(self.step);
        self.step += due;
        (0..due.min(most))
            .map(|_| self.take_step(scores))
            .reduce(|all, sounds| all | sounds)
    }

    fn take_step(&mut self, scores: &mut HighScores) -> Sounds {
        match self.activity {
            Activity::Running => self.cabinet.step(self.latch.take(), scores),
            Activity::Paused | Activity::Interrupted => Sounds::NONE,
            Activity::Resuming => {
                let beats = self.countdown.is_multiple_of(COUNT_STEPS);
                self.countdown -= 1;
                if self.countdown == 0 {
                    self.activity = Activity::Running;
                    self.hand_over(self.held, self.touched);
                }
                if beats { Sounds::BONUS } else { Sounds::NONE }
            }
        }
    }

    /// Draws the game, with the pause notice or the countdown. It sets everything in `frame` but the cells of the
    /// bottom row.
    pub fn draw(&self, scores: &HighScores, frame: &mut Frame) {
        // The game's own button hints do not apply while it is paused.
        let hints = match self.activity {
            Activity::Running => self.cabinet.hints(),
            _ => Hints::default(),
        };
        self.cabinet.draw_with(hints, scores, frame);
        match self.activity {
            Activity::Running => {}
            Activity::Resuming => card::count(frame, self.countdown.div_ceil(COUNT_STEPS)),
            Activity::Paused | Activity::Interrupted => card::paused(frame, PAUSED, self.keys()),
        }
    }
}
