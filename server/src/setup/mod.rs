//! The whole bench file as a [`Setup`]: parsing it, watching it, and saving viewers' edits to it.
//!
//! Routes read the configuration from [`ActiveConfig`] and submit edits to it. [`ConfigStore`]
//! validates and saves those edits, and notices saves by an editor. This module applies nothing:
//! the task in `cli/daemon/reconfigure.rs` owns the store and applies each `Setup` that it returns.

mod active_config;
mod column_prefixes;
mod commands;
mod file;
mod forward;
mod history;
mod lcd;
mod options;
mod outputs;
mod parse;
mod reach;
mod starter;
mod store;
pub mod tables;
#[cfg(test)]
mod tests;
mod undo;
mod watch;

pub use active_config::{ActiveConfig, Edit, EditRequest};
pub use column_prefixes::Surroundings;
pub use forward::Forward;
pub use lcd::{Lcd, LcdConnection, PanelKey};
pub use options::{ConfigLocation, StartOptions};
pub use outputs::{Hook, HookStyle, Record};
pub use parse::Setup;
pub use reach::{copy_for_recording, read_recorded, without_games};
pub use starter::starter_file;
pub use store::{CLOSED, ConfigStore, STALE_UNDO};
pub use undo::EditLabel;
pub use watch::POLL_INTERVAL;
