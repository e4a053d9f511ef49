//! The games that the board runs by itself.

use blockgauge_gauges::arcade::{Console, HighScores};
use blockgauge_gauges::{frame::Frame, games::Buttons};

/// The console on the board's clock, which counts milliseconds.
pub struct OwnGames {
    console: Console,
    /// Leaves out a button that was down already when the games came.
    held: Buttons,
}

impl OwnGames {
    /// Starts the demo.
    pub fn new(now: u64) -> Self {
        Self {
            console: Console::new(now, 1000 * now),
            held: Buttons::NONE,
        }
    }

    /// Takes every step that is due, and says whether there was one.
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

    /// Whether that alarm has been on show too briefly for a press to count.
    pub fn ignores_buttons(&self, now: u64) -> bool {
        self.console.session().ignores_buttons(1000 * now)
    }

    /// Whether a person is playing.
    pub fn is_played(&self) -> bool {
        self.console.session().cabinet().is_played()
    }
}
