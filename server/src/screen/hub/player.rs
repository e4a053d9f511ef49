//! A game that a person plays, the alarms that interrupt it, and suspended games that their players can return to.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::arcade::{Activity, Cabinet, HighScores};
use blockgauge_gauges::games::Kind;
use foldhash::HashMap;
use jiff::Timestamp;

use super::admission::MAX_PLAYERS;
use super::games::RunningGame;
use crate::base::clock::Moment;
use crate::base::view::View;
use crate::model::bench::{Alarm, Level};

/// A channel that trips again within this time is chattering, and does not interrupt the game again.
const CHATTER: Duration = Duration::from_secs(60);
/// A viewer that reconnects within this time gets its game back on the screen.
const SHORT_LOSS: Duration = Duration::from_secs(60);
const SUSPENDED_FOR: Duration = Duration::from_secs(15 * 60);

/// A channel's last trip.
struct Trip {
    level: Level,
    /// When the alarm was listed, which distinguishes it from a later alarm of the same channel.
    since: Timestamp,
    at: Moment,
}

pub(super) struct Player {
    pub game: RunningGame,
    /// The view that the game was started from.
    pub from: View,
    /// The ID that its viewer keeps from one connection to the next.
    pub player_id: Option<u64>,
    /// The newest alarm event that has been considered for an interruption.
    seen_event: u64,
    trips: HashMap<Arc<str>, Trip>,
}

impl Player {
    pub fn new(kind: Kind, from: View, last_event: u64, clock: Moment) -> Self {
        Self {
            game: RunningGame::new(Cabinet::play(kind, fastrand::u64(..)), clock),
            from,
            player_id: None,
            seen_event: last_event,
            trips: HashMap::default(),
        }
    }

    /// Advances the game to `clock`. A new alarm that is not chatter interrupts it first.
    pub fn run(&mut self, alarms: &[Alarm], clock: Moment, scores: &mut HighScores) {
        self.trips.retain(|_, trip| clock - trip.at < CHATTER);
        let seen = self.seen_event;
        for alarm in alarms.iter().filter(|alarm| alarm.event > seen) {
            self.seen_event = self.seen_event.max(alarm.event);
            let trip = Trip {
                level: alarm.level,
                since: alarm.since,
                at: clock,
            };
            // An alarm that left the list and came back interrupts again. A warning does not.
            let is_chatter = (self.trips.insert(alarm.channel.clone(), trip)).is_some_and(|last| {
                alarm.level == Level::Warning
                    || (last.level, last.since) == (alarm.level, alarm.since)
            });
            if !is_chatter {
                self.game.session.interrupt(clock.0);
            }
        }
        self.game.advance(clock, scores);
    }

    /// Returns whether the game should give the screen back. The alarm list that has interrupted it stays for as long
    /// as an alarm waits for an acknowledgement.
    pub fn has_gone(&self, alarms: &[Alarm], clock: Moment) -> bool {
        let session = &self.game.session;
        let shows_new_alarm = session.activity() == Activity::Interrupted
            && alarms.iter().any(Alarm::awaits_acknowledgement);
        session.cabinet().has_left() || session.is_abandoned(clock.0) && !shows_new_alarm
    }

    /// Returns whether the score can still rise.
    pub fn is_under_way(&self) -> bool {
        let session = &self.game.session;
        session.activity() == Activity::Running && !session.cabinet().is_over()
    }
}

/// Why a game is off the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SuspendReason {
    LinkLost,
    /// Another view was chosen, or the pause went on too long.
    Away,
}

/// Paused games that are on no screen, the oldest first.
#[derive(Default)]
pub(super) struct SuspendedGames(VecDeque<(Player, SuspendReason, Moment)>);

impl SuspendedGames {
    /// Suspends a game, unless it is over or its viewer has no ID. When the list is full, the oldest game is
    /// dropped.
    pub fn put(&mut self, mut player: Player, reason: SuspendReason, clock: Moment) {
        let cabinet = player.game.session.cabinet();
        if player.player_id.is_none() || cabinet.is_over() || cabinet.has_left() {
            return;
        }
        player.game.session.pause(clock.0);
        if self.0.len() == MAX_PLAYERS {
            self.0.pop_front();
        }
        self.0.push_back((player, reason, clock));
    }

    /// Returns whether `player_id` has a suspended game of this kind.
    pub fn has(&self, player_id: Option<u64>, kind: Kind, clock: Moment) -> bool {
        self.find(player_id, kind, clock).is_some()
    }

