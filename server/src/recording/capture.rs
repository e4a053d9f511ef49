//! Keeps samples and events in memory until the writer takes them.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::format::{Alarm, Gap, GapCause, Note, Placing, What};
use super::rows::{Row, Rows};
use crate::base::clock::{Moment, timestamp};
use crate::model::bench::{AlarmEvent, EventKind, Observer, OperatorAction, Stall, Times};

/// What may wait for a slow disk: about a million samples.
const MAX_BATCH_BYTES: usize = 32 << 20;
const MAX_ALARM_EVENTS: usize = 1 << 16;
/// A replay needs the deeds, so an alarm that chatters must not crowd them out.
const MAX_NOTES: usize = MAX_ALARM_EVENTS + 4096;
const MAX_BENCH_COPIES: usize = 16;

/// What is missing, summed by cause, with times in microseconds since 1970.
#[derive(Debug, Default)]
pub(super) struct Gaps(BTreeMap<GapCause, (u64, i64, i64)>);

impl Gaps {
    pub fn add(&mut self, cause: GapCause, count: u64, from: i64, to: i64) {
        if count > 0 {
            let sum = self.0.entry(cause).or_insert((0, from, to));
            *sum = (sum.0 + count, sum.1.min(from), sum.2.max(to));
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (cause, (count, from, to)) in other.0 {
            self.add(cause, count, from, to);
        }
    }

    pub fn count(&self, cause: GapCause) -> u64 {
        self.0.get(&cause).map_or(0, |sum| sum.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Gap> {
        self.0.iter().map(|(&cause, &(count, from, to))| Gap {
            cause,
            count,
            from: timestamp(from),
            to: timestamp(to),
        })
    }
}

/// Everything between two visits of the writer.
#[derive(Default)]
pub(super) struct Batch {
    pub rows: Rows,
    /// A [`What::Bench`] holds the file's text here, since the copy has no name yet.
    pub notes: Vec<Note>,
    pub gaps: Gaps,
    /// When it was handed over.
    pub until: Timestamp,
    pub is_last: bool,
    /// Whether it is the last without anybody having asked for that.
    pub is_interrupted: bool,
}

/// The recorder's tap.
pub(super) struct Capture {
    /// The time of [`Moment::START`], in microseconds since 1970.
    start: i64,
    pub batch: Batch,
    bench_text: Arc<str>,
    bench_copies: usize,
    /// The number of the last sample's record.
    record: Option<u64>,
}

impl Capture {
    pub fn new(start: Timestamp, bench_text: Arc<str>) -> Self {
        Self {
            start: start.as_microsecond(),
            batch: Batch::default(),
            bench_text,
            bench_copies: 0,
            record: None,
        }
    }

    pub fn micros(&self, moment: Moment) -> i64 {
        self.start.saturating_add_unsigned(moment.0)
    }

    /// Hands over what it has, and begins again.
    pub fn take(&mut self, now: Moment) -> Batch {
        let next = Batch {
            rows: self.batch.rows.like(),
            ..Batch::default()
        };
        self.bench_copies = 0;
        Batch {
            until: timestamp(self.micros(now)),
            ..std::mem::replace(&mut self.batch, next)
        }
    }

    pub fn note(&mut self, now: Moment, what: What) {
        self.keep(timestamp(self.micros(now)), what, MAX_NOTES);
    }

    fn keep(&mut self, time: Timestamp, what: What, at_most: usize) {
        if self.batch.notes.len() < at_most {
            self.batch.notes.push(Note { time, what });
        } else {
            let (gaps, time) = (&mut self.batch.gaps, time.as_microsecond());
            gaps.add(GapCause::UnwrittenEvents, 1, time, time);
        }
    }
}

impl Observer for Capture {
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
        self.batch.rows.push(Row {
            placing: Placing {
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

    fn event(&mut self, event: &AlarmEvent) {
        let channel = event.channel.clone();
        let alarm = |channel| Alarm {
            channel,
            level: event.level,
            cause: event.cause,
            value: event.value,
        };
        let (what, at_most) = match event.kind {
            EventKind::Trip => (What::Trip(alarm(channel)), MAX_ALARM_EVENTS),
            EventKind::Clear => (What::Clear(alarm(channel)), MAX_ALARM_EVENTS),
            EventKind::Acknowledge => (What::Acknowledge { channel }, MAX_NOTES),
            EventKind::Unshelve => (What::Unshelve { channel }, MAX_NOTES),
            // The deed says for how long.
            EventKind::Shelve => return,
        };
        self.keep(event.time, what, at_most);
    }

    fn action(&mut self, now: Moment, action: OperatorAction<'_>) {
        let what = match action {
            OperatorAction::Tare(channel, offset) => What::Tare {
                channel: channel.into(),
                offset,
            },
            OperatorAction::ResetPeaks(channel) => What::Reset {
                channel: channel.map(Arc::from),
            },
            OperatorAction::Forget(channel) => What::Forget {
                channel: channel.into(),
            },
            OperatorAction::Shelve(channel, duration) => What::Shelve {
                channel: channel.into(),
                until: timestamp(self.micros(now + duration)),
            },
            OperatorAction::Configure(config) if config.text == self.bench_text => return,
            OperatorAction::Configure(config) => {
                self.bench_text = config.text.clone();
                self.bench_copies += 1;
                if self.bench_copies > MAX_BENCH_COPIES {
                    // The newest must stay, since it is in force from here on.
                    let is_copy = |note: &Note| matches!(note.what, What::Bench { .. });
                    let notes = &mut self.batch.notes;
                    if let Some(newest) = notes.iter().rposition(is_copy) {
                        let Note { time, what } = notes.remove(newest);
                        self.keep(time, what, 0);
                    }
                }
                What::Bench {
                    bench: config.text.to_string(),
                }
            }
        };
        self.note(now, what);
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        let name = name.to_owned();
        self.note(now, What::Command { name, value });
    }

    fn stall(&mut self, stall: Stall) {
        let (from, to) = (self.micros(stall.from), self.micros(stall.to));
        self.batch.gaps.add(GapCause::Stalled, 1, from, to);
    }

    fn tells_records_apart(&self) -> bool {
        true
    }
}
