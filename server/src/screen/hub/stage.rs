//! The views that somebody is watching. Each is drawn once, however many watch it.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::arcade::Activity;
use blockgauge_gauges::games::{Keys, Kind};
use blockgauge_gauges::wire::Header;
use foldhash::HashMap;
use tokio::sync::watch;

use super::picture::Picture;
use super::player::{Absence, Player, SetAside};
use super::scene::{Drawing, Painter};
use super::{Absent, Denial, MAX_PLAYERS};
use crate::base::clock::Moment;
use crate::base::view::View;
use crate::model::bench::Span;

/// Peak marks have fallen and digits have settled this long after the last sample.
const GLIDES_FOR: Duration = Duration::from_secs(3);
/// The channels that the answer to an unknown view names.
const CHANNELS_LISTED: usize = 50;
/// In bytes, and well over the longest name of a channel.
const LONGEST_AWAITED: usize = 512;

pub(super) type Pictures = watch::Receiver<Arc<Picture>>;

/// What viewers must agree on to share their frames.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    pub view: View,
    pub grid: Grid,
    /// How many pages further on its viewers' rotation has come.
    pub turns: usize,
    /// The keys that a demo names. Other pictures have the default, so that all share them.
    pub keys: Keys,
    /// The number of the verdict that they have looked past.
    pub seen: u64,
}

impl Choice {
    pub fn of(view: View, grid: Grid) -> Self {
        Self {
            view,
            grid,
            turns: 0,
            keys: Keys::default(),
            seen: 0,
        }
    }
}

/// How much moves on the stage without a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Unwatched,
    /// Only ages and blinking.
    Still,
    Gliding,
    Game,
}

type Stream = watch::Sender<Arc<Picture>>;

/// Numbers frames. One count for all views, so no viewer can take one view's frame for another's.
#[derive(Default)]
struct FramePublisher {
    last_number: u32,
}

impl FramePublisher {
    fn print(&mut self, drawing: Drawing, before: Option<&Picture>) -> Arc<Picture> {
        self.last_number = self.last_number.wrapping_add(1);
        let header = Header {
            number: self.last_number,
            ..drawing.header
        };
        let same_status = before
            .map(|before| &before.status)
            .filter(|status| ***status == drawing.status);
        let status = same_status
            .cloned()
            .unwrap_or_else(|| Arc::new(drawing.status));
        Arc::new(Picture::new(header, drawing.frame, status, before))
    }

    fn open(&mut self, drawing: Drawing) -> Stream {
        Stream::new(self.print(drawing, None))
    }

    /// A screen that does not change costs no frame.
    fn publish(&mut self, stream: &Stream, drawing: Drawing) {
        let before = stream.borrow().clone();
        let is_same = drawing.header
            == Header {
                number: 0,
                sounds: 0,
                ..before.header
            }
            && drawing.frame == *before.frame
            && drawing.status == *before.status;
        if !is_same {
            stream.send_replace(self.print(drawing, Some(&before)));
        }
    }
}

pub(super) struct Stage {
    pub painter: Painter,
    press: FramePublisher,
    shared: HashMap<Choice, Stream>,
    /// By seat.
    players: HashMap<u64, (Player, Stream)>,
    pub set_aside: SetAside,
    pub seats: usize,
}

impl Stage {
    pub fn new(painter: Painter) -> Self {
        Self {
            painter,
            press: FramePublisher::default(),
            shared: HashMap::default(),
            players: HashMap::default(),
            set_aside: SetAside::default(),
            seats: 0,
        }
    }

    pub fn frames(&self) -> u32 {
        self.press.last_number
    }

    pub fn games_played(&self) -> usize {
        self.players.len()
    }

    /// The view called `name`. Pages differ from size to size.
    pub fn find(
        &mut self,
        name: &str,
        span: Span,
        grid: Grid,
        absent: Absent,
    ) -> Result<View, Denial> {
        let layout = self.painter.overview.layouts.of(grid);
        let channels = &self.painter.overview.layouts.channels;
        let exists = |view: &View| match view {
            View::Page(page) => layout.index_of(page).is_some(),
            View::Channel(channel, _) => channels.iter().any(|name| **name == **channel),
            _ => true,
        };
        let may_come = absent == Absent::Awaited && name.len() <= LONGEST_AWAITED;
        let view = View::parse(name, span).filter(|view| may_come || exists(view));
        view.ok_or_else(|| {
            let pages = layout.names.iter().cloned().map(View::Page);
            let channels = channels
                .iter()
                .take(CHANNELS_LISTED)
                .map(|name| View::Channel(name.to_string(), span));
            let views = View::fixed()
                .chain(pages)
                .chain(channels)
                .map(|view| view.to_string())
                .collect();
            Denial::UnknownView {
                name: name.chars().take(160).collect(),
                views,
            }
        })
    }

