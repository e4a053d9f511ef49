//! A range in equal columns, each with exactly the lowest and highest of its samples.
//!
//! A summary that lies in one column is used as it is. One that lies across an edge is opened only
//! if it could change a column, so the work is bounded by the columns and not by the range.

use std::ops::Range;

use anyhow::Result;

use super::series::{Micros, Point, Series};
use super::summary::{Paces, Summary};
use super::view::{Contents, View};
use crate::model::bench::Extent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Column {
    /// Infinite without a value.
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

    /// No value here is NaN.
    fn widen(&mut self, low: f64, high: f64) {
        self.low = if low < self.low { low } else { self.low };
        self.high = if high > self.high { high } else { self.high };
    }

    /// Whether nothing in `summary` could change it.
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
    /// The values in the range. Faults do not count.
    pub count: u64,
    sum: f64,
    pub(super) paces: Paces,
}

impl Columns {
    /// `range` is not empty, and `count` not 0.
    pub(super) fn of(view: &View<'_>, range: &Range<Micros>, count: usize) -> Result<Self> {
        let mut own = Self {
            range: range.clone(),
            columns: vec![Column::EMPTY; count],
            count: 0,
            sum: 0.0,
            paces: Paces::default(),
        };
        own.add_samples(&view.recent, view.recent_pace);
        let mut across = Vec::new();
        own.add_summaries(&view.roots, &mut across);
        // Groups go first, since all that they add makes it likelier that a chunk can stay shut.
        while let Some(level) = across.iter().map(|summary| summary.level).max() {
            let now: Vec<_> = across.extract_if(.., |own| own.level == level).collect();
            for summary in now {
                if own.is_covered(&summary) {
                    own.add_totals(&summary);
                    continue;
                }
                match view.contents(&summary)? {
                    Contents::Members(members) => own.add_summaries(&members, &mut across),
                    Contents::Samples(series) => own.add_samples(&series, summary.pace),
                    Contents::Gone => own.add_remains(&summary),
                }
            }
        }
        Ok(own)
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

    /// The first time that is past a column.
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
        self.paces.add_summary(summary);
    }

    fn add_point(&mut self, (time, value): Point) {
        if let Some(index) = self.index(time) {
            self.columns[index].widen(value, value);
        }
    }

    /// Adds a summary whose contents have gone. Its extremes are then all the samples there are.
    fn add_remains(&mut self, summary: &Summary) {
        let (count, sum) = (self.count, self.sum);
        let pace = summary.pace.max(Some(summary.last - summary.first));
        self.add_samples(&summary.extremes(), pace);
        if self.range.contains(&summary.first) && self.range.contains(&summary.last) {
            (self.count, self.sum) = (count + summary.count, sum + summary.sum);
        }
    }

    fn add_samples(&mut self, series: &Series, pace: Option<Micros>) {
        let within = series.within(&self.range);
        let (mut times, mut values) = (&series.times[within.clone()], &series.values[within]);
        if let (Some(first), Some(last)) = (times.first(), times.last()) {
            self.paces.add(pace, last - first);
        }
        while let Some(index) = times.first().and_then(|&time| self.index(time)) {
            let end = self.end_of(index);
            let count = times.partition_point(|&time| time < end).max(1);
            self.add_values(index, &values[..count]);
            (times, values) = (&times[count..], &values[count..]);
        }
        for &(from, to) in &series.thinned {
            let (from, to) = (from.max(self.range.start), to.min(self.range.end - 1));
            if let (Some(first), Some(last)) = (self.index(from), self.index(to)) {
                for column in &mut self.columns[first..=last] {
                    column.is_thinned = true;
                }
            }
        }
    }

    fn add_values(&mut self, index: usize, values: &[f64]) {
        // Apart, so that the processor can work on them together. A comparison passes over NaN.
        const LANES: usize = 4;
        let (mut lows, mut highs) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        let mut sums = [0.0; LANES];
        let mut add = |values: &[f64]| {
            for (lane, &value) in (0..LANES).zip(values) {
                let (low, high) = (lows[lane], highs[lane]);
                lows[lane] = if value < low { value } else { low };
                highs[lane] = if value > high { value } else { high };
                sums[lane] += value;
            }
        };
        let (whole, rest) = values.as_chunks::<LANES>();
        whole.iter().for_each(|values| add(values));
        add(rest);
        let column = &mut self.columns[index];
        for (low, high) in lows.into_iter().zip(highs) {
            column.widen(low, high);
        }
        let (mut count, mut sum) = (values.len(), sums.iter().sum::<f64>());
        if sum.is_nan() {
            let good = values.iter().filter(|value| !value.is_nan());
            (count, sum) = (good.clone().count(), good.sum());
        }
        column.has_fault |= count < values.len();
        self.count += count as u64;
        self.sum += sum;
    }
}
