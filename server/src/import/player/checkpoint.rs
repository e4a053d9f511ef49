//! Saves a player's place in a log, so that a replay can seek without reading all that comes before.

use super::state::LogPlayer;
use crate::base::clock::Moment;
use crate::import::findings::Findings;
use crate::import::progress::ReadProgress;
use crate::import::section::SectionPosition;

/// A player between two steps. It holds no file open.
pub(crate) struct PlayerCheckpoint {
    player: LogPlayer,
    position: SectionPosition,
}

impl PlayerCheckpoint {
    /// Returns the moment of the last step before it.
    pub fn moment(&self) -> Moment {
        self.player.now
    }

    /// Returns a player that goes on from here. It has none of the findings so far.
    pub fn resume(&self) -> anyhow::Result<LogPlayer> {
        let mut player = self.player.closed();
        player.section.reopen(&self.position)?;
        Ok(player)
    }
}

impl LogPlayer {
    /// Returns `None` within a file that can be read only from its start, such as a captured port log.
    pub fn checkpoint(&self) -> Option<PlayerCheckpoint> {
        Some(PlayerCheckpoint {
            position: self.section.position()?,
            player: self.closed(),
        })
    }

    fn closed(&self) -> Self {
        Self {
            log: self.log.clone(),
            remaining: self.remaining.clone(),
            section: self.section.closed(),
            config: self.config.clone(),
            timeline: self.timeline.clone(),
            name: self.name.clone(),
            script_test: self.script_test.clone(),
            origin: self.origin.clone(),
            progress: ReadProgress::hidden(),
            findings: Findings::default(),
            ..*self
        }
    }
}
