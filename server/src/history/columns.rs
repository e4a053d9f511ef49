//! Min/max downsampling: divides a time range into equal columns, each with exactly the lowest and highest of its
//! samples.
//!
//! A summary that lies within one column is used as it is. One that crosses a column's edge is opened only if it
//! could change a column, so the work depends on the number of columns and not on the length of the range.

use std::ops::Range;

use anyhow::Result;

use super::chunk::Chunk;
use super::series::{Micros, Point};
use super::summary::{Intervals, Summary};
use super::view::{ChannelView, Contents};
use crate::model::bench::Extent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Column {
    /// The lowest value. It and `high` are infinite if the column has none.
    pub low: f64,
    pub high: f64,
    pub has_fault: bool,
    /// Whether only the extremes of some of its samples were kept.
    pub is_thinned: bool,
}

impl Column {
    pub(super) const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        has_fault: false,
        is_thinned: false,
    };

    pub fn extent(&self) -> Option<Extent> {
        let (low, high) = (self.low, self.high);
        (low <= high).then_some(Extent { low, high })
    }

    /// Extends the column to include `low` and `high`, which must not be NaN.
    fn widen(&mut self, low: f64, high: f64) {
        self.low = if low < self.low { low } else { self.low };
        self.high = if high > self.high { high } else { self.high };
    }

    /// Returns whether nothing in `summary` could change the column.
    fn covers(&self, summary: &Summary) -> bool {
        self.low <= summary.low.1
            && self.high >= summary.high.1
            && (self.has_fault || summary.fault.is_none())
            && (self.is_thinned || !summary.is_thinned)
    }
}

pub(crate) struct Columns {
    range: Range<Micros>,
    pub columns: Vec<Column>,
    /// The number of values in the range, without faults.
    pub count: u64,
    sum: f64,
    pub(super) intervals: Intervals,
}

impl Columns {
    pub(super) fn empty(range: &Range<Micros>, count: usize) -> Self {
        Self {
            range: range.clone(),
            columns: vec![Column::EMPTY; count],
            count: 0,
            sum: 0.0,
            intervals: Intervals::default(),
        }
    }

    /// Adds the columns of a track over the same range. `convert` changes the unit of its values.
    pub(super) fn merge(&mut self, other: Self, convert: impl Fn(f64) -> f64) {
        for (own, other) in self.columns.iter_mut().zip(&other.columns) {
            if let Some(Extent { low, high }) = other.extent() {
                own.widen(convert(low), convert(high));
            }
            own.has_fault |= other.has_fault;
            own.is_thinned |= other.is_thinned;
        }
        let mean = other.sum / other.count.max(1) as f64;
        self.sum += match convert(mean) {
            same if same == mean => other.sum,
            converted => converted * other.count as f64,
        };
        self.count += other.count;
        self.intervals.merge(other.intervals);
    }

    /// Computes `count` columns over `range`. The range must not be empty, nor the count 0.
    pub(super) fn of(view: &ChannelView<'_>, range: &Range<Micros>, count: usize) -> Result<Self> {
        let mut result = Self::empty(range, count);
        result.add_samples(&view.recent.clone().into(), view.recent_interval);
        let mut across = Vec::new();
        result.add_summaries(&view.roots, &mut across);
        // Higher levels go first, since what they add makes it likelier that a chunk need not be read.
        while let Some(level) = across.iter().map(|summary| summary.level).max() {
            let now: Vec<_> = across.extract_if(.., |it| it.level == level).collect();
            for summary in now {
                if result.is_covered(&summary) {
                    result.add_totals(&summary);
                    continue;
                }
                match view.contents(&summary)? {
                    Contents::Members(members) => result.add_summaries(&members, &mut across),
                    Contents::Samples(chunk) => result.add_contents(&summary, &chunk),
                    Contents::Deleted => {
                        // The samples were deleted, so the summary's extremes stand in for them.
                        let interval = summary.interval.max(Some(summary.last - summary.first));
                        result.add_contents(
                            &Summary {
                                interval,
                                ..summary
                            },
                            &summary.extremes().into(),
                        );
                    }
                }
            }
        }
        Ok(result)
    }

