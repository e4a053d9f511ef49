//! The records of one batch, kept until their times are known. Its buffers are used again and again.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use crate::base::clock::Moment;
use crate::decode::{Reading, Sample, Stamp};

#[derive(Default)]
pub struct Held {
    pub(super) records: Vec<Record>,
    samples: Vec<Kept>,
    /// Each sample's name, followed by its unit.
    text: String,
    /// The stamp of the record that has not ended.
    stamp: Option<Stamp>,
    series: Vec<u64>,
}

pub(super) struct Record {
    samples: Range<usize>,
    /// Stands for its first channel, which tells one sender's series apart.
    pub series: u64,
    pub stamp: Option<Stamp>,
    /// In microseconds on the daemon's clock, once it is placed.
    pub time: Option<f64>,
}

struct Kept {
    name: Range<usize>,
    unit_end: Option<usize>,
    reading: Reading,
}

impl Record {
    fn moment(&self) -> Option<Moment> {
        self.time.map(|time| Moment(time.round() as u64))
    }
}

impl Held {
    pub fn push(&mut self, sample: Sample<'_>) {
        let start = self.text.len();
        self.text.push_str(sample.name);
        let name = start..self.text.len();
        self.text.push_str(sample.unit.unwrap_or_default());
        self.samples.push(Kept {
            name,
            unit_end: sample.unit.map(|_| self.text.len()),
            reading: sample.reading,
        });
    }

    pub(super) fn stamp(&mut self, stamp: Stamp) {
        self.stamp = Some(stamp);
    }

    pub fn end_record(&mut self) {
        let start = self.records.last().map_or(0, |last| last.samples.end);
        let stamp = self.stamp.take();
        if let Some(first) = self.samples.get(start) {
            self.records.push(Record {
                samples: start..self.samples.len(),
                series: FixedState::default().hash_one(&self.text[first.name.clone()]),
                stamp,
                time: None,
            });
        }
    }

    /// Teleplot sends one channel's points and then the next's, while an expression needs them in
    /// step. Any other batch keeps its order, so that no channel's samples change places.
    pub(super) fn interleave_series(&mut self, arrival: Moment) {
        let moment = |record: &Record| record.moment().unwrap_or(arrival);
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
    pub fn iter(&self) -> impl Iterator<Item = (Option<Moment>, impl Iterator<Item = Sample<'_>>)> {
        self.records.iter().map(|record| {
            let kept = self.samples[record.samples.clone()].iter();
            let samples = kept.map(|kept| Sample {
                name: &self.text[kept.name.clone()],
                reading: kept.reading,
                unit: kept.unit_end.map(|end| &self.text[kept.name.end..end]),
            });
            (record.moment(), samples)
        })
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.samples.clear();
        self.text.clear();
    }
}
