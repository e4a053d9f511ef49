//! Shows the screen in a terminal, for `--tty` and `display --tty`.
//!
//! `translate` turns a frame into characters, `overlay` adds the terminal's own messages, and `console` writes the
//! changes. `keys` turns key presses into requests for the daemon.

mod console;
mod grid;
mod keys;
mod local;
mod messages;
mod overlay;
mod shapes;
#[cfg(test)]
mod tests;
mod tile;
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
use tokio::time::{Instant, sleep_until};

pub(crate) use console::restore;
pub(crate) use local::run;
pub(crate) use messages::{ViewRequest, ViewStatus};

use crate::screen::test_input::TestInput;
use console::Console;
use messages::GaugeArea;
use overlay::Overlay;

/// An alarm must have been on show this long before a key can acknowledge it.
const SEEN_AFTER: Duration = Duration::from_millis(300);
const NOTE_STAYS: Duration = Duration::from_secs(3);
const BELL_EVERY: Duration = Duration::from_secs(2);

/// A viewer in a terminal. Dropping it restores the terminal.
pub(crate) struct Terminal {
    console: Console,
    /// The daemon's address.
    address: String,
    picture: Option<(Header, Arc<Frame>)>,
    status: ViewStatus,
    /// The size of the picture, and the size that was asked for last.
    grid: Grid,
    asked: Grid,
    /// Whether a game is the chosen view.
    wants_game: bool,
    /// Why the link to the daemon is down, while it is.
    lost: Option<String>,
    frozen: Option<Arc<Frame>>,
    overlay: Option<Overlay>,
    /// The channel that Enter opens.
    chosen: Option<String>,
    note: Option<(Instant, String)>,
    /// The newest alarm event of each recent picture, and when it was first shown.
    events: VecDeque<(Instant, u32)>,
    /// When the bell may ring next, if sound is on.
    bell_at: Option<Instant>,
    /// The game button that is held, and until when. Terminals do not report key releases.
    held: Option<(Instant, Buttons)>,
    test_input: TestInput,
}

impl Terminal {
    /// Fails if standard output is not a usable terminal. Call it before anything is started.
    pub fn check() -> Result<(), String> {
        console::check()
    }

    /// Takes over the terminal, for the daemon at `address`.
    pub fn open(address: String) -> Result<Self, String> {
        Ok(Self {
            console: Console::open()?,
            address,
            picture: None,
            status: ViewStatus::default(),
            grid: Grid::FULL,
            asked: Grid::FULL,
            wants_game: false,
            lost: None,
            frozen: None,
            overlay: None,
            chosen: None,
            note: None,
            events: VecDeque::new(),
            bell_at: None,
            held: None,
            test_input: TestInput::default(),
        })
    }

    pub fn show(&mut self, header: Header, frame: Arc<Frame>) {
        let grid = self.status.size.as_ref().and_then(|size| size.parse().ok());
        let grid = grid.unwrap_or(Grid::FULL);
        if std::mem::replace(&mut self.grid, grid) != grid {
            self.frozen = None;
        }
        (self.picture, self.lost) = (Some((header, frame)), None);
        if self
            .test_input
            .show(self.status.test, Instant::now().into_std())
        {
            (self.frozen, self.overlay) = (None, None);
        }
        self.draw();
    }

    pub fn set_status(&mut self, status: ViewStatus) {
        if status.view != self.status.view {
            self.wants_game = status.view.starts_with("game/");
        }
        self.status = status;
    }

    /// Marks the picture as stale, until the next one is shown.
    pub fn mark_lost(&mut self, cause: &str) {
        self.lost = Some(cause.to_owned());
        self.events.clear();
        self.test_input = TestInput::default();
        self.draw();
    }

    /// Shows a message over the top row for a few seconds.
    pub fn show_note(&mut self, note: impl ToString) {
        self.note = Some((Instant::now() + NOTE_STAYS, note.to_string()));
        self.draw();
    }

    /// Waits for the user's next request, or returns `None` when they quit. It is cancel safe.
    pub async fn next(&mut self) -> Option<ViewRequest> {
        loop {
            if let Some(grid) = self.ask_size() {
                return Some(ViewRequest::Size(grid, None));
            }
            let now = Instant::now();
            let tick = self.held.map_or(now + SEEN_AFTER, |(until, _)| until);
            let request = tokio::select! {
                event = self.console.next() => match event? {
                    Event::Key(key) if console::is_quit(key) => return None,
                    Event::Key(key) => self.press(key),
                    _ => None,
                },
                () = sleep_until(tick) => self.held.take().map(|_| ViewRequest::Input(Input::Buttons(0))),
            };
            self.draw();
            if request.is_some() {
                return request;
            }
        }
    }

    /// Returns the screen size that fits the window, if it differs from the last one requested. Games need the full
    /// size.
    fn ask_size(&mut self) -> Option<Grid> {
        self.picture.as_ref()?;
        let (window, least) = (self.console.window(), Grid::SMALLEST);
        let columns = window.columns.clamp(least.columns(), COLUMNS);
        let grid = Grid::new(columns, window.rows.clamp(least.rows(), ROWS));
        let grid = grid.filter(|_| !self.wants_game).unwrap_or(Grid::FULL);
        (std::mem::replace(&mut self.asked, grid) != grid).then_some(grid)
    }

    /// Returns the last alarm event that the user has had time to see.
    fn seen_event(&self) -> Option<u32> {
        let mut seen = self.events.iter().rev();
        seen.find(|(at, _)| at.elapsed() >= SEEN_AFTER)
            .map(|&(_, event)| event)
    }

    /// Returns the frame to display, frozen or marked as stale if need be. The bottom row is never frozen.
    fn frame(&self) -> Option<Frame> {
        let (_, newest) = self.picture.as_ref()?;
        let mut frame = Frame::clone(self.frozen.as_ref().unwrap_or(newest));
        let bottom = self.grid.host_row() * COLUMNS..;
        frame.codes[bottom.clone()].copy_from_slice(&newest.codes[bottom.clone()]);
        frame.colors[bottom.clone()].copy_from_slice(&newest.colors[bottom]);
        if self.lost.is_some() {
            link::mark_dead(&mut frame, self.grid);
        }
        Some(frame)
    }

    fn draw(&mut self) {
        let now = Instant::now();
        self.note.take_if(|(until, _)| *until <= now);
        let window = self.console.window();
        let mut screen = translate::screen(self.frame().as_ref(), self.grid, window);
        if let Some(area) = self.chosen_area().filter(|_| self.lost.is_none()) {
            screen.choose(area);
        }
        if let Some(overlay) = self.overlay {
            overlay.draw(&mut screen, &self.address);
        }
        match (&self.lost, &self.note) {
            (Some(cause), _) => overlay::lost(&mut screen, cause, self.picture.is_some()),
            _ if self.frozen.is_some() => overlay::banner(&mut screen, "FROZEN: P lets go"),
            (None, Some((_, note))) => overlay::banner(&mut screen, note),
            (None, None) => {}
        }
        let grid = overlay::framed(screen, window, self.test_input.shows_test());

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
        let rings = is_due && live.is_some() && self.status.alarms.unacknowledged > 0;
        if rings {
            self.bell_at = Some(now + BELL_EVERY);
        }
        self.console.show(grid, rings);
    }

    fn chosen_area(&self) -> Option<&GaugeArea> {
        let mut areas = self.status.gauges.iter();
        areas.find(|area| Some(&area.channel) == self.chosen.as_ref())
    }
}
