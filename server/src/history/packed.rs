//! The buffered samples of one channel. All but the newest are compressed in parcels of a fixed size, often to a
//! byte or two each.

use std::ops::Range;

use super::blocks::shares;
use super::chunk::Chunk;
use super::series::{Extremes, Micros, Point, Series, thinned_over};

/// Smaller chunks cost more bytes a sample, and larger ones more time at a column's edge.
pub(super) const CHUNK_SAMPLES: usize = 8192;
const PARCEL_SAMPLES: usize = 512;

#[derive(Default)]
pub(super) struct Packed {
    parcels: Vec<Chunk>,
    /// The uncompressed tail, of at most one parcel after [`Self::pack`]. It also holds the parcels' thinned ranges.
    pub newest: Series,
}

impl From<Series> for Packed {
    fn from(newest: Series) -> Self {
        let mut packed = Self {
            parcels: Vec::new(),
            newest,
        };
        packed.pack();
        packed
    }
}

impl Packed {
    pub fn len(&self) -> usize {
        self.parcels.len() * PARCEL_SAMPLES + self.newest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns about how much memory the samples take.
    pub fn bytes(&self) -> usize {
        let parcels = self.parcels.iter().map(Chunk::bytes);
        parcels.sum::<usize>() + self.newest.len() * size_of::<Point>()
    }

    /// Returns the first and the last time.
    pub fn ends(&self) -> Option<(Micros, Micros)> {
        let ends = |parcel: &Chunk| (parcel.times.at(0), parcel.times.at(PARCEL_SAMPLES - 1));
        let parcels = self.parcels.iter().map(ends);
        let mut all = parcels.chain(self.newest.ends());
        let first = all.next()?;
        Some((first.0, all.next_back().unwrap_or(first).1))
    }

    #[inline]
    pub fn push(&mut self, point: Point) {
        self.newest.push(point);
        if self.newest.len() > PARCEL_SAMPLES {
            self.pack();
        }
    }

    /// As [`Series::push_extremes`].
    pub fn push_extremes(&mut self, extremes: &Extremes) -> u64 {
        let left_out = self.newest.push_extremes(extremes);
        self.pack();
        left_out
    }

    /// Compresses the whole parcels in `newest`. One sample stays, so that the next one's time can be clamped to it.
    #[inline(never)]
    pub fn pack(&mut self) {
        let count = self.newest.len().saturating_sub(1) / PARCEL_SAMPLES * PARCEL_SAMPLES;
        if count == 0 {
            return;
        }
        let thinned = std::mem::take(&mut self.newest.thinned);
        for start in (0..count).step_by(PARCEL_SAMPLES) {
            let series = self.newest.slice(start..start + PARCEL_SAMPLES);
            self.parcels.push(Chunk::narrowest(series));
        }
        self.newest.drop_first(count, 2 * PARCEL_SAMPLES);
        self.newest.thinned = thinned;
    }

    pub fn series(&self) -> Series {
        self.slice(0..self.len())
    }

    pub fn slice(&self, indexes: Range<usize>) -> Series {
        let mut slice = Series::with_capacity(indexes.len());
        for (number, share) in shares(indexes, PARCEL_SAMPLES) {
            match self.parcels.get(number) {
                Some(parcel) => parcel.append_to(&mut slice, share),
                None => slice.append(&self.newest, share),
            }
        }
        slice.thinned = thinned_over(&slice.times, &self.newest.thinned);
        slice
    }

    /// Removes and returns the oldest chunk of samples, or all of them if there are no more than a chunk.
    pub fn take_chunk(&mut self) -> Self {
        if self.len() <= CHUNK_SAMPLES {
            return std::mem::take(self);
        }
        let parcels = self
            .parcels
            .drain(..CHUNK_SAMPLES / PARCEL_SAMPLES)
            .collect();
        let newest = Series {
            thinned: self.newest.thinned.clone(),
            ..Series::default()
        };
        let first = self.ends().unwrap_or_default().0;
        self.newest.thinned.retain(|&(_, to)| to >= first);
        Self { parcels, newest }
    }

    /// As [`Series::thin`]. It unpacks one chunk at a time.
    pub fn thin(&mut self, stretch: usize) -> u64 {
        let (mut kept, mut left_out) = (Series::default(), 0);
        for start in (0..self.len()).step_by(CHUNK_SAMPLES) {
            let mut part = self.slice(start..self.len().min(start + CHUNK_SAMPLES));
            left_out += part.thin(stretch);
            kept.append(&part, 0..part.len());
        }
        *self = kept.into();
        left_out
    }
}
