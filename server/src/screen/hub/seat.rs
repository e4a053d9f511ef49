//! One viewer's place: a browser's or a board's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use blockgauge_gauges::Grid;
use blockgauge_gauges::arcade::Session;
use blockgauge_gauges::games::{Buttons, Keys, Kind};
use tokio::sync::watch;

use super::picture::Picture;
use super::player::Absence;
use super::stage::{Choice, Pictures, Stage};
use super::{Denial, Hub, announcing};
use crate::base::view::View;
use crate::model::bench::Span;

/// Pages that turned faster would cost a drawing each, and could not be read.
const SHORTEST_ROTATION: Duration = Duration::from_millis(100);

/// What becomes of asking for a page or a channel that does not exist now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absent {
    Refused,
    /// The screen waits for it, with its bottom row live.
    Awaited,
}

/// What a seat has for its viewer.
#[derive(Debug)]
pub enum Update {
    /// The newest picture. Those that the viewer had no time for are gone.
    Picture(Arc<Picture>),
    /// The task that draws is alive, and this is its clock. One comes each second.
    Heartbeat(Duration),
}

/// A viewer's choice of view, and their game.
pub struct Subscription {
    hub: Arc<Hub>,
    number: u64,
    choice: Choice,
    chosen_at: Instant,
    rotate: Option<Duration>,
    absent: Absent,
    pictures: Pictures,
    heartbeats: watch::Receiver<Duration>,
    held: Buttons,
    keys: Keys,
    ticket: Option<u64>,
}

impl Subscription {
    pub(super) fn new(
        hub: Arc<Hub>,
        number: u64,
        choice: Choice,
        rotate: Option<Duration>,
        absent: Absent,
        stage: &mut Stage,
    ) -> Self {
        stage.seats += 1;
        let mut pictures = stage.watch(&choice);
        pictures.mark_changed();
        Self {
            heartbeats: hub.heartbeats.subscribe(),
            hub,
            number,
            choice,
            chosen_at: Instant::now(),
            rotate: rotate
                .filter(|every| !every.is_zero())
                .map(|every| every.max(SHORTEST_ROTATION)),
            absent,
            pictures,
            held: Buttons::NONE,
            keys: Keys::default(),
            ticket: None,
        }
    }

