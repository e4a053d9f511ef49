//! One person's game, the alarms that interrupt it, and the games that wait for their players to come back.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::arcade::{Activity, Cabinet, HighScores};
use blockgauge_gauges::games::Kind;
use foldhash::HashMap;
use jiff::Timestamp;

use super::MAX_PLAYERS;
use super::games::Running;
use crate::base::clock::Moment;
use crate::base::view::View;
use crate::model::bench::{Alarm, Level};

/// A channel that trips again within this is chattering.
const CHATTER: Duration = Duration::from_secs(60);
/// A viewer that is back within this finds its game on the screen.
const SHORT_LOSS: Duration = Duration::from_secs(60);
const SET_ASIDE_FOR: Duration = Duration::from_secs(15 * 60);

/// A channel's last trip.
struct Trip {
    level: Level,
    /// Tells its entry in the list from a later one.
    since: Timestamp,
    at: Moment,
}

pub(super) struct Player {
    pub game: Running,
    /// The view that it was started from.
    pub from: View,
    /// The number that its viewer is known by from one connection to the next.
    pub ticket: Option<u64>,
    /// The newest alarm event that has had its chance to interrupt.
    seen_event: u64,
    trips: HashMap<Arc<str>, Trip>,
}

impl Player {
    pub fn new(kind: Kind, from: View, last_event: u64, clock: Moment) -> Self {
        Self {
            game: Running::new(Cabinet::play(kind, fastrand::u64(..)), clock),
            from,
            ticket: None,
            seen_event: last_event,
            trips: HashMap::default(),
        }
    }

    /// Brings the game up to `clock`, unless one of the listed alarms is news.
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
            // An alarm that was acknowledged and had left the list is news when it is back. A warning is not.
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

    /// Whether its score can still rise at this moment.
    pub fn is_under_way(&self) -> bool {
        let session = &self.game.session;
        session.activity() == Activity::Running && !session.cabinet().is_over()
    }
}

/// Why a game is off the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Absence {
    LinkLost,
    /// Another view was chosen, or the pause went on too long.
    Away,
}

/// Paused games that are on no screen, the oldest first.
#[derive(Default)]
pub(super) struct SetAside(VecDeque<(Player, Absence, Moment)>);

impl SetAside {
    /// Keeps a game that somebody could come back for.
    pub fn put(&mut self, mut player: Player, absence: Absence, clock: Moment) {
        let cabinet = player.game.session.cabinet();
        if player.ticket.is_none() || cabinet.is_over() || cabinet.has_left() {
            return;
        }
        player.game.session.pause(clock.0);
        if self.0.len() == MAX_PLAYERS {
            self.0.pop_front();
        }
        self.0.push_back((player, absence, clock));
    }

    /// Whether `ticket` has a game of this kind to go on with.
    pub fn has(&self, ticket: Option<u64>, kind: Kind, clock: Moment) -> bool {
        self.find(ticket, kind, clock).is_some()
    }

    pub fn take(&mut self, ticket: Option<u64>, kind: Kind, clock: Moment) -> Option<Player> {
        let (player, ..) = self.0.remove(self.find(ticket, kind, clock)?)?;
        Some(player)
    }

    /// The game that `ticket` was playing in `view` when its link was lost, a short while ago.
    pub fn cut_off(&self, ticket: u64, view: &View, clock: Moment) -> Option<Kind> {
        let is_it = |(player, absence, at): &&(Player, Absence, Moment)| {
            (player.ticket, &player.from, *absence) == (Some(ticket), view, Absence::LinkLost)
                && clock - *at < SHORT_LOSS
        };
        self.0
            .iter()
            .rfind(is_it)
            .map(|(player, ..)| player.game.kind())
    }

    fn find(&self, ticket: Option<u64>, kind: Kind, clock: Moment) -> Option<usize> {
        self.0.iter().position(|(player, _, at)| {
            (player.ticket, player.game.kind()) == (ticket, kind) && clock - *at < SET_ASIDE_FOR
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::bench::Cause;

    fn player(ticket: Option<u64>) -> Player {
        Player {
            ticket,
            ..Player::new(Kind::Lander, View::Auto, 0, Moment::START)
        }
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
            let alarm = Alarm {
                channel: channel.into(),
                level,
                cause: Cause::High,
                active: true,
                acknowledged: false,
                latched: false,
                first_out: false,
                since: Timestamp::from_second(entry).unwrap(),
                extreme: None,
                event,
            };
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
        let (mut aside, minutes) = (SetAside::default(), |count: u64| {
            Moment::from_millis(60_000 * count)
        });
        aside.put(player(None), Absence::LinkLost, minutes(0));
        for ticket in 0..=MAX_PLAYERS as u64 {
            aside.put(player(Some(ticket)), Absence::LinkLost, minutes(0));
        }
        let waits = |ticket, at| aside.has(ticket, Kind::Lander, minutes(at));
        assert!(waits(Some(1), 14) && !waits(Some(1), 15) && !waits(Some(0), 0) && !waits(None, 0));
        assert_eq!(
            aside.cut_off(1, &View::Auto, minutes(0)),
            Some(Kind::Lander)
        );
        assert_eq!(aside.cut_off(1, &View::Auto, minutes(1)), None);
        assert_eq!(aside.cut_off(1, &View::Alarms, minutes(0)), None);
    }
}
