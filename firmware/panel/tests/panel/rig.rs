//! A daemon's sender, a serial line and a board, on virtual time.

use std::{collections::VecDeque, convert::Infallible};

use blockgauge_gauges::frame::{Frame, TEXT};
use blockgauge_gauges::link::{BoardEvent, FrameSender, Input};
use blockgauge_gauges::{Grid, font, raster, text, wire::Header};
use blockgauge_panel::{Bench, Buttons, Panel};
use embedded_graphics::{pixelcolor::Rgb888, prelude::*};
use fastrand::Rng;

#[derive(Clone, PartialEq)]
pub struct Canvas {
    size: Size,
    pub pixels: Vec<Rgb888>,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            size: Size::new(width, height),
            pixels: vec![Rgb888::MAGENTA; (width * height) as usize],
        }
    }

    pub fn of(frame: &Frame) -> Self {
        let mut canvas = Self::new(320, 200);
        let Ok(()) = raster::draw(frame, Grid::FULL, &mut canvas);
        canvas
    }

    /// Reads a row of the font's characters off the pixels.
    pub fn row(&self, row: usize) -> String {
        let mut charset = [[0; 8]; 256];
        font::install(&mut charset);
        let read = |column: usize| {
            let pixel = |x: usize, y: usize| self.pixels[(8 * row + y) * 320 + 8 * column + x];
            let glyph = std::array::from_fn(|y| {
                (0..8).fold(0, |bits, x| {
                    bits << 1 | u8::from(pixel(x, y) != pixel(7, 7))
                })
            });
            (b' '..=b'~')
                .find(|&code| charset[usize::from(code)] == glyph)
                .map_or('?', char::from)
        };
        (0..40).map(read).collect::<String>().trim().to_owned()
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels {
            self.pixels[(at.y as u32 * self.size.width + at.x as u32) as usize] = color;
        }
        Ok(())
    }
}

/// A frame with these words on row 1.
pub fn saying(words: &str) -> Frame {
    let mut frame = Frame::EMPTY;
    font::install(&mut frame.charset);
    frame.palette = std::array::from_fn(|index| [16 * index as u8, 200, 30]);
    text::write(&mut frame, 0, 1, words, TEXT);
    frame
}

pub struct Rig {
    pub now: u64,
    pub daemon: Option<FrameSender>,
    pub panel: Panel<2, 4>,
    pub canvas: Canvas,
    pub contacts: Buttons,
    pub inputs: Vec<Input>,
    /// One byte in this many is dropped, flipped or doubled.
    pub damage: Option<u32>,
    pub answers_arrive: bool,
    pub bytes_a_tick: usize,
    down: VecDeque<u8>,
    rng: Rng,
}

pub const TICK: u64 = 10;

impl Rig {
    pub fn unlinked(held: Buttons) -> Self {
        Self::with(&Bench::PLAIN, Grid::FULL, held)
    }

    pub fn with(bench: &Bench, grid: Grid, held: Buttons) -> Self {
        let mut panel = Panel::off(bench);
        panel.start(grid, held, 0);
        Self {
            now: 0,
            daemon: None,
            panel,
            canvas: Canvas::new(320, 200),
            contacts: held,
            inputs: Vec::new(),
            damage: None,
            answers_arrive: true,
            bytes_a_tick: 115,
            down: VecDeque::new(),
            rng: Rng::with_seed(1),
        }
    }

    /// A board that shows "live" under this header.
    pub fn linked(header: Header) -> Self {
        let mut rig = Self::unlinked(Buttons::NONE);
        rig.start_daemon();
        rig.show(header, "live");
        rig.run(300);
        assert!(rig.canvas == Canvas::of(&saying("live")));
        rig
    }

    pub fn restart_board(&mut self) {
        self.panel = Panel::off(&Bench::PLAIN);
        self.panel.start(Grid::FULL, Buttons::NONE, self.now);
    }

    pub fn start_daemon(&mut self) {
        self.daemon = Some(FrameSender::new(self.rng.u32(..)));
    }

    pub fn show(&mut self, header: Header, words: &str) {
        self.daemon
            .as_mut()
            .unwrap()
            .show(header, &saying(words), self.now);
    }

    /// Another board prints to the second port.
    pub fn print(&mut self, text: &str) {
        self.panel.receive(1, text.as_bytes(), self.now, |_, _| {});
    }

    pub fn tap(&mut self, button: Buttons) {
        for contacts in [button, Buttons::NONE] {
            self.contacts = contacts;
            self.run(40);
        }
    }

    /// Runs, and paints at the end.
    pub fn run(&mut self, milliseconds: u64) {
        for _ in 0..milliseconds / TICK {
            self.tick();
        }
        let Ok(()) = self.panel.paint(&mut self.canvas);
    }

    fn tick(&mut self) {
        self.now += TICK;
        if let Some(daemon) = &mut self.daemon {
            if self.now.is_multiple_of(1000) {
                daemon.heartbeat(self.now);
            }
            self.down
                .extend(daemon.poll(self.now).into_iter().flatten());
        }
        let arrived = self
            .down
            .drain(..self.bytes_a_tick.min(self.down.len()))
            .collect();
        let arrived = self.damaged(arrived);
        let mut answers = Vec::new();
        let mut send = |port, packet: &[u8]| answers.extend(packet.iter().filter(|_| port == 0));
        self.panel.receive(0, &arrived, self.now, &mut send);
        self.panel.advance(self.contacts, self.now, &mut send);
        let answers = self.damaged(answers);
        if let Some(daemon) = self.daemon.as_mut().filter(|_| self.answers_arrive) {
            for byte in answers {
                if let Some(BoardEvent::Input(input)) = daemon.receive(byte) {
                    self.inputs.push(input);
                }
            }
        }
    }

    fn damaged(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        let Some(one_in) = self.damage else {
            return bytes;
        };
        let rng = &mut self.rng;
        bytes
            .into_iter()
            .flat_map(|byte| match rng.u32(..3 * one_in) {
                0 => vec![],
                1 => vec![byte ^ 1 << rng.u8(..8)],
                2 => vec![byte, rng.u8(..)],
                _ => vec![byte],
            })
            .collect()
    }
}
