//! Buffers samples and events in memory until they are handed to the writer thread.
//!
//! This runs under the bench's lock, so it does no I/O. The buffer is bounded, and overflow is counted as a
//! gap.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::format::{GapCause, JournalEntry, JournalEvent, RecordedAlarm, RowTiming};
use super::gaps::Gaps;
use super::rows::{PackedRows, SampleRow};
use super::sources::SourceNotes;
use crate::base::clock::{Moment, timestamp};
use crate::decode::Hints;
use crate::model::bench::{
    AlarmEvent, BenchView, EventKind, Level, Observer, OperatorAction, Stall, Times, Violation,
};
use crate::model::measuring::TestEvent;
use crate::model::source_event::SourceEvent;

/// The most that is buffered for a slow disk: about a million samples.
const MAX_BATCH_BYTES: usize = 32 << 20;
const MAX_ALARM_EVENTS: usize = 1 << 16;
/// Leaves room for operator actions, which a replay needs, even if a chattering alarm uses all of its share.
const MAX_ENTRIES: usize = MAX_ALARM_EVENTS + 4096;
/// Hints only change how a replay looks, so they must never crowd out other events.
const MAX_HINTED_CHANNELS: usize = 1 << 14;
const MAX_BENCH_COPIES: usize = 16;

/// Everything captured between two hand-overs to the writer.
#[derive(Default)]
pub(super) struct CapturedBatch {
    pub rows: PackedRows,
    /// The events. Here a [`JournalEvent::Bench`] holds the file's text, since its copy has no name yet.
    pub entries: Vec<JournalEntry>,
    pub gaps: Gaps,
    /// When it was handed over.
    pub until: Timestamp,
    /// Whether a channel was in alarm, which the rows of this batch may be the only evidence of.
    pub has_violation: bool,
    pub is_last: bool,
    /// Whether the segment ends by an interruption, such as a shutdown, rather than on request.
    pub is_interrupted: bool,
}

/// The observer through which the recorder receives samples and events from the bench.
#[derive(Default)]
pub(super) struct CaptureBuffer {
    /// The time of [`Moment::START`], in microseconds since 1970.
    start: i64,
    /// How far the computer's clock has been set since `start`. A recording keeps its first clock, so that its
    /// durations stay true.
    clock_offset: SignedDuration,
    pub batch: CapturedBatch,
    bench_text: Arc<str>,
    bench_copies: usize,
    /// The number of the last sample's record.
    record: Option<u64>,
    sources: SourceNotes,
    /// The channels whose hints this segment has. Only their first are recorded.
    hinted: HashSet<Arc<str>>,
}

impl CaptureBuffer {
    pub fn new(start: Timestamp, bench_text: Arc<str>) -> Self {
        Self {
            start: start.as_microsecond(),
            bench_text,
            ..Self::default()
        }
    }

    pub fn micros(&self, moment: Moment) -> i64 {
        self.start.saturating_add_unsigned(moment.0)
    }

    /// Returns the current batch, and starts a new one.
    pub fn take_batch(&mut self, now: Moment) -> CapturedBatch {
        let next = CapturedBatch {
            rows: self.batch.rows.empty_like(),
            ..CapturedBatch::default()
        };
        self.bench_copies = 0;
        CapturedBatch {
            until: timestamp(self.micros(now)),
            ..std::mem::replace(&mut self.batch, next)
        }
    }

    /// Returns the segment's last batch, which has the sources' final counts.
    pub fn take_last_batch(&mut self, now: Moment) -> CapturedBatch {
        for note in self.sources.take_all() {
            self.add_event(now, JournalEvent::Source(note));
        }
        self.take_batch(now)
    }

    pub fn add_event(&mut self, now: Moment, event: JournalEvent) {
        self.keep(timestamp(self.micros(now)), event, MAX_ENTRIES);
    }

    fn keep(&mut self, time: Timestamp, event: JournalEvent, at_most: usize) {
        if self.batch.entries.len() < at_most {
            self.batch.entries.push(JournalEntry { time, event });
        } else {
            let (gaps, time) = (&mut self.batch.gaps, time.as_microsecond());
            gaps.add(GapCause::UnwrittenEvents, 1, time, time);
        }
    }
}

