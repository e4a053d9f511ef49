//! The board's state machine, which chooses what to show: the daemon's picture, that picture marked as old, the board's
//! own gauges or games, or the test card.

use blockgauge_gauges::arcade::HighScores;
use blockgauge_gauges::host::{self, Tone};
use blockgauge_gauges::link::{self, BoardMessage, Controls};
use blockgauge_gauges::{Grid, Moment, Screen, frame::Frame, games::Buttons, testcard, wire};
use embedded_graphics::{pixelcolor::Rgb888, prelude::*};

use crate::debounce::Debouncer;
use crate::text::{LineReader, Sample};
use crate::{Bench, games::OwnGames, gauges::OwnGauges, line::LinkReceiver, notice};

const HELLO_EVERY_MS: u64 = 500;
/// How long the last picture stays after the link is lost, before the board shows its own scene. It is long enough to
/// restart a daemon.
const DEAD_PICTURE_MS: u64 = 10_000;
/// How long the games stay without a press, when somebody has switched to them from the gauges.
const VISIT_MS: u64 = 30_000;

#[expect(clippy::large_enum_variant, reason = "there is one, and no allocator")]
enum Scene {
    TestCard,
    Live,
    Dead {
        since: u64,
    },
    Gauges,
    Games(OwnGames),
    /// A notice that says what is missing, on a screen that is too small for the games.
    Waiting,
}

/// The whole behaviour of a board with `PORTS` serial connections, and room for `CHANNELS` gauges of its own.
///
/// Times are milliseconds since any fixed moment.
pub struct Panel<const PORTS: usize, const CHANNELS: usize = 0> {
    grid: Grid,
    line: LinkReceiver<PORTS>,
    readers: [LineReader; PORTS],
    gauges: OwnGauges<CHANNELS>,
    keys: Debouncer,
    controls: Option<Controls>,
    scene: Scene,
    /// Created on first use, like `controls`, because `Default` cannot be called in a `const fn`.
    scores: Option<HighScores>,
    now: u64,
    hello_at: u64,
    visit_ends: u64,
    /// Where scenes other than the live one are drawn.
    scratch: Frame,
    needs_paint: bool,
    screen: Screen,
}

impl<const PORTS: usize> Panel<PORTS> {
    /// Creates and starts a board with a full-size screen and no gauges of its own.
    ///
    /// With a button held it shows the test card, until the next press.
    pub fn new(held: Buttons, now: u64) -> Self {
        let mut panel = Self::off(&Bench::PLAIN);
        panel.start(Grid::FULL, held, now);
        panel
    }
}

impl<const PORTS: usize, const CHANNELS: usize> Panel<PORTS, CHANNELS> {
    /// Creates a board with the gauges of `bench`. Call [`start`](Self::start) before using it.
    ///
    /// It takes about 2 kB a channel, so make it as a static and not on the stack.
    pub const fn off(bench: &Bench) -> Self {
        Self {
            grid: Grid::FULL,
            line: LinkReceiver::new(),
            readers: [const { LineReader::new(&[], 0) }; PORTS],
            gauges: OwnGauges::new(bench),
            keys: Debouncer::new(Buttons::NONE),
            controls: None,
            scene: Scene::TestCard,
            scores: None,
            now: 0,
            hello_at: 0,
            visit_ends: 0,
            scratch: Frame::EMPTY,
            needs_paint: true,
            screen: Screen::new(),
        }
    }

    /// Starts the board. Call it once, with the screen's size and the buttons that are held at power-up.
    pub fn start(&mut self, grid: Grid, held: Buttons, now: u64) {
        (self.grid, self.keys, self.now) = (grid, Debouncer::new(held), now);
        for reader in &mut self.readers {
            *reader = LineReader::new(self.gauges.bench.columns, now);
        }
        self.gauges.start(now);
        if held.is_empty() {
            self.scene = self.own_scene();
        }
    }

