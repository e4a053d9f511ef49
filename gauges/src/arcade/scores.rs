//! High scores, and whether a game is beating them.

use crate::games::{HighScoreKind, Kind};

/// The highest score that a person has reached in each game: ever, and today.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HighScores {
    ever: [u32; Kind::ALL.len()],
    today: [u32; Kind::ALL.len()],
}

impl HighScores {
    /// Returns the highest score ever in one game.
    pub fn get(&self, kind: Kind) -> u32 {
        self.ever[kind as usize]
    }

    /// Returns the highest score since [`start_day`](Self::start_day).
    pub fn today(&self, kind: Kind) -> u32 {
        self.today[kind as usize]
    }

    /// Takes a score that was kept from an earlier run.
    pub fn restore(&mut self, kind: Kind, score: u32) {
        self.ever[kind as usize] = self.get(kind).max(score);
    }

    /// Forgets today's scores.
    pub fn start_day(&mut self) {
        self.today = Default::default();
    }

    fn offer(&mut self, kind: Kind, score: u32) {
        self.restore(kind, score);
        self.today[kind as usize] = self.today(kind).max(score);
    }
}

/// Compares one game's score with the high scores.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScoreTracker {
    pub record: HighScoreKind,
    /// The high scores when the game began: ever, and today.
    marks: (u32, u32),
}

impl ScoreTracker {
    /// Records the score after a step, and returns whether it has just passed an earlier high score.
    pub fn follow(&mut self, kind: Kind, score: u32, scores: &mut HighScores) -> bool {
        if score == 0 {
            self.marks = (scores.get(kind), scores.today(kind));
        }
        scores.offer(kind, score);
        let before = self.record;
        // Another player may have gone higher meanwhile.
        self.record = if score > self.marks.0 && score == scores.get(kind) {
            HighScoreKind::Ever
        } else if score > self.marks.1 && self.marks.1 > 0 && score == scores.today(kind) {
            HighScoreKind::Today
        } else {
            HighScoreKind::None
        };
        self.record == HighScoreKind::Ever && before != HighScoreKind::Ever && self.marks.0 > 0
    }

    /// Whether it has passed an earlier high score. The very first game has none to pass.
    pub fn has_overtaken(&self) -> bool {
        self.record == HighScoreKind::Ever && self.marks.0 > 0
    }
}