    /// Waits for the next update. It can be cancelled without loss.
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
                    // Only a player's pictures end.
                    Err(_) => self.choose(self.choice.view.clone()),
                },
            }
        }
    }

    /// Has the present picture come again.
    pub fn repeat(&mut self) {
        self.pictures.mark_changed();
    }

    /// Changes the view, which ends a game, or sets it aside for a viewer that is known by a number.
    pub fn show(&mut self, view: &str, span: Span) -> Result<(), Denial> {
        let view = self
            .hub
            .present()
            .find(view, span, self.choice.grid, self.absent)?;
        self.choose(view);
        if let View::Game(kind) = self.choice.view
            && self
                .hub
                .stage
                .lock()
                .set_aside
                .has(self.ticket, kind, self.hub.clock())
        {
            return self.play(kind);
        }
        Ok(())
    }

    /// Changes the screen's size, which ends a game. From a page that only the old size has it goes back to `auto`.
    pub(crate) fn resize(&mut self, grid: Grid) {
        let old = std::mem::replace(&mut self.choice.grid, grid);
        if old == grid {
            return;
        }
        let mut view = self.choice.view.clone();
        if let View::Page(name) = &view {
            let layouts = &mut self.hub.present().painter.overview.layouts;
            let [was, is] = [old, grid].map(|grid| layouts.of(grid).index_of(name).is_some());
            if was && !is {
                view = View::Auto;
            }
        }
        self.choose(view);
    }

    /// Turns `by` pages, or a trend's spans. From any other view it goes back to `auto`.
    pub fn turn(&mut self, by: i32) {
        if self.shows_verdict() {
            self.look_past_verdict();
            return self.follow_choice();
        }
        let turned = |index: usize, count: usize| {
            (index as i64 + i64::from(by)).rem_euclid(count as i64) as usize
        };
        let status = self.pictures.borrow().status.clone();
        let page = status
            .showing
            .strip_prefix("page/")
            .and_then(|shown| status.pages.iter().position(|name| name == shown));
        let view = match (&self.choice.view, page) {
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

    pub(crate) fn shows_verdict(&self) -> bool {
        self.pictures.borrow().status.showing == announcing::SHOWING
    }

    /// Leaves the present verdict out of this viewer's next choices, and of nobody else's.
    pub(crate) fn look_past_verdict(&mut self) {
        self.choice.seen = self.hub.announcements();
    }

    /// Takes the buttons that are down now. Fire on a game that nobody plays starts it for this viewer.
    pub fn press(&mut self, held: Buttons) -> Result<(), Denial> {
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

    /// Stops this viewer's game, or has it count down and go on.
    pub(crate) fn pause(&mut self, paused: bool) {
        self.in_game(if paused {
            Session::pause
        } else {
            Session::resume
        });
    }

    /// Has hints name these keys.
    pub(crate) fn set_keys(&mut self, keys: Keys) {
        self.keys = keys;
        self.in_game(|session, _| session.set_keys(keys));
    }

    /// Makes the viewer known by a number of its choice, so that its games wait for it. One that a lost link has
    /// just cut off comes back, paused.
    pub(crate) fn claim(&mut self, ticket: u64) {
        self.ticket = Some(ticket);
        let mut stage = self.hub.present();
        // A viewer often notices a loss before the daemon does.
        if let Some(earlier) = stage.seat_of(ticket) {
            stage.stop_playing(earlier, Absence::LinkLost);
        }
        let kind = (stage.set_aside).cut_off(ticket, &self.choice.view, self.hub.clock());
        drop(stage);
        // With every game taken it goes on waiting.
        let _ = kind.map(|kind| self.play(kind));
    }

    fn play(&mut self, kind: Kind) -> Result<(), Denial> {
        if !self.choice.grid.is_full() {
            return Ok(());
        }
        let who = (self.number, self.ticket);
        self.pictures =
            self.hub
                .present()
                .play(who, &self.choice.view, kind, |player, clock| {
                    player.game.session.set_keys(self.keys);
                    player.game.session.hand_over(self.held, clock.0);
                })?;
        self.repeat();
        self.hub.live.wake();
        Ok(())
    }

    /// Acts on this viewer's game, and says whether there is one.
    fn in_game(&self, act: impl FnOnce(&mut Session, u64)) -> bool {
        let mut stage = self.hub.stage.lock();
        let player = stage.player(self.number);
        player
            .map(|player| act(&mut player.game.session, self.hub.clock().0))
            .is_some()
    }

    /// Changes to the pictures that name the right keys, if `picture` is not one of them, and says whether it did.
    fn follow_keys(&mut self, picture: &Picture) -> bool {
        let keys = match picture.status.game {
            Some(game) if game.playing => return false,
            Some(_) => self.keys,
            None => Keys::default(),
        };
        let differs = std::mem::replace(&mut self.choice.keys, keys) != keys;
        if differs {
            self.follow_choice();
        }
        differs
    }

    /// Each viewer's pages turn from its own last choice. Viewers that come to the same page share it.
    fn rotate_once(&mut self) {
        self.chosen_at = Instant::now();
        let status = self.pictures.borrow().status.clone();
        if status.showing.starts_with("page/") && status.pages.len() > 1 {
            self.choice.turns = (self.choice.turns + 1) % status.pages.len();
            self.follow_choice();
        }
    }

    fn choose(&mut self, view: View) {
        (self.choice.view, self.choice.turns) = (view, 0);
        self.chosen_at = Instant::now();
        self.follow_choice();
    }

    fn follow_choice(&mut self) {
        let mut stage = self.hub.present();
        stage.stop_playing(self.number, Absence::Away);
        self.pictures = stage.watch(&self.choice);
        self.pictures.mark_changed();
        self.hub.live.wake();
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut stage = self.hub.stage.lock();
        stage.stop_playing(self.number, Absence::LinkLost);
        stage.seats -= 1;
    }
}
