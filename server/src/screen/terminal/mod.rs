//! The screen in a terminal, with the viewer's keys.

mod console;
mod grid;
mod keys;
mod local;
mod overlay;
mod shapes;
#[cfg(test)]
mod tests;
mod translate;
mod words;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{COLUMNS, Frame, ROWS};
use blockgauge_gauges::games::Buttons;
use blockgauge_gauges::link::{self, Input};
use blockgauge_gauges::wire::Header;
use crossterm::event::Event;
use serde::Deserialize;
use tokio::time::{Instant, sleep_until};

pub(crate) use console::restore;
pub(crate) use local::attend;

use console::Console;
use overlay::Sheet;

/// An alarm must have been on show this long before a key can acknowledge it.
const SEEN_AFTER: Duration = Duration::from_millis(300);
const NOTE_STAYS: Duration = Duration::from_secs(3);
const BELL_EVERY: Duration = Duration::from_secs(2);

/// What a terminal needs of the status that goes with a picture.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Outline {
    pub view: String,
    pub size: Option<String>,
    gauges: Vec<Place>,
    alarms: Alarms,
    game: Option<Game>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
struct Game {
    paused: bool,
}

/// Where a gauge is, in pixels.
#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Place {
    channel: String,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
struct Alarms {
    unacknowledged: usize,
}

/// What a person asks of the daemon.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Wish {
    /// What a board's buttons can ask for too.
    Input(Input),
    View(String),
    /// Another size, perhaps with another view.
    Size(Grid, Option<String>),
    /// Stops the game, or with `false` has it go on.
    Pause(bool),
}

/// Shows pictures until it is dropped, which gives the terminal back.
pub(crate) struct Terminal {
    console: Console,
    /// The daemon's address.
    address: String,
    picture: Option<(Header, Arc<Frame>)>,
    outline: Outline,
    /// The size of the picture, and the size that was asked for last.
    grid: Grid,
    asked: Grid,
    /// Whether a game is the chosen view.
    wants_game: bool,
    /// Why the picture is old.
    lost: Option<String>,
    frozen: Option<Arc<Frame>>,
    sheet: Option<Sheet>,
    /// The channel that Enter opens.
    chosen: Option<String>,
    note: Option<(Instant, String)>,
    /// The last event of recent pictures, and when each was first shown.
    events: VecDeque<(Instant, u32)>,
    /// When the bell may ring next, if sound is on.
    bell_at: Option<Instant>,
    /// A terminal tells of no release, so a game's buttons are held until this time.
    held: Option<(Instant, Buttons)>,
}

impl Terminal {
    /// Says why this process cannot show a screen, before anything has been started.
    pub fn check() -> Result<(), String> {
        console::check()
    }

    /// Takes over the terminal, for the daemon at `address`.
    pub fn open(address: String) -> Result<Self, String> {
        Ok(Self {
            console: Console::open()?,
            address,
            picture: None,
            outline: Outline::default(),
            grid: Grid::FULL,
            asked: Grid::FULL,
            wants_game: false,
            lost: None,
            frozen: None,
            sheet: None,
            chosen: None,
            note: None,
            events: VecDeque::new(),
            bell_at: None,
            held: None,
        })
    }

    pub fn show(&mut self, header: Header, frame: Arc<Frame>) {
        let grid = self
            .outline
            .size
            .as_ref()
            .and_then(|size| size.parse().ok());
        let grid = grid.unwrap_or(Grid::FULL);
        if std::mem::replace(&mut self.grid, grid) != grid {
            self.frozen = None;
        }
        (self.picture, self.lost) = (Some((header, frame)), None);
        self.draw();
    }

    pub fn describe(&mut self, outline: Outline) {
        if outline.view != self.outline.view {
            self.wants_game = outline.view.starts_with("game/");
        }
        self.outline = outline;
    }

    /// Marks the picture as old, until the next is shown.
    pub fn lose(&mut self, cause: &str) {
        self.lost = Some(cause.to_owned());
        self.events.clear();
        self.draw();
    }

    /// Says something over the top row, for a moment.
    pub fn tell(&mut self, note: impl ToString) {
        self.note = Some((Instant::now() + NOTE_STAYS, note.to_string()));
        self.draw();
    }

