//! Renames channels. A decoder asks for this when later lines from a sender give a channel a longer
//! name.

use super::{Feed, Quality};
use crate::decode::{Reading, Sample};

impl Feed<'_> {
    /// Feeds each fresh value to its new name, and forgets the old name. A recording then replays
    /// the rename as an ordinary sample and an ordinary operator action.
    #[cold]
    pub(super) fn apply_renames(&mut self) {
        for (old, new) in std::mem::take(&mut self.renames) {
            let (table, now) = (&self.bench.table, self.bench.now);
            let Some(channel) = table.get(&old) else {
                continue;
            };
            let has_own_value = table.get(&new).is_some_and(|new| new.pace.last.is_some());
            if !has_own_value && channel.quality(now) != Quality::Stale {
                let unit = channel.raw_unit.clone();
                let sample = Sample {
                    name: &new,
                    reading: channel.last_raw().map_or(Reading::Fault, Reading::Value),
                    unit: unit.as_deref(),
                };
                // If the table is full, the bench counts the refusal.
                let _ = self.accept(sample);
                self.close_record(true);
            }
            if !self.bench.names.mentions(&old) {
                // This fails harmlessly if the new name has just evicted the old one.
                let _ = self.bench.forget(&old, self.bench.now);
            }
        }
    }
}
