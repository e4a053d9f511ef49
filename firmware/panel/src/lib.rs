//! What a Blockgauge LCD board does, on any display and any byte stream.
//!
//! [`Panel`] is the logic: it does no I/O and reads no clock. [`run`] drives it with embassy's
//! timer, so a board supplies only a display, its buttons, and a [`Port`] for each serial connection.

#![no_std]

mod bench;
mod debounce;
mod games;
mod gauges;
mod line;
mod notice;
mod panel;
mod run;
mod text;

pub use bench::Bench;
pub use blockgauge_gauges::{Moment, games::Buttons};
pub use panel::Panel;
pub use run::{Hardware, Port, run, run_with};