    /// The next wish, or `None` for the end. It can be cancelled without loss.
    pub async fn next(&mut self) -> Option<Wish> {
        loop {
            if let Some(grid) = self.ask_size() {
                return Some(Wish::Size(grid, None));
            }
            let now = Instant::now();
            let tick = self.held.map_or(now + SEEN_AFTER, |(until, _)| until);
            let wish = tokio::select! {
                event = self.console.next() => match event? {
                    Event::Key(key) if keys::is_quit(key) => return None,
                    Event::Key(key) => self.press(key),
                    _ => None,
                },
                () = sleep_until(tick) => self.held.take().map(|_| Wish::Input(Input::Buttons(0))),
            };
            self.draw();
            if wish.is_some() {
                return wish;
            }
        }
    }

    /// The size that fits the window, if it has yet to be asked for. Games have no other size than the full one.
    fn ask_size(&mut self) -> Option<Grid> {
        self.picture.as_ref()?;
        let (window, least) = (self.console.window(), Grid::SMALLEST);
        let columns = window.columns.clamp(least.columns(), COLUMNS);
        let grid = Grid::new(columns, window.rows.clamp(least.rows(), ROWS));
        let grid = grid.filter(|_| !self.wants_game).unwrap_or(Grid::FULL);
        (std::mem::replace(&mut self.asked, grid) != grid).then_some(grid)
    }

    /// The last alarm event that a person has had time to see.
    fn seen_event(&self) -> Option<u32> {
        let mut seen = self.events.iter().rev();
        seen.find(|(at, _)| at.elapsed() >= SEEN_AFTER)
            .map(|&(_, event)| event)
    }

    /// The frame as it should look now. The bottom row is never frozen.
    fn frame(&self) -> Option<Frame> {
        let (_, newest) = self.picture.as_ref()?;
        let mut frame = Frame::clone(self.frozen.as_ref().unwrap_or(newest));
        let bottom = self.grid.host_row() * COLUMNS..;
        frame.codes[bottom.clone()].copy_from_slice(&newest.codes[bottom.clone()]);
        frame.colors[bottom.clone()].copy_from_slice(&newest.colors[bottom]);
        if self.lost.is_some() {
            link::mark_dead_in(&mut frame, self.grid);
        }
        Some(frame)
    }

    fn draw(&mut self) {
        let now = Instant::now();
        self.note.take_if(|(until, _)| *until <= now);
        let window = self.console.window();
        let mut screen = translate::screen(self.frame().as_ref(), self.grid, window);
        if let Some(place) = self.chosen_place().filter(|_| self.lost.is_none()) {
            screen.choose(place);
        }
        if let Some(sheet) = self.sheet {
            sheet.draw(&mut screen, &self.address);
        }
        match (&self.lost, &self.note) {
            (Some(cause), _) => overlay::lost(&mut screen, cause, self.picture.is_some()),
            _ if self.frozen.is_some() => overlay::banner(&mut screen, "FROZEN: P lets go"),
            (None, Some((_, note))) => overlay::banner(&mut screen, note),
            (None, None) => {}
        }
        let grid = overlay::framed(screen, window);

        let live = self.picture.as_ref().filter(|_| self.lost.is_none());
        if let Some((header, _)) = live
            && self.events.back().map(|event| event.1) != Some(header.last_event)
        {
            self.events.push_back((now, header.last_event));
        }
        let is_seen = |event: &(Instant, u32)| now - event.0 >= SEEN_AFTER;
        while self.events.get(1).is_some_and(is_seen) {
            self.events.pop_front();
        }
        let is_due = self.bell_at.is_some_and(|at| at <= now);
        let rings = is_due && live.is_some() && self.outline.alarms.unacknowledged > 0;
        if rings {
            self.bell_at = Some(now + BELL_EVERY);
        }
        self.console.show(grid, rings);
    }

    fn chosen_place(&self) -> Option<&Place> {
        let mut places = self.outline.gauges.iter();
        places.find(|place| Some(&place.channel) == self.chosen.as_ref())
    }
}
