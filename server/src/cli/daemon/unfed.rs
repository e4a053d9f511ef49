//! Finds the channels that a configuration change has cut off from their samples, so that the
//! status line can name them. Their limits would otherwise stop judging without a word.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use crate::base::clock::Moment;
use crate::input::Source;
use crate::model::bench::Bench;
use crate::serve::AppState;

/// A source that was stopped may deliver its last bytes this long afterwards.
const LAST_BYTES_WITHIN: Duration = Duration::from_millis(400);
/// How long a channel has for its first sample after a change. An Arduino restarts in 2 s.
const GRACE: Duration = Duration::from_secs(3);

/// The sources and channels as they were before a change.
pub(super) struct Before {
    sources: Vec<(Arc<str>, Source)>,
    /// The source that fed each channel last.
    feeders: HashMap<Arc<str>, Arc<str>>,
    needed: HashSet<Arc<str>>,
}

impl Before {
    pub fn take(state: &AppState) -> Self {
        let channels = state.live.read(|bench, _| bench.provenances());
        Self {
            sources: state.sources.named(),
            feeders: channels
                .iter()
                .filter_map(|it| Some((it.channel.clone(), it.source.clone()?)))
                .collect(),
            needed: channels
                .into_iter()
                .filter(|it| it.is_needed)
                .map(|it| it.channel)
                .collect(),
        }
    }
}

/// The channels that have had no sample since a change that concerned them.
#[derive(Default)]
pub(super) struct UnfedChannels {
    /// For each, the time after which a sample proves that it is fed.
    watched: BTreeMap<Arc<str>, Moment>,
}

impl UnfedChannels {
    pub fn is_empty(&self) -> bool {
        self.watched.is_empty()
    }

    /// Watches the needed channels whose source has just changed, and those that have just become
    /// needed without ever having been sent.
    pub fn watch(&mut self, before: &Before, state: &AppState) {
        let sources = state.sources.named();
        let is_kept = |old: &Source| {
            let mut new = sources.iter().map(|(_, new)| new);
            new.any(|new| new.reads_like(old) && new.column_prefix == old.column_prefix)
        };
        let changed = before.sources.iter().filter(|(_, old)| !is_kept(old));
        let changed: HashSet<_> = changed.map(|(name, _)| name).collect();
        let (channels, now) = state.live.read(|bench, now| (bench.provenances(), now));
        for new in channels.into_iter().filter(|new| new.is_needed) {
            let source = before.feeders.get(&new.channel);
            if source.is_some_and(|source| changed.contains(source)) {
                self.watched.insert(new.channel, now + LAST_BYTES_WITHIN);
            } else if new.last.is_none() && !before.needed.contains(&new.channel) {
                self.watched.insert(new.channel, now);
            }
        }
    }

    /// Stops watching the channels that are fed or not needed, and returns the overdue ones.
    pub fn overdue(&mut self, bench: &Bench, now: Moment) -> Vec<Arc<str>> {
        self.watched.retain(|name, since| {
            let channel = bench.provenance(name);
            channel.is_some_and(|it| it.is_needed && it.last < Some(*since))
        });
        let overdue = self
            .watched
            .iter()
            .filter(|(_, since)| now - **since >= GRACE);
        overdue.map(|(name, _)| name.clone()).collect()
    }
}
