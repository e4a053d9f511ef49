//! Keeps only the samples near an alarm.

use std::collections::VecDeque;
use std::time::Duration;

use super::capture::{Batch, Gaps};
use super::format::{GapCause, Note, What};
use super::rows::Rows;
use crate::base::clock::timestamp;

/// The past that is held in case an alarm comes: about two million samples.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// What a batch costs beside its rows.
const BATCH_BYTES: usize = 128;
const NOTE_SKIPPED_EVERY: i64 = 60_000_000;

/// All its times are in microseconds. A row goes by when it was taken, so records stay whole.
pub(super) struct Around {
    reach: i64,
    backlog: VecDeque<Rows>,
    backlog_bytes: usize,
    /// The stretches to keep, in order and apart.
    windows: Vec<(i64, i64)>,
    is_open: bool,
    skipped: Gaps,
    skipped_noted: Option<i64>,
}

impl Around {
    pub fn new(reach: Duration) -> Self {
        Self {
            reach: reach.as_micros().try_into().unwrap_or(i64::MAX),
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            windows: Vec::new(),
            is_open: false,
            skipped: Gaps::default(),
            skipped_noted: None,
        }
    }

    /// Holds the rows of `batch` back, and puts in their place those that are now known to be near an alarm.
    pub fn sift(&mut self, batch: &mut Batch) {
        let now = batch.until.as_microsecond();
        let lateness = batch
            .rows
            .iter()
            .map(|row| row.placing.taken - row.placing.time);
        let latest = lateness.fold(0, i64::max);
        for note in &batch.notes {
            if matches!(note.what, What::Trip(_)) {
                self.open_window(note.time.as_microsecond(), latest);
            }
        }
        let mut rows = std::mem::take(&mut batch.rows);
        if rows.last_time().is_some() {
            rows.shrink();
            self.backlog_bytes += rows.bytes() + BATCH_BYTES;
            self.backlog.push_back(rows);
        }
        let window_end = self.windows.last().map_or(i64::MIN, |window| window.1);
        while self.decide_oldest(batch, window_end) {}
        self.windows.drain(..self.windows.len().saturating_sub(1));

        if self.is_open && window_end < now {
            self.is_open = false;
            let (time, what) = (timestamp(window_end), What::Pause);
            let place = batch.notes.partition_point(|note| note.time <= time);
            batch.notes.insert(place, Note { time, what });
        }
        let is_due = self
            .skipped_noted
            .is_none_or(|noted| now - noted >= NOTE_SKIPPED_EVERY);
        if self.skipped.count(GapCause::Skipped) > 0 && (is_due || self.is_open || batch.is_last) {
            batch.gaps.absorb(std::mem::take(&mut self.skipped));
            self.skipped_noted = Some(now);
        }
    }

    /// The samples of `trip` may be taken as much as `late` after it.
    fn open_window(&mut self, trip: i64, late: i64) {
        let (from, to) = (
            trip.saturating_sub(self.reach),
            (trip + late).saturating_add(self.reach),
        );
        match self.windows.last_mut() {
            Some(last) if from <= last.1 => *last = (last.0.min(from), last.1.max(to)),
            _ => self.windows.push((from, to)),
        }
        self.is_open = true;
    }

    /// Keeps or skips what it can of the oldest batch, and tells whether that was all of it.
    fn decide_oldest(&mut self, batch: &mut Batch, window_end: i64) -> bool {
        let horizon = batch.until.as_microsecond().saturating_sub(self.reach);
        let must_go = batch.is_last || self.backlog_bytes > MAX_BACKLOG_BYTES;
        let is_spent = |rows: &Rows| must_go || rows.last_time() < Some(horizon);
        let is_reached = |rows: &Rows| {
            rows.iter()
                .next()
                .is_some_and(|row| row.placing.taken <= window_end)
        };
        let Some(rows) = self
            .backlog
            .pop_front_if(|rows| is_spent(rows) || is_reached(rows))
        else {
            return false;
        };
        self.backlog_bytes -= rows.bytes() + BATCH_BYTES;
        let mut undecided = Rows::default();
        for row in rows.iter() {
            let time = row.placing.taken;
            let next = self.windows.partition_point(|window| window.1 < time);
            match self.windows.get(next) {
                Some(window) if window.0 <= time => batch.rows.push(row),
                None if !is_spent(&rows) => undecided.push(row),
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