    /// Takes bytes from a port, and returns whether they completed a frame. `send` is called with a port and a packet
    /// for each answer.
    pub fn receive(
        &mut self,
        port: usize,
        bytes: &[u8],
        now: u64,
        mut send: impl FnMut(usize, &[u8]),
    ) -> bool {
        let other_version = self.line.other_version;
        for &byte in bytes {
            if let Some(answer) = self.line.receive(port, byte, now) {
                send(port, &answer.packet(self.grid));
            }
        }
        self.needs_paint |= self.line.other_version != other_version;
        if CHANNELS > 0 && self.line.live_port(now) != Some(port) {
            let (reader, mut sink) = (&mut self.readers[port], self.gauges.sink(now));
            bytes
                .iter()
                .for_each(|&byte| reader.push(byte, now, &mut sink));
        }
        self.line.has_new_frame
    }

    /// Judges a sample of one of the board's own sensors. NaN is a fault.
    pub fn measure(&mut self, name: &str, value: f64, unit: &str, at: Moment) {
        self.gauges.take(Sample { name, value, unit }, at);
    }

    /// Whether a buzzer should sound now, for an alarm of the board's own.
    pub fn buzzes(&self) -> bool {
        self.gauges.buzzes(self.now)
    }

    /// Advances to `now`, with `contacts` as the buttons' raw state. Call it every few milliseconds, followed by
    /// [`paint`](Self::paint).
    pub fn advance(&mut self, contacts: Buttons, now: u64, mut send: impl FnMut(usize, &[u8])) {
        self.now = now;
        let pressed = self.keys.read(contacts, now);
        let live_port = self.line.live_port(now);
        match (&self.scene, live_port) {
            (Scene::Live, Some(port)) => {
                for input in
                    self.controls
                        .get_or_insert_default()
                        .inputs(self.keys.held, pressed, now)
                {
                    send(port, &BoardMessage::Input(input).packet(self.grid));
                }
            }
            (_, None) if now >= self.hello_at => {
                self.hello_at = now + HELLO_EVERY_MS;
                (0..PORTS).for_each(|port| send(port, &BoardMessage::Hello.packet(self.grid)));
            }
            _ => {}
        }

        let has_tripped = self.gauges.advance(now);
        let has_new_frame = core::mem::take(&mut self.line.has_new_frame);
        match self.next_scene(live_port.is_some(), pressed) {
            Some(scene) => self.enter(scene),
            None => self.handle_buttons(pressed, has_tripped),
        }
        if let (Scene::Live, Some(header)) = (&self.scene, self.line.receiver.header()) {
            self.controls.get_or_insert_default().show(header, now);
            self.needs_paint |= has_new_frame;
        }
    }

    /// Paints what has changed, in the middle of the display.
    pub fn paint<D>(&mut self, display: &mut D) -> Result<(), D::Error>
    where
        D: DrawTarget<Color: From<Rgb888>>,
    {
        if !self.needs_paint {
            return Ok(());
        }
        let frame = if matches!(self.scene, Scene::Live)
            && notice::fits(self.line.receiver.frame(), self.grid)
        {
            self.line.receiver.frame()
        } else {
            self.draw();
            &self.scratch
        };
        self.screen.paint(frame, self.grid, display)?;
        self.needs_paint = false;
        Ok(())
    }

    fn draw(&mut self) {
        let (frame, grid, now) = (&mut self.scratch, self.grid, self.now);
        let (received, header) = (self.line.receiver.frame(), self.line.receiver.header());
        match &self.scene {
            Scene::TestCard => testcard::draw(frame, grid),
            Scene::Waiting => notice::waiting(frame, grid, self.line.other_version),
            Scene::Gauges => {
                let has_lost_link = header.is_some() || self.line.other_version.is_some();
                self.gauges.draw(frame, grid, has_lost_link, now);
            }
            Scene::Live | Scene::Dead { .. } => {
                frame.clone_from(received);
                if !notice::fits(received, grid) {
                    notice::too_large(frame, grid, header.is_some_and(|header| header.alarm));
                }
                if matches!(self.scene, Scene::Dead { .. }) {
                    link::mark_dead(frame, grid);
                }
            }
            Scene::Games(games) => {
                games.draw(self.scores.get_or_insert_default(), frame);
                let message = match self.line.other_version {
                    Some(version) if version > wire::VERSION => {
                        "NO LINK: update this board's firmware"
                    }
                    Some(_) => "NO LINK: update the daemon",
                    None if !self.gauges.is_empty() && games.is_played() => "",
                    None if !self.gauges.is_empty() => "Fire plays. Back shows the gauges",
                    None if games.is_played() => "NO LINK to a bench",
                    None => "NO LINK to a bench. Fire plays",
                };
                if !self.gauges.draw_alarm_row(frame, now) {
                    host::draw(frame, grid, message, Tone::Warning);
                }
            }
        }
    }

