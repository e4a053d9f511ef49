//! The history's bench observer. It copies values, under the bench's lock, into a preallocated buffer that the
//! collector swaps for an empty one (double buffering).

use std::collections::HashSet;
use std::sync::Arc;
use std::thread::Thread;

use foldhash::HashMap;

use super::channel::{Unit, stored_unit};
use super::limits::{LimitChange, Present};
use super::notes::{Note, NoteKind, NoteRecorder};
use super::series::{Extremes, Micros};
use crate::base::clock::Moment;
use crate::model::bench::{AlarmEvent, Bench, Observer, Violation};
use crate::model::config::{Limits, ValueInfo};

/// The buffer's capacity: a fifth of a second at the highest supported rate. Pages that are never touched cost no
/// memory.
pub(super) const ROWS: usize = 1 << 20;
/// The collector is woken at this many rows, which still fit the processor's cache.
pub(super) const USUAL_ROWS: usize = 1 << 14;
/// A collection has a cost for each channel, so it also waits for this many rows a channel.
const USUAL_ROWS_EACH: usize = 32;

pub(super) struct CapturedValue {
    /// Its track's index in the batch.
    pub track: u32,
    pub time: Micros,
    pub value: f64,
}

/// One channel in one unit, within a batch.
#[derive(Default)]
pub(super) struct CapturedTrack {
    pub name: Arc<str>,
    pub unit: Unit,
    /// The extremes of its values that came after the batch's rows were full.
    pub extremes: Extremes,
}

/// The values and notes captured between two collections.
#[derive(Default)]
pub(super) struct Batch {
    pub tracks: Vec<CapturedTrack>,
    pub rows: Vec<CapturedValue>,
    pub notes: Vec<Note>,
    /// The violation periods that are still open.
    pub standing: Vec<Note>,
    pub limits: Vec<LimitChange>,
    pub now: Micros,
    /// If the clock was set after these values, the time by the new clock.
    pub stepped_to: Option<Micros>,
    /// All the bench's channels, if one was added or removed or the bench file changed.
    pub known: Option<HashSet<Arc<str>>>,
}

impl Batch {
    /// Returns how many values arrived, whether they were kept or thinned.
    pub fn arrivals(&self) -> u64 {
        let thinned = self.tracks.iter().map(|track| track.extremes.count);
        self.rows.len() as u64 + thinned.sum::<u64>()
    }

    /// Frees the memory that a burst has used. The batch must be empty.
    pub fn shrink(&mut self) {
        self.rows.shrink_to(USUAL_ROWS);
        self.rows.reserve_exact(ROWS);
    }
}

pub(super) struct Capture {
    start: Micros,
    tracks: Vec<CapturedTrack>,
    /// For each of `tracks`, the address of its name, or 0 while its channel is in another unit.
    addresses: Vec<usize>,
    /// Indices into `tracks` by the address of the name. `tracks` holds each name, so no address is reused.
    indexes: HashMap<usize, u32>,
    /// The indices of the tracks whose channel has changed its unit during this batch.
    superseded: HashMap<(usize, Unit), u32>,
    present: HashMap<Arc<str>, Present>,
    limits: Vec<LimitChange>,
    /// The channels whose limits change too often for each change to be recorded.
    chattering: HashSet<Arc<str>>,
    /// The index after the previous value's. Senders repeat their order, so this usually saves the lookup.
    next: usize,
    rows: Vec<CapturedValue>,
    /// How many rows this batch may keep. Of later values it keeps only the extremes.
    room: usize,
    /// The number of rows at which `collector` is woken, or `room` once that is done.
    wake_at: usize,
    collector: Option<Thread>,
    recorder: NoteRecorder,
    layout_revision: u64,
}

