//! What the arcade page runs in place of a daemon: the three games, and a page of simulated gauges.
//!
//! `web/arcade/build` compiles it to WebAssembly. Times are microseconds since the page was opened.

#![no_std]

mod bench;
#[cfg(target_family = "wasm")]
mod exports;
mod loupe;

use core::fmt::{self, Write};

use blockgauge_gauges::arcade::{Activity, Console, HighScores};
use blockgauge_gauges::frame::{COLUMNS, Frame, HOST_ROW, TEXT};
use blockgauge_gauges::games::{Buttons, Keys, Kind, Sounds};
use blockgauge_gauges::host::{self, Tone};
use blockgauge_gauges::{Grid, text};

use bench::Bench;

/// Everything on the page that moves.
pub struct Arcade {
    /// One for each game, so that a paused one waits while another is shown.
    consoles: [Console; Kind::ALL.len()],
    bench: Bench,
    /// The game that is shown, or `None` for the gauges.
    shown: Option<Kind>,
    /// The best scores of this browser.
    pub scores: HighScores,
}

impl Arcade {
    /// Creates the arcade, which shows the gauges at first.
    pub fn new(seed: u64) -> Self {
        let console = |kind| {
            let mut console = Console::repeatable(seed, 0);
            console.show(kind, 0);
            console
        };
        Self {
            consoles: Kind::ALL.map(console),
            bench: Bench::new(),
            shown: None,
            scores: HighScores::default(),
        }
    }

    /// Shows a game, or the gauges. A game that was being played is paused.
    pub fn show(&mut self, shown: Option<Kind>, now: u64) {
        self.press(Buttons::NONE, now);
        self.pause(true, now);
        self.shown = shown;
    }

    /// Takes the buttons that are down now.
    pub fn press(&mut self, held: Buttons, now: u64) {
        if let Some(console) = self.console() {
            // The page chooses the game, so left and right are only for playing.
            let is_played = console.session().cabinet().is_played();
            let counted = if is_played { u8::MAX } else { Buttons::FIRE.0 };
            console.press(Buttons(held.0 & counted), now);
        }
    }

    /// Pauses the game, or resumes it with a countdown.
    pub fn pause(&mut self, paused: bool, now: u64) {
        match self.console().map(Console::session_mut) {
            Some(session) if paused => session.pause(now),
            Some(session) => session.resume(now),
            None => {}
        }
    }

    /// Sets the input device whose keys the hints name.
    pub fn set_keys(&mut self, keys: Keys) {
        for console in &mut self.consoles {
            console.session_mut().set_keys(keys);
        }
    }

    /// Advances to `now`, draws the whole of `frame`, and returns the sounds since the last call.
    pub fn advance(&mut self, now: u64, frame: &mut Frame) -> Sounds {
        let Some(kind) = self.shown else {
            self.bench.draw(now, frame);
            return Sounds::NONE;
        };
        let console = &mut self.consoles[kind as usize];
        let sounds = console.advance(now, &mut self.scores);
        let session = console.session();
        session.draw(&self.scores, frame);
        host::draw(frame, Grid::FULL, "", Tone::Plain);
        if !session.cabinet().is_played() {
            let mut prompt = heapless::String::<COLUMNS>::new();
            let _ = write!(prompt, "Press {} to play", session.keys().fire());
            text::write_centered(frame, HOST_ROW, &prompt, TEXT);
        }
        sounds.unwrap_or_default()
    }

    /// Writes the JSON that a daemon's status has as `game`.
    pub fn describe(&self, now: u64, out: &mut impl Write) -> fmt::Result {
        let Some(kind) = self.shown else {
            return out.write_str("null");
        };
        let session = self.consoles[kind as usize].session();
        let (cabinet, hints) = (session.cabinet(), session.hints(now));
        write!(
            out,
            r#"{{"name":"{}","playing":{},"paused":{},"over":{},"steer":"{}","fire":"{}","back":"{}"}}"#,
            kind.name(),
            cabinet.is_played(),
            session.activity() == Activity::Paused,
            cabinet.is_over(),
            hints.steer,
            hints.fire,
            hints.back,
        )
    }

    fn console(&mut self) -> Option<&mut Console> {
        Some(&mut self.consoles[self.shown? as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_decides_a_played_game_whenever_it_starts() {
        for kind in Kind::ALL {
            let play = |seed, start: u64| {
                let (mut arcade, mut frame) = (Arcade::new(seed), Frame::EMPTY);
                arcade.show(Some(kind), 0);
                arcade.press(Buttons::FIRE, start);
                arcade.press(Buttons::NONE, start);
                for tick in 0..600 {
                    arcade.advance(start + tick * 20_000, &mut frame);
                }
                (frame.codes, frame.charset)
            };
            assert!(play(7, 1_000_000) == play(7, 7_000_000), "{kind:?}");
        }
    }
}
