//! Game selection for a screen that has no daemon behind it: an LCD board by itself, or the arcade page.

use super::{Activity, Cabinet, HighScores, Session};
use crate::games::{Buttons, Kind, Sounds};

/// The demo, in which left and right choose a game and fire plays it. Times are microseconds since any fixed moment.
#[derive(Clone, Debug)]
pub struct Console {
    session: Session,
    held: Buttons,
    seed: u64,
    /// The games played so far, if the seed alone decides each game.
    played: Option<u64>,
}

impl Console {
    /// Starts the demo. The seed and the times of the presses decide every game.
    pub fn new(seed: u64, now: u64) -> Self {
        Self {
            session: Session::new(Cabinet::demo(seed), now),
            held: Buttons::NONE,
            seed,
            played: None,
        }
    }

    /// Like [`Self::new`], but the seed alone decides the first game that is played, the second, and so on.
    pub fn repeatable(seed: u64, now: u64) -> Self {
        Self {
            played: Some(0),
            ..Self::new(seed, now)
        }
    }

    /// Returns the session that is on the screen.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Returns the session that is on the screen, for pausing or interrupting it.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Replaces whatever is running with the autopilot of one game.
    pub fn show(&mut self, kind: Kind, now: u64) {
        self.start(Cabinet::autopilot(kind, self.seed_at(now)), now);
    }

    /// Takes the buttons that are down now.
    pub fn press(&mut self, held: Buttons, now: u64) {
        let pressed = held.since(core::mem::replace(&mut self.held, held));
        let kind = self.session.cabinet().kind();
        if self.session.cabinet().is_played() {
            self.session.press(held, now);
        } else if pressed.contains(Buttons::FIRE) {
            self.start(Cabinet::play(kind, self.seed_at(now)), now);
            self.played = self.played.map(|played| played + 1);
        } else if pressed.contains(Buttons::RIGHT) {
            self.show(kind.next(), now);
        } else if pressed.contains(Buttons::LEFT) {
            self.show(kind.next().next(), now);
        }
    }

    /// Runs the steps that are due. Returns their sounds, or `None` if there was no step.
    pub fn advance(&mut self, now: u64, scores: &mut HighScores) -> Option<Sounds> {
        let sounds = self.session.advance(now, scores);
        let session = &self.session;
        // Only the demo would replace an abandoned game here, so one that was paused on purpose stays.
        let is_abandoned = session.is_abandoned(now) && session.activity() != Activity::Paused;
        if is_abandoned || session.cabinet().has_left() {
            self.show(session.cabinet().kind(), now);
        }
        sounds
    }

    fn seed_at(&self, now: u64) -> u64 {
        self.seed ^ self.played.map_or(now, |played| played << 32)
    }

    fn start(&mut self, cabinet: Cabinet, now: u64) {
        let keys = self.session.keys();
        self.session = Session::new(cabinet, now);
        self.session.set_keys(keys);
        self.session.hand_over(self.held, now);
    }
}
