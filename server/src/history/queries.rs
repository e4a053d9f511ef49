//! The queries of a history. Each of them may block on the disk.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::History;
use super::channel::Listed;
use super::columns::Columns;
use super::disk::{DbReader, is_damage};
use super::notes::Note;
use super::recent::ChannelBuffer;
use super::series::{Micros, Point, Series};
use super::view::{ChannelView, Page};

/// A silence is a gap if it is longer than this many usual intervals, and longer than [`LEAST_GAP`].
const GAP_INTERVALS: Micros = 5;
const LEAST_GAP: Micros = 100_000;
const GAP_WHILE_UNKNOWN: Micros = 10_000_000;

/// The data needed to draw one channel over a range.
pub(crate) struct Plot {
    pub columns: Columns,
    /// The nearest samples outside the range.
    pub before: Option<Point>,
    pub after: Option<Point>,
    /// A longer silence is a gap.
    pub gap: Micros,
    /// The raw samples, if there are no more than two for each column.
    pub samples: Option<Series>,
}

impl History {
    /// Returns a channel's extremes in `count` equal parts of `range`, which must not be empty.
    pub fn columns(&self, name: &str, range: &Range<Micros>, count: usize) -> Result<Columns> {
        self.view(name, range, |view| Columns::of(view, range, count))
    }

    /// Returns [`Self::columns`] together with the neighbouring samples, the gap length, and the raw samples if they
    /// are few.
    pub fn plot(&self, name: &str, range: &Range<Micros>, count: usize) -> Result<Plot> {
        self.view(name, range, |view| {
            let mut columns = Columns::of(view, range, count)?;
            let (before, most) = (view.before(range.start, &mut columns.intervals)?, 2 * count);
            let page = (columns.count <= most as u64).then(|| view.page(range, most));
            let samples = page.transpose()?.map(|page| page.series);
            let interval = columns.intervals.usual().or(view.recent_interval);
            let gap =
                interval.map(|interval| interval.saturating_mul(GAP_INTERVALS).max(LEAST_GAP));
            Ok(Plot {
                columns,
                before,
                after: view.after(range.end)?,
                gap: gap.unwrap_or(GAP_WHILE_UNKNOWN),
                samples: samples.filter(|series| series.len() <= most),
            })
        })
    }

    /// Returns a channel's samples from the start of `range`: all of them, or a few more than `enough`.
    pub fn page(&self, name: &str, range: &Range<Micros>, enough: usize) -> Result<Page> {
        self.view(name, range, |view| view.page(range, enough))
    }

    /// Returns the channels that have a history, sorted by name, or only the one called `name`.
    pub fn channels(&self, name: Option<&str>) -> Result<Vec<Listed>> {
        let recent = self.recent_channels(name);
        let stored = self.read(|reader| reader.channels(name))?;
        let stored = stored.into_iter().flatten();
        let mut all: BTreeMap<_, _> = stored
            .map(|channel| (channel.name.clone(), channel))
            .collect();
        for mut channel in recent {
            if let Some(stored) = all.get(&channel.name) {
                (channel.first, channel.last) = (
                    channel.first.min(stored.first),
                    channel.last.max(stored.last),
                );
            }
            all.insert(channel.name.clone(), channel);
        }
        Ok(all.into_values().collect())
    }

    /// Like [`Self::channels`], but looks only at the write buffer.
    pub(super) fn recent_channels(&self, name: Option<&str>) -> Vec<Listed> {
        let recent = self.recent.lock();
        match name {
            Some(name) => Vec::from_iter(recent.track(name).and_then(ChannelBuffer::listing)),
            None => recent.tracks().filter_map(ChannelBuffer::listing).collect(),
        }
    }

    /// Returns the violation periods, or else the events, that overlap `range`, oldest first. If there are more than
    /// `at_most` it keeps the most severe, and also returns `true`.
    pub fn notes(
        &self,
        is_period: bool,
        range: &Range<Micros>,
        at_most: usize,
    ) -> Result<(Vec<Note>, bool)> {
        let recent = self.recent.lock();
        let (all, id) = (recent.notes.iter(), recent.written_id);
        let fits = |note: &&Note| note.is_period() == is_period && note.overlaps(range);
        let mut notes: Vec<_> = all.chain(&recent.standing).filter(fits).cloned().collect();
        drop(recent);
        let stored = self.read(|reader| reader.notes(is_period, range, id, at_most + 1))?;
        notes.splice(..0, stored.into_iter().flatten());
        let is_cut = notes.len() > at_most;
        if is_cut {
            notes.sort_by_key(|note| Reverse((note.weight(), note.to)));
            notes.truncate(at_most);
        }
        notes.sort_by_key(|note| note.from);
        Ok((notes, is_cut))
    }

    fn view<T>(
        &self,
        name: &str,
        range: &Range<Micros>,
        look: impl Fn(&ChannelView<'_>) -> Result<T>,
    ) -> Result<T> {
        let recent = self.recent.lock();
        let (view, id) = (
            ChannelView::of(recent.track(name), range),
            recent.written_id,
        );
        drop(recent);
        // A range that starts within the write buffer needs no disk, unless an earlier run's clock was ahead.
        let earlier = view
            .recent
            .times
            .first()
            .filter(|&&time| time < range.start);
        if earlier.is_some_and(|&time| time > self.earlier_runs_end) {
            return look(&view);
        }
        let stored = self.read(|reader| {
            let _one_state = reader.hold()?;
            look(&ChannelView {
                reader: Some(reader),
                roots: reader.roots(name, id)?,
                recent: view.recent.clone(),
                recent_interval: view.recent_interval,
            })
        })?;
        stored.map_or_else(|| look(&view), Ok)
    }

    /// Runs `work` on a free reader. Returns `None` if there is no file, or if it proves damaged and is about to be
    /// set aside.
    fn read<T>(&self, work: impl FnOnce(&DbReader) -> Result<T>) -> Result<Option<T>> {
        let [first, second] = &self.readers;
        let reader = first.try_lock().unwrap_or_else(|| second.lock());
        match reader.as_ref().map(work).transpose() {
            Err(error) if is_damage(&error) => {
                *self.damage.lock() = Some(error);
                self.work_is_due.notify_all();
                Ok(None)
            }
            other => other,
        }
    }
}
