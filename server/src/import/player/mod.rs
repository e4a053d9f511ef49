//! Applies a log's samples and operator actions to a bench, using the log's own timestamps.
//!
//! The player never waits: checks and exports run it at full speed, and `playback` paces it for a replay.
//! Each of its `steps` plays some `records` or one of the `events`, and may lead to the `next_section`.

mod checkpoint;
mod events;
mod next_section;
mod open;
mod records;
mod state;
mod steps;
mod test_events;

pub(crate) use checkpoint::PlayerCheckpoint;
pub(crate) use state::LogPlayer;
