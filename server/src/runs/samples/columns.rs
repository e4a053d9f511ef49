//! Reduces a track to the exact extremes of each column of a plot.

use std::ops::Range;

use anyhow::Result;

use super::file::RunSamples;
use super::index::{Totals, Track};
use crate::history::{Micros, Point};

/// Its values are as stored, and so need [`Track::in_unit`].
pub(crate) struct TrackPlot {
    pub columns: Vec<Totals>,
    /// The samples themselves, if there are no more than columns.
    pub samples: Option<Vec<Point>>,
    /// The nearest sample on each side of the range, to which the line runs.
    pub before: Option<Point>,
    pub after: Option<Point>,
}

impl TrackPlot {
    pub fn totals(&self) -> Totals {
        self.columns
            .iter()
            .copied()
            .fold(Totals::EMPTY, Totals::merged)
    }
}

impl RunSamples {
    /// Plots `range`, which must not be empty, in `count` columns.
    pub fn plot(&self, track: &Track, range: &Range<Micros>, count: usize) -> Result<TrackPlot> {
        let (span, width) = (u128::from(range.end.abs_diff(range.start)), count as u128);
        let column_of = |time: Micros| {
            let passed = u128::from(time.abs_diff(range.start));
            range
                .contains(&time)
                .then(|| (passed * width / span) as usize)
        };
        let end_of = |column: usize| {
            let passed = ((column as u128 + 1) * span).div_ceil(width);
            range.start.saturating_add_unsigned(passed as u64)
        };
        let chunks = &track.chunks;
        let first = chunks.partition_point(|chunk| chunk.last.0 < range.start);
        let end = first + chunks[first..].partition_point(|chunk| chunk.first.0 < range.end);
        let mut plot = TrackPlot {
            columns: vec![Totals::EMPTY; count],
            samples: Some(Vec::new()),
            before: chunks[..first].last().map(|chunk| chunk.last),
            after: chunks.get(end).map(|chunk| chunk.first),
        };
        for entry in &chunks[first..end] {
            let column = column_of(entry.first.0).filter(|&it| Some(it) == column_of(entry.last.0));
            let is_dense = plot.samples.is_none() || entry.samples as usize > count;
            if let Some(column) = column.filter(|_| is_dense) {
                plot.columns[column] = plot.columns[column].merged(entry.totals);
                plot.samples = None;
                continue;
            }
            let chunk = self.chunk(entry)?;
            let point = |index: usize| Some((*chunk.times.get(index)?, chunk.values[index]));
            let count_before = |end: Micros| chunk.times.partition_point(|&time| time < end);
            let (mut from, to) = (count_before(range.start), count_before(range.end));
            plot.before = from.checked_sub(1).and_then(point).or(plot.before);
            plot.after = point(to).or(plot.after);
            plot.samples
                .take_if(|samples| samples.len() + to.saturating_sub(from) > count);
            if let Some(samples) = &mut plot.samples {
                samples.extend((from..to).filter_map(point));
            }
            while from < to
                && let Some(column) = column_of(chunk.times[from])
            {
                let next = count_before(end_of(column)).max(from + 1);
                let totals = Totals::of(&chunk.values[from..next]);
                plot.columns[column] = plot.columns[column].merged(totals);
                from = next;
            }
        }
        Ok(plot)
    }
}
