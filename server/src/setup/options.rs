//! The configuration options that the command line fixes for the daemon's whole run.

use std::path::{Path, PathBuf};

/// Where the configuration comes from, and so where viewers' edits are saved.
#[derive(Clone, Debug)]
pub enum ConfigLocation {
    /// There is no file, so edits last until the daemon stops.
    Memory,
    /// A replay without `--config` uses its recording's copies of the bench file. Only channels can
    /// be edited, and nothing is saved.
    Recording,
    /// The file named by `--config`.
    Given(PathBuf),
    /// The daemon's own file beside the state file, which the first edit creates.
    Own(PathBuf),
}

impl ConfigLocation {
    /// Returns the bench file's path, if there is a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Memory | Self::Recording => None,
            Self::Given(path) | Self::Own(path) => Some(path),
        }
    }
}

/// Options that neither a viewer nor a reload can change.
#[derive(Clone, Debug)]
pub struct StartOptions {
    pub location: ConfigLocation,
    /// Whether viewers may edit sources and commands even without `setup = true`.
    pub is_open: bool,
    /// Whether `--udp` overrides the file's `[[udp]]` tables.
    pub overrides_udp: bool,
}
