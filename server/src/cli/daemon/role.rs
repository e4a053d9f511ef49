//! The three uses of a daemon, which differ in what they restore, save and connect to.

use std::sync::Arc;

use crate::playback::Playback;
use crate::setup::Setup;

/// What a daemon is run for.
pub(crate) enum Role {
    /// The normal daemon. It restores its state file and keeps that up to date.
    Watch,
    /// A live check. It restores only the tares, and serves the viewer only if an address is named.
    Check,
    /// A replay. It has no sources, state file or notifications.
    Replay(Arc<Playback>),
}

impl Role {
    pub(super) fn playback(&self) -> Option<&Arc<Playback>> {
        match self {
            Self::Replay(playback) => Some(playback),
            Self::Watch | Self::Check => None,
        }
    }

    /// Removes from `setup` whatever this role must not start.
    pub(super) fn restrict(&self, setup: Setup) -> Setup {
        match self {
            Self::Replay(_) => setup.for_replay(),
            Self::Watch | Self::Check => setup,
        }
    }
}
