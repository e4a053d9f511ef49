//! The self-playing games that all viewers share (the idle demo, and an autopilot of each kind), and the high
//! scores.

use std::collections::BTreeMap;
use std::time::Duration;

use blockgauge_gauges::arcade::{self, Cabinet, HighScores, Session};
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::{Kind, Sounds};
use foldhash::HashMap;
use jiff::civil::Date;
use tokio::sync::watch;

use crate::base::clock::Moment;

/// A score that is still rising is saved only this often, to spare an SD card.
const KEEP_EVERY: Duration = Duration::from_secs(10);

/// The highest score ever, by the game's name.
pub(crate) type BestScores = BTreeMap<String, u32>;

/// Returns the time of the first game step after `clock`. All games step together.
pub(super) fn next_step(clock: Moment) -> Moment {
    Moment(arcade::next_step(clock.0))
}

/// A game, and its sounds since the last frame that was published.
pub(super) struct RunningGame {
    pub session: Session,
    pub sounds: Sounds,
}

impl RunningGame {
    pub fn new(cabinet: Cabinet, clock: Moment) -> Self {
        Self {
            session: Session::new(cabinet, clock.0),
            sounds: Sounds::NONE,
        }
    }

    pub fn kind(&self) -> Kind {
        self.session.cabinet().kind()
    }

    pub fn advance(&mut self, clock: Moment, scores: &mut HighScores) {
        self.sounds |= self.session.advance(clock.0, scores).unwrap_or_default();
    }

    pub fn frame(&self, scores: &HighScores) -> Frame {
        let mut frame = Frame::EMPTY;
        self.session.draw(scores, &mut frame);
        frame
    }
}

/// The self-playing games and the high scores. A game advances only while it is drawn.
#[derive(Default)]
pub(super) struct Games {
    /// The demo is under `None`.
    watched: HashMap<Option<Kind>, RunningGame>,
    pub scores: HighScores,
    scores_of: Date,
    /// The high scores that the state file should hold.
    pub kept: watch::Sender<BestScores>,
    kept_scores: HighScores,
    kept_at: Option<Moment>,
}

impl Games {
    /// Advances the demo, or the autopilot of `kind`, to `clock`, and returns it with the high scores.
    pub fn watch(&mut self, kind: Option<Kind>, clock: Moment) -> (&RunningGame, &HighScores) {
        let game = self.watched.entry(kind).or_insert_with(|| {
            let seed = fastrand::u64(..);
            RunningGame::new(
                kind.map_or_else(
                    || Cabinet::demo(seed),
                    |kind| Cabinet::autopilot(kind, seed),
                ),
                clock,
            )
        });
        game.advance(clock, &mut self.scores);
        (game, &self.scores)
    }

    /// Clears the pending sounds. Call it after every view has been published.
    pub fn forget_sounds(&mut self) {
        for game in self.watched.values_mut() {
            game.sounds = Sounds::NONE;
        }
    }

    pub fn set_date(&mut self, today: Date) {
        if std::mem::replace(&mut self.scores_of, today) != today {
            self.scores.start_day();
        }
    }

    pub fn restore(&mut self, best: BestScores) {
        for (name, score) in &best {
            if let Some(kind) = Kind::from_name(name) {
                self.scores.restore(kind, *score);
            }
        }
        self.kept_scores = self.scores.clone();
        self.kept.send_replace(best);
    }

    /// Publishes new high scores for saving. While a score `may_rise`, it does so at most every [`KEEP_EVERY`].
    pub fn keep_scores(&mut self, may_rise: bool, clock: Moment) {
        let is_new = |kind: &Kind| self.scores.get(*kind) > self.kept_scores.get(*kind);
        let is_soon = may_rise && self.kept_at.is_some_and(|at| clock - at < KEEP_EVERY);
        if is_soon || !Kind::ALL.iter().any(is_new) {
            return;
        }
        let new = Kind::ALL.into_iter().filter(is_new);
        let new = new.map(|kind| (kind.name().to_owned(), self.scores.get(kind)));
        self.kept.send_modify(|kept| kept.extend(new));
        (self.kept_scores, self.kept_at) = (self.scores.clone(), Some(clock));
    }
}
