//! The write buffer: the samples and notes that are not yet in a chunk on the disk, and the choice of what to write
//! next.
//!
//! A channel's newest samples are *open*. They are copied to the file's journal, for recovery after a crash, until
//! there are enough of them to be *sealed* into a chunk.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use slab::Slab;

use super::capture::{Batch, CapturedTrack};
use super::channel::{Description, Listed, Unit};
use super::codec::JournalPiece;
use super::limits::LimitChange;
use super::notes::Note;
use super::packed::{CHUNK_SAMPLES, Packed};
use super::series::{Micros, Point};
use super::summary::Id;

/// The most open samples in total. With many channels, chunks are sealed early to stay below it.
const OPEN_SAMPLES: usize = 600_000;
/// When the open samples take this much memory, or are this many, the disk has fallen behind, and they are thinned.
/// Most data then has two seconds at the highest rate.
const MAX_BYTES: usize = 32_000_000;
const MAX_SAMPLES: usize = 10_000_000;
/// So many samples fit in [`MAX_BYTES`] even if they do not compress.
const SAFE_SAMPLES: usize = MAX_BYTES / size_of::<Point>();
const THINNED_STRETCH: usize = 32;
/// The most channels in the buffer. Only a disk that accepts no writes lets this many pile up.
const MAX_TRACKS: usize = 100_000;
pub(super) const MAX_NOTES: usize = 50_000;
/// The longest time that a chunk spans, since its summary outlives its samples. A chunk of few samples may span
/// [`SPAN_OF_FEW`].
const CHUNK_SPAN: Micros = 600_000_000;
const FEW_SAMPLES: usize = 32;
const SPAN_OF_FEW: Micros = 24 * CHUNK_SPAN;

/// The buffered samples of one track.
#[derive(Default)]
pub(super) struct ChannelBuffer {
    pub name: Arc<str>,
    pub description: Description,
    is_labelled: bool,
    /// The bench no longer has the channel, so its chunk would never fill.
    is_forgotten: bool,
    /// Chunks that are being written.
    sealed: Vec<Arc<Packed>>,
    /// How many of them the latest plan has.
    planned: usize,
    open: Packed,
    /// How many of the open samples the journal has.
    journalled: usize,
}

impl ChannelBuffer {
    /// Returns the sealed chunks and then the open samples, oldest first.
    pub fn parts(&self) -> impl Iterator<Item = &Packed> {
        let sealed = self.sealed.iter().map(|chunk| &**chunk);
        sealed.chain([&self.open]).filter(|part| !part.is_empty())
    }

    /// Returns the channel with the times that are buffered, unless there are none.
    pub fn listing(&self) -> Option<Listed> {
        Some(Listed {
            name: self.name.clone(),
            description: self.description.clone(),
            first: self.parts().filter_map(Packed::ends).min()?.0,
            last: self.parts().filter_map(|part| Some(part.ends()?.1)).max()?,
        })
    }

    fn is_old(&self, now: Micros) -> bool {
        let is_few = self.open.len() < FEW_SAMPLES;
        let span = if is_few { SPAN_OF_FEW } else { CHUNK_SPAN };
        self.open.ends().is_some_and(|ends| now - ends.0 > span)
    }

    /// Seals chunks until fewer than `count` samples are open.
    fn seal_until_below(&mut self, count: usize) {
        while self.open.len() >= count {
            self.sealed.push(Arc::new(self.open.take_chunk()));
            // A chunk supersedes all of its channel's earlier journal entries.
            self.journalled = 0;
        }
    }

    fn seal_all(&mut self) {
        self.seal_until_below(1);
    }
}

/// When the open samples go to the journal.
#[derive(Clone, Copy)]
pub(super) enum Journal {
    Now,
    /// With a later write, by which time most will be in a chunk.
    Later,
    None,
}

/// What one transaction writes.
#[derive(Default)]
pub(super) struct WritePlan {
    pub channels: Vec<ChannelWrite>,
    /// Whether the journal is cleared and rewritten with these samples.
    pub replaces_journal: bool,
    pub notes: Vec<Note>,
    pub limits: Vec<LimitChange>,
    /// The open violation periods, if they have changed.
    pub standing: Option<Vec<Note>>,
    pub now: Micros,
}

