//! Replays a log into a live bench, with pause, speed and seek controls for viewers.

mod checkpoints;
mod controls;
mod edits;
mod feeder;

pub use checkpoints::Checkpoints;
pub use controls::{Playback, PlaybackChange, check_speed};
pub use edits::ReplayEdits;
pub use feeder::start;
