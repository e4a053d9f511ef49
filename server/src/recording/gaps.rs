//! Sums missing data by cause, both while a recording is written and while one is read.

use std::collections::BTreeMap;

use super::format::{Gap, GapCause};
use crate::base::clock::timestamp;

/// For each cause of missing data, the count and the first and last time, in microseconds since 1970.
#[derive(Debug, Default)]
pub(crate) struct Gaps(BTreeMap<GapCause, (u64, i64, i64)>);

impl Gaps {
    pub fn add(&mut self, cause: GapCause, count: u64, from: i64, to: i64) {
        if count > 0 {
            let sum = self.0.entry(cause).or_insert((0, from, to));
            *sum = (sum.0.saturating_add(count), sum.1.min(from), sum.2.max(to));
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (cause, (count, from, to)) in other.0 {
            self.add(cause, count, from, to);
        }
    }

    pub fn count(&self, cause: GapCause) -> u64 {
        self.0.get(&cause).map_or(0, |sum| sum.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Gap> {
        self.0.iter().map(|(&cause, &(count, from, to))| Gap {
            cause,
            count,
            from: timestamp(from),
            to: timestamp(to),
        })
    }
}
