//! The channel table: a slab of channels, found by index or by name.

use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::channel::{Channel, ChannelId};
use crate::base::clock::Moment;

#[derive(Clone)]
pub(super) struct ChannelTable {
    /// A base for the generation that is far from any other table's, since one decoder may feed
    /// several.
    identity: u64,
    slots: slab::Slab<Channel>,
    by_name: HashMap<Arc<str>, ChannelId>,
    /// Counts the changes that can move a gauge to another page.
    pub revision: u64,
    /// When a channel was last forgotten. If its name returns, no sample may be dated before this,
    /// so that the stored values of that name stay in order.
    pub last_removal: Moment,
    /// The channel of the last sample, and the one that came after it the time before.
    last: ChannelId,
    expected: ChannelId,
}

impl ChannelTable {
    pub fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            identity: MADE.fetch_add(1 << 40, Ordering::Relaxed),
            slots: slab::Slab::new(),
            by_name: HashMap::default(),
            revision: 0,
            last_removal: Moment::START,
            last: 0,
            expected: 0,
        }
    }

    /// Returns the table's generation. Channel indices and settings are valid until it changes.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.identity.wrapping_add(self.revision)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<ChannelId> {
        self.by_name.get(name).copied()
    }

    /// Like [`Self::find`], but first tries the channel that followed the previous one last time.
    /// Senders repeat their order, so this seldom needs to hash.
    #[inline]
    pub fn find_next(&mut self, name: &str) -> Option<ChannelId> {
        let (id, follower) = match self.slots.get(self.expected) {
            Some(channel) if *channel.name == *name => (self.expected, channel.follower),
            _ => self.learn_order(name)?,
        };
        (self.last, self.expected) = (id, follower);
        Some(id)
    }

    #[inline(never)]
    fn learn_order(&mut self, name: &str) -> Option<(ChannelId, ChannelId)> {
        let id = self.find(name)?;
        if let Some(last) = self.slots.get_mut(self.last) {
            last.follower = id;
        }
        Some((id, self[id].follower))
    }

    pub fn get(&self, name: &str) -> Option<&Channel> {
        self.find(name).map(|id| &self[id])
    }

    pub fn insert(&mut self, mut channel: Channel) -> ChannelId {
        self.revision += 1;
        channel.creation_order = self.revision;
        let name = channel.name.clone();
        let id = self.slots.insert(channel);
        self.by_name.insert(name, id);
        id
    }

    pub fn remove(&mut self, id: ChannelId) -> Channel {
        self.revision += 1;
        let channel = self.slots.remove(id);
        self.by_name.remove(&channel.name);
        channel
    }

    /// Iterates over the channels in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (ChannelId, &Channel)> {
        self.slots.iter()
    }

    /// Returns the channels' indices in the order in which they were created.
    pub fn ids(&self) -> Vec<ChannelId> {
        let mut ids: Vec<_> = self.iter().map(|(id, _)| id).collect();
        ids.sort_unstable_by_key(|&id| self[id].creation_order);
        ids
    }
}

impl Index<ChannelId> for ChannelTable {
    type Output = Channel;

    #[inline]
    fn index(&self, id: ChannelId) -> &Channel {
        &self.slots[id]
    }
}

impl IndexMut<ChannelId> for ChannelTable {
    #[inline]
    fn index_mut(&mut self, id: ChannelId) -> &mut Channel {
        &mut self.slots[id]
    }
}
