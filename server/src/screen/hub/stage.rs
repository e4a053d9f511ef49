//! The views that somebody is watching. Each is drawn once, however many watch it.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::games::Kind;
use blockgauge_gauges::wire::Header;
use foldhash::HashMap;
use tokio::sync::watch;

use super::games::Player;
use super::picture::Picture;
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
struct Press {
    last_number: u32,
}

impl Press {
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
    press: Press,
    shared: HashMap<Choice, Stream>,
    /// By seat, with the view that each came from.
    players: HashMap<u64, (View, Player, Stream)>,
    pub seats: usize,
}

impl Stage {
    pub fn new(painter: Painter) -> Self {
        Self {
            painter,
            press: Press::default(),
            shared: HashMap::default(),
            players: HashMap::default(),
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
        let stream = self
            .press
            .open(self.painter.view(&choice.view, choice.grid, choice.turns));
        let pictures = stream.subscribe();
        self.shared.insert(choice.clone(), stream);
        pictures
    }

    pub fn play(&mut self, seat: u64, from: &View, kind: Kind) -> Result<Pictures, Denial> {
        if self.players.len() >= MAX_PLAYERS {
            return Err(Denial::TooManyGames);
        }
        let mut player = Player::new(kind, self.painter.overview.last_event, self.painter.clock);
        let stream = self.press.open(self.painter.played(from, &mut player));
        let pictures = stream.subscribe();
        self.players.insert(seat, (from.clone(), player, stream));
        Ok(pictures)
    }

    pub fn player(&mut self, seat: u64) -> Option<&mut Player> {
        self.players.get_mut(&seat).map(|(_, player, _)| player)
    }

    pub fn stop_playing(&mut self, seat: u64) {
        self.players.remove(&seat);
    }

    /// Draws and publishes every watched view.
    pub fn draw(&mut self, clock: Moment) -> Motion {
        self.shared.retain(|_, stream| !stream.is_closed());
        self.players.retain(|_, (_, player, _)| !player.has_left());
        if self.seats == 0 {
            // Reading runs the bench's timers.
            self.painter.live.read(|_, _| ());
            return Motion::Unwatched;
        }
        self.painter.refresh(clock);
        let mut any_game = !self.players.is_empty();
        for (choice, stream) in &self.shared {
            let drawing = self.painter.view(&choice.view, choice.grid, choice.turns);
            any_game |= drawing.header.game;
            self.press.publish(stream, drawing);
        }
        for (from, player, stream) in self.players.values_mut() {
            self.press
                .publish(stream, self.painter.played(from, player));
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
