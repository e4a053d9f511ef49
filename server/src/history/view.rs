//! One channel's history as it is at one moment: on the disk and in memory together.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::chunk::Chunk;
use super::disk::Reader;
use super::recent::{Description, Track};
use super::series::{Micros, Point, Series};
use super::summary::{Paces, Summary};

/// A channel that has a history.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub name: Arc<str>,
    pub description: Description,
    pub first: Micros,
    pub last: Micros,
}

impl Listed {
    pub(super) fn of(track: &Track) -> Option<Self> {
        Some(Self {
            name: track.name.clone(),
            description: track.description.clone(),
            first: track.parts().next()?.ends()?.0,
            last: track.parts().last()?.ends()?.1,
        })
    }
}

/// All the samples from the start of a range until `end`.
pub(crate) struct Page {
    pub series: Series,
    pub end: Micros,
}

/// What a summary stands for.
pub(super) enum Contents {
    Members(Vec<Summary>),
    Samples(Chunk),
    /// They have made room.
    Gone,
}

#[derive(Default)]
pub(super) struct View<'a> {
    pub reader: Option<&'a Reader>,
    pub roots: Vec<Summary>,
    /// What is in memory of the range that was asked for, and the sample on each side of it.
    pub recent: Series,
    pub recent_pace: Option<Micros>,
}

impl View<'_> {
    /// What `track` has of `range`.
    pub fn of(track: Option<&Track>, range: &Range<Micros>) -> Self {
        let mut view = Self::default();
        for part in track.iter().flat_map(|track| track.parts()) {
            let part = part.series();
            let within = part.within(range);
            let around = within.start.saturating_sub(1)..part.len().min(within.end + 1);
            view.recent.append(&part, around);
            view.recent_pace = view.recent_pace.or_else(|| part.pace());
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
        Ok(contents.unwrap_or(Contents::Gone))
    }

    /// Goes down from the roots, oldest or newest first, to the samples of each summary that is `wanted`.
    fn walk<T>(
        &self,
        is_backward: bool,
        state: &mut T,
        wanted: impl Fn(&T, &Summary) -> bool,
        take: impl Fn(&mut T, &Series, Option<Micros>),
    ) -> Result<()> {
        // Samples that share a time may lie partly in a chunk and partly in memory.
        let take_recent = |state: &mut T| take(state, &self.recent, self.recent_pace);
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
                    Contents::Samples(chunk) => take(state, &chunk.into(), summary.pace),
                    Contents::Gone => take(state, &summary.extremes(), summary.pace),
                }
            }
        }
        if !is_backward {
            take_recent(state);
        }
        Ok(())
    }

    /// The samples from the start of `range`. The page ends soon after it has `enough`.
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

    /// The last sample before `time`. The pace around it goes to `paces`.
    pub fn before(&self, time: Micros, paces: &mut Paces) -> Result<Option<Point>> {
        let mut best: Option<(Point, Option<Micros>)> = None;
        self.walk(
            true,
            &mut best,
            |best, own| own.first < time && best.is_none_or(|(best, _)| own.last > best.0),
            |best, series, pace| {
                let index = series.count_before(time).checked_sub(1);
                let own = index.and_then(|index| series.point(index));
                if let Some(own) = own.filter(|own| best.is_none_or(|(best, _)| own.0 > best.0)) {
                    *best = Some((own, pace));
                }
            },
        )?;
        paces.add(best.and_then(|(_, pace)| pace), 1);
        Ok(best.map(|(point, _)| point))
    }

    /// The first sample at `time` or later.
    pub fn after(&self, time: Micros) -> Result<Option<Point>> {
        Ok(self.page(&(time..Micros::MAX), 0)?.series.point(0))
    }
}
