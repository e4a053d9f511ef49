//! One channel's high-resolution trends: a ring buffer of columns for each span that it is drawn
//! at.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::column::{Column, Columns, TRACE_COLUMNS, Window, number_of, start_of};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::bench::Level;
use crate::model::bench::times::NEVER;

/// Identifies one of a channel's rings.
#[derive(Clone, PartialEq)]
pub(super) struct RingKey {
    pub span: Duration,
    /// The page whose trigger freezes it.
    pub held_by: Option<Arc<str>>,
}

impl RingKey {
    /// Returns the purpose of a ring that no trigger freezes.
    pub fn rolling(span: Duration) -> Self {
        Self {
            span,
            held_by: None,
        }
    }
}

#[derive(Clone)]
struct Ring {
    key: RingKey,
    /// Allocated in full at the start, so that a sample never allocates.
    columns: VecDeque<Column>,
    capacity: usize,
    /// The number of the last column, and when that is over.
    newest: i64,
    ends_at: Moment,
    /// The triggered window, which is copied to `held_columns` once it is complete.
    awaited: Option<Window>,
    held: Option<Window>,
    held_columns: Vec<Column>,
}

impl Ring {
    fn new(key: RingKey) -> Self {
        // The trigger may come from a source that lags behind this channel's.
        let spare = usize::from(key.held_by.is_some()) * TRACE_COLUMNS;
        Self {
            key,
            columns: VecDeque::with_capacity(TRACE_COLUMNS + spare),
            capacity: TRACE_COLUMNS + spare,
            newest: 0,
            ends_at: Moment::START,
            awaited: None,
            held: None,
            held_columns: Vec::with_capacity(spare),
        }
    }

    fn column(&self, number: i64) -> Column {
        let index = usize::try_from(number - self.newest + self.columns.len() as i64 - 1);
        let column = index.ok().and_then(|index| self.columns.get(index));
        column.copied().unwrap_or(Column::EMPTY)
    }

    /// Makes the column of `now` the last.
    fn advance(&mut self, now: Moment) {
        if self.awaited.is_some_and(|window| now >= window.end()) {
            self.settle();
        }
        let number = number_of(now, self.key.span);
        let mut passed = number - self.newest;
        if self.columns.is_empty() || passed >= self.capacity as i64 {
            self.columns.clear();
            passed = 1;
        }
        for _ in 0..passed {
            if self.columns.len() == self.capacity {
                self.columns.pop_front();
            }
            self.columns.push_back(Column::EMPTY);
        }
        (self.newest, self.ends_at) = (number, start_of(number + 1, self.key.span));
    }

    fn settle(&mut self) {
        if let Some(window) = self.awaited.take() {
            let mut columns = std::mem::take(&mut self.held_columns);
            columns.clear();
            columns.extend((window.first..).take(TRACE_COLUMNS).map(|n| self.column(n)));
            (self.held, self.held_columns) = (Some(window), columns);
        }
    }
}

/// A channel's rings. A sample only updates the `open` column, which is merged into every ring when
/// the first of their last columns ends.
#[derive(Clone)]
pub(in crate::model::bench) struct Rings {
    /// The samples that have not yet been merged into the rings.
    open: Column,
    closes_at: Moment,
    rings: Vec<Ring>,
}

impl Rings {
    pub fn new() -> Self {
        Self {
            open: Column::EMPTY,
            closes_at: NEVER,
            rings: Vec::new(),
        }
    }

    /// Takes a value or a fault. Times never decrease.
    #[inline]
    pub fn add(&mut self, value: Option<f64>, now: Moment) {
        if now >= self.closes_at {
            self.turn_to(now);
        }
        match value {
            Some(value) => self.open.add(value),
            None => self.open.add_fault(),
        }
    }

    /// Notes that the last sample was beyond a limit that depends on `armed_when`.
    pub fn add_breach(&mut self, level: Level, disarmed: bool) {
        self.open.add_breach(level, disarmed);
    }

    /// Notes that the last sample may have had other limits than it is drawn with.
    pub fn excuse(&mut self) {
        self.open.add_breach(Level::Alarm, true);
    }

    #[inline(never)]
    fn turn_to(&mut self, now: Moment) {
        self.flush();
        self.closes_at = NEVER;
        for ring in &mut self.rings {
            if now >= ring.ends_at {
                ring.advance(now);
            }
            self.closes_at = self.closes_at.min(ring.ends_at);
        }
    }

    fn flush(&mut self) {
        let open = std::mem::replace(&mut self.open, Column::EMPTY);
        for last in (self.rings.iter_mut()).filter_map(|ring| ring.columns.back_mut()) {
            last.merge(open);
        }
    }

    /// Converts every column to another unit.
    pub fn convert(&mut self, conversion: Conversion) {
        self.flush();
        for ring in &mut self.rings {
            for column in ring.columns.iter_mut().chain(&mut ring.held_columns) {
                *column = column.converted(conversion);
            }
        }
    }

    pub fn forget(&mut self) {
        (self.open, self.closes_at) = (Column::EMPTY, Moment::START);
        for ring in &mut self.rings {
            ring.columns.clear();
            (ring.ends_at, ring.held) = (Moment::START, None);
        }
    }

    /// Keeps exactly the `wanted` rings. `seed` gives a new ring's first columns for its span, with
    /// a moment in the last of them.
    pub(super) fn fit(
        &mut self,
        wanted: &[RingKey],
        seed: impl Fn(Duration) -> Option<(Moment, Vec<Column>)>,
    ) {
        self.flush();
        self.closes_at = Moment::START;
        self.rings.retain(|ring| wanted.contains(&ring.key));
        for key in wanted {
            if self.rings.iter().all(|ring| ring.key != *key) {
                let mut ring = Ring::new(key.clone());
                if let Some((last, columns)) = seed(key.span) {
                    ring.advance(last);
                    ring.columns.clear();
                    ring.columns.extend(columns);
                }
                self.rings.push(ring);
            }
        }
    }

    /// Freezes `window` once it is complete, and keeps it until the next one is.
    pub(super) fn hold(&mut self, key: &RingKey, window: Window) {
        self.flush();
        if let Some(ring) = self.rings.iter_mut().find(|ring| ring.key == *key) {
            ring.settle();
            ring.awaited = Some(window);
        }
    }

    fn ring(&self, key: &RingKey) -> Option<&Ring> {
        self.rings.iter().find(|ring| ring.key == *key)
    }

    /// Copies what it has of `window` into `columns`.
    pub(super) fn columns(&self, key: &RingKey, window: Window, columns: &mut Columns) {
        let Some(ring) = self.ring(key) else {
            return;
        };
        if ring.held == Some(window) {
            return columns.copy_from_slice(&ring.held_columns);
        }
        let newest = ring.newest - window.first;
        let mut first = newest + 1 - ring.columns.len() as i64;
        for part in <[_; 2]>::from(ring.columns.as_slices()) {
            let from = part.get((-first).max(0) as usize..).unwrap_or_default();
            let to = columns.get_mut(first.max(0) as usize..).unwrap_or_default();
            let count = from.len().min(to.len());
            to[..count].copy_from_slice(&from[..count]);
            first += part.len() as i64;
        }
        if let Some(column) = usize::try_from(newest)
            .ok()
            .and_then(|x| columns.get_mut(x))
        {
            column.merge(self.open);
        }
    }
}
