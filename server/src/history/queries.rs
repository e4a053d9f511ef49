//! The queries of a history. Each of them may block on the disk.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::History;
use super::channel::{Listed, Unit};
use super::columns::Columns;
use super::disk::{DbReader, is_damage};
use super::notes::Note;
use super::quantity::Quantity;
use super::recent::ChannelBuffer;
use super::series::{Micros, Point, Series};
use super::view::{ChannelView, Page};
use crate::model::config::Limits;
use crate::model::signal::longest_silence;

/// The longest silence that is no gap, while the usual interval is unknown.
const GAP_WHILE_UNKNOWN: Micros = 10_000_000;
/// The most changes of limits that one query reads from the file.
const MAX_LIMIT_CHANGES: usize = 2000;

/// The data needed to draw one quantity over a range.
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

/// What is missing from a range of one quantity.
pub(crate) struct Omissions {
    /// Whether only the extremes of some samples are left, because they were thinned, deleted or damaged.
    pub is_partial: bool,
    /// Whether damage to the file hides some samples.
    pub has_damage: bool,
}

impl History {
    /// Returns the quantities of the channel `name`. The first is in its `present` unit.
    pub fn quantities(&self, name: &str, present: Unit) -> Result<Vec<Quantity>> {
        Ok(Quantity::group(
            name,
            &self.tracks(Some(name))?,
            Some(present),
        ))
    }

    /// Returns the extremes in `count` equal parts of `range`, which must not be empty.
    pub fn columns(
        &self,
        quantity: &Quantity,
        range: &Range<Micros>,
        count: usize,
    ) -> Result<Columns> {
        let mut all = Columns::empty(range, count);
        for unit in &quantity.tracks {
            let own = self.view(&quantity.name, unit, range, |view| {
                Columns::of(view, range, count)
            })?;
            all.merge(own, quantity.converter(unit));
        }
        Ok(all)
    }

    /// Returns [`Self::columns`] together with the neighbouring samples, the gap length, and the raw samples if they
    /// are few.
    pub fn plot(&self, quantity: &Quantity, range: &Range<Micros>, count: usize) -> Result<Plot> {
        let mut columns = Columns::empty(range, count);
        let (mut before, mut after, mut recent_interval) = (Vec::new(), Vec::new(), None);
        for unit in &quantity.tracks {
            let (own, earlier, later, interval) =
                self.view(&quantity.name, unit, range, |view| {
                    let mut own = Columns::of(view, range, count)?;
                    let earlier = view.before(range.start, &mut own.intervals)?;
                    Ok((own, earlier, view.after(range.end)?, view.recent_interval))
                })?;
            let converter = quantity.converter(unit);
            let convert = |(time, value): Point| (time, converter(value));
            columns.merge(own, &converter);
            before.extend(earlier.map(convert));
            after.extend(later.map(convert));
            recent_interval = interval.or(recent_interval);
        }
        let most = 2 * count;
        let page = (columns.count <= most as u64).then(|| self.page(quantity, range, most));
        let samples = page.transpose()?.map(|page| page.series);
        let interval = columns.intervals.usual().or(recent_interval);
        Ok(Plot {
            columns,
            before: before.into_iter().max_by_key(|point| point.0),
            after: after.into_iter().min_by_key(|point| point.0),
            gap: interval.map_or(GAP_WHILE_UNKNOWN, longest_silence),
            samples: samples.filter(|series| series.len() <= most),
        })
    }

    /// Returns the last sample in `range` minus the first, unless one of them is a fault.
    pub fn change(&self, quantity: &Quantity, range: &Range<Micros>) -> Result<Option<f64>> {
        let first = self.page(quantity, range, 0)?.series.point(0);
        let last = self.plot(quantity, &(range.end..range.end + 1), 1)?.before;
        let change = first.zip(last).map(|(first, last)| last.1 - first.1);
        Ok(change.filter(|change| change.is_finite()))
    }

    /// Returns the samples from the start of `range`: all of them, or a few more than `enough`.
    pub fn page(&self, quantity: &Quantity, range: &Range<Micros>, enough: usize) -> Result<Page> {
        let mut all = Page {
            series: Series::default(),
            end: range.end,
        };
        for unit in &quantity.tracks {
            let range = range.start..all.end;
            let mut own = self.view(&quantity.name, unit, &range, |view| {
                view.page(&range, enough)
            })?;
            if *unit != quantity.unit {
                let convert = quantity.converter(unit);
                for value in &mut own.series.values {
                    *value = convert(*value);
                }
            }
            all.end_at(own.end);
            all.series.append(&own.series, 0..own.series.len());
            all.series.sort();
        }
        Ok(all)
    }

