//! What a decoder's description says of a channel.

use std::sync::Arc;

use super::Feed;
use super::channel::Channel;
use crate::decode::outlet::{HintedSink, Hints};
use crate::decode::{Refusal, Sample, Sink};
use crate::model::config::{ChannelSettings, Scale};

impl HintedSink for Feed<'_> {
    fn hinted_sample(
        &mut self,
        sample: Sample<'_>,
        hints: Option<&Arc<Hints>>,
    ) -> Result<(), Refusal> {
        let id = match self.bench.table.find(sample.name) {
            Some(id) => id,
            None => self.admit(sample.name)?,
        };
        self.sample(sample)?;
        let channel = &mut self.bench.table[id];
        if channel.hints.as_ref().map(Arc::as_ptr) != hints.map(Arc::as_ptr) {
            channel.hints = hints.cloned();
        }
        Ok(())
    }

    #[inline]
    fn takes_bursts(&self) -> bool {
        self.are_records_alike()
    }

    #[inline]
    fn calm_burst_at(&mut self, id: usize, values: &[f64], unit: Option<&str>) -> bool {
        self.accept_burst(id, values, unit)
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
