//! The tare offsets. They are kept by name, so they outlive an evicted channel and a restart.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The offset of each tared channel, whether or not the channel is in the table.
pub(super) struct Tares {
    pub offsets: BTreeMap<Arc<str>, f64>,
    /// Counts the changes that the state file must save.
    pub revision: u64,
}

impl Tares {
    pub fn new(offsets: BTreeMap<Arc<str>, f64>) -> Self {
        Self {
            offsets,
            revision: 0,
        }
    }

    /// Sets or removes the offset of the channel `name`.
    pub fn set(&mut self, name: &str, offset: Option<f64>) {
        let before = match offset {
            Some(offset) => self.offsets.insert(name.into(), offset),
            None => self.offsets.remove(name),
        };
        self.revision += u64::from(before != offset);
    }

    /// Removes the offsets of the channels that `keep` rejects.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        let before = self.offsets.len();
        self.offsets.retain(|name, _| keep(name));
        self.revision += u64::from(self.offsets.len() < before);
    }
}
