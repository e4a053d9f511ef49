//! Turns the events of the sources into few journal events.
//!
//! A source is reported when it is lost or comes back, once a second while its records are damaged, and at the
//! end of the segment.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::format::SourceNote;
use crate::base::clock::Moment;
use crate::model::source_event::SourceEvent;

const DAMAGE_INTERVAL: Duration = Duration::from_secs(1);
/// Bounds the memory if a source keeps changing its channels' names.
const MAX_CHANNELS: usize = 20_000;

#[derive(Default)]
struct Source {
    unreported: SourceNote,
    channels: HashSet<Arc<str>>,
    next_damage_report: Moment,
}

#[derive(Default)]
pub(super) struct SourceNotes(BTreeMap<Arc<str>, Source>);

impl SourceNotes {
    /// Adds an event, and returns the source's note if that is due.
    pub fn add(
        &mut self,
        now: Moment,
        name: &Arc<str>,
        event: SourceEvent<'_>,
    ) -> Option<SourceNote> {
        let source = self.0.entry(name.clone()).or_default();
        let note = &mut source.unreported;
        match event {
            SourceEvent::Feeds(channel) => {
                if source.channels.len() < MAX_CHANNELS && source.channels.insert(channel.clone()) {
                    note.channels.push(channel.clone());
                }
                return None;
            }
            SourceEvent::Read { records, damaged } => {
                (note.records, note.damaged) = (note.records + records, note.damaged + damaged);
                if note.damaged == 0 || now < source.next_damage_report {
                    return None;
                }
                source.next_damage_report = now + DAMAGE_INTERVAL;
            }
            SourceEvent::Lost(lost) => note.lost = lost,
        }
        Some(take(name, note))
    }

    /// Returns the notes of the sources that have read records since their last note.
    pub fn take_all(&mut self) -> Vec<SourceNote> {
        let notes = self
            .0
            .iter_mut()
            .map(|(name, source)| take(name, &mut source.unreported));
        notes
            .filter(|note| note.records + note.damaged > 0)
            .collect()
    }
}

fn take(name: &Arc<str>, note: &mut SourceNote) -> SourceNote {
    let next = SourceNote {
        lost: note.lost,
        ..SourceNote::default()
    };
    SourceNote {
        name: name.clone(),
        ..std::mem::replace(note, next)
    }
}
