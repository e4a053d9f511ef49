//! The open streams of pictures: one for each distinct watched view, and one for each game being played.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::arcade::Activity;
use blockgauge_gauges::games::Kind;
use blockgauge_gauges::wire::Header;
use foldhash::HashMap;
use tokio::sync::watch;

use super::admission::{MAX_PLAYERS, MissingView, ViewError};
use super::painter::{Drawing, Painter, ViewKey};
use super::picture::{Picture, SHOWING_WELCOME};
use super::player::{Player, SuspendReason, SuspendedGames};
use super::running_test::TestHandler;
use crate::base::clock::Moment;
use crate::base::view::View;
use crate::model::bench::Span;

/// Peak marks have fallen and digits have settled this long after the last sample.
const GLIDES_FOR: Duration = Duration::from_secs(3);
/// The most channels that the error for an unknown view lists.
const CHANNELS_LISTED: usize = 50;
/// The longest view name, in bytes, that a viewer may wait for. It is well over the longest channel name.
pub(super) const LONGEST_AWAITED: usize = 512;
/// The most different tiles on all walls together, each of which is drawn for every frame.
const MAX_DISTINCT_TILES: usize = 512;

pub(super) type Pictures = watch::Receiver<Arc<Picture>>;

/// What changes on the screens without a new sample, which sets the redraw rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Unwatched,
    /// Only ages and blinking.
    Still,
    /// Bars and peak marks are still moving after a recent sample, or the welcome's example is.
    Gliding,
    Game,
}

type Stream = watch::Sender<Arc<Picture>>;

/// Numbers and publishes frames. All views share one counter, so no viewer can mistake one view's frame for
/// another's.
#[derive(Default)]
struct FramePublisher {
    last_number: u32,
}

impl FramePublisher {
    fn number(&mut self, drawing: Drawing, before: Option<&Picture>) -> Arc<Picture> {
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
        Stream::new(self.number(drawing, None))
    }

    /// Publishes `drawing`, unless it equals the stream's last picture.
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
            stream.send_replace(self.number(drawing, Some(&before)));
        }
    }
}

pub(super) struct Streams {
    pub painter: Painter,
    publisher: FramePublisher,
    shared: HashMap<ViewKey, Stream>,
    /// The games being played, by subscription number.
    players: HashMap<u64, (Player, Stream)>,
    pub suspended: SuspendedGames,
    pub subscribers: usize,
    /// The number of the newest subscription.
    pub last_subscription: u64,
    pub test_handler: Option<TestHandler>,
}

impl Streams {
    pub fn new(painter: Painter) -> Self {
        Self {
            painter,
            publisher: FramePublisher::default(),
            shared: HashMap::default(),
            players: HashMap::default(),
            suspended: SuspendedGames::default(),
            subscribers: 0,
            last_subscription: 0,
            test_handler: None,
        }
    }

    pub fn frames(&self) -> u32 {
        self.publisher.last_number
    }

    pub fn active_game_count(&self) -> usize {
        self.players.len()
    }

