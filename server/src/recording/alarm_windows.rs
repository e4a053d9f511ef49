//! Implements `around_alarms`: only samples within a margin of an alarm trip are recorded.
//!
//! Rows wait in a pre-trigger buffer until a trip claims them, or until they are too old for any future
//! trip.

use std::collections::VecDeque;
use std::time::Duration;

use super::capture::CapturedBatch;
use super::format::{GapCause, JournalEntry, JournalEvent};
use super::gaps::Gaps;
use super::rows::PackedRows;
use crate::base::clock::timestamp;

/// The size of the pre-trigger buffer: about two million samples.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// The memory overhead of a batch, in addition to its rows.
const BATCH_BYTES: usize = 128;
/// How often the count of skipped samples is written to the events file, in microseconds.
const NOTE_SKIPPED_EVERY: i64 = 60_000_000;

/// Filters rows by their distance from an alarm. Times are in microseconds. A row is placed by when the
/// bench processed it, so that a record is never split.
#[derive(Default)]
pub(super) struct AlarmWindows {
    margin: i64,
    backlog: VecDeque<PackedRows>,
    backlog_bytes: usize,
    /// The periods to record, sorted and not overlapping.
    windows: Vec<(i64, i64)>,
    is_open: bool,
    skipped: Gaps,
    skipped_noted: Option<i64>,
}

impl AlarmWindows {
    pub fn new(margin: Duration) -> Self {
        Self {
            margin: margin.as_micros().try_into().unwrap_or(i64::MAX),
            ..Self::default()
        }
    }

    /// Buffers the rows of `batch`, and replaces them with the buffered rows that are known to be near an
    /// alarm.
    pub fn filter(&mut self, batch: &mut CapturedBatch) {
        let now = batch.until.as_microsecond();
        let timings = batch.rows.iter().map(|row| row.timing);
        let latest = timings.map(|it| it.taken - it.time).fold(0, i64::max);
        for entry in &batch.entries {
            if matches!(entry.event, JournalEvent::Trip(_)) {
                self.open_window(entry.time.as_microsecond(), latest);
            }
        }
        let mut rows = std::mem::take(&mut batch.rows);
        if rows.last_time().is_some() {
            rows.shrink();
            self.backlog_bytes += rows.bytes() + BATCH_BYTES;
            self.backlog.push_back(rows);
        }
        let window_end = self.windows.last().map_or(i64::MIN, |window| window.1);
        while self.filter_oldest(batch, window_end) {}
        self.windows.drain(..self.windows.len().saturating_sub(1));

        if self.is_open && window_end < now {
            self.is_open = false;
            let (time, event) = (timestamp(window_end), JournalEvent::Pause);
            let place = batch.entries.partition_point(|entry| entry.time <= time);
            batch.entries.insert(place, JournalEntry { time, event });
        }
        let is_due = self
            .skipped_noted
            .is_none_or(|noted| now - noted >= NOTE_SKIPPED_EVERY);
        if self.skipped.count(GapCause::Skipped) > 0 && (is_due || self.is_open || batch.is_last) {
            batch.gaps.merge(std::mem::take(&mut self.skipped));
            self.skipped_noted = Some(now);
        }
    }

    /// Opens or extends a window around `trip`. The samples that caused it may be processed up to `late`
    /// after it.
    fn open_window(&mut self, trip: i64, late: i64) {
        let (from, to) = (
            trip.saturating_sub(self.margin),
            (trip + late).saturating_add(self.margin),
        );
        match self.windows.last_mut() {
            Some(last) if from <= last.1 => *last = (last.0.min(from), last.1.max(to)),
            _ => self.windows.push((from, to)),
        }
        self.is_open = true;
    }

    /// Keeps or skips as many rows of the oldest buffered batch as can be decided. Returns whether that was
    /// all of them.
    fn filter_oldest(&mut self, batch: &mut CapturedBatch, window_end: i64) -> bool {
        let horizon = batch.until.as_microsecond().saturating_sub(self.margin);
        let must_go = batch.is_last || self.backlog_bytes > MAX_BACKLOG_BYTES;
        let is_expired = |rows: &PackedRows| must_go || rows.last_time() < Some(horizon);
        let is_reached = |rows: &PackedRows| {
            let first = rows.iter().next();
            first.is_some_and(|row| row.timing.taken <= window_end)
        };
        let Some(rows) = self
            .backlog
            .pop_front_if(|rows| is_expired(rows) || is_reached(rows))
        else {
            return false;
        };
        self.backlog_bytes -= rows.bytes() + BATCH_BYTES;
        let mut undecided = PackedRows::default();
        for row in rows.iter() {
            let time = row.timing.taken;
            let next = self.windows.partition_point(|window| window.1 < time);
            match self.windows.get(next) {
                Some(window) if window.0 <= time => batch.rows.push(row),
                None if !is_expired(&rows) => undecided.push(row),
                _ => self.skipped.add(GapCause::Skipped, 1, time, time),
            }
        }
        if undecided.last_time().is_none() {
            return true;
        }
        self.backlog_bytes += undecided.bytes() + BATCH_BYTES;
        self.backlog.push_front(undecided);
        false
    }
}
