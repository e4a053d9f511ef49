//! Which source feeds which channel, for telling what a change of the sources does to the channels.

use std::sync::Arc;

use super::state::Bench;
use crate::base::clock::Moment;
use crate::model::config::Limits;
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

impl Bench {
    /// Returns the provenance of a channel, unless it is unknown or computed.
    pub(crate) fn provenance(&self, name: &str) -> Option<Provenance> {
        let id = self.table.find(name)?;
        let channel = &self.table[id];
        let settings = &channel.settings;
        let has_limits = settings.limits != Limits::default() || !settings.limit_sets().is_empty();
        let is_judged = has_limits && settings.optional != Some(true);
        settings.expr.is_none().then(|| Provenance {
            channel: channel.name.clone(),
            source: channel.senders.source().cloned(),
            last: channel.pace.last,
            is_needed: is_judged || self.formulas.reads(id),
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
