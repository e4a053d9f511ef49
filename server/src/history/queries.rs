//! What can be asked of a history. All of it may wait for the disk.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::History;
use super::columns::Columns;
use super::disk::{Reader, is_damage};
use super::notes::Note;
use super::series::{Micros, Point, Series};
use super::view::{Listed, Page, View};

/// Two samples are neighbours unless this many intervals lie between them, and at least a hiccup.
const GAP_INTERVALS: Micros = 5;
const LEAST_GAP: Micros = 100_000;
const GAP_WHILE_UNKNOWN: Micros = 10_000_000;

/// All that it takes to draw one channel over a range.
pub(crate) struct Plot {
    pub columns: Columns,
    /// The nearest samples outside the range.
    pub before: Option<Point>,
    pub after: Option<Point>,
    /// A longer silence is a gap.
    pub gap: Micros,
    /// Its samples, if there are no more than two for each column.
    pub samples: Option<Series>,
}

impl History {
    /// A channel's extremes in `count` equal parts of `range`, which is not empty.
    pub fn columns(&self, name: &str, range: &Range<Micros>, count: usize) -> Result<Columns> {
        self.view(name, range, |view| Columns::of(view, range, count))
    }

    /// [`Self::columns`], with what lies around and in them.
    pub fn plot(&self, name: &str, range: &Range<Micros>, count: usize) -> Result<Plot> {
        self.view(name, range, |view| {
            let mut columns = Columns::of(view, range, count)?;
            let (before, most) = (view.before(range.start, &mut columns.paces)?, 2 * count);
            let page = (columns.count <= most as u64).then(|| view.page(range, most));
            let samples = page.transpose()?.map(|page| page.series);
            let pace = columns.paces.usual().or(view.recent_pace);
            let gap = pace.map(|pace| pace.saturating_mul(GAP_INTERVALS).max(LEAST_GAP));
            Ok(Plot {
                columns,
                before,
                after: view.after(range.end)?,
                gap: gap.unwrap_or(GAP_WHILE_UNKNOWN),
                samples: samples.filter(|series| series.len() <= most),
            })
        })
    }

    /// A channel's samples from the start of `range`: all, or a few more than `enough`.
    pub fn page(&self, name: &str, range: &Range<Micros>, enough: usize) -> Result<Page> {
        self.view(name, range, |view| view.page(range, enough))
    }

    /// The channels that have a history, by name; or only the one with `name`.
    pub fn channels(&self, name: Option<&str>) -> Result<Vec<Listed>> {
        let recent = self.recent_channels(name);
        let stored = self.read(|reader| reader.channels(name))?;
        let stored = stored.into_iter().flatten();
        let mut all: BTreeMap<_, _> = stored.map(|own| (own.name.clone(), own)).collect();
        for mut own in recent {
            if let Some(stored) = all.get(&own.name) {
                (own.first, own.last) = (own.first.min(stored.first), own.last.max(stored.last));
            }
            all.insert(own.name.clone(), own);
        }
        Ok(all.into_values().collect())
    }

    /// [`Self::channels`], of what is in memory alone.
    pub(super) fn recent_channels(&self, name: Option<&str>) -> Vec<Listed> {
        let recent = self.recent.lock();
        match name {
            Some(name) => Vec::from_iter(recent.track(name).and_then(Listed::of)),
            None => recent.tracks().filter_map(Listed::of).collect(),
        }
    }

    /// The stretches, or else the events, that overlap `range`, oldest first; and whether there
    /// were more than `at_most`, of which the worst are given.
    pub fn notes(
        &self,
        is_stretch: bool,
        range: &Range<Micros>,
        at_most: usize,
    ) -> Result<(Vec<Note>, bool)> {
        let recent = self.recent.lock();
        let (all, id) = (recent.notes.iter(), recent.written_id);
        let fits = |note: &&Note| note.is_stretch() == is_stretch && note.overlaps(range);
        let mut notes: Vec<_> = all.chain(&recent.standing).filter(fits).cloned().collect();
        drop(recent);
        let stored = self.read(|reader| reader.notes(is_stretch, range, id, at_most + 1))?;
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
        look: impl Fn(&View<'_>) -> Result<T>,
    ) -> Result<T> {
        let recent = self.recent.lock();
        let (view, id) = (View::of(recent.track(name), range), recent.written_id);
        drop(recent);
        // Whoever follows the present needs no disk, unless an earlier run's clock was ahead.
        let earlier = view.recent.times.first().filter(|&&own| own < range.start);
        if earlier.is_some_and(|&time| time > self.earlier_runs_end) {
            return look(&view);
        }
        let stored = self.read(|reader| {
            let _one_state = reader.hold()?;
            look(&View {
                reader: Some(reader),
                roots: reader.roots(name, id)?,
                recent: view.recent.clone(),
                recent_pace: view.recent_pace,
            })
        })?;
        stored.map_or_else(|| look(&view), Ok)
    }

    /// Gives nothing if there is no file, or it proves damaged and is about to be set aside.
    fn read<T>(&self, work: impl FnOnce(&Reader) -> Result<T>) -> Result<Option<T>> {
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
