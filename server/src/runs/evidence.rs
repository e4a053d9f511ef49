//! What a run's events still prove when its samples or its bench file cannot be played whole.

use crate::model::bench::{Cause, Level};
use crate::recording::files::SegmentFiles;
use crate::recording::format::{GapCause, JournalEvent, RecordedAlarm};

#[derive(Default)]
pub(super) struct EventEvidence {
    /// Describes the first alarm that tripped.
    pub trip: Option<String>,
    /// Whether the events show that rows may be missing: some were not written, or a segment has no stop.
    pub may_lack_rows: bool,
}

impl EventEvidence {
    pub fn of<'a>(segments: impl Iterator<Item = &'a SegmentFiles>) -> Self {
        let mut evidence = Self::default();
        for segment in segments {
            let mut has_stop = false;
            for event in segment.intact_events() {
                match event {
                    JournalEvent::Trip(alarm) if evidence.trip.is_none() => {
                        evidence.trip = describe(&alarm)
                    }
                    JournalEvent::Gap(gap) => {
                        evidence.may_lack_rows |= gap.cause == GapCause::Unwritten
                    }
                    JournalEvent::Stop { .. } => has_stop = true,
                    _ => {}
                }
            }
            evidence.may_lack_rows |= !has_stop;
        }
        evidence
    }
}

/// Returns `None` for a warning, and for an alarm of the daemon's own, such as `[recording]`.
fn describe(alarm: &RecordedAlarm) -> Option<String> {
    let what = match alarm.cause.filter(|_| alarm.level == Some(Level::Alarm))? {
        Cause::High => "above its alarm limit",
        Cause::Low => "below its alarm limit",
        _ if alarm.channel.starts_with('[') => return None,
        _ => "required, and had no good value",
    };
    let value = alarm.value.map(|value| format!("{value}, "));
    let (channel, value) = (&alarm.channel, value.unwrap_or_default());
    Some(format!(
        "{channel}: {value}{what}, as recorded when it tripped"
    ))
}