    /// Finds whether samples are missing from `range`. It checks every chunk there.
    pub fn omissions(&self, quantity: &Quantity, range: &Range<Micros>) -> Result<Omissions> {
        let recent = self.recent.lock();
        let mut is_partial = quantity.tracks.iter().any(|unit| {
            let view = ChannelView::of(recent.track(&quantity.name, unit), range);
            !view.recent.thinned.is_empty()
        });
        let (id, mut has_file) = (recent.written_id, false);
        drop(recent);
        let has_lost_rows = self.read(|reader| {
            has_file = true;
            let _one_state = reader.hold()?;
            let mut stack = Vec::new();
            for unit in &quantity.tracks {
                stack.extend(reader.roots(&quantity.name, unit, id)?);
            }
            while let Some(summary) = stack.pop() {
                match summary.level {
                    _ if !summary.overlaps(range) => {}
                    0 => is_partial |= !reader.has_chunk(summary.id)? || summary.is_thinned,
                    _ => match reader.group(summary.id)? {
                        Some(members) => stack.extend(members),
                        None => is_partial = true,
                    },
                }
            }
            Ok(reader.has_lost_rows())
        })?;
        Ok(Omissions {
            is_partial,
            // A file that gives no answer is damaged as a whole.
            has_damage: has_lost_rows.unwrap_or(has_file),
        })
    }

    /// Returns the limits of `quantity` in `range`, each with the time from which they held.
    pub fn limits(
        &self,
        quantity: &Quantity,
        range: &Range<Micros>,
    ) -> Result<Vec<(Micros, Limits)>> {
        let recent = self.recent.lock();
        let own = recent
            .limits
            .iter()
            .filter(|change| change.name == quantity.name);
        let buffered = Vec::from_iter(own.cloned());
        drop(recent);
        let stored = self.read(|reader| reader.limits(&quantity.name, range, MAX_LIMIT_CHANGES))?;
        let mut all: Vec<(Micros, Limits)> = Vec::new();
        for change in stored.into_iter().flatten().chain(buffered) {
            let (time, limits) = (
                change.time.max(range.start),
                change.limits_in(&quantity.unit),
            );
            all.truncate(all.partition_point(|earlier| earlier.0 < time));
            if time < range.end && all.last().map_or_else(Limits::default, |last| last.1) != limits
            {
                all.push((time, limits));
            }
        }
        Ok(all)
    }

    /// Returns all tracks, sorted by name, or only those of the channel `name`.
    pub fn tracks(&self, name: Option<&str>) -> Result<Vec<Listed>> {
        let recent = self.recent.lock();
        let buffered: Vec<_> = match name {
            Some(name) => recent
                .tracks_of(name)
                .filter_map(ChannelBuffer::listing)
                .collect(),
            None => recent.tracks().filter_map(ChannelBuffer::listing).collect(),
        };
        drop(recent);
        let stored = self.read(|reader| reader.tracks(name))?;
        let all = stored.into_iter().flatten().chain(buffered);
        Ok(merge_by(all, |track| {
            (track.name.clone(), track.description.unit.clone())
        }))
    }

    /// Like [`Self::tracks`], with one entry for each channel. It has the label and unit of the newest track.
    pub fn channels(&self, name: Option<&str>) -> Result<Vec<Listed>> {
        let mut tracks = self.tracks(name)?;
        tracks.sort_by_key(|track| track.last);
        Ok(merge_by(tracks, |track| track.name.clone()))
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
        unit: &Unit,
        range: &Range<Micros>,
        look: impl Fn(&ChannelView<'_>) -> Result<T>,
    ) -> Result<T> {
        let recent = self.recent.lock();
        let view = ChannelView::of(recent.track(name, unit), range);
        let (id, earlier_clocks_end) = (recent.written_id, recent.earlier_clocks_end);
        drop(recent);
        // A range that starts within the write buffer needs no disk, unless the clock was once ahead.
        let earlier = view
            .recent
            .times
            .first()
            .filter(|&&time| time < range.start);
        if earlier.is_some_and(|&time| time > earlier_clocks_end) {
            return look(&view);
        }
        let stored = self.read(|reader| {
            let _one_state = reader.hold()?;
            look(&ChannelView {
                reader: Some(reader),
                roots: reader.roots(name, unit, id)?,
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
        let outcome = reader.as_ref().map(work).transpose();
        for id in reader.iter().flat_map(DbReader::take_lost_rows) {
            if self.lost_rows.lock().insert(id) {
                tracing::warn!("row {id} of the history is damaged, and what it held is left out");
            }
        }
        match outcome {
            Err(error) if is_damage(&error) => {
                *self.damage.lock() = Some(error);
                self.work_is_due.notify_all();
                Ok(None)
            }
            other => other,
        }
    }
}

/// Merges the entries that share a `key`, and sorts them by it. Each keeps the description of its last entry.
fn merge_by<K: Ord>(
    entries: impl IntoIterator<Item = Listed>,
    key: impl Fn(&Listed) -> K,
) -> Vec<Listed> {
    let mut all: BTreeMap<K, Listed> = BTreeMap::new();
    for mut entry in entries {
        let key = key(&entry);
        if let Some(other) = all.get(&key) {
            (entry.first, entry.last) = (entry.first.min(other.first), entry.last.max(other.last));
        }
        all.insert(key, entry);
    }
    all.into_values().collect()
}
