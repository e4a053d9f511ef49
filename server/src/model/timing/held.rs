//! Buffers the records of one batch until their times are known. The buffers are reused, so that
//! steady input does not allocate.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::base::clock::Moment;
use crate::decode::{Reading, Sample, Stamp};

#[derive(Default)]
pub struct Held {
    pub(super) records: Vec<HeldRecord>,
    samples: Vec<StoredSample>,
    /// Each sample's name, followed by its unit.
    text: String,
    /// The samples before this index are all stored by name, and not by channel index.
    named_until: usize,
    /// The stamp and the series of the record that has not ended.
    stamp: Option<Stamp>,
    open_series: Option<u64>,
    series: Vec<u64>,
}

pub(super) struct HeldRecord {
    samples: Range<usize>,
    /// A hash of its first channel's name, which distinguishes the series of one sender.
    pub series: u64,
    pub stamp: Option<Stamp>,
    /// In microseconds on the daemon's clock, once it is placed.
    pub time: Option<f64>,
}

#[derive(Clone, Copy)]
struct StoredSample {
    channel: Channel,
    reading: Reading,
    has_unit: bool,
}

#[derive(Clone, Copy)]
enum Channel {
    Known(usize),
    /// Where its name starts in the text, and where that and its unit end.
    Named([u32; 3]),
}

pub enum HeldSample<'a> {
    /// A channel's id, and whether the sample came in that channel's unit or without one.
    Known(usize, Reading, bool),
    Named(Sample<'a>),
}

/// Returns the series key of records that begin with the channel `name`.
pub fn series_of(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

impl HeldRecord {
    fn moment(&self) -> Option<Moment> {
        self.time
            .map(|time| Moment((time + 0.5).max(0.0) as i64 as u64))
    }
}

impl Held {
    pub fn push(&mut self, sample: Sample<'_>) {
        let channel = self.write(sample.name, sample.unit);
        self.open_series
            .get_or_insert_with(|| series_of(sample.name));
        self.keep(channel, sample.reading, sample.unit.is_some());
    }

    /// Keeps a [`HeldSample::Known`] of a channel whose name has `series`.
    #[inline(always)]
    pub fn push_known(&mut self, series: u64, id: usize, reading: Reading, has_unit: bool) {
        self.open_series.get_or_insert(series);
        self.keep(Channel::Known(id), reading, has_unit);
    }

    #[inline(always)]
    fn keep(&mut self, channel: Channel, reading: Reading, has_unit: bool) {
        self.samples.push(StoredSample {
            channel,
            reading,
            has_unit,
        });
    }

    fn write(&mut self, name: &str, unit: Option<&str>) -> Channel {
        Channel::Named(["", name, unit.unwrap_or_default()].map(|part| {
            self.text.push_str(part);
            self.text.len() as u32
        }))
    }

    pub fn has_names(&self) -> bool {
        !self.text.is_empty()
    }

    /// Replaces every channel index so far by the name and the unit that `describe` returns for it.
    pub fn name_all<'a>(&mut self, describe: impl Fn(usize) -> (&'a str, Option<&'a str>)) {
        let count = self.samples.len();
        for index in std::mem::replace(&mut self.named_until, count)..count {
            if let Channel::Known(id) = self.samples[index].channel {
                let (name, unit) = describe(id);
                self.samples[index].channel = self.write(name, unit);
            }
        }
    }

    pub(super) fn stamp(&mut self, stamp: Stamp) {
        self.stamp = Some(stamp);
    }

    #[inline]
    pub fn end_record(&mut self) {
        let start = self.records.last().map_or(0, |last| last.samples.end);
        let stamp = self.stamp.take();
        if let Some(series) = self.open_series.take() {
            self.records.push(HeldRecord {
                samples: start..self.samples.len(),
                series,
                stamp,
                time: None,
            });
        }
    }

    /// Sorts the records by time if the batch has one series after another, as Teleplot sends them,
    /// since expressions need their inputs interleaved. Any other batch keeps its order, so that a
    /// channel's samples are never reordered.
    pub(super) fn interleave_series(&mut self, arrival: Moment) {
        let moment = |record: &HeldRecord| record.moment().unwrap_or(arrival);
        if self.records.is_sorted_by_key(moment) {
            return;
        }
        let mut runs = self.records.chunk_by(|a, b| a.series == b.series);
        self.series.clear();
        self.series.extend(runs.clone().map(|run| run[0].series));
        self.series.sort_unstable();
        if self.series.is_sorted_by(|a, b| a < b) && runs.all(|run| run.is_sorted_by_key(moment)) {
            self.records
                .sort_unstable_by_key(|record| (moment(record), record.samples.start));
        }
    }

    /// Each record's own time, if it has one, and its samples.
    #[inline]
    pub fn iter(
        &self,
    ) -> impl Iterator<Item = (Option<Moment>, impl Iterator<Item = HeldSample<'_>>)> {
        self.records.iter().map(|record| {
            let kept = self.samples[record.samples.clone()].iter();
            (record.moment(), kept.map(|kept| self.sample(kept)))
        })
    }

    #[inline(always)]
    fn sample(&self, kept: &StoredSample) -> HeldSample<'_> {
        match kept.channel {
            Channel::Known(id) => HeldSample::Known(id, kept.reading, kept.has_unit),
            Channel::Named(ends) => {
                let [start, name_end, unit_end] = ends.map(|end| end as usize);
                HeldSample::Named(Sample {
                    name: &self.text[start..name_end],
                    reading: kept.reading,
                    unit: kept.has_unit.then(|| &self.text[name_end..unit_end]),
                })
            }
        }
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.samples.clear();
        self.text.clear();
        self.named_until = 0;
    }
}
