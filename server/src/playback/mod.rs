//! Plays a log to a live bench, at the pace and from the place that viewers ask for.

mod controls;
mod edits;
mod feeder;

pub use controls::{Playback, Steer, check_speed};
pub use feeder::start;
