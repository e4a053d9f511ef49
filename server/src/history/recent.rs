//! The samples and notes that are not yet in a chunk on the disk, and the choice of what to write next.

use std::sync::Arc;

use foldhash::HashMap;
use slab::Slab;

use super::capture::Batch;
use super::codec::Piece;
use super::notes::Note;
use super::packed::{CHUNK_SAMPLES, Packed};
use super::series::Micros;
use super::summary::Id;

/// With many channels, chunks are cut short so that no more than this wait for theirs.
const OPEN_SAMPLES: usize = 600_000;
/// With this many waiting, the disk is behind, and they are thinned.
const MAX_SAMPLES: usize = 2_000_000;
const THINNED_STRETCH: usize = 32;
/// Only a disk that takes nothing lets this many pile up.
const MAX_TRACKS: usize = 100_000;
pub(super) const MAX_NOTES: usize = 50_000;
/// A summary outlives its samples, so it should not span much. One of a few samples may span more.
const CHUNK_SPAN: Micros = 600_000_000;
const FEW_SAMPLES: usize = 32;
const SPAN_OF_FEW: Micros = 24 * CHUNK_SPAN;
/// A sender may change its unit without a change to the layout.
const DESCRIBED_FOR: Micros = 10_000_000;

/// What a channel that the bench has forgotten is shown with.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Description {
    pub label: Option<String>,
    pub unit: Option<Arc<str>>,
}

#[derive(Default)]
pub(super) struct Track {
    pub name: Arc<str>,
    pub description: Description,
    described_until: Micros,
    /// The bench no longer has it, so its chunk would not fill.
    is_forgotten: bool,
    /// Chunks that are being written.
    sealed: Vec<Arc<Packed>>,
    open: Packed,
    /// How many of the open samples the journal has.
    journalled: usize,
}

impl Track {
    /// Oldest first.
    pub fn parts(&self) -> impl Iterator<Item = &Packed> {
        let sealed = self.sealed.iter().map(|chunk| &**chunk);
        sealed.chain([&self.open]).filter(|part| !part.is_empty())
    }

    fn is_old(&self, now: Micros) -> bool {
        let is_few = self.open.len() < FEW_SAMPLES;
        let span = if is_few { SPAN_OF_FEW } else { CHUNK_SPAN };
        self.open.ends().is_some_and(|ends| now - ends.0 > span)
    }

    /// Makes chunks until fewer than `count` samples are open.
    fn seal_until_below(&mut self, count: usize) {
        while self.open.len() >= count {
            self.sealed.push(Arc::new(self.open.take_chunk()));
            // A chunk cancels all that the journal had of its channel.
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
    /// Most will be in a chunk by then.
    Later,
    None,
}

/// What one transaction writes.
#[derive(Default)]
pub(super) struct Plan {
    pub channels: Vec<Planned>,
    /// Whether the journal starts again with these samples.
    pub replaces_journal: bool,
    pub notes: Vec<Note>,
    /// The stretches that stand, if they have changed.
    pub standing: Option<Vec<Note>>,
    pub now: Micros,
}

#[derive(Default)]
pub(super) struct Planned {
    pub name: Arc<str>,
    pub description: Description,
    pub chunks: Vec<Arc<Packed>>,
    pub journal: Piece,
}

#[derive(Default)]
pub(super) struct Recent {
    tracks: Slab<Track>,
    by_name: HashMap<Arc<str>, usize>,
    open_samples: usize,
    pub notes: Vec<Note>,
    pub standing: Vec<Note>,
    written_standing: Vec<Note>,
    /// The disk has all up to this, and what it has beyond is still here too.
    pub written_id: Id,
    /// Whether the journal no longer matches the open samples.
    pub is_journal_stale: bool,
    /// The samples since the last plan.
    pub unplanned: usize,
    /// The samples that thinning left out.
    pub left_out: u64,
    now: Micros,
}

impl Recent {
    pub fn track(&self, name: &str) -> Option<&Track> {
        self.by_name.get(name).map(|&key| &self.tracks[key])
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().map(|(_, track)| track)
    }

    /// Empties `batch` into the tracks.
    pub fn absorb(&mut self, batch: &mut Batch, describe: impl Fn(&str) -> Option<Description>) {
        self.now = self.now.max(batch.now);
        let names = batch.channels.iter().map(|(name, _)| name);
        let keys: Vec<_> = names.map(|name| self.key_of(name)).collect();
        let mut kept = batch.rows.len();
        for row in &batch.rows {
            match keys[row.channel as usize] {
                Some(key) => self.tracks[key].open.push((row.time, row.value)),
                None => self.left_out += 1,
            }
        }
        batch.rows.clear();
        for (key, (name, extremes)) in keys.into_iter().zip(batch.channels.drain(..)) {
            let Some(track) = key.map(|key| &mut self.tracks[key]) else {
                continue;
            };
            let before = track.open.len();
            self.left_out += track.open.push_extremes(&extremes);
            kept += track.open.len() - before;
            if (batch.known.is_some() || self.now >= track.described_until)
                && let Some(description) = describe(&name)
            {
                (track.description, track.described_until) =
                    (description, self.now + DESCRIBED_FOR);
            }
        }
        if let Some(known) = batch.known.take() {
            for (_, track) in &mut self.tracks {
                track.is_forgotten = !known.contains(&track.name);
            }
        }
        self.open_samples += kept;
        self.unplanned += kept;
        let room = MAX_NOTES.saturating_sub(self.notes.len());
        self.notes.extend(batch.notes.drain(..).take(room));
        self.standing = std::mem::take(&mut batch.standing);
        if self.open_samples > MAX_SAMPLES {
            self.thin();
        }
    }

    fn key_of(&mut self, name: &Arc<str>) -> Option<usize> {
        let known = self.by_name.get(name).copied();
        if known.is_some() || self.tracks.len() >= MAX_TRACKS {
            return known;
        }
        let key = self.tracks.insert(Track {
            name: name.clone(),
            described_until: Micros::MIN,
            ..Track::default()
        });
        self.by_name.insert(name.clone(), key);
        Some(key)
    }

    /// Thins the channels that take more than their share.
    fn thin(&mut self) {
        let share = MAX_SAMPLES / 2 / self.tracks.len();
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

    /// Seals what is due, or else all. No more than `may_stay` samples stay open.
    pub fn plan(&mut self, may_stay: usize, journal: Journal) -> Option<Plan> {
        let may_stay = may_stay.min(OPEN_SAMPLES);
        // What a failed write left is bounded only if no more joins it.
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
            if from < all || !track.sealed.is_empty() {
                channels.push(Planned {
                    name: track.name.clone(),
                    description: track.description.clone(),
                    chunks: track.sealed.clone(),
                    journal: Piece::of(track.open.slice(from..all), self.now),
                });
            }
        }
        self.unplanned = 0;
        let has_changed = replaces_journal || self.standing != self.written_standing;
        self.written_standing.clone_from(&self.standing);
        (has_changed || !channels.is_empty() || !self.notes.is_empty()).then(|| Plan {
            channels,
            replaces_journal,
            notes: self.notes.clone(),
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

    /// Lets go of what `plan` has brought to the disk, up to `id`.
    pub fn written(&mut self, plan: &Plan, id: Id) {
        self.written_id = id;
        self.notes.drain(..plan.notes.len());
        self.tracks.retain(|_, track| {
            track.sealed = Vec::new();
            if track.open.is_empty() {
                self.by_name.remove(&track.name);
            }
            !track.open.is_empty()
        });
    }

    pub fn open_samples(&self) -> usize {
        self.open_samples
    }
}
