//! Runs the games, for a person or as a demo.
//!
//! A [`Cabinet`] holds one game and steps it, a [`Session`] runs a cabinet against a clock and pauses it, and a
//! [`Console`] adds game selection for a screen without a daemon.
//!
//! ```
//! use blockgauge_gauges::arcade::{Cabinet, HighScores};
//! use blockgauge_gauges::frame::Frame;
//! use blockgauge_gauges::games::{Buttons, Kind};
//!
//! let mut scores = HighScores::default();
//! let mut cabinet = Cabinet::play(Kind::Invaders, 7);
//! for _ in 0..300 {
//!     cabinet.step(Buttons::FIRE, &mut scores);
//! }
//! let mut frame = Frame::EMPTY;
//! cabinet.draw(&scores, &mut frame);
//! assert_eq!(&frame.codes[..5], b"SCORE");
//! assert!(scores.get(Kind::Invaders) > 0);
//! ```

mod cabinet;
mod console;
mod instruments;
mod latch;
mod press_guard;
mod scores;
mod session;
#[cfg(test)]
mod session_tests;
#[cfg(test)]
mod tests;

pub use crate::games::STEPS_PER_SECOND;
pub use cabinet::Cabinet;
pub use console::Console;
pub use press_guard::PressGuard;
pub use scores::HighScores;
pub use session::{Activity, Session, next_step};