    pub fn mean(&self) -> Option<f64> {
        Some(self.sum / self.count as f64).filter(|mean| mean.is_finite())
    }

    fn span(&self) -> u128 {
        self.range.end.abs_diff(self.range.start).into()
    }

    fn index(&self, time: Micros) -> Option<usize> {
        let passed = u128::from(time.abs_diff(self.range.start));
        let index = || (passed * self.columns.len() as u128 / self.span()) as usize;
        self.range.contains(&time).then(index)
    }

    /// Returns the first time after column `index`.
    fn end_of(&self, index: usize) -> Micros {
        let passed = ((index as u128 + 1) * self.span()).div_ceil(self.columns.len() as u128);
        self.range.start.saturating_add_unsigned(passed as u64)
    }

    fn add_summaries(&mut self, summaries: &[Summary], across: &mut Vec<Summary>) {
        for summary in summaries {
            match (self.index(summary.first), self.index(summary.last)) {
                (Some(first), Some(last)) if first == last => {
                    let column = &mut self.columns[first];
                    column.widen(summary.low.1, summary.high.1);
                    column.has_fault |= summary.fault.is_some();
                    column.is_thinned |= summary.is_thinned;
                    self.add_totals(summary);
                }
                _ if summary.overlaps(&self.range) => {
                    if summary.count > 0 {
                        self.add_point(summary.low);
                        self.add_point(summary.high);
                    }
                    across.push(*summary);
                }
                _ => {}
            }
        }
    }

    fn is_covered(&self, summary: &Summary) -> bool {
        let ends = self.index(summary.first).zip(self.index(summary.last));
        let touched = ends.map(|(first, last)| &self.columns[first..=last]);
        touched.is_some_and(|touched| touched.iter().all(|column| column.covers(summary)))
    }

    fn add_totals(&mut self, summary: &Summary) {
        self.count += summary.count;
        self.sum += summary.sum;
        self.intervals.add_summary(summary);
    }

    fn add_point(&mut self, (time, value): Point) {
        if let Some(index) = self.index(time) {
            self.columns[index].widen(value, value);
        }
    }

    /// Adds the samples of `summary`, or what is left of them.
    fn add_contents(&mut self, summary: &Summary, chunk: &Chunk) {
        if self.range.contains(&summary.first) && self.range.contains(&summary.last) {
            self.add_extremes(chunk);
            self.add_totals(summary);
        } else {
            self.add_samples(chunk, summary.interval);
        }
    }

    fn add_samples(&mut self, chunk: &Chunk, interval: Option<Micros>) {
        let (times, within) = (&chunk.times, chunk.times.within(&self.range));
        if !within.is_empty() {
            self.intervals
                .add(interval, times.at(within.end - 1) - times.at(within.start));
        }
        let (count, sum) = chunk.values.totals(within);
        self.count += count;
        self.sum += sum;
        self.add_extremes(chunk);
    }

    fn add_extremes(&mut self, chunk: &Chunk) {
        let (times, mut left) = (&chunk.times, chunk.times.within(&self.range));
        let mut shares = Vec::new();
        while !left.is_empty()
            && let Some(index) = self.index(times.at(left.start))
        {
            let past = times.count_before(self.end_of(index)).max(left.start + 1);
            shares.push((index, left.start..past));
            left.start = past;
        }
        chunk
            .values
            .extremes(shares, |index, (low, high), has_fault| {
                self.columns[index].widen(low, high);
                self.columns[index].has_fault |= has_fault;
            });
        for &(from, to) in &chunk.thinned {
            let (from, to) = (from.max(self.range.start), to.min(self.range.end - 1));
            if let (Some(first), Some(last)) = (self.index(from), self.index(to)) {
                for column in &mut self.columns[first..=last] {
                    column.is_thinned = true;
                }
            }
        }
    }
}
