//! A consistent snapshot of one track's history, which combines the file and the write buffer.

use std::ops::Range;

use anyhow::Result;

use super::chunk::Chunk;
use super::disk::DbReader;
use super::recent::ChannelBuffer;
use super::series::{Micros, Point, Series};
use super::summary::{Intervals, Summary};

/// All the samples from the start of a range until `end`.
pub(crate) struct Page {
    pub series: Series,
    pub end: Micros,
}

impl Page {
    /// Drops the samples from `end` on.
    pub fn end_at(&mut self, end: Micros) {
        if end < self.end {
            self.end = end;
            self.series = self.series.slice(0..self.series.count_before(end));
        }
    }
}

/// The data below a summary.
pub(super) enum Contents {
    Members(Vec<Summary>),
    Samples(Chunk),
    /// It was deleted to keep the file within its size, or it is damaged.
    Deleted,
}

#[derive(Default)]
pub(super) struct ChannelView<'a> {
    pub reader: Option<&'a DbReader>,
    pub roots: Vec<Summary>,
    /// The buffered samples in the requested range, and one on each side of it.
    pub recent: Series,
    pub recent_interval: Option<Micros>,
}

impl ChannelView<'_> {
    /// Creates a view of the samples that `track` has buffered in and around `range`.
    pub fn of(track: Option<&ChannelBuffer>, range: &Range<Micros>) -> Self {
        let mut view = Self::default();
        for part in track.iter().flat_map(|track| track.parts()) {
            let part = part.series();
            let within = part.within(range);
            let around = within.start.saturating_sub(1)..part.len().min(within.end + 1);
            view.recent.append(&part, around);
            view.recent_interval = view.recent_interval.or_else(|| part.interval());
        }
        view.recent.sort();
        view
    }

    pub fn contents(&self, summary: &Summary) -> Result<Contents> {
        let contents = match (self.reader, summary.level) {
            (None, _) => None,
            (Some(reader), 0) => reader.chunk(summary.id)?.map(Contents::Samples),
            (Some(reader), _) => reader.group(summary.id)?.map(Contents::Members),
        };
        Ok(contents.unwrap_or(Contents::Deleted))
    }

    /// Walks the summary tree depth first, oldest or newest first, and calls `take` with the samples of each summary
    /// that is `wanted`.
    fn walk<T>(
        &self,
        is_backward: bool,
        state: &mut T,
        wanted: impl Fn(&T, &Summary) -> bool,
        take: impl Fn(&mut T, &Series, Option<Micros>),
    ) -> Result<()> {
        // Samples that share a time may lie partly in a chunk and partly in memory.
        let take_recent = |state: &mut T| take(state, &self.recent, self.recent_interval);
        if is_backward {
            take_recent(state);
        }
        let in_turn = |mut summaries: Vec<Summary>| {
            if !is_backward {
                summaries.reverse();
            }
            summaries
        };
        let mut stack = in_turn(self.roots.clone());
        while let Some(summary) = stack.pop() {
            if wanted(state, &summary) {
                match self.contents(&summary)? {
                    Contents::Members(members) => stack.extend(in_turn(members)),
                    Contents::Samples(chunk) => take(state, &chunk.into(), summary.interval),
                    Contents::Deleted => take(state, &summary.extremes(), summary.interval),
                }
            }
        }
        if !is_backward {
            take_recent(state);
        }
        Ok(())
    }

    /// Returns the samples from the start of `range`. The page ends soon after it has `enough`.
    pub fn page(&self, range: &Range<Micros>, enough: usize) -> Result<Page> {
        let mut page = Page {
            series: Series::default(),
            end: range.end,
        };
        let wanted = |page: &Page, summary: &Summary| summary.overlaps(&(range.start..page.end));
        self.walk(false, &mut page, wanted, |page, more, _| {
            let series = &mut page.series;
            series.append(more, more.within(&(range.start..page.end)));
            series.sort();
            if let Some(&time) = series.times.get(enough) {
                page.end = time + 1;
                *series = series.slice(0..series.count_before(page.end));
            }
        })?;
        Ok(page)
    }

    /// Returns the last sample before `time`, and adds the interval around it to `intervals`.
    pub fn before(&self, time: Micros, intervals: &mut Intervals) -> Result<Option<Point>> {
        let mut best: Option<(Point, Option<Micros>)> = None;
        self.walk(
            true,
            &mut best,
            |best, summary| {
                summary.first < time && best.is_none_or(|(best, _)| summary.last > best.0)
            },
            |best, series, interval| {
                let index = series.count_before(time).checked_sub(1);
                let point = index.and_then(|index| series.point(index));
                if let Some(point) =
                    point.filter(|point| best.is_none_or(|(best, _)| point.0 > best.0))
                {
                    *best = Some((point, interval));
                }
            },
        )?;
        intervals.add(best.and_then(|(_, interval)| interval), 1);
        Ok(best.map(|(point, _)| point))
    }

    /// Returns the first sample at `time` or later.
    pub fn after(&self, time: Micros) -> Result<Option<Point>> {
        Ok(self.page(&(time..Micros::MAX), 0)?.series.point(0))
    }
}
