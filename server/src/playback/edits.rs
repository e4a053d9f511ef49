//! Channel edits that viewers make during a replay. They are reapplied whenever the recording switches bench
//! files.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::config::{Changes, Config, edit};

#[derive(Clone, Default)]
pub struct ReplayEdits {
    by_channel: BTreeMap<String, Changes>,
    /// The configuration that is known to include all the edits.
    applied_to: Option<Arc<Config>>,
    /// The number of edits so far.
    pub(super) count: u64,
}

impl ReplayEdits {
    pub fn add(&mut self, channel: String, changes: Changes) {
        self.by_channel.entry(channel).or_default().absorb(changes);
        (self.applied_to, self.count) = (None, self.count + 1);
    }

    /// Applies the edits, unless the bench's configuration already has them.
    pub(super) fn apply(&mut self, bench: &mut Bench, now: Moment) {
        let is_applied = |config| Arc::ptr_eq(config, bench.config());
        if self.by_channel.is_empty() || self.applied_to.as_ref().is_some_and(is_applied) {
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
        self.applied_to = Some(bench.config().clone());
    }
}
