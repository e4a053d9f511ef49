//! The WebAssembly module's exports, which `page/machine.js` calls. They take and return only numbers.
//!
//! Times are the page's milliseconds. A game is given by its index in [`Kind::ALL`], and any other number means the
//! gauges.

#![expect(
    unsafe_code,
    reason = "exports need plain names, and state between calls needs a static"
)]

use core::cell::RefCell;

use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::{Buttons, Keys, Kind};
use blockgauge_gauges::wire::{self, Header, MAX_MESSAGE};

use crate::Arcade;

const KEYS: [Keys; 4] = [
    Keys::Buttons,
    Keys::Keyboard,
    Keys::FullScreen,
    Keys::Gamepad,
];

struct Machine {
    arcade: Arcade,
    message: [u8; MAX_MESSAGE],
    status: heapless::String<256>,
}

struct SingleThreaded(RefCell<Option<Machine>>);

// SAFETY: the module is built without atomics, so it has one thread.
unsafe impl Sync for SingleThreaded {}

static MACHINE: SingleThreaded = SingleThreaded(RefCell::new(None));

/// Calls `act` with the module's state. Before [`start`] there is none, and the default result is returned.
fn with<R: Default>(act: impl FnOnce(&mut Machine) -> R) -> R {
    MACHINE.0.borrow_mut().as_mut().map(act).unwrap_or_default()
}

fn micros(millis: f64) -> u64 {
    (millis * 1000.0) as u64
}

/// Packs the address of `bytes` into the high 32 bits and their length into the low 32, for JavaScript to read.
fn pointer_and_length(bytes: &[u8]) -> u64 {
    (bytes.as_ptr() as u64) << 32 | bytes.len() as u64
}

#[unsafe(no_mangle)]
extern "C" fn start(seed: u32) {
    *MACHINE.0.borrow_mut() = Some(Machine {
        arcade: Arcade::new(seed.into()),
        message: [0; MAX_MESSAGE],
        status: heapless::String::new(),
    });
}

#[unsafe(no_mangle)]
extern "C" fn show(game: usize, now: f64) {
    with(|it| it.arcade.show(Kind::ALL.get(game).copied(), micros(now)));
}

#[unsafe(no_mangle)]
extern "C" fn press(held: u32, now: f64) {
    with(|it| it.arcade.press(Buttons(held as u8), micros(now)));
}

#[unsafe(no_mangle)]
extern "C" fn pause(paused: u32, now: f64) {
    with(|it| it.arcade.pause(paused != 0, micros(now)));
}

#[unsafe(no_mangle)]
extern "C" fn keys(index: usize) {
    with(|it| {
        it.arcade
            .set_keys(KEYS.get(index).copied().unwrap_or_default())
    });
}

/// Restores a high score that the browser has stored, and returns the present high score.
#[unsafe(no_mangle)]
extern "C" fn best(game: usize, kept: u32) -> u32 {
    with(|it| {
        let kind = Kind::ALL[game % Kind::ALL.len()];
        it.arcade.scores.restore(kind, kept);
        it.arcade.scores.get(kind)
    })
}

/// Advances to `now`, and returns the [`pointer_and_length`] of a whole frame in the wire format.
#[unsafe(no_mangle)]
extern "C" fn advance(now: f64) -> u64 {
    with(|it| {
        let mut frame = Frame::EMPTY;
        let header = Header {
            sounds: it.arcade.advance(micros(now), &mut frame).0,
            ..Header::default()
        };
        pointer_and_length(wire::encode_whole(&header, &frame, &mut it.message))
    })
}

/// Returns the [`pointer_and_length`] of the game's status, as JSON.
#[unsafe(no_mangle)]
extern "C" fn status(now: f64) -> u64 {
    with(|it| {
        it.status.clear();
        let _ = it.arcade.describe(micros(now), &mut it.status);
        pointer_and_length(it.status.as_bytes())
    })
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