    pub fn take(&mut self, player_id: Option<u64>, kind: Kind, clock: Moment) -> Option<Player> {
        let (player, ..) = self.0.remove(self.find(player_id, kind, clock)?)?;
        Some(player)
    }

    /// Returns the game that `player_id` was playing in `view`, if its link was lost within [`SHORT_LOSS`].
    pub fn after_link_loss(&self, player_id: u64, view: &View, clock: Moment) -> Option<Kind> {
        let is_it = |(player, reason, at): &&(Player, SuspendReason, Moment)| {
            (player.player_id, &player.from, *reason)
                == (Some(player_id), view, SuspendReason::LinkLost)
                && clock - *at < SHORT_LOSS
        };
        self.0
            .iter()
            .rfind(is_it)
            .map(|(player, ..)| player.game.kind())
    }

    fn find(&self, player_id: Option<u64>, kind: Kind, clock: Moment) -> Option<usize> {
        self.0.iter().position(|(player, _, at)| {
            (player.player_id, player.game.kind()) == (player_id, kind)
                && clock - *at < SUSPENDED_FOR
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::bench::Cause;

    fn player(player_id: Option<u64>) -> Player {
        Player {
            player_id,
            ..Player::new(Kind::Lander, View::Auto, 0, Moment::START)
        }
    }

    fn alarm(channel: &str, level: Level, entry: i64, event: u64) -> Alarm {
        Alarm {
            channel: channel.into(),
            level,
            cause: Cause::High,
            active: true,
            acknowledged: false,
            latched: false,
            first_out: false,
            since: Timestamp::from_second(entry).unwrap(),
            extreme: None,
            level_since: Timestamp::from_second(entry).unwrap(),
            extreme_at: None,
            other_side: None,
            unit: None,
            decimals: None,
            scale: Default::default(),
            label: None,
            detail: None,
            event,
        }
    }

    #[test]
    fn the_alarm_list_that_paused_a_game_stays_until_it_is_acknowledged() {
        let (mut player, mut alarms) = (player(None), [alarm("oil", Level::Alarm, 1, 1)]);
        player.run(&alarms, Moment::START, &mut HighScores::default());
        let an_hour_later = Moment::from_millis(3_600_000);
        assert!(!player.has_gone(&alarms, an_hour_later));
        alarms[0].acknowledged = true;
        assert!(player.has_gone(&alarms, an_hour_later));
    }

    #[test]
    fn chatter_interrupts_once_and_anything_worse_or_new_does_again() {
        let (mut player, mut scores) = (player(None), HighScores::default());
        for (event, (second, channel, level, entry, interrupts)) in (1..).zip([
            (10, "oil", Level::Warning, 1, true),
            (20, "oil", Level::Warning, 1, false),
            (70, "oil", Level::Warning, 2, false),
            (80, "rpm", Level::Warning, 3, true),
            (90, "oil", Level::Alarm, 2, true),
            (100, "oil", Level::Alarm, 2, false),
            (110, "oil", Level::Alarm, 4, true),
            (140, "rpm", Level::Warning, 3, true),
        ]) {
            let alarm = alarm(channel, level, entry, event);
            player.run(&[alarm], Moment::from_millis(1000 * second), &mut scores);
            let session = &mut player.game.session;
            assert_eq!(
                session.activity() == Activity::Interrupted,
                interrupts,
                "at {second} s"
            );
            session.resume(1_000_000 * (second + 2));
        }
    }

    #[test]
    fn a_game_waits_for_its_own_viewer_for_a_while_and_only_so_many_do() {
        let (mut aside, minutes) = (SuspendedGames::default(), |count: u64| {
            Moment::from_millis(60_000 * count)
        });
        aside.put(player(None), SuspendReason::LinkLost, minutes(0));
        for player_id in 0..=MAX_PLAYERS as u64 {
            aside.put(player(Some(player_id)), SuspendReason::LinkLost, minutes(0));
        }
        let waits = |player_id, at| aside.has(player_id, Kind::Lander, minutes(at));
        assert!(waits(Some(1), 14) && !waits(Some(1), 15) && !waits(Some(0), 0) && !waits(None, 0));
        assert_eq!(
            aside.after_link_loss(1, &View::Auto, minutes(0)),
            Some(Kind::Lander)
        );
        assert_eq!(aside.after_link_loss(1, &View::Auto, minutes(1)), None);
        assert_eq!(aside.after_link_loss(1, &View::Alarms, minutes(0)), None);
    }
}
