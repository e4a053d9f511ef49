//! Runs the games on the daemon's clock: one demo and one autopilot of each kind for all, and one game for each player.

use std::time::Duration;

use blockgauge_gauges::arcade::{ButtonLatch, Cabinet, HighScores, STEPS_PER_SECOND};
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::{Buttons, Kind, Sounds};
use foldhash::HashMap;
use jiff::civil::Date;

use crate::base::clock::Moment;

const STEP_MICROS: u64 = 1_000_000_u64.div_ceil(STEPS_PER_SECOND as u64);
/// A watched game catches up this far, so that one looked at by polling still moves.
const WATCHED_CATCH_UP: u64 = STEPS_PER_SECOND as u64;
/// A played game catches up only this far, so that a stall costs no life.
const PLAYED_CATCH_UP: u64 = 6;
/// A player who is hammering the fire button must still get to see the alarm.
const PAUSE_AT_LEAST: Duration = Duration::from_secs(1);

/// When the step after `clock` is due. All games step together.
pub(super) fn next_step(clock: Moment) -> Moment {
    Moment((clock.0 / STEP_MICROS + 1) * STEP_MICROS)
}

/// A game, and how far it has been stepped.
pub(super) struct Running {
    pub cabinet: Cabinet,
    step: u64,
    buttons: ButtonLatch,
    /// Since the last frame that was published.
    pub sounds: Sounds,
}

impl Running {
    fn new(cabinet: Cabinet, clock: Moment) -> Self {
        Self {
            cabinet,
            step: clock.0 / STEP_MICROS,
            buttons: ButtonLatch::default(),
            sounds: Sounds::NONE,
        }
    }

    fn catch_up(&mut self, clock: Moment, most: u64, scores: &mut HighScores) {
        let step = clock.0 / STEP_MICROS;
        for _ in 0..step.saturating_sub(self.step).min(most) {
            self.sounds |= self.cabinet.step(self.buttons.take(), scores);
        }
        self.step = step;
    }

    pub fn frame(&self, scores: &HighScores) -> Frame {
        let mut frame = Frame::EMPTY;
        self.cabinet.draw(scores, &mut frame);
        frame
    }
}

/// One person's game.
pub(super) struct Player {
    pub game: Running,
    pub paused_at: Option<Moment>,
    /// The newest alarm event that has had its chance to interrupt.
    seen_trip: u64,
    backed_out: bool,
}

impl Player {
    pub fn new(kind: Kind, last_event: u64, clock: Moment) -> Self {
        let game = Running::new(Cabinet::play(kind, fastrand::u64(..)), clock);
        Self {
            game,
            paused_at: None,
            seen_trip: last_event,
            backed_out: false,
        }
    }

    /// `pressed` are those of `held` that were not held before.
    pub fn press(&mut self, held: Buttons, pressed: Buttons, clock: Moment) {
        match self.paused_at {
            None => self.game.buttons.set(held),
            Some(_) if pressed.contains(Buttons::BACK) => self.backed_out = true,
            Some(at) if pressed.contains(Buttons::FIRE) && clock - at >= PAUSE_AT_LEAST => {
                self.paused_at = None
            }
            Some(_) => {}
        }
    }

    /// `newest_trip` is the highest event number among the listed alarms.
    pub fn run(&mut self, newest_trip: u64, clock: Moment, scores: &mut HighScores) {
        if newest_trip > self.seen_trip {
            self.seen_trip = newest_trip;
            self.paused_at.get_or_insert(clock);
            self.game.buttons = ButtonLatch::default();
        }
        let most = if self.paused_at.is_some() {
            0
        } else {
            PLAYED_CATCH_UP
        };
        self.game.catch_up(clock, most, scores);
    }

    pub fn has_left(&self) -> bool {
        self.backed_out || self.game.cabinet.has_left()
    }
}

/// The games that nobody plays, which step only while they are drawn, and today's high scores.
#[derive(Default)]
pub(super) struct Games {
    /// The demo is under `None`.
    watched: HashMap<Option<Kind>, Running>,
    pub scores: HighScores,
    scores_of: Date,
}

impl Games {
    /// Brings the demo, or the autopilot of `kind`, up to `clock`.
    pub fn watch(&mut self, kind: Option<Kind>, clock: Moment) -> (&Running, &HighScores) {
        let game = self.watched.entry(kind).or_insert_with(|| {
            let seed = fastrand::u64(..);
            Running::new(
                kind.map_or_else(
                    || Cabinet::demo(seed),
                    |kind| Cabinet::autopilot(kind, seed),
                ),
                clock,
            )
        });
        game.catch_up(clock, WATCHED_CATCH_UP, &mut self.scores);
        (game, &self.scores)
    }

    /// Called once every view has been published.
    pub fn forget_sounds(&mut self) {
        for game in self.watched.values_mut() {
            game.sounds = Sounds::NONE;
        }
    }

    pub fn set_date(&mut self, today: Date) {
        if std::mem::replace(&mut self.scores_of, today) != today {
            self.scores = HighScores::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_alarm_pauses_until_a_fresh_press_a_second_later() {
        let (mut player, mut scores) = (
            Player::new(Kind::Lander, 5, Moment::START),
            HighScores::default(),
        );
        player.run(5, Moment::from_millis(100), &mut scores);
        assert_eq!(player.paused_at, None);

        let before = player.game.frame(&scores);
        player.run(6, Moment::from_millis(200), &mut scores);
        player.press(Buttons::FIRE, Buttons::FIRE, Moment::from_millis(1100));
        player.press(Buttons::FIRE, Buttons::NONE, Moment::from_millis(1300));
        player.run(6, Moment::from_millis(1400), &mut scores);
        assert!(player.paused_at.is_some() && player.game.frame(&scores) == before);

        player.press(Buttons::FIRE, Buttons::FIRE, Moment::from_millis(1500));
        player.run(6, Moment::from_millis(1600), &mut scores);
        assert_eq!(player.paused_at, None);
    }

    #[test]
    fn a_game_steps_sixty_times_a_second_however_often_it_is_drawn() {
        let frame_after_a_second = |draws: u64| {
            let (mut game, mut scores) = (
                Running::new(Cabinet::demo(7), Moment::START),
                HighScores::default(),
            );
            for draw in 1..=draws {
                game.catch_up(
                    Moment(draw * 1_000_100 / draws),
                    WATCHED_CATCH_UP,
                    &mut scores,
                );
            }
            game.frame(&scores)
        };
        let (mut cabinet, mut scores, mut expected) =
            (Cabinet::demo(7), HighScores::default(), Frame::EMPTY);
        for _ in 0..60 {
            cabinet.step(Buttons::NONE, &mut scores);
        }
        cabinet.draw(&scores, &mut expected);
        assert!(
            [1, 7, 60, 500]
                .into_iter()
                .all(|draws| frame_after_a_second(draws) == expected)
        );
    }
}