#[derive(Default)]
pub(super) struct ChannelWrite {
    pub name: Arc<str>,
    pub description: Description,
    pub chunks: Vec<Arc<Packed>>,
    pub journal: JournalPiece,
}

#[derive(Default)]
pub(super) struct WriteBuffer {
    tracks: Slab<ChannelBuffer>,
    by_name: HashMap<Arc<str>, BTreeMap<Unit, usize>>,
    open_samples: usize,
    pub notes: Vec<Note>,
    pub limits: Vec<LimitChange>,
    /// Whether an alarm has tripped or cleared since the last plan that had the journal.
    pub is_urgent: bool,
    /// No sample of an earlier run, or from before the clock was set, is later than this.
    pub earlier_clocks_end: Micros,
    pub standing: Vec<Note>,
    written_standing: Vec<Note>,
    /// Queries read the file's rows up to this ID. Any later rows are still in this buffer too.
    pub written_id: Id,
    /// Whether the journal no longer matches the open samples.
    pub is_journal_stale: bool,
    /// The number of samples since the last plan.
    pub unplanned: usize,
    /// The number of samples that thinning has dropped.
    pub left_out: u64,
    now: Micros,
}

impl WriteBuffer {
    pub fn track(&self, name: &str, unit: &Unit) -> Option<&ChannelBuffer> {
        Some(&self.tracks[*self.by_name.get(name)?.get(unit)?])
    }

    pub fn tracks_of(&self, name: &str) -> impl Iterator<Item = &ChannelBuffer> {
        let keys = self
            .by_name
            .get(name)
            .into_iter()
            .flat_map(BTreeMap::values);
        keys.map(|&key| &self.tracks[key])
    }

    pub fn tracks(&self) -> impl Iterator<Item = &ChannelBuffer> {
        self.tracks.iter().map(|(_, track)| track)
    }

    /// Moves the contents of `batch` into the channels' buffers.
    pub fn absorb(&mut self, batch: &mut Batch, label: impl Fn(&str) -> Option<String>) {
        self.now = self.now.max(batch.now);
        let keys = Vec::from_iter(batch.tracks.iter().map(|track| self.key_of(track)));
        if let Some(known) = batch.known.take() {
            for (_, track) in &mut self.tracks {
                track.is_forgotten = !known.contains(&track.name);
                track.is_labelled &= track.is_forgotten;
            }
        }
        let mut kept = batch.rows.len();
        for row in &batch.rows {
            match keys[row.track as usize] {
                Some(key) => self.tracks[key].open.push((row.time, row.value)),
                None => self.left_out += 1,
            }
        }
        batch.rows.clear();
        for (key, captured) in keys.into_iter().zip(batch.tracks.drain(..)) {
            let Some(track) = key.map(|key| &mut self.tracks[key]) else {
                continue;
            };
            let before = track.open.len();
            self.left_out += track.open.push_extremes(&captured.extremes);
            kept += track.open.len() - before;
            if !std::mem::replace(&mut track.is_labelled, true) {
                track.description.label = label(&track.name);
            }
        }
        self.open_samples += kept;
        self.unplanned += kept;
        self.is_urgent |= batch.notes.iter().any(Note::is_alarm_change);
        let room = MAX_NOTES.saturating_sub(self.limits.len());
        self.limits.extend(batch.limits.drain(..).take(room));
        let room = MAX_NOTES.saturating_sub(self.notes.len());
        self.notes.extend(batch.notes.drain(..).take(room));
        self.standing = std::mem::take(&mut batch.standing);
        if self.is_full() {
            self.thin();
        }
        if let Some(now) = batch.stepped_to.take() {
            // The times within a chunk never decrease, so none may span a step of the clock.
            self.tracks
                .iter_mut()
                .for_each(|(_, track)| track.seal_all());
            self.count_open();
            self.earlier_clocks_end = self.earlier_clocks_end.max(self.now);
            self.now = now;
        }
    }

