//! A channel whose sender's lines have come to give it a longer name.

use super::{Feed, Quality};
use crate::decode::{Reading, Sample};

impl Feed<'_> {
    /// Hands each fresh value on to its new name, and forgets the old one. A recording then needs
    /// only a sample and a deed to replay the same.
    #[cold]
    pub(super) fn carry_out_renames(&mut self) {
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
                // The bench counts a name that finds the table full.
                let _ = self.accept(sample);
                self.close_record(true);
            }
            if !self.bench.names.mentions(&old) {
                // It may just have given way to its new name.
                let _ = self.bench.forget(&old, self.bench.now);
            }
        }
    }
}
