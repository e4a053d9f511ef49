//! The games that the board runs by itself, when it has no daemon.

use blockgauge_gauges::arcade::{Console, HighScores};
use blockgauge_gauges::{frame::Frame, games::Buttons};

/// Adapts a [`Console`], which counts microseconds, to the board's clock, which counts milliseconds.
pub struct OwnGames {
    console: Console,
    /// The buttons that are down, without any that was already down when the games started.
    held: Buttons,
}

impl OwnGames {
    /// Starts the demo.
    pub fn new(now: u64) -> Self {
        Self {
            // The time also serves as the random seed.
            console: Console::new(now, 1000 * now),
            held: Buttons::NONE,
        }
    }

    /// Runs every game step that is due, and returns whether there was one.
    pub fn advance(
        &mut self,
        held: Buttons,
        pressed: Buttons,
        scores: &mut HighScores,
        now: u64,
    ) -> bool {
        self.held = Buttons(self.held.0 & held.0) | pressed;
        self.console.press(self.held, 1000 * now);
        self.console.advance(1000 * now, scores).is_some()
    }

    /// Draws all but the bottom row.
    pub fn draw(&self, scores: &HighScores, frame: &mut Frame) {
        self.console.session().draw(scores, frame);
    }

    /// Pauses a played game for a new alarm.
    pub fn interrupt(&mut self, now: u64) {
        self.console.session_mut().interrupt(1000 * now);
    }

    /// Whether buttons are still ignored after an alarm has interrupted the game.
    pub fn ignores_buttons(&self, now: u64) -> bool {
        self.console.session().ignores_buttons(1000 * now)
    }

    /// Whether a person is playing.
    pub fn is_played(&self) -> bool {
        self.console.session().cabinet().is_played()
    }
}
