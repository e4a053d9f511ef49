//! Viewers' edits during a replay. They outlast each of the recording's own bench files.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::config::{Changes, Config, edit};

#[derive(Default)]
pub struct Edits {
    by_channel: BTreeMap<String, Changes>,
    /// The settings that are known to have them all.
    kept_in: Option<Arc<Config>>,
}

impl Edits {
    pub fn add(&mut self, channel: String, changes: Changes) {
        self.by_channel.entry(channel).or_default().absorb(changes);
        self.kept_in = None;
    }

    /// Makes them again, if the bench has gone on to other settings.
    pub(super) fn keep(&mut self, bench: &mut Bench, now: Moment) {
        let is_kept = |config| Arc::ptr_eq(config, bench.config());
        if self.by_channel.is_empty() || self.kept_in.as_ref().is_some_and(is_kept) {
            return;
        }
        let mut config = bench.config().clone();
        for (channel, changes) in &self.by_channel {
            let text = edit::apply_in_place(&config, channel, changes);
            match text.and_then(|text| config.with_channels_of(&text)) {
                Ok(edited) => config = Arc::new(edited),
                Err(error) => tracing::warn!("the edit of {channel} does not fit here: {error}"),
            }
        }
        if config.text != bench.config().text {
            bench.configure(config, now);
        }
        self.kept_in = Some(bench.config().clone());
    }
}
