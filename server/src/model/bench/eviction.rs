//! Chooses the channel to remove when the table is full and a new name arrives: the least recently
//! fed one among those that nothing depends on.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use super::channel::ChannelId;
use super::table::ChannelTable;
use crate::base::clock::Moment;

/// The table is scanned at most this often, so a flood of new names does not cost a scan each.
const SCAN_EVERY: Duration = Duration::from_millis(100);

/// The eviction candidates from the last scan of the table.
#[derive(Clone, Default)]
pub(super) struct EvictionQueue {
    /// The channel that has been silent longest is last.
    names: Vec<Arc<str>>,
    next_scan: Moment,
}

impl EvictionQueue {
    /// Returns the longest silent channel that `is_evictable` still accepts.
    pub fn pop(
        &mut self,
        table: &ChannelTable,
        now: Moment,
        is_evictable: impl Fn(ChannelId) -> bool,
    ) -> Option<ChannelId> {
        if now >= self.next_scan {
            let mut candidates = Vec::from_iter(table.iter().filter(|&(id, _)| is_evictable(id)));
            candidates.sort_unstable_by_key(|(_, channel)| {
                Reverse((channel.pace.last, channel.creation_order))
            });
            self.names = Vec::from_iter(candidates.iter().map(|(_, channel)| channel.name.clone()));
            self.next_scan = now + SCAN_EVERY;
        }
        let names = std::iter::from_fn(|| self.names.pop());
        names
            .filter_map(|name| table.find(&name))
            .find(|&id| is_evictable(id))
    }
}
