//! The channels, by name and by a number that stays while a channel does.

use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::channel::{Channel, Id};
use crate::base::clock::Moment;

pub(super) struct Table {
    /// Far from that of any other table, since one reader may feed several.
    identity: u64,
    slots: slab::Slab<Channel>,
    by_name: HashMap<Arc<str>, Id>,
    /// Counts the changes that can move a gauge to another page.
    pub revision: u64,
    /// When a channel was last forgotten. If its name returns, no sample may be dated before this,
    /// so that the stored values of that name stay in order.
    pub last_removal: Moment,
    /// The channel of the last sample, and the one that came after it the time before.
    last: Id,
    expected: Id,
}

impl Table {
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

    /// Stays the same only while every id means the same channel under the same bench file.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.identity.wrapping_add(self.revision)
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<Id> {
        self.by_name.get(name).copied()
    }

    /// [`Self::find`] for the next sample. Senders repeat their order, so it seldom has to hash.
    #[inline]
    pub fn find_next(&mut self, name: &str) -> Option<Id> {
        let (id, follower) = match self.slots.get(self.expected) {
            Some(channel) if *channel.name == *name => (self.expected, channel.follower),
            _ => self.learn_order(name)?,
        };
        (self.last, self.expected) = (id, follower);
        Some(id)
    }

    #[inline(never)]
    fn learn_order(&mut self, name: &str) -> Option<(Id, Id)> {
        let id = self.find(name)?;
        if let Some(last) = self.slots.get_mut(self.last) {
            last.follower = id;
        }
        Some((id, self[id].follower))
    }

    pub fn get(&self, name: &str) -> Option<&Channel> {
        self.find(name).map(|id| &self[id])
    }

    pub fn insert(&mut self, mut channel: Channel) -> Id {
        self.revision += 1;
        channel.born = self.revision;
        let name = channel.name.clone();
        let id = self.slots.insert(channel);
        self.by_name.insert(name, id);
        id
    }

    pub fn remove(&mut self, id: Id) -> Channel {
        self.revision += 1;
        let channel = self.slots.remove(id);
        self.by_name.remove(&channel.name);
        channel
    }

    /// In no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Channel)> {
        self.slots.iter()
    }

    /// In the order of first sight.
    pub fn ids(&self) -> Vec<Id> {
        let mut ids: Vec<_> = self.iter().map(|(id, _)| id).collect();
        ids.sort_unstable_by_key(|&id| self[id].born);
        ids
    }
}

impl Index<Id> for Table {
    type Output = Channel;

    #[inline]
    fn index(&self, id: Id) -> &Channel {
        &self.slots[id]
    }
}

impl IndexMut<Id> for Table {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Channel {
        &mut self.slots[id]
    }
}
