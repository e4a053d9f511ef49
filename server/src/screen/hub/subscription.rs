//! One viewer's subscription to the hub: its view, page rotation and game. Browsers, boards and terminals all use
//! it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use blockgauge_gauges::Grid;
use blockgauge_gauges::arcade::Session;
use blockgauge_gauges::games::{Buttons, Keys, Kind};
use blockgauge_gauges::link::Input;
use tokio::sync::watch;

use super::Hub;
use super::admission::{MAX_VIEWERS, MissingView, ViewError};
use super::painter::ViewKey;
use super::picture::{Picture, SHOWING_VERDICT};
use super::player::SuspendReason;
use super::streams::Pictures;
use super::wall::{Wall, WallPages, WallStatus};
use crate::base::view::{Audience, View};
use crate::model::bench::Span;

/// Pages that turned faster would cost a drawing each, and could not be read.
const SHORTEST_ROTATION: Duration = Duration::from_millis(100);

/// What a subscription delivers to its viewer.
#[derive(Debug)]
pub enum Update {
    /// The newest picture. Those that the viewer was too slow for are skipped.
    Picture(Arc<Picture>),
    /// The hub's uptime, sent each second to show that the drawing task is alive.
    Heartbeat(Duration),
}

/// A viewer's chosen view and its game. Dropping it unsubscribes, and suspends the game.
pub struct Subscription {
    hub: Arc<Hub>,
    number: u64,
    key: ViewKey,
    chosen_at: Instant,
    rotate: Option<Duration>,
    missing: MissingView,
    pictures: Pictures,
    heartbeats: watch::Receiver<Duration>,
    held: Buttons,
    keys: Keys,
    player_id: Option<u64>,
    /// The size that the viewer prefers for the views that have a narrow layout.
    narrow: Option<Grid>,
    wall_pages: WallPages,
    /// The tiles, from the first picture of the wall on.
    wall: Option<Wall>,
}

impl Hub {
    /// Subscribes a viewer of size `grid` to `view`, whose pages turn every `rotate`.
    pub fn subscribe(
        self: &Arc<Self>,
        view: &str,
        span: Span,
        grid: Grid,
        rotate: Option<Duration>,
        missing: MissingView,
        audience: Audience,
    ) -> Result<Subscription, ViewError> {
        let mut streams = self.refreshed();
        if streams.subscribers >= MAX_VIEWERS {
            return Err(ViewError::TooManyViewers);
        }
        let key = ViewKey::of(streams.find(view, span, grid, missing)?, grid, audience);
        self.joined.notify_one();
        streams.subscribers += 1;
        streams.last_subscription += 1;
        let mut pictures = streams.watch(&key);
        pictures.mark_changed();
        Ok(Subscription {
            heartbeats: self.heartbeats.subscribe(),
            hub: self.clone(),
            number: streams.last_subscription,
            key,
            chosen_at: Instant::now(),
            rotate: rotate
                .filter(|every| !every.is_zero())
                .map(|every| every.max(SHORTEST_ROTATION)),
            missing,
            pictures,
            held: Buttons::NONE,
            keys: Keys::default(),
            player_id: None,
            narrow: None,
            wall_pages: WallPages::default(),
            wall: None,
        })
    }
}

