//! Applies a channel's hints: the range and state names that a DBC file or a field list gives it. A
//! boolean is shown as a lamp.

use std::sync::Arc;

use super::Bench;
use super::channel::{Channel, ChannelId};
use crate::decode::{BOOLEAN, Hints};
use crate::model::config::{ChannelSettings, Scale, Style};

impl Bench {
    pub(super) fn set_hints(&mut self, id: ChannelId, hints: Option<Arc<Hints>>) {
        let (channel, now) = (&mut self.table[id], self.now);
        if let Some(hints) = &hints {
            self.observers
                .notify(|it| it.hints(now, &channel.name, hints));
        }
        channel.hints = hints;
    }

    /// Gives the channel `name` the hints that a recording has for it, now or with its first sample.
    pub(crate) fn restore_hints(&mut self, name: Arc<str>, hints: Arc<Hints>) {
        if let Some(id) = self.table.find(&name) {
            self.set_hints(id, Some(hints));
        } else if self.awaiting_hints.len() < self.config().max_channels {
            self.awaiting_hints.insert(name, hints);
        }
    }
}

impl Channel {
    /// Returns the channel's settings, with hints filling in the keys that are not set.
    pub(super) fn shown_settings(&self) -> Arc<ChannelSettings> {
        // Hints describe raw values, so they do not apply to a calibrated channel.
        let is_as_sent = self.settings.calibrate.is_none();
        let is_condition = self
            .settings
            .expr
            .as_ref()
            .is_some_and(|it| it.is_boolean());
        let hints = self.hints.as_ref().or(is_condition.then(|| &*BOOLEAN));
        let Some(hints) = hints.filter(|_| is_as_sent) else {
            return self.settings.clone();
        };
        let mut settings = ChannelSettings::clone(&self.settings);
        if hints.range == Some((0.0, 1.0)) && self.looks_boolean() {
            settings.style.get_or_insert(Style::Lamp);
        }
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

    /// Whether nothing in its values or keys says that it is more than on or off.
    fn looks_boolean(&self) -> bool {
        let is_bit = |value| value == 0.0 || value == 1.0;
        self.whole_numbers
            && self.needle.value.is_none_or(is_bit)
            && self.unit().is_none_or(str::is_empty)
            && self.settings.min.or(self.settings.max).is_none()
    }
}