impl Capture {
    /// Starts capturing `bench`. The `collector` thread is unparked whenever a batch is ready early.
    pub fn add_to(bench: &mut Bench, room: usize, collector: Option<Thread>) {
        bench.add_observer(Self {
            start: bench.time(Moment::START).as_microsecond(),
            tracks: Vec::new(),
            addresses: Vec::new(),
            indexes: HashMap::default(),
            superseded: HashMap::default(),
            present: HashMap::default(),
            limits: Vec::new(),
            chattering: HashSet::new(),
            next: 0,
            rows: Vec::with_capacity(ROWS),
            room,
            wake_at: USUAL_ROWS.min(room),
            collector,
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
        let start = bench.time(Moment::START).as_microsecond();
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
            if known.is_some() {
                capture.present.retain(|name, _| !is_gone(name));
            }
            capture.settle_limits(batch.now);
            batch.stepped_to = (start != capture.start).then(|| capture.step_clock(start, now));
            batch.standing = capture.recorder.standing(capture.micros(now), is_gone);
            batch.limits = std::mem::take(&mut capture.limits);
            batch.notes = std::mem::take(&mut capture.recorder.finished);
            batch.rows.reserve_exact(ROWS);
            batch.tracks.reserve_exact(capture.tracks.capacity());
            std::mem::swap(&mut batch.rows, &mut capture.rows);
            std::mem::swap(&mut batch.tracks, &mut capture.tracks);
            capture.addresses.clear();
            capture.indexes.clear();
            capture.superseded.clear();
            let usual = (USUAL_ROWS_EACH * batch.tracks.len()).clamp(USUAL_ROWS, ROWS / 4);
            (capture.room, capture.wake_at) = (room, usual.min(room));
        }
        if is_last {
            bench.remove_observer::<Self>();
        }
    }

    /// Notes the unit and the limits of a channel's values from `now` on.
    fn describe(&mut self, now: Moment, name: &Arc<str>, unit: Unit, limits: Limits) {
        let known = self.present.get(name).map(|present| &present.latest);
        if known.is_some_and(|known| known.unit == unit && known.limits == limits) {
            return;
        }
        let address = Arc::as_ptr(name).addr();
        if let Some(index) = self.indexes.remove(&address) {
            self.addresses[index as usize] = 0;
            let unit = self.tracks[index as usize].unit.clone();
            self.superseded.insert((address, unit), index);
        }
        let change = LimitChange {
            name: name.clone(),
            time: self.micros(now),
            unit,
            limits,
        };
        let present = self.present.entry(name.clone());
        let present = present.or_insert_with(|| Present::new(change.clone()));
        self.limits.extend(present.change(change));
        if present.is_chattering() {
            self.chattering.insert(name.clone());
        }
    }

    /// Records every channel's present limits again.
    pub fn restate_limits(&mut self, now: Moment) {
        let now = self.micros(now);
        let present = self.present.values_mut();
        self.limits
            .extend(present.map(|present| present.restart(now)));
    }

    /// Records the limits of the channels that have stopped chattering.
    fn settle_limits(&mut self, now: Micros) {
        self.chattering.retain(|name| {
            let Some(present) = self.present.get_mut(name) else {
                return false;
            };
            self.limits.extend(present.settle(now));
            present.is_chattering()
        });
    }

    /// Follows the bench's clock to a new `start`, and returns the time of `now` by it.
    fn step_clock(&mut self, start: Micros, now: Moment) -> Micros {
        let before = self.micros(now);
        self.start = start;
        let after = self.micros(now);
        self.recorder.step_clock(before, after);
        self.restate_limits(now);
        after
    }

    fn unit_of(&self, name: &str) -> Unit {
        self.present.get(name)?.latest.unit.clone()
    }

    #[inline(never)]
    fn index_of(&mut self, name: &Arc<str>) -> u32 {
        match self.indexes.get(&Arc::as_ptr(name).addr()) {
            Some(&index) => index,
            None => self.open_track(name),
        }
    }

    /// Returns the index of the track for the present unit of `name`, and adds it if the batch has none.
    #[inline(never)]
    fn open_track(&mut self, name: &Arc<str>) -> u32 {
        let key = (Arc::as_ptr(name).addr(), self.unit_of(name));
        let earlier = self.superseded.remove(&key);
        let (address, unit) = key;
        let index = earlier.unwrap_or_else(|| {
            self.tracks.push(CapturedTrack {
                name: name.clone(),
                unit,
                extremes: Extremes::default(),
            });
            self.addresses.push(0);
            self.tracks.len() as u32 - 1
        });
        self.addresses[index as usize] = address;
        self.indexes.insert(address, index);
        index
    }

    #[inline]
    fn micros(&self, moment: Moment) -> Micros {
        self.start.saturating_add_unsigned(moment.0)
    }

    #[inline(always)]
    fn keep(&mut self, track: u32, time: Micros, value: f64) {
        if self.rows.len() >= self.wake_at {
            if self.wake_at == self.room {
                return self.tracks[track as usize].extremes.add((time, value));
            }
            self.wake_collector();
        }
        self.rows.push(CapturedValue { track, time, value });
    }

    #[cold]
    fn wake_collector(&mut self) {
        self.wake_at = self.room;
        if let Some(collector) = &self.collector {
            collector.unpark();
        }
    }

    /// Returns the index of `name`. The channel after the previous one is tried before a lookup.
    #[inline(always)]
    fn find(&mut self, name: &Arc<str>) -> u32 {
        let track = match self.addresses.get(self.next) {
            Some(&address) if address == Arc::as_ptr(name).addr() => self.next as u32,
            _ => self.index_of(name),
        };
        self.next = track as usize + 1;
        track
    }
}

impl Observer for Capture {
    fn value(&mut self, now: Moment, name: &Arc<str>, value: Option<f64>) {
        let track = self.find(name);
        self.keep(track, self.micros(now), value.unwrap_or(f64::NAN));
    }

    fn value_info(&mut self, now: Moment, name: &Arc<str>, info: ValueInfo<'_>) {
        self.describe(
            now,
            name,
            stored_unit(info.unit, info.is_tared),
            info.limits,
        );
    }

    fn follows_records(&self) -> bool {
        false
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, violation: Option<Violation>) {
        let present = &self.present;
        let unit = || present.get(channel)?.latest.unit.clone();
        self.recorder
            .finding(self.micros(now), channel, violation, unit);
    }

    fn event(&mut self, event: &AlarmEvent) {
        self.recorder.event(event, self.unit_of(&event.channel));
    }

    fn command(&mut self, now: Moment, name: &str, value: Option<f64>) {
        let now = self.micros(now);
        self.recorder
            .happened(now, name.into(), NoteKind::Command(value), None);
    }
}
