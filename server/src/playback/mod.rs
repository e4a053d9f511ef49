//! Replays a log into a live bench, with pause, speed and seek controls for viewers.

mod controls;
mod edits;
mod feeder;

pub use controls::{Playback, PlaybackChange, check_speed};
pub use feeder::start;
