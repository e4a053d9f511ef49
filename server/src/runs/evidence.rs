//! What a run's events still prove when its files cannot be played.

use crate::model::verdict_kind::VerdictKind;
use crate::recording::files::SegmentFiles;
use crate::recording::format::JournalEvent;
use crate::verdict::describe_trip;

/// Describes the first event that fails the run: an alarm, or its caller's verdict.
pub(super) fn recorded_failure<'a>(
    segments: impl Iterator<Item = &'a SegmentFiles>,
) -> Option<String> {
    let mut events = segments.flat_map(SegmentFiles::intact_events);
    events.find_map(|event| match event {
        JournalEvent::Trip(alarm) => describe_trip(&alarm, &alarm.channel),
        JournalEvent::Verdict(ruling) if ruling.verdict == VerdictKind::Fail => Some(ruling.reason),
        _ => None,
    })
}
