//! Tracks which sender feeds a channel, to detect two senders that use the same channel name.

use std::fmt;
use std::hash::BuildHasher;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use foldhash::fast::FixedState;

use crate::base::clock::Moment;

/// How long a conflict is reported after the senders last took turns.
const CONFLICT_SHOWN: Duration = Duration::from_secs(10);

/// Where samples come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The source's name.
    pub source: Arc<str>,
    /// The sender's address, on a network source.
    pub peer: Option<IpAddr>,
}

impl Origin {
    /// Returns a hash, which is cheaper to compare for each sample than the name and the address.
    pub(super) fn key(&self) -> u64 {
        FixedState::default().hash_one(self)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.peer {
            Some(peer) => write!(out, "{peer} on {}", self.source),
            None => out.write_str(&self.source),
        }
    }
}

/// A channel's last sender, and the one that it interrupted.
#[derive(Clone, Default)]
pub(super) struct Senders {
    pub key: u64,
    last: Option<Origin>,
    interrupted: Option<(Origin, Moment)>,
}

impl Senders {
    /// Records a new sender. Returns whether it interrupts one whose value is still `fresh`.
    pub fn switch(&mut self, origin: &Origin, fresh: bool, now: Moment) -> bool {
        self.key = origin.key();
        self.interrupted = self
            .last
            .replace(origin.clone())
            .filter(|_| fresh)
            .map(|before| (before, now));
        self.interrupted.is_some()
    }

    /// Returns the name of the source that fed the channel last.
    pub fn source(&self) -> Option<&Arc<str>> {
        Some(&self.last.as_ref()?.source)
    }

    /// Follows a source to its new name, so that it is not taken for a second sender. Returns whether it is this
    /// channel's.
    pub fn rename_source(&mut self, old: &str, new: &Arc<str>) -> bool {
        let Some(last) = self.last.as_mut().filter(|last| *last.source == *old) else {
            return false;
        };
        last.source = new.clone();
        self.key = last.key();
        true
    }

    /// Returns the descriptions of two senders that conflicted recently, sorted so they do not
    /// flicker.
    pub fn conflict(&self, now: Moment) -> Option<[String; 2]> {
        let (before, _) = self
            .interrupted
            .as_ref()
            .filter(|(_, at)| now - *at < CONFLICT_SHOWN)?;
        let mut senders = [before, self.last.as_ref()?].map(Origin::to_string);
        senders.sort();
        Some(senders)
    }
}