impl Observer for CaptureBuffer {
    fn sample(
        &mut self,
        times: Times,
        record: u64,
        channel: &str,
        value: Option<f64>,
        unit: Option<&str>,
    ) {
        let time = self.micros(times.measured);
        if self.batch.rows.bytes() >= MAX_BATCH_BYTES {
            return self.batch.gaps.add(GapCause::Unwritten, 1, time, time);
        }
        self.batch.rows.push(SampleRow {
            timing: RowTiming {
                time,
                arrived: self.micros(times.arrived),
                taken: self.micros(times.taken),
                begins_record: self.record.replace(record) != Some(record),
            },
            channel,
            value,
            unit: unit.unwrap_or_default(),
        });
    }

    fn hints(&mut self, now: Moment, channel: &Arc<str>, hints: &Arc<Hints>) {
        if self.hinted.len() < MAX_HINTED_CHANNELS && self.hinted.insert(channel.clone()) {
            let (channel, hints) = (channel.clone(), hints.clone());
            self.add_event(now, JournalEvent::Hints { channel, hints });
        }
    }

    fn finding(&mut self, _: Moment, _: &Arc<str>, violation: Option<Violation>) {
        self.batch.has_violation |= violation.is_some_and(|it| it.level == Level::Alarm);
    }

    fn event(&mut self, event: &AlarmEvent) {
        let channel = event.channel.clone();
        let alarm = |channel| RecordedAlarm {
            channel,
            level: event.level,
            cause: event.cause,
            value: event.value,
        };
        let (recorded, at_most) = match event.kind {
            EventKind::Trip => (JournalEvent::Trip(alarm(channel)), MAX_ALARM_EVENTS),
            EventKind::Clear => (JournalEvent::Clear(alarm(channel)), MAX_ALARM_EVENTS),
            EventKind::Acknowledge => (JournalEvent::Acknowledge { channel }, MAX_ENTRIES),
            EventKind::Unshelve => (JournalEvent::Unshelve { channel }, MAX_ENTRIES),
            // The operator action is recorded instead, since it has the duration.
            EventKind::Shelve => return,
        };
        let time = event.time.checked_sub(self.clock_offset);
        self.keep(time.unwrap_or(event.time), recorded, at_most);
    }

    fn clock_stepped(&mut self, _now: Moment, step: SignedDuration) {
        self.clock_offset += step;
    }

    fn action(&mut self, now: Moment, action: OperatorAction<'_>) {
        let event = match action {
            OperatorAction::Tare(channel, offset) => JournalEvent::Tare {
                channel: channel.into(),
                offset,
            },
            OperatorAction::ResetPeaks(channel) => JournalEvent::Reset {
                channel: channel.map(Arc::from),
            },
            OperatorAction::Forget(channel) => JournalEvent::Forget {
                channel: channel.into(),
            },
            OperatorAction::Shelve(channel, duration) => JournalEvent::Shelve {
                channel: channel.into(),
                until: timestamp(self.micros(now + duration)),
            },
            OperatorAction::Configure(config) if config.text == self.bench_text => return,
            OperatorAction::Configure(config) => {
                self.bench_text = config.text.clone();
                self.bench_copies += 1;
                if self.bench_copies > MAX_BENCH_COPIES {
                    // Drop the previous copy rather than this one, which applies from here on.
                    let is_copy =
                        |entry: &JournalEntry| matches!(entry.event, JournalEvent::Bench { .. });
                    let entries = &mut self.batch.entries;
                    if let Some(newest) = entries.iter().rposition(is_copy) {
                        let JournalEntry { time, event } = entries.remove(newest);
                        self.keep(time, event, 0);
                    }
                }
                JournalEvent::Bench {
                    bench: config.text.to_string(),
                    bench_bytes: None,
                }
            }
        };
        self.add_event(now, event);
    }

    fn hold(&mut self, channel: &Arc<str>, is_held: bool, bench: &BenchView<'_>) {
        let channel = channel.clone();
        let event = match is_held {
            true => JournalEvent::Hold { channel },
            false => JournalEvent::Release { channel },
        };
        self.add_event(bench.now, event);
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        let name = name.to_owned();
        self.add_event(now, JournalEvent::Command { name, value });
    }

    fn test_event(&mut self, now: Moment, event: &TestEvent, _: &BenchView<'_>) {
        self.add_event(now, JournalEvent::Test(event.clone()));
    }

    fn source(&mut self, now: Moment, source: &Arc<str>, event: SourceEvent<'_>) {
        if let Some(note) = self.sources.add(now, source, event) {
            self.add_event(now, JournalEvent::Source(note));
        }
    }

    fn stall(&mut self, stall: Stall) {
        let (from, to) = (self.micros(stall.from), self.micros(stall.to));
        self.batch.gaps.add(GapCause::Stalled, 1, from, to);
    }

    fn tells_records_apart(&self) -> bool {
        true
    }
}
