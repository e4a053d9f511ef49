//! Plays a segment while it is being written, in exactly the order in which its finished files would be played.
//!
//! Rows and events are merged by time, so a row can be played only once every event up to its time is in the events
//! file. The player therefore stays a little behind the recorder, and fails if an event that matters comes later still.

use std::sync::Arc;
use std::time::Duration;

use super::journal::JournalReader;
use crate::recording::format::{JournalEntry, JournalEvent};
use crate::recording::growth::Growth;

/// The error when an event was written after rows that it should precede had been played.
#[derive(Debug, thiserror::Error)]
#[error("an event was recorded too late to be played in its order")]
pub(crate) struct LateEvent;

/// A reader's place behind the writer of a segment.
#[derive(Clone)]
pub(crate) struct Following {
    pub(super) growth: Arc<Growth>,
    /// How far it stays behind, in microseconds.
    lag: i64,
    /// The time of the last row that may be played.
    released_until: i64,
    /// The time of the last row that was played while no further event was known.
    overtaken_until: i64,
}

impl Following {
    pub fn new(growth: Arc<Growth>, lag: Duration) -> Self {
        Self {
            growth,
            lag: lag.as_micros() as i64,
            released_until: i64::MIN,
            overtaken_until: i64::MIN,
        }
    }

    /// Waits until the rows up to `time` may be played, and lets `journal` read the events that are written by then.
    pub(super) fn release(&mut self, time: i64, journal: &mut JournalReader) -> anyhow::Result<()> {
        let extent = (self.growth).wait(|it| it.until > time.saturating_add(self.lag))?;
        if journal.next.is_none() {
            self.overtaken_until = self.released_until;
        }
        self.released_until = time;
        journal.extend_to(extent.events_bytes)
    }

    /// Fails if `entry` should have been played before rows that were, and could have changed their effect.
    pub(super) fn check(&self, entry: &JournalEntry) -> Result<(), LateEvent> {
        // These are late whenever samples are, and the player only takes note of them.
        let is_passive = matches!(
            entry.event,
            JournalEvent::Trip(_) | JournalEvent::Clear(_) | JournalEvent::Gap(_)
        );
        match is_passive || entry.time.as_microsecond() > self.overtaken_until {
            true => Ok(()),
            false => Err(LateEvent),
        }
    }
}