    fn key_of(&mut self, CapturedTrack { name, unit, .. }: &CapturedTrack) -> Option<usize> {
        let known = self.by_name.get(name).and_then(|units| units.get(unit));
        if known.is_some() || self.tracks.len() >= MAX_TRACKS {
            return known.copied();
        }
        let key = self.tracks.insert(ChannelBuffer {
            name: name.clone(),
            description: Description {
                label: None,
                unit: unit.clone(),
            },
            ..ChannelBuffer::default()
        });
        let units = self.by_name.entry(name.clone()).or_default();
        units.insert(unit.clone(), key);
        Some(key)
    }

    fn is_full(&self) -> bool {
        let bytes = || self.tracks().map(|track| track.open.bytes()).sum::<usize>();
        self.open_samples > MAX_SAMPLES || self.open_samples > SAFE_SAMPLES && bytes() > MAX_BYTES
    }

    /// Thins the channels that take more than their share.
    fn thin(&mut self) {
        let share = SAFE_SAMPLES / 2 / self.tracks.len();
        for (_, track) in &mut self.tracks {
            if track.open.len() > share {
                self.left_out += track.open.thin(THINNED_STRETCH);
            }
        }
        self.is_journal_stale = true;
        self.count_open();
    }

    fn count_open(&mut self) {
        self.open_samples = self.tracks().map(|track| track.open.len()).sum();
    }

    /// Seals the chunks that are due, so that at most `may_stay` samples stay open, and returns what to write, if
    /// anything.
    pub fn plan(&mut self, may_stay: usize, journal: Journal) -> Option<WritePlan> {
        let may_stay = may_stay.min(OPEN_SAMPLES);
        // Nothing more is sealed while a failed write's chunks remain, which keeps them bounded.
        if may_stay == 0 || self.tracks().all(|track| track.sealed.is_empty()) {
            self.seal_due(may_stay);
        }
        let replaces_journal = std::mem::take(&mut self.is_journal_stale) || may_stay == 0;
        let mut channels = Vec::new();
        for (_, track) in &mut self.tracks {
            let all = match journal {
                Journal::None => 0,
                Journal::Later if !replaces_journal => track.journalled,
                Journal::Later | Journal::Now => track.open.len(),
            };
            let before = std::mem::replace(&mut track.journalled, all);
            let from = if replaces_journal { 0 } else { before };
            track.planned = track.sealed.len();
            if from < all || !track.sealed.is_empty() {
                channels.push(ChannelWrite {
                    name: track.name.clone(),
                    description: track.description.clone(),
                    chunks: track.sealed.clone(),
                    journal: JournalPiece::of(track.open.slice(from..all), self.now),
                });
            }
        }
        self.unplanned = 0;
        self.is_urgent &= matches!(journal, Journal::Later);
        let has_changed = replaces_journal || self.standing != self.written_standing;
        self.written_standing.clone_from(&self.standing);
        let has_annotations = !self.notes.is_empty() || !self.limits.is_empty();
        (has_changed || !channels.is_empty() || has_annotations).then(|| WritePlan {
            channels,
            replaces_journal,
            notes: self.notes.clone(),
            limits: self.limits.clone(),
            standing: has_changed.then(|| self.standing.clone()),
            now: self.now,
        })
    }

    fn seal_due(&mut self, may_stay: usize) {
        for (_, track) in &mut self.tracks {
            track.seal_until_below(CHUNK_SAMPLES);
            if track.is_forgotten || track.is_old(self.now) {
                track.seal_all();
            }
        }
        self.count_open();
        if self.open_samples > may_stay {
            let share = may_stay / self.tracks.len();
            for (_, track) in &mut self.tracks {
                if track.open.len() > share {
                    track.seal_all();
                }
            }
            self.count_open();
        }
    }

    /// Drops what `plan` has written to the disk, whose last row is `id`.
    pub fn written(&mut self, plan: &WritePlan, id: Id) {
        self.written_id = id;
        self.notes.drain(..plan.notes.len());
        self.limits.drain(..plan.limits.len());
        self.tracks.retain(|_, track| {
            track.sealed = track.sealed.split_off(std::mem::take(&mut track.planned));
            let is_empty = track.parts().next().is_none();
            if is_empty && let Some(units) = self.by_name.get_mut(&track.name) {
                units.remove(&track.description.unit);
                if units.is_empty() {
                    self.by_name.remove(&track.name);
                }
            }
            !is_empty
        });
    }

    pub fn open_samples(&self) -> usize {
        self.open_samples
    }
}
