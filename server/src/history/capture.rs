//! The tap: gathers a bench's values under its lock, in room that is set aside beforehand.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::notes::{Note, Noter, What};
use super::series::{Extremes, Micros};
use crate::base::clock::Moment;
use crate::model::bench::{AlarmEvent, Bench, Observer, Violation};

/// Half a second at the highest rate that is promised. Pages that are never used cost no memory.
pub(super) const ROWS: usize = 1 << 18;
/// More are a burst.
pub(super) const USUAL_ROWS: usize = ROWS / 16;

pub(super) struct Row {
    /// Its channel's index in the batch.
    pub channel: u32,
    pub time: Micros,
    pub value: f64,
}

/// What came between two gatherings.
#[derive(Default)]
pub(super) struct Batch {
    /// Each with what came after the rows were full.
    pub channels: Vec<(Arc<str>, Extremes)>,
    pub rows: Vec<Row>,
    pub notes: Vec<Note>,
    pub standing: Vec<Note>,
    pub now: Micros,
    /// All the bench's channels, if one came or went or the bench file changed.
    pub known: Option<HashSet<Arc<str>>>,
}

impl Batch {
    /// Gives back the memory that a burst has used. It is empty.
    pub fn shrink(&mut self) {
        self.rows.shrink_to(USUAL_ROWS);
        self.rows.reserve_exact(ROWS);
    }
}

pub(super) struct Capture {
    start: Micros,
    channels: Vec<(Arc<str>, Extremes)>,
    /// By the address of the name, which `channels` keeps from being used again.
    indexes: HashMap<usize, u32>,
    /// The index after that of the last value. Senders repeat their order, so it is seldom looked up.
    next: usize,
    rows: Vec<Row>,
    room: usize,
    noter: Noter,
    layout_revision: u64,
}

impl Capture {
    pub fn add_to(bench: &mut Bench, room: usize) {
        bench.add_observer(Self {
            start: bench.time(Moment::START).as_microsecond(),
            channels: Vec::new(),
            indexes: HashMap::default(),
            next: 0,
            rows: Vec::with_capacity(ROWS),
            room,
            noter: Noter::default(),
            layout_revision: 0,
        });
    }

    pub fn waiting(&self) -> usize {
        self.rows.len()
    }

    /// Fills `batch`, which is empty, and takes its room in exchange. The next has `room` for rows.
    pub fn take(bench: &mut Bench, now: Moment, batch: &mut Batch, room: usize, is_last: bool) {
        let revision = bench.layout_revision();
        let Some(own) = bench.observer::<Self>() else {
            return;
        };
        let is_rearranged = std::mem::replace(&mut own.layout_revision, revision) != revision;
        let names = |bench: &Bench| bench.channels().map(|(name, _)| name.clone()).collect();
        batch.known = is_rearranged.then(|| names(bench));
        let known = batch.known.as_ref();
        let is_gone = |name: &str| is_last || known.is_some_and(|all| !all.contains(name));
        if let Some(own) = bench.observer::<Self>() {
            batch.now = own.micros(now);
            batch.standing = own.noter.standing(batch.now, is_gone);
            batch.notes = std::mem::take(&mut own.noter.finished);
            batch.rows.reserve_exact(ROWS);
            batch.channels.reserve_exact(own.channels.capacity());
            std::mem::swap(&mut batch.rows, &mut own.rows);
            std::mem::swap(&mut batch.channels, &mut own.channels);
            own.indexes.clear();
            own.room = room;
        }
        if is_last {
            bench.remove_observer::<Self>();
        }
    }

    #[inline(never)]
    fn index_of(&mut self, name: &Arc<str>) -> u32 {
        let index = self.indexes.entry(Arc::as_ptr(name).addr());
        *index.or_insert_with(|| {
            self.channels.push((name.clone(), Extremes::default()));
            self.channels.len() as u32 - 1
        })
    }

    #[inline]
    fn micros(&self, moment: Moment) -> Micros {
        self.start.saturating_add_unsigned(moment.0)
    }

    #[inline(always)]
    fn keep(&mut self, channel: u32, time: Micros, value: f64) {
        if self.rows.len() < self.room {
            self.rows.push(Row {
                channel,
                time,
                value,
            });
        } else {
            self.channels[channel as usize].1.add((time, value));
        }
    }

    /// Returns the index of `name`. The channel after the previous one is tried before a lookup.
    #[inline(always)]
    fn find(&mut self, name: &Arc<str>) -> u32 {
        let channel = match self.channels.get(self.next) {
            Some((own, _)) if Arc::ptr_eq(own, name) => self.next as u32,
            _ => self.index_of(name),
        };
        self.next = channel as usize + 1;
        channel
    }
}

impl Observer for Capture {
    fn value(&mut self, now: Moment, name: &Arc<str>, value: Option<f64>) {
        let channel = self.find(name);
        self.keep(channel, self.micros(now), value.unwrap_or(f64::NAN));
    }

    fn follows_records(&self) -> bool {
        false
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, violation: Option<Violation>) {
        self.noter.finding(self.micros(now), channel, violation);
    }

    fn event(&mut self, event: &AlarmEvent) {
        self.noter.event(event);
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        let now = self.micros(now);
        self.noter.happened(now, name.into(), What::Command(value));
    }
}
