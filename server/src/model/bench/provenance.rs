//! Which source feeds which channel, for telling what a change of the sources does to the channels.

use std::sync::Arc;

use foldhash::HashSet;

use super::state::Bench;
use crate::base::clock::Moment;
use crate::model::config::ChannelSettings;
use crate::model::source_event::SourceEvent;

/// Where a measured channel's samples come from.
pub(crate) struct Provenance {
    pub channel: Arc<str>,
    /// The name of the source that fed it last.
    pub source: Option<Arc<str>>,
    /// When its last sample arrived.
    pub last: Option<Moment>,
    /// Whether a limit or an expression needs its samples.
    pub is_needed: bool,
}

/// Whether a verdict needs samples of a channel with these settings.
fn is_judged(settings: &ChannelSettings) -> bool {
    settings.has_limits() && settings.optional != Some(true)
}

impl Bench {
    /// Returns the provenance of a channel, unless it is unknown or computed.
    pub(crate) fn provenance(&self, name: &str) -> Option<Provenance> {
        let id = self.table.find(name)?;
        let channel = &self.table[id];
        let settings = &channel.settings;
        settings.expr.is_none().then(|| Provenance {
            channel: channel.name.clone(),
            source: channel.senders.source().cloned(),
            last: channel.pace.last,
            is_needed: is_judged(settings) || self.formulas.reads(id),
        })
    }

    /// Whether a channel that a verdict needs is being sent regularly, and has had no sample since the run began.
    pub(crate) fn awaits_first_sample(&self, now: Moment) -> bool {
        self.table.iter().any(|(_, channel)| {
            let is_regular = channel.count > 1 && !channel.never_goes_stale();
            is_judged(&channel.settings)
                && is_regular
                && now < channel.stale_at
                && channel.pace.last < Some(self.run_began)
        })
    }

    /// Returns a channel that has an `on_alarm` and is not optional, if `source` was the last to feed it or a channel
    /// that it is computed from.
    pub(crate) fn cut_out_fed_by(&self, source: &Arc<str>) -> Option<Arc<str>> {
        let mut seen = HashSet::default();
        self.table.iter().find_map(|(id, channel)| {
            let settings = &channel.settings;
            let is_cut_out = settings.on_alarm.is_some() && settings.optional != Some(true);
            let mut pending = Vec::from_iter(is_cut_out.then_some(id));
            while let Some(id) = pending.pop() {
                let input = &self.table[id];
                if input.senders.source() == Some(source) {
                    return Some(channel.name.clone());
                }
                if seen.insert(&input.name) {
                    pending.extend(self.formulas.inputs_of(id));
                }
            }
            None
        })
    }

    /// Returns the provenance of every measured channel.
    pub(crate) fn provenances(&self) -> Vec<Provenance> {
        let channels = self.channels();
        Vec::from_iter(channels.filter_map(|(name, _)| self.provenance(name)))
    }

    /// Notes that the source `old` goes on under the name `new`. Observers learn that `new` feeds its channels, so
    /// that a later loss of it reaches them.
    pub(crate) fn rename_source(&mut self, old: &Arc<str>, new: &Arc<str>, now: Moment) {
        for id in self.table.ids() {
            if self.table[id].senders.rename_source(old, new) {
                let channel = self.table[id].name.clone();
                self.note_source(new, SourceEvent::Feeds(&channel), now);
            }
        }
        if old != new && self.lost_sources.contains(old) {
            self.note_source(new, SourceEvent::Lost(true), now);
            self.note_source(old, SourceEvent::Lost(false), now);
        }
    }
}
