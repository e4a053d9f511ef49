//! Chooses what the board shows: the daemon's picture, a dead one, its own games or the test card.

use blockgauge_gauges::arcade::HighScores;
use blockgauge_gauges::host::{self, Tone};
use blockgauge_gauges::link::{self, Up};
use blockgauge_gauges::{frame::Frame, games::Buttons, testcard, wire};
use embedded_graphics::{pixelcolor::Rgb888, prelude::DrawTarget};

use crate::controls::{Controls, Keys};
use crate::{games::OwnGames, line::Line, painter::Painter};

const HELLO_EVERY_MS: u64 = 500;
/// How long a dead picture stays before the games may start: long enough to restart a daemon.
const DEAD_PICTURE_MS: u64 = 10_000;

#[expect(clippy::large_enum_variant, reason = "there is one, and no allocator")]
enum Scene {
    TestCard,
    Live,
    Dead { since: u64 },
    Games(OwnGames),
}

/// The whole behaviour of a board with `PORTS` ways in. Times are milliseconds since any fixed moment.
pub struct Panel<const PORTS: usize> {
    line: Line<PORTS>,
    keys: Keys,
    controls: Controls,
    scene: Scene,
    scores: HighScores,
    hello_at: u64,
    /// Where scenes other than the live one are drawn.
    scratch: Frame,
    needs_paint: bool,
    painter: Painter,
}

impl<const PORTS: usize> Panel<PORTS> {
    /// A board at power-up. With a button held it shows the test card, until the next press.
    pub fn new(held: Buttons, now: u64) -> Self {
        Self {
            line: Line::new(),
            keys: Keys::new(held),
            controls: Controls::default(),
            scene: if held.is_empty() {
                Scene::Games(OwnGames::new(now))
            } else {
                Scene::TestCard
            },
            scores: HighScores::default(),
            hello_at: now,
            scratch: Frame::EMPTY,
            needs_paint: true,
            painter: Painter::default(),
        }
    }

    /// Takes bytes from a port, and says whether they completed a frame. `send` takes a port and a packet.
    pub fn receive(
        &mut self,
        port: usize,
        bytes: &[u8],
        now: u64,
        mut send: impl FnMut(usize, &[u8]),
    ) -> bool {
        for &byte in bytes {
            if let Some(answer) = self.line.receive(port, byte, now) {
                send(port, &answer.packet());
            }
        }
        self.line.has_new_frame
    }

    /// Moves on to `now` with these contacts closed. Call it every few milliseconds, and [`paint`](Self::paint) after it.
    pub fn advance(&mut self, contacts: Buttons, now: u64, mut send: impl FnMut(usize, &[u8])) {
        let pressed = self.keys.read(contacts, now);
        let live_port = self.line.live_port(now);
        match (&self.scene, live_port) {
            (Scene::Live, Some(port)) => {
                for input in self.controls.inputs(self.keys.held, pressed, now) {
                    send(port, &Up::Input(input).packet());
                }
            }
            (_, None) if now >= self.hello_at => {
                self.hello_at = now + HELLO_EVERY_MS;
                (0..PORTS).for_each(|port| send(port, &Up::Hello.packet()));
            }
            _ => {}
        }

        let has_new_frame = core::mem::take(&mut self.line.has_new_frame);
        if let Some(scene) = self.next_scene(live_port.is_some(), !pressed.is_empty(), now) {
            self.scene = scene;
            self.needs_paint = true;
        } else if let Scene::Games(games) = &mut self.scene {
            self.needs_paint |= games.advance(self.keys.held, pressed, &mut self.scores, now);
        }
        if let (Scene::Live, Some(header)) = (&self.scene, self.line.receiver.header()) {
            self.controls.show(header, now);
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
        let (received, scratch) = (self.line.receiver.frame(), &mut self.scratch);
        match &self.scene {
            Scene::Live => {}
            Scene::TestCard => testcard::draw(scratch),
            Scene::Dead { .. } => {
                scratch.clone_from(received);
                link::mark_dead(scratch);
            }
            Scene::Games(games) => {
                games.draw(&self.scores, scratch);
                let message = match self.line.other_version {
                    Some(version) if version > wire::VERSION => {
                        "NO LINK: update this board's firmware"
                    }
                    Some(_) => "NO LINK: update the daemon",
                    None if games.is_played() => "NO LINK to a bench",
                    None => "NO LINK to a bench. Fire plays",
                };
                host::draw(scratch, message, Tone::Warning);
            }
        }
        let frame = if matches!(self.scene, Scene::Live) {
            received
        } else {
            scratch
        };
        self.painter.paint(frame, display)?;
        self.needs_paint = false;
        Ok(())
    }

    fn next_scene(&self, linked: bool, pressed: bool, now: u64) -> Option<Scene> {
        let last = self.line.receiver.header().unwrap_or_default();
        let must_stay = last.alarm || last.never_idle;
        match self.scene {
            Scene::TestCard if !pressed => None,
            Scene::Live if linked => None,
            _ if linked => Some(Scene::Live),
            Scene::Live => Some(Scene::Dead { since: now }),
            Scene::TestCard if must_stay => Some(Scene::Dead { since: now }),
            Scene::Dead { since } if must_stay || !pressed && now - since < DEAD_PICTURE_MS => None,
            Scene::TestCard | Scene::Dead { .. } => Some(Scene::Games(OwnGames::new(now))),
            Scene::Games(_) => None,
        }
    }
}
