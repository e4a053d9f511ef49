//! The games that the board runs by itself.

use blockgauge_gauges::arcade::{ButtonLatch, Cabinet, HighScores, STEPS_PER_SECOND};
use blockgauge_gauges::{frame::Frame, games::Buttons};

/// A cabinet that keeps its pace however seldom it is drawn.
pub struct OwnGames {
    cabinet: Cabinet,
    latch: ButtonLatch,
    started: u64,
    steps: u64,
}

impl OwnGames {
    /// Starts the demo.
    pub fn new(now: u64) -> Self {
        Self {
            cabinet: Cabinet::demo(now),
            latch: ButtonLatch::default(),
            started: now,
            steps: 0,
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
        if !self.cabinet.is_played() {
            let kind = self.cabinet.kind();
            if pressed.contains(Buttons::FIRE) {
                self.cabinet = Cabinet::play(kind, now);
            } else if pressed.contains(Buttons::RIGHT) {
                self.cabinet = Cabinet::autopilot(kind.next(), now);
            } else if pressed.contains(Buttons::LEFT) {
                self.cabinet = Cabinet::autopilot(kind.next().next(), now);
            }
        }
        self.latch.set(held);
        let due = (now - self.started) * STEPS_PER_SECOND as u64 / 1000;
        let before = core::mem::replace(&mut self.steps, due);
        for _ in before..due {
            self.cabinet.step(self.latch.take(), scores);
            if self.cabinet.has_left() {
                self.cabinet = Cabinet::autopilot(self.cabinet.kind(), now);
            }
        }
        before < due
    }

    /// Draws all but the bottom row.
    pub fn draw(&self, scores: &HighScores, frame: &mut Frame) {
        self.cabinet.draw(scores, frame);
    }

    /// Whether a person is playing.
    pub fn is_played(&self) -> bool {
        self.cabinet.is_played()
    }
}
