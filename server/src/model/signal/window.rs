//! The samples of the last stretch of time, in bounded memory.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Flaw, Spectrum, TimedValue};

/// The most samples in a window, which take 2 MiB.
pub(super) const MAX_SAMPLES: usize = 1 << 17;
/// A spectrum's samples must cover this share of their window, or it would lack the resolution that was asked for.
const LEAST_COVERAGE: f64 = 0.9;

/// The samples that are less than a fixed time older than the newest.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SampleWindow {
    micros: i64,
    samples: VecDeque<TimedValue>,
    /// The last sample that has left.
    before: Option<TimedValue>,
}

impl SampleWindow {
    pub fn new(length: Duration) -> Self {
        Self {
            micros: length.as_micros().try_into().unwrap_or(i64::MAX),
            samples: VecDeque::new(),
            before: None,
        }
    }

    pub fn micros(&self) -> i64 {
        self.micros
    }

    pub fn clear(&mut self) {
        self.samples.clear();
        self.before = None;
    }

    /// Copies the samples of `other`. They are added one by one, because it may come from a file.
    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        other
            .with_earlier()
            .for_each(|sample| self.add(sample, drop));
    }

    /// Adds a sample, and calls `left` with each value that leaves, oldest first.
    pub fn add(&mut self, (time, value): TimedValue, mut left: impl FnMut(f64)) {
        let time = self.samples.back().map_or(time, |last| last.0.max(time));
        let start = time.saturating_sub(self.micros);
        while let Some(&oldest) = self.samples.front()
            && (oldest.0 <= start || self.samples.len() == MAX_SAMPLES)
        {
            self.before = self.samples.pop_front();
            left(oldest.1);
        }
        self.samples.push_back((time, value));
    }

    /// Adds `offset` to every value, as a tare does.
    pub fn shift(&mut self, offset: f64) {
        let samples = self.samples.iter_mut().chain(&mut self.before);
        samples.for_each(|sample| sample.1 += offset);
    }

    /// Returns the samples, oldest first.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = TimedValue> {
        self.samples.iter().copied()
    }

    /// Returns the memory that its samples take.
    pub fn bytes(&self) -> usize {
        self.samples.len() * size_of::<TimedValue>()
    }

    pub fn newest(&self) -> Option<TimedValue> {
        self.samples.back().copied()
    }

    /// Returns the last sample before the window, if there is one, and then the samples in it.
    pub fn with_earlier(&self) -> impl Iterator<Item = TimedValue> {
        self.before.into_iter().chain(self.samples())
    }

    /// Whether samples have been coming for the window's whole length.
    pub fn has_filled(&self) -> bool {
        self.before.is_some()
    }

    /// Whether samples that belong in the window had to leave, to keep it within [`MAX_SAMPLES`].
    pub fn has_overflowed(&self) -> bool {
        let ends = self.before.zip(self.samples.back());
        ends.is_some_and(|(before, newest)| newest.0.saturating_sub(before.0) < self.micros)
    }

    /// Returns the spectrum of the window, or why there can be none.
    pub fn spectrum(&mut self) -> Result<Spectrum, Flaw> {
        if self.has_overflowed() {
            return Err(Flaw::TooMany);
        }
        let micros = self.micros as f64;
        let spectrum = Spectrum::of(self.samples.make_contiguous())?;
        if spectrum.seconds() * 1e6 < LEAST_COVERAGE * micros {
            return Err(Flaw::Missing);
        }
        Ok(spectrum)
    }
}
