//! The state file, which keeps alarms, shelves, tares, integrals and the token across a restart.

mod file;
mod folder;
mod location;
mod saver;
mod write_budget;

pub(crate) use file::StateFile;
pub(crate) use folder::StateFolder;
pub(crate) use saver::Saver;