    fn enter(&mut self, scene: Scene) {
        self.scene = scene;
        self.needs_paint = true;
    }

    /// Passes the buttons to the present scene, and advances it.
    fn handle_buttons(&mut self, pressed: Buttons, has_tripped: bool) {
        let (held, now) = (self.keys.held, self.now);
        match &mut self.scene {
            Scene::Gauges => {
                self.needs_paint |= self.gauges.is_due(now) || !pressed.is_empty() || has_tripped;
                if self.gauges.press(held, pressed, self.grid, now) {
                    self.visit_ends = now + VISIT_MS;
                    self.enter(Scene::Games(OwnGames::new(now)));
                }
            }
            Scene::Games(games) => {
                if has_tripped {
                    games.interrupt(now);
                }
                if pressed.contains(Buttons::FIRE)
                    && games.is_played()
                    && !games.ignores_buttons(now)
                {
                    self.gauges.acknowledge();
                }
                if !pressed.is_empty() && now < self.visit_ends {
                    self.visit_ends = now + VISIT_MS;
                }
                let is_leaving = pressed.contains(Buttons::BACK) && !games.is_played();
                self.needs_paint |=
                    games.advance(held, pressed, self.scores.get_or_insert_default(), now);
                if is_leaving && !self.gauges.is_empty() {
                    self.gauges.touch(now);
                    self.enter(Scene::Gauges);
                }
            }
            _ if pressed.contains(Buttons::FIRE) => self.gauges.silence(),
            _ => {}
        }
    }

    /// Returns the scene to change to, or `None` to stay in the present one.
    fn next_scene(&self, linked: bool, pressed: Buttons) -> Option<Scene> {
        let (last, now) = (self.line.receiver.header().unwrap_or_default(), self.now);
        let must_stay = last.alarm || last.never_idle;
        let has_waited = |since| !pressed.is_empty() || now - since >= DEAD_PICTURE_MS;
        match &self.scene {
            Scene::TestCard if pressed.is_empty() => None,
            Scene::Live if linked => None,
            _ if linked => Some(Scene::Live),
            Scene::Live => Some(Scene::Dead { since: now }),
            Scene::TestCard if must_stay => Some(Scene::Dead { since: now }),
            &Scene::Dead { since } if must_stay || !has_waited(since) => None,
            Scene::TestCard | Scene::Dead { .. } => Some(self.own_scene()),
            Scene::Games(games) if games.is_played() => None,
            Scene::Games(_) if now < self.visit_ends && !self.gauges.has_alarm() => None,
            Scene::Gauges => (!self.shows_gauges()).then(|| self.own_scene()),
            Scene::Games(_) | Scene::Waiting => self.shows_gauges().then_some(Scene::Gauges),
        }
    }

    fn shows_gauges(&self) -> bool {
        let leaves_it_to_games = self.grid.is_full() && self.gauges.is_idle(self.now);
        !self.gauges.is_empty() && !leaves_it_to_games
    }

    /// Returns the scene to show when there is no picture from a daemon.
    fn own_scene(&self) -> Scene {
        match (self.shows_gauges(), self.grid.is_full()) {
            (true, _) => Scene::Gauges,
            (false, true) => Scene::Games(OwnGames::new(self.now)),
            (false, false) => Scene::Waiting,
        }
    }
}
