//! The history's bench observer. It copies values, under the bench's lock, into a preallocated buffer that the
//! collector swaps for an empty one (double buffering).

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::notes::{Note, NoteKind, NoteRecorder};
use super::series::{Extremes, Micros};
use crate::base::clock::Moment;
use crate::model::bench::{AlarmEvent, Bench, Observer, Violation};

/// The buffer's capacity: half a second at the highest supported rate. Pages that are never touched cost no memory.
pub(super) const ROWS: usize = 1 << 18;
/// A batch with more rows than this counts as a burst.
pub(super) const USUAL_ROWS: usize = ROWS / 16;

pub(super) struct CapturedValue {
    /// Its channel's index in the batch.
    pub channel: u32,
    pub time: Micros,
    pub value: f64,
}

/// The values and notes captured between two collections.
#[derive(Default)]
pub(super) struct Batch {
    /// The channels in the batch, each with the extremes of its values that came after `rows` was full.
    pub channels: Vec<(Arc<str>, Extremes)>,
    pub rows: Vec<CapturedValue>,
    pub notes: Vec<Note>,
    /// The violation periods that are still open.
    pub standing: Vec<Note>,
    pub now: Micros,
    /// All the bench's channels, if one was added or removed or the bench file changed.
    pub known: Option<HashSet<Arc<str>>>,
}

impl Batch {
    /// Frees the memory that a burst has used. The batch must be empty.
    pub fn shrink(&mut self) {
        self.rows.shrink_to(USUAL_ROWS);
        self.rows.reserve_exact(ROWS);
    }
}

pub(super) struct Capture {
    start: Micros,
    channels: Vec<(Arc<str>, Extremes)>,
    /// Indices into `channels` by the address of the name. `channels` holds each name, so no address is reused.
    indexes: HashMap<usize, u32>,
    /// The index after the previous value's. Senders repeat their order, so this usually saves the lookup.
    next: usize,
    rows: Vec<CapturedValue>,
    room: usize,
    recorder: NoteRecorder,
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
            recorder: NoteRecorder::default(),
            layout_revision: 0,
        });
    }

    pub fn waiting(&self) -> usize {
        self.rows.len()
    }

    /// Swaps the captured values into `batch`, which must be empty. The next batch may keep `room` rows before it is
    /// thinned.
    pub fn take(bench: &mut Bench, now: Moment, batch: &mut Batch, room: usize, is_last: bool) {
        let revision = bench.layout_revision();
        let Some(capture) = bench.observer::<Self>() else {
            return;
        };
        let is_rearranged = std::mem::replace(&mut capture.layout_revision, revision) != revision;
        let names = |bench: &Bench| bench.channels().map(|(name, _)| name.clone()).collect();
        batch.known = is_rearranged.then(|| names(bench));
        let known = batch.known.as_ref();
        let is_gone = |name: &str| is_last || known.is_some_and(|all| !all.contains(name));
        if let Some(capture) = bench.observer::<Self>() {
            batch.now = capture.micros(now);
            batch.standing = capture.recorder.standing(batch.now, is_gone);
            batch.notes = std::mem::take(&mut capture.recorder.finished);
            batch.rows.reserve_exact(ROWS);
            batch.channels.reserve_exact(capture.channels.capacity());
            std::mem::swap(&mut batch.rows, &mut capture.rows);
            std::mem::swap(&mut batch.channels, &mut capture.channels);
            capture.indexes.clear();
            capture.room = room;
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
            self.rows.push(CapturedValue {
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
            Some((known, _)) if Arc::ptr_eq(known, name) => self.next as u32,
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
        self.recorder.finding(self.micros(now), channel, violation);
    }

    fn event(&mut self, event: &AlarmEvent) {
        self.recorder.event(event);
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        let now = self.micros(now);
        self.recorder
            .happened(now, name.into(), NoteKind::Command(value));
    }
}