    pub fn watch(&mut self, choice: &Choice) -> Pictures {
        if let Some(stream) = self.shared.get(choice).filter(|stream| !stream.is_closed()) {
            return stream.subscribe();
        }
        self.shared.retain(|_, stream| !stream.is_closed());
        let stream = self.press.open(self.painter.chosen(choice));
        let pictures = stream.subscribe();
        self.shared.insert(choice.clone(), stream);
        pictures
    }

    /// Starts a game at `seat`, or brings back the one that waits for `ticket`. `prepare` has it first.
    pub fn play(
        &mut self,
        (seat, ticket): (u64, Option<u64>),
        from: &View,
        kind: Kind,
        prepare: impl FnOnce(&mut Player, Moment),
    ) -> Result<Pictures, Denial> {
        if self.players.len() >= MAX_PLAYERS {
            return Err(Denial::TooManyGames);
        }
        let (last_event, clock) = (self.painter.overview.last_event, self.painter.clock);
        let waiting = self.set_aside.take(ticket, kind, clock);
        let mut player =
            waiting.unwrap_or_else(|| Player::new(kind, from.clone(), last_event, clock));
        (player.from, player.ticket) = (from.clone(), ticket);
        prepare(&mut player, clock);
        let stream = self.press.open(self.painter.played(&mut player));
        let pictures = stream.subscribe();
        self.players.insert(seat, (player, stream));
        Ok(pictures)
    }

    pub fn player(&mut self, seat: u64) -> Option<&mut Player> {
        self.players.get_mut(&seat).map(|(player, _)| player)
    }

    /// The seat at which `ticket` plays.
    pub fn seat_of(&self, ticket: u64) -> Option<u64> {
        let mut players = self.players.iter();
        let (seat, _) = players.find(|(_, (player, _))| player.ticket == Some(ticket))?;
        Some(*seat)
    }

    pub fn stop_playing(&mut self, seat: u64, absence: Absence) {
        if let Some((player, _)) = self.players.remove(&seat) {
            self.set_aside.put(player, absence, self.painter.clock);
        }
    }

    /// Gives back the screens of games that were left or that nobody touches.
    fn end_games(&mut self, clock: Moment) {
        let ended = self.players.extract_if(|_, (player, _)| {
            let session = &player.game.session;
            session.cabinet().has_left() || session.is_abandoned(clock.0)
        });
        for (_, (player, _)) in ended {
            if player.game.session.activity() != Activity::Running {
                self.set_aside.put(player, Absence::Away, clock);
            }
        }
        let may_rise = self
            .players
            .values()
            .any(|(player, _)| player.is_under_way());
        self.painter.games.keep_scores(may_rise, clock);
    }

    /// Draws and publishes every watched view.
    pub fn draw(&mut self, clock: Moment) -> Motion {
        self.shared.retain(|_, stream| !stream.is_closed());
        self.end_games(clock);
        if self.seats == 0 {
            // Reading runs the bench's timers.
            self.painter.live.read(|_, _| ());
            return Motion::Unwatched;
        }
        self.painter.refresh(clock);
        let mut any_game = !self.players.is_empty();
        for (choice, stream) in &self.shared {
            let drawing = self.painter.chosen(choice);
            any_game |= drawing.header.game;
            self.press.publish(stream, drawing);
        }
        for (player, stream) in self.players.values_mut() {
            self.press.publish(stream, self.painter.played(player));
        }
        self.painter.games.forget_sounds();
        let overview = &self.painter.overview;
        match overview.last_sample {
            _ if any_game => Motion::Game,
            Some(last) if overview.now - last < GLIDES_FOR => Motion::Gliding,
            _ => Motion::Still,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Sources;
    use crate::model::bench::{Bench, Memory};
    use crate::model::live::Live;

    #[test]
    fn an_untouched_game_gives_its_screen_back_after_a_minute_and_waits_only_if_it_was_paused() {
        let bench = Bench::new(
            Arc::default(),
            jiff::Timestamp::UNIX_EPOCH,
            Memory::default(),
        );
        let live = Arc::new(Live::new(bench, std::time::Instant::now()));
        let mut stage = Stage::new(Painter::new(live.clone(), Arc::new(Sources::new(live))));
        let screens = [0, 1].map(|seat| {
            let pause = |player: &mut Player, clock: Moment| {
                if seat == 1 {
                    player.game.session.pause(clock.0);
                }
            };
            stage
                .play((seat, Some(seat)), &View::Auto, Kind::Lander, pause)
                .unwrap()
        });
        for (millis, is_back) in [(59_999, false), (60_000, true)] {
            stage.draw(Moment::from_millis(millis));
            assert!(
                screens
                    .iter()
                    .all(|screen| screen.has_changed().is_err() == is_back)
            );
        }
        let waits = [0, 1].map(|ticket| {
            stage
                .set_aside
                .has(Some(ticket), Kind::Lander, Moment::from_millis(60_000))
        });
        assert_eq!(waits, [false, true]);
    }
}
