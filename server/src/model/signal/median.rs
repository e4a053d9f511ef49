//! The exact median of a moving window, in logarithmic time for each sample.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{SampleWindow, TimedValue};

/// A value as a whole number of the same order, and the sample's number, which tells equal values apart.
type Key = (i64, u64);

/// Maps the bits of a float to a whole number of the same order, and back.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn key(value: f64, number: u64) -> Key {
    (flip(value.to_bits().cast_signed()), number)
}

fn value(key: &Key) -> f64 {
    f64::from_bits(flip(key.0).cast_unsigned())
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct MovingMedian {
    window: SampleWindow,
    #[serde(skip)]
    halves: Halves,
}

/// The lower and the upper half of the values. The lower has the middle one of an odd count.
#[derive(Clone, Debug, Default, PartialEq)]
struct Halves {
    lower: BTreeSet<Key>,
    upper: BTreeSet<Key>,
    added: u64,
    removed: u64,
}

impl Halves {
    fn remove_oldest(&mut self, value: f64) {
        let key = key(value, self.removed);
        self.removed += 1;
        if !self.lower.remove(&key) {
            self.upper.remove(&key);
        }
    }

    fn insert(&mut self, value: f64) {
        let key = key(value, self.added);
        self.added += 1;
        match self.upper.first() {
            Some(first) if key > *first => self.upper.insert(key),
            _ => self.lower.insert(key),
        };
        while self.lower.len() > self.upper.len() + 1 {
            self.upper.extend(self.lower.pop_last());
        }
        while self.lower.len() < self.upper.len() {
            self.lower.extend(self.upper.pop_first());
        }
    }
}

impl MovingMedian {
    pub fn new(length: Duration) -> Self {
        Self {
            window: SampleWindow::new(length),
            halves: Halves::default(),
        }
    }

    pub fn clear(&mut self) {
        self.window.clear();
        self.halves = Halves::default();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        other
            .window
            .with_earlier()
            .for_each(|sample| self.add(sample));
    }

    pub fn add(&mut self, sample: TimedValue) {
        self.window
            .add(sample, |left| self.halves.remove_oldest(left));
        self.halves.insert(sample.1);
    }

    /// Returns about the memory that its samples take, in the window and in trees that are half full.
    pub fn bytes(&self) -> usize {
        3 * self.window.bytes()
    }

    /// Whether its window has more samples than it can hold.
    pub fn has_overflowed(&self) -> bool {
        self.window.has_overflowed()
    }

    /// Returns the median. It is NaN if there is no sample, or more than a window can hold.
    pub fn value(&self) -> f64 {
        let Halves { lower, upper, .. } = &self.halves;
        match (lower.last(), upper.first()) {
            _ if self.has_overflowed() => f64::NAN,
            (Some(low), Some(high)) if lower.len() == upper.len() => {
                value(low).midpoint(value(high))
            }
            (low, _) => low.map_or(f64::NAN, value),
        }
    }
}
