//! A moving mean, RMS, minimum or maximum over a time window, in fixed space and amortized constant
//! time.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Samples within this fraction of the window share a bucket, and expire together.
const PARTS: usize = 1024;
/// The capacity, with spares for a partial bucket at each end and one that `turn_over` starts
/// early.
const ENTRIES: usize = PARTS + 4;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Statistic {
    Mean,
    Rms,
    Min,
    Max,
}

/// A bucket of samples: the time of the last, their count, and their sum or extreme.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
struct Bucket(i64, f64, f64);

/// A two-stack queue. Nothing is ever subtracted, so a huge sample leaves no rounding error behind.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Window {
    statistic: Statistic,
    micros: i64,
    entries: VecDeque<Bucket>,
    /// The size of the front stack. Each of its buckets includes the later ones in that stack.
    older: usize,
    /// The total of the back stack, and when its last bucket began.
    newer: Option<(Bucket, i64)>,
}

impl Window {
    pub fn new(statistic: Statistic, length: Duration) -> Self {
        Self {
            statistic,
            micros: length.as_micros().try_into().unwrap_or(i64::MAX),
            entries: VecDeque::with_capacity(ENTRIES),
            older: 0,
            newer: None,
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        (self.older, self.newer) = (0, None);
    }

    /// Copies the contents of `other`. Its sizes are checked, because it may come from a file.
    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        self.entries.extend(other.entries.iter().take(ENTRIES));
        (self.older, self.newer) = (other.older.min(self.entries.len()), other.newer);
    }

    /// Whether `value` is a number that no sum can overflow with.
    pub fn takes(&self, value: f64) -> bool {
        match self.statistic {
            Statistic::Mean => value.abs() < 1e280,
            Statistic::Rms => value.abs() < 1e140,
            Statistic::Min | Statistic::Max => value.is_finite(),
        }
    }

    pub fn add(&mut self, time: i64, value: f64) {
        let start = time.saturating_sub(self.micros);
        while self.entries.front().is_some_and(|oldest| oldest.0 <= start) {
            if self.older == 0 {
                self.turn_over();
            }
            self.entries.pop_front();
            self.older -= 1;
        }
        let statistic = self.statistic;
        let figure = match statistic {
            Statistic::Rms => value * value,
            _ => value,
        };
        let entry = Bucket(time, 1.0, figure);
        let is_close = |began: &i64| time.saturating_sub(*began) <= self.micros / PARTS as i64;
        let began = self.newer.map(|(_, began)| began).filter(is_close);
        match self.entries.back_mut().filter(|_| began.is_some()) {
            Some(newest) => *newest = statistic.merge(entry, *newest),
            None => self.entries.push_back(entry),
        }
        let newer = self.newer.map(|(newer, _)| statistic.merge(entry, newer));
        self.newer = Some((newer.unwrap_or(entry), began.unwrap_or(time)));
    }

    fn turn_over(&mut self) {
        for index in (1..self.entries.len()).rev() {
            let (earlier, later) = (self.entries[index - 1], self.entries[index]);
            self.entries[index - 1] = self.statistic.merge(earlier, later);
        }
        (self.older, self.newer) = (self.entries.len(), None);
    }

    pub fn value(&self) -> f64 {
        let older = self.entries.front().filter(|_| self.older > 0).copied();
        let parts = older.into_iter().chain(self.newer.map(|(newer, _)| newer));
        let Some(Bucket(_, count, figure)) = parts.reduce(|a, b| self.statistic.merge(a, b)) else {
            return f64::NAN;
        };
        match self.statistic {
            Statistic::Mean => figure / count,
            Statistic::Rms => (figure / count).sqrt(),
            Statistic::Min | Statistic::Max => figure,
        }
    }
}

impl Statistic {
    /// Merges two buckets, keeping the time of `entry`.
    fn merge(self, entry: Bucket, other: Bucket) -> Bucket {
        let figure = match self {
            Self::Mean | Self::Rms => entry.2 + other.2,
            Self::Min => entry.2.min(other.2),
            Self::Max => entry.2.max(other.2),
        };
        Bucket(entry.0, entry.1 + other.1, figure)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn it_agrees_with_a_look_at_every_sample(
            samples in prop::collection::vec((1..400_i64, -99..99_i32), 1..200),
        ) {
            let length = Duration::from_secs(1);
            let mut windows = [Statistic::Mean, Statistic::Rms, Statistic::Min, Statistic::Max]
                .map(|statistic| Window::new(statistic, length));
            let (mut now, mut seen) = (0, Vec::new());
            for (millis, value) in samples {
                now += millis * 1000;
                seen.push((now, f64::from(value)));
                seen.retain(|sample| now - sample.0 < 1_000_000);
                windows.iter_mut().for_each(|window| window.add(now, value.into()));
                let (values, count) = (seen.iter().map(|sample| sample.1), seen.len() as f64);
                let expected = [
                    values.clone().sum::<f64>() / count,
                    (values.clone().map(|value| value * value).sum::<f64>() / count).sqrt(),
                    values.clone().fold(f64::MAX, f64::min),
                    values.fold(f64::MIN, f64::max),
                ];
                prop_assert_eq!(windows.each_ref().map(Window::value), expected);
            }
        }
    }

    #[test]
    fn a_flood_fits_in_its_room_and_a_spike_leaves_on_time() {
        let mut window = Window::new(Statistic::Max, Duration::from_millis(100));
        for time in 0..400_000 {
            window.add(time, f64::from(time == 150_000));
            assert!(window.entries.len() <= ENTRIES);
            if !(250_000..250_100).contains(&time) {
                assert_eq!(window.value() == 1.0, (150_000..250_000).contains(&time));
            }
        }
    }
}
