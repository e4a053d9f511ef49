//! The state file, which keeps alarms, shelves, tares, integrals and the token across a restart.

mod file;
mod saver;
mod write_budget;

pub(crate) use file::{StateFile, default_path};
pub(crate) use saver::Saver;
