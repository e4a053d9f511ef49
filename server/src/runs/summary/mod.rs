//! What many runs show together: the yields, the limits that fail most, and each measurement's spread.
//!
//! A unit is known by its name, so a run without a name counts only in `runs` and `failures`.

mod capability;
mod series;
mod yields;

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;
use ts_rs::TS;

pub(crate) use series::{MeasurementSummary, UnitSeries, first_runs, unit_series};

use super::results::Failure;
use super::run::RecordedRun;
use yields::Yields;

#[derive(Serialize, TS)]
pub(crate) struct Summary {
    runs: usize,
    unnamed: usize,
    /// The runs that have ended but are still being read, and so count in nothing else.
    pending: usize,
    #[serde(flatten)]
    yields: Yields,
    failures: Vec<FailureCount>,
    measurements: Vec<MeasurementSummary>,
}

#[derive(Serialize, TS)]
struct FailureCount {
    #[serde(flatten)]
    failure: Failure,
    /// The number of runs that broke this limit.
    count: usize,
}

impl Summary {
    /// Summarises `runs`, which are newest first.
    pub fn of(runs: Vec<RecordedRun>) -> Self {
        let (pending, runs): (Vec<_>, Vec<_>) = runs.into_iter().partition(RecordedRun::is_pending);
        let runs = &runs[..];
        let series = unit_series(&first_runs(runs));
        Self {
            runs: runs.len(),
            unnamed: runs.iter().filter(|run| run.unit().is_none()).count(),
            pending: pending.len(),
            yields: Yields::of(runs),
            failures: count_failures(runs),
            measurements: Vec::from_iter(series.iter().map(UnitSeries::summary)),
        }
    }
}

/// Counts each broken limit once for each run, the most frequent first.
fn count_failures(runs: &[RecordedRun]) -> Vec<FailureCount> {
    let mut counts = HashMap::<&Failure, usize>::default();
    let results = runs.iter().filter_map(RecordedRun::results);
    for failure in results.flat_map(|it| &it.failures) {
        *counts.entry(failure).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(failure, count)| (Reverse(count), failure));
    let counted = |(failure, count): (&Failure, usize)| FailureCount {
        failure: failure.clone(),
        count,
    };
    counts.into_iter().map(counted).collect()
}
