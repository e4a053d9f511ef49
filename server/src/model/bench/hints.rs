//! Applies a channel's hints: the range and state names that a DBC file or a field list gives it.

use std::sync::Arc;

use super::channel::Channel;
use crate::model::config::{ChannelSettings, Scale};

impl Channel {
    /// Returns the channel's settings, with hints filling in the keys that are not set.
    pub(super) fn shown_settings(&self) -> Arc<ChannelSettings> {
        // Hints describe raw values, so they do not apply to a calibrated channel.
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
