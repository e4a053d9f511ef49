//! Collects, for each source, the channels that it feeds, its damaged records, and whether it is lost.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::channel_stats::{ChannelStats, Damage};
use crate::base::names::NamePattern;
use crate::model::source_event::SourceEvent;

#[derive(Default)]
struct Source {
    channels: HashSet<Arc<str>>,
    records: u64,
    damaged: u64,
    is_lost: bool,
}

impl Source {
    /// Whether it feeds the channel, or one that the channel is computed from.
    fn feeds(&self, channel: &ChannelStats) -> bool {
        let feeds_input = |input: &NamePattern| match input.exact() {
            Some(name) => self.channels.contains(name),
            None => self.channels.iter().any(|name| input.matches(name)),
        };
        self.channels.contains(&channel.name) || channel.inputs.iter().any(feeds_input)
    }
}

#[derive(Default)]
pub(super) struct SourceTracker(BTreeMap<Arc<str>, Source>);

impl SourceTracker {
    /// Adds an event. A source's list of channels stops growing at `max_channels`.
    pub fn add(&mut self, name: &Arc<str>, event: SourceEvent<'_>, max_channels: usize) {
        let source = self.0.entry(name.clone()).or_default();
        match event {
            SourceEvent::Feeds(_) if source.channels.len() >= max_channels => {}
            SourceEvent::Feeds(channel) => drop(source.channels.insert(channel.clone())),
            SourceEvent::Read { records, damaged } => {
                source.records = source.records.saturating_add(records);
                source.damaged = source.damaged.saturating_add(damaged);
            }
            SourceEvent::Lost(is_lost) => source.is_lost = is_lost,
        }
    }

    /// Marks every source as able to receive, as they are in a new segment until it says otherwise.
    pub fn forget_losses(&mut self) {
        self.0
            .values_mut()
            .for_each(|source| source.is_lost = false);
    }

    pub fn has_lost_source_of(&self, channel: &ChannelStats) -> bool {
        self.0
            .values()
            .any(|source| source.is_lost && source.feeds(channel))
    }

    /// Returns the damage of the channel's most damaged source.
    pub fn damage_of(&self, channel: &ChannelStats) -> Option<Damage> {
        let damaged = self
            .0
            .iter()
            .filter(|(_, source)| source.damaged > 0 && source.feeds(channel));
        let all = damaged.map(|(name, source)| Damage {
            source: name.clone(),
            damaged: source.damaged,
            total: source.records.saturating_add(source.damaged),
        });
        all.max_by(|a, b| a.percent().total_cmp(&b.percent()))
    }
}
