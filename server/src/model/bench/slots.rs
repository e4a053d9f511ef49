//! The path of a sample whose decoder remembers its channel, and what such a decoder says of it.

use std::sync::Arc;

use super::Feed;
use super::channel::Channel;
use crate::decode::outlet::{Hints, Slot, SlotSink};
use crate::decode::{Reading, Refusal, Sample, Sink};
use crate::model::config::{ChannelSettings, Scale};

impl SlotSink for Feed<'_> {
    fn sample_for_slot(
        &mut self,
        sample: Sample<'_>,
        hints: Option<&Arc<Hints>>,
    ) -> Result<Slot, Refusal> {
        let id = match self.bench.table.find(sample.name) {
            Some(id) => id,
            None => self.bench.admit(sample.name)?,
        };
        self.sample(sample)?;
        let table = &mut self.bench.table;
        if table[id].hints.as_ref().map(Arc::as_ptr) != hints.map(Arc::as_ptr) {
            table[id].hints = hints.cloned();
        }
        // A new bench file is a new revision too, so a slot's channel is never a computed one.
        let revision = table.revision;
        Ok(Slot { id, revision })
    }

    #[inline(always)]
    fn sample_in(&mut self, slot: Slot, reading: Reading, unit: Option<&str>) -> bool {
        let is_current = slot.revision == self.bench.table.revision;
        if is_current {
            match &mut self.clocks {
                Some(clocks) if self.is_holding => {
                    let name = &self.bench.table[slot.id].name;
                    clocks.held.push(Sample {
                        name,
                        reading,
                        unit,
                    });
                }
                _ => self.accept_for(slot.id, reading, unit),
            }
        }
        is_current
    }
}

impl Channel {
    /// Its settings, with its hints in the place of keys that are not set.
    pub(super) fn shown_settings(&self) -> Arc<ChannelSettings> {
        // Hints speak of the values as they are sent.
        let is_as_sent = self.settings.calibrate.is_none();
        let Some(hints) = self.hints.as_ref().filter(|_| is_as_sent) else {
            return self.settings.clone();
        };
        let mut settings = ChannelSettings::clone(&self.settings);
        if let Some((low, high)) = hints.range {
            let (min, max) = (settings.min.unwrap_or(low), settings.max.unwrap_or(high));
            if min < max && (min > 0.0 || settings.scale != Some(Scale::Log)) {
                (settings.min, settings.max) = (Some(min), Some(max));
            }
        }
        if !hints.states.is_empty() {
            settings.states.get_or_insert_with(|| hints.states.clone());
        }
        Arc::new(settings)
    }
}