    /// Looks up the view called `name`. The pages that exist depend on the screen size.
    pub fn find(
        &mut self,
        name: &str,
        span: Span,
        grid: Grid,
        missing: MissingView,
    ) -> Result<View, ViewError> {
        let layout = self.painter.overview.layouts.of(grid);
        let channels = &self.painter.overview.layouts.channels;
        let exists = |view: &View| match view {
            View::Page(page) => layout.index_of(page).is_some(),
            View::Channel(channel, _) => channels.iter().any(|name| **name == **channel),
            _ => true,
        };
        let may_come = missing == MissingView::Await && name.len() <= LONGEST_AWAITED;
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
            ViewError::UnknownView {
                name: name.chars().take(160).collect(),
                views,
            }
        })
    }

    /// Whether the tile `key` is watched already, or there is room for another.
    pub fn has_room_for_tile(&self, key: &ViewKey) -> bool {
        let open = self.shared.iter().filter(|(_, stream)| !stream.is_closed());
        let tiles = open.filter(|(it, _)| matches!(it.view, View::Tile(_)));
        self.shared.contains_key(key) || tiles.count() < MAX_DISTINCT_TILES
    }

    /// Subscribes to the stream for `key`, and opens it if nobody watches it yet.
    pub fn watch(&mut self, key: &ViewKey) -> Pictures {
        if let Some(stream) = self.shared.get(key).filter(|stream| !stream.is_closed()) {
            return stream.subscribe();
        }
        self.shared.retain(|_, stream| !stream.is_closed());
        let stream = self.publisher.open(self.painter.draw_view(key));
        let pictures = stream.subscribe();
        self.shared.insert(key.clone(), stream);
        pictures
    }

    /// Starts a game for `subscription`, or resumes the suspended one of `player_id`. `prepare` is called before its
    /// first frame is drawn.
    pub fn play(
        &mut self,
        (subscription, player_id): (u64, Option<u64>),
        from: &View,
        kind: Kind,
        prepare: impl FnOnce(&mut Player, Moment),
    ) -> Result<Pictures, ViewError> {
        if self.players.len() >= MAX_PLAYERS {
            return Err(ViewError::TooManyGames);
        }
        let (last_event, clock) = (self.painter.overview.last_event, self.painter.clock);
        let waiting = self.suspended.take(player_id, kind, clock);
        let mut player =
            waiting.unwrap_or_else(|| Player::new(kind, from.clone(), last_event, clock));
        (player.from, player.player_id) = (from.clone(), player_id);
        prepare(&mut player, clock);
        let stream = self
            .publisher
            .open(self.painter.advance_and_draw_game(&mut player));
        let pictures = stream.subscribe();
        self.players.insert(subscription, (player, stream));
        Ok(pictures)
    }

    pub fn player(&mut self, subscription: u64) -> Option<&mut Player> {
        self.players
            .get_mut(&subscription)
            .map(|(player, _)| player)
    }

    /// Returns the subscription on which `player_id` is playing.
    pub fn subscription_of(&self, player_id: u64) -> Option<u64> {
        let mut players = self.players.iter();
        let (subscription, _) =
            players.find(|(_, (player, _))| player.player_id == Some(player_id))?;
        Some(*subscription)
    }

    pub fn stop_playing(&mut self, subscription: u64, reason: SuspendReason) {
        if let Some((player, _)) = self.players.remove(&subscription) {
            self.suspended.put(player, reason, self.painter.clock);
        }
    }

    /// Ends the streams of games that were quit or abandoned, or whose screens a test's question needs, and passes on
    /// high scores to be saved.
    fn end_games(&mut self, clock: Moment) {
        let is_asking =
            (self.painter.test.as_ref()).is_some_and(|test| test.progress.question.is_some());
        let alarms = &self.painter.overview.alarms;
        let ended =
            (self.players).extract_if(|_, (player, _)| is_asking || player.has_gone(alarms, clock));
        for (_, (player, _)) in ended {
            if is_asking || player.game.session.activity() != Activity::Running {
                self.suspended.put(player, SuspendReason::Away, clock);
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
        if self.subscribers == 0 {
            // `read` also runs the bench's timers, which must go on while nobody watches.
            self.painter.live.read(|_, _| ());
            return Motion::Unwatched;
        }
        self.painter.refresh(clock);
        let mut any_game = !self.players.is_empty();
        let mut any_welcome = false;
        for (key, stream) in &self.shared {
            let drawing = self.painter.draw_view(key);
            any_welcome |= drawing.status.showing == SHOWING_WELCOME;
            any_game |= drawing.header.game;
            self.publisher.publish(stream, drawing);
        }
        for (player, stream) in self.players.values_mut() {
            self.publisher
                .publish(stream, self.painter.advance_and_draw_game(player));
        }
        self.painter.games.forget_sounds();
        let overview = &self.painter.overview;
        match overview.last_sample {
            _ if any_game => Motion::Game,
            _ if any_welcome || self.painter.test.is_some() => Motion::Gliding,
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
        let mut streams = Streams::new(Painter::new(live.clone(), Arc::new(Sources::new(live))));
        let screens = [0, 1].map(|subscription| {
            let pause = |player: &mut Player, clock: Moment| {
                if subscription == 1 {
                    player.game.session.pause(clock.0);
                }
            };
            streams
                .play(
                    (subscription, Some(subscription)),
                    &View::Auto,
                    Kind::Lander,
                    pause,
                )
                .unwrap()
        });
        for (millis, is_back) in [(59_999, false), (60_000, true)] {
            streams.draw(Moment::from_millis(millis));
            assert!(
                screens
                    .iter()
                    .all(|screen| screen.has_changed().is_err() == is_back)
            );
        }
        let waits = [0, 1].map(|player_id| {
            streams
                .suspended
                .has(Some(player_id), Kind::Lander, Moment::from_millis(60_000))
        });
        assert_eq!(waits, [false, true]);
    }
}
