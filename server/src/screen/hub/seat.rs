//! One viewer's place: a browser's or a board's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use blockgauge_gauges::Grid;
use blockgauge_gauges::games::{Buttons, Kind};
use tokio::sync::watch;

use super::picture::Picture;
use super::stage::{Choice, Pictures, Stage};
use super::{Denial, Hub};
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
pub struct Seat {
    hub: Arc<Hub>,
    number: u64,
    choice: Choice,
    chosen_at: Instant,
    rotate: Option<Duration>,
    absent: Absent,
    pictures: Pictures,
    heartbeats: watch::Receiver<Duration>,
    held: Buttons,
}

impl Seat {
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
                    Ok(()) => return Update::Picture(self.pictures.borrow_and_update().clone()),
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

    /// Changes the view, which ends a game.
    pub fn show(&mut self, view: &str, span: Span) -> Result<(), Denial> {
        let view = self
            .hub
            .present()
            .find(view, span, self.choice.grid, self.absent)?;
        self.choose(view);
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

    /// Takes the buttons that are down now. Fire on a game that nobody plays starts it for this viewer.
    pub fn press(&mut self, held: Buttons) -> Result<(), Denial> {
        let pressed = Buttons(held.0 & !std::mem::replace(&mut self.held, held).0);
        if let Some(player) = self.hub.stage.lock().player(self.number) {
            player.press(held, pressed, self.hub.clock());
            return Ok(());
        }
        let shown = self
            .pictures
            .borrow()
            .status
            .game
            .filter(|game| !game.playing);
        if let Some(kind) = shown.and_then(|game| Kind::from_name(game.name))
            && pressed.contains(Buttons::FIRE)
        {
            self.pictures = self
                .hub
                .present()
                .play(self.number, &self.choice.view, kind)?;
            self.repeat();
        }
        Ok(())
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
        stage.stop_playing(self.number);
        self.pictures = stage.watch(&self.choice);
        self.pictures.mark_changed();
        self.hub.live.wake();
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut stage = self.hub.stage.lock();
        stage.stop_playing(self.number);
        stage.seats -= 1;
    }
}