impl Subscription {
    /// Waits for the next update. It is cancel safe.
    pub async fn next(&mut self) -> Update {
        loop {
            let next_turn = self
                .rotate
                .and_then(|every| self.chosen_at.checked_add(every));
            let turn_is_due = async {
                match next_turn {
                    Some(due) => tokio::time::sleep_until(due.into()).await,
                    None => std::future::pending().await,
                }
            };
            let a_tile_changed = async {
                match &mut self.wall {
                    Some(wall) => wall.changed().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                biased;
                Ok(()) = self.heartbeats.changed() => return Update::Heartbeat(*self.heartbeats.borrow_and_update()),
                () = turn_is_due => self.rotate_once(),
                changed = self.pictures.changed() => match changed {
                    Ok(()) => {
                        let picture = self.pictures.borrow_and_update().clone();
                        if !self.follow_keys(&picture) {
                            return Update::Picture(picture);
                        }
                    }
                    // Only a game's stream closes, when the game ends. The viewer returns to its view.
                    Err(_) => self.choose(self.key.view.clone()),
                },
                () = a_tile_changed => self.repeat(),
            }
        }
    }

    /// Makes [`Self::next`] deliver the current picture again.
    pub fn repeat(&mut self) {
        self.pictures.mark_changed();
    }

    /// Changes the view. A game in progress ends, or is suspended if the viewer has an ID. Choosing the view of a
    /// suspended game brings it back.
    pub fn show(&mut self, view: &str, span: Span) -> Result<(), ViewError> {
        let grid = self.key.grid;
        let view = self.hub.refreshed().find(view, span, grid, self.missing)?;
        self.choose(view);
        let View::Game(kind) = self.key.view else {
            return Ok(());
        };
        let clock = self.hub.clock();
        let is_suspended = (self.hub.streams.lock().suspended).has(self.player_id, kind, clock);
        if is_suspended {
            self.play(kind)
        } else {
            Ok(())
        }
    }

    /// Changes the view to the wall. From then on [`Self::next`] also delivers its picture when only a tile has
    /// changed.
    pub(crate) fn show_wall(&mut self) {
        self.choose(View::Wall);
    }

    /// Chooses the pages of the wall.
    pub(crate) fn set_wall_pages(&mut self, pages: WallPages) {
        (self.wall_pages, self.wall) = (pages, None);
    }

    /// Returns the tiles that go with `picture` and the newest picture of each, if the view is the wall.
    pub(crate) fn tiles(&mut self, picture: &Picture) -> Option<(WallStatus, Vec<Arc<Picture>>)> {
        let pages = &picture.status.pages;
        if self.key.view == View::Wall && !self.wall.as_ref().is_some_and(|it| it.is_of(pages)) {
            let (streams, audience) = (&mut self.hub.refreshed(), self.key.audience);
            let wall = Wall::new(streams, &self.wall_pages, pages.clone(), audience);
            self.wall = Some(wall);
        }
        self.wall.as_mut().map(Wall::take)
    }

    /// Sets the size of every view that does not need the full one. A game in progress goes on.
    pub(crate) fn set_narrow(&mut self, grid: Grid) {
        (self.narrow, self.key.may_widen) = (Some(grid), !grid.is_full());
        if !self.key.view.needs_full_size() && !self.in_game(|_, _| ()) {
            self.resize(grid);
        }
    }

    /// Changes the screen size, which ends a game. A page that exists only at the old size is replaced by `auto`.
    pub(crate) fn resize(&mut self, grid: Grid) {
        let old = std::mem::replace(&mut self.key.grid, grid);
        if old == grid {
            return;
        }
        let mut view = self.key.view.clone();
        if let View::Page(name) = &view {
            let layouts = &mut self.hub.refreshed().painter.overview.layouts;
            let [was, is] = [old, grid].map(|grid| layouts.of(grid).index_of(name).is_some());
            if was && !is {
                view = View::Auto;
            }
        }
        self.choose(view);
    }

    /// Turns `by` pages, or steps through a trend's spans. On a verdict it skips that, and from any other view it
    /// returns to `auto`.
    pub fn turn(&mut self, by: i32) {
        if self.shows_verdict() {
            self.skip_verdict();
            return self.resubscribe();
        }
        let turned = |index: usize, count: usize| {
            (index as i64 + i64::from(by)).rem_euclid(count as i64) as usize
        };
        let status = self.pictures.borrow().status.clone();
        let page = status
            .showing
            .strip_prefix("page/")
            .and_then(|shown| status.pages.iter().position(|name| name == shown));
        let view = match (&self.key.view, page) {
            // The first page is `auto`, so that the idle demo can come.
            (_, Some(index)) => match turned(index, status.pages.len()) {
                0 => View::Auto,
                index => View::Page(status.pages[index].clone()),
            },
            (View::Channel(name, span), _) => View::Channel(
                name.clone(),
                Span::ALL[turned(*span as usize, Span::ALL.len())],
            ),
            (View::Auto, _) => status.pages.first().cloned().map_or(View::Auto, View::Page),
            _ => View::Auto,
        };
        self.choose(view);
    }

    /// Returns whether the alarm list is the chosen view, even if its first picture is still to come.
    pub(crate) fn is_on_alarm_list(&self) -> bool {
        self.key.view == View::Alarms
    }

    pub(crate) fn shows_verdict(&self) -> bool {
        self.pictures.borrow().status.showing == SHOWING_VERDICT
    }

    /// Hides the current verdict from this viewer only, from its next change of view.
    pub(crate) fn skip_verdict(&mut self) {
        self.key.skipped_verdict = self.hub.announcements();
    }

    /// Sets the buttons that are held down. Pressing fire on a self-playing game starts that game for this viewer.
    pub fn press(&mut self, held: Buttons) -> Result<(), ViewError> {
        let pressed = Buttons(held.0 & !std::mem::replace(&mut self.held, held).0);
        if self.in_game(|session, now| session.press(held, now)) {
            return Ok(());
        }
        let shown = self.pictures.borrow().status.game;
        let kind = shown
            .filter(|game| !game.playing)
            .and_then(|game| Kind::from_name(game.name));
        match kind {
            Some(kind) if pressed.contains(Buttons::FIRE) => self.play(kind),
            _ => Ok(()),
        }
    }

    /// Handles an input from a board's buttons or a terminal's keys. Back goes to the alarm list.
    pub(crate) fn input(&mut self, input: Input) -> Result<(), ViewError> {
        match input {
            Input::Buttons(held) => self.press(Buttons(held))?,
            Input::Turn(by) => self.turn(by.into()),
            Input::Back => self.show("alarms", Span::default())?,
            Input::Acknowledge(up_to) => {
                let (live, up_to) = (&self.hub.live, Some(up_to.into()));
                live.update(|bench, now| bench.acknowledge(None, up_to, now));
            }
        }
        Ok(())
    }

    /// Pauses this viewer's game, or resumes it after a countdown.
    pub(crate) fn pause(&mut self, paused: bool) {
        self.in_game(if paused {
            Session::pause
        } else {
            Session::resume
        });
    }

    /// Chooses the controls that game hints name.
    pub(crate) fn set_keys(&mut self, keys: Keys) {
        self.keys = keys;
        self.in_game(|session, _| session.set_keys(keys));
    }

    /// Gives the viewer an ID of its own choice, under which its games are suspended. A game that was just cut off
    /// by a lost link comes back, paused.
    pub(crate) fn identify(&mut self, player_id: u64) {
        self.player_id = Some(player_id);
        let mut streams = self.hub.refreshed();
        // A viewer often notices a loss before the daemon does.
        if let Some(earlier) = streams.subscription_of(player_id) {
            streams.stop_playing(earlier, SuspendReason::LinkLost);
        }
        let kind = (streams.suspended).after_link_loss(player_id, &self.key.view, self.hub.clock());
        drop(streams);
        // If the limit on games is reached, the game stays suspended.
        let _ = kind.map(|kind| self.play(kind));
    }

    fn play(&mut self, kind: Kind) -> Result<(), ViewError> {
        if !self.key.grid.is_full() && self.narrow.is_none() {
            return Ok(());
        }
        let who = (self.number, self.player_id);
        self.pictures = self
            .hub
            .refreshed()
            .play(who, &self.key.view, kind, |player, clock| {
                player.game.session.set_keys(self.keys);
                player.game.session.hand_over(self.held, clock.0);
            })?;
        self.repeat();
        self.hub.live.wake();
        Ok(())
    }

    /// Calls `act` on this viewer's game, and returns whether there is one.
    fn in_game(&self, act: impl FnOnce(&mut Session, u64)) -> bool {
        let mut streams = self.hub.streams.lock();
        let player = streams.player(self.number);
        player
            .map(|player| act(&mut player.game.session, self.hub.clock().0))
            .is_some()
    }

    /// Switches to the stream whose hints name this viewer's controls, if `picture` is from another. Returns whether
    /// it switched.
    fn follow_keys(&mut self, picture: &Picture) -> bool {
        let keys = match picture.status.game {
            Some(game) if game.playing => return false,
            Some(_) => self.keys,
            None if picture.status.test.is_some() => self.keys,
            None => Keys::default(),
        };
        let differs = std::mem::replace(&mut self.key.keys, keys) != keys;
        if differs {
            self.resubscribe();
        }
        differs
    }

    /// Turns to the next page. Each viewer's rotation is timed from its own last choice.
    fn rotate_once(&mut self) {
        self.chosen_at = Instant::now();
        let status = self.pictures.borrow().status.clone();
        if status.showing.starts_with("page/") && status.pages.len() > 1 {
            self.key.turns = (self.key.turns + 1) % status.pages.len();
            self.resubscribe();
        }
    }

    fn choose(&mut self, view: View) {
        if let Some(narrow) = self.narrow {
            self.key.grid = if view.needs_full_size() {
                Grid::FULL
            } else {
                narrow
            };
        }
        (self.key.view, self.key.turns, self.wall) = (view, 0, None);
        self.chosen_at = Instant::now();
        self.resubscribe();
    }

    fn resubscribe(&mut self) {
        let mut streams = self.hub.refreshed();
        streams.stop_playing(self.number, SuspendReason::Away);
        self.pictures = streams.watch(&self.key);
        self.pictures.mark_changed();
        self.hub.live.wake();
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut streams = self.hub.streams.lock();
        streams.stop_playing(self.number, SuspendReason::LinkLost);
        streams.subscribers -= 1;
    }
}
