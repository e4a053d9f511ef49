//! Collects the values that a bench computes from a log, packed into bytes that can wait in a file.

use std::path::PathBuf;
use std::sync::Arc;

use super::columns::Columns;
use crate::base::clock::Moment;
use crate::model::bench::{BenchView, Observer, SteadyStretch};
use crate::model::config::ValueInfo;

/// Each item begins with a tag of two bytes. One below these is the number of a track, and is followed by a value.
pub(super) const MAX_TRACKS: usize = TIME as usize;
const TIME: u16 = u16::MAX - 2;
const SECTION: u16 = u16::MAX - 1;
const END_OF_RECORD: u16 = u16::MAX;

pub(super) enum Item {
    /// A value of a [track](super::columns::Track), or NaN for a fault.
    Value(usize, f64),
    /// The time of the following values.
    Time(Moment),
    /// The next of [`Collector::sections`] begins.
    Section,
    EndOfRecord,
}

/// Unpacks bytes that were taken from [`Collector::packed`].
pub(super) fn items(mut packed: &[u8]) -> impl Iterator<Item = Item> {
    std::iter::from_fn(move || {
        let (tag, word);
        (tag, packed) = packed.split_first_chunk()?;
        match u16::from_le_bytes(*tag) {
            SECTION => Some(Item::Section),
            END_OF_RECORD => Some(Item::EndOfRecord),
            tag => {
                (word, packed) = packed.split_first_chunk()?;
                Some(match tag {
                    TIME => Item::Time(Moment(u64::from_le_bytes(*word))),
                    track => Item::Value(track.into(), f64::from_le_bytes(*word)),
                })
            }
        }
    })
}

#[derive(Default)]
pub(super) struct Collector {
    pub columns: Columns,
    pub packed: Vec<u8>,
    /// The number of values.
    pub count: u64,
    /// The start and the file of each section of the log.
    pub sections: Vec<(Moment, PathBuf)>,
    /// The most microseconds by which a value's time was behind those before it.
    pub lateness: u64,
    time: Moment,
    latest: Moment,
    is_in_record: bool,
}

impl Collector {
    /// Notes the start and the file of the section that the following values come from.
    pub fn set_section(&mut self, section: (Moment, PathBuf)) {
        if self.sections.last() != Some(&section) {
            self.sections.push(section);
            self.packed.extend(SECTION.to_le_bytes());
        }
    }

    #[inline]
    pub fn end_record(&mut self) {
        if std::mem::take(&mut self.is_in_record) {
            self.packed.extend(END_OF_RECORD.to_le_bytes());
        }
    }

    #[inline]
    fn set_time(&mut self, now: Moment) {
        if now != self.time {
            (self.time, self.latest) = (now, self.latest.max(now));
            self.lateness = self.lateness.max(self.latest.0 - now.0);
            self.push(TIME, now.0.to_le_bytes());
        }
    }

    #[inline]
    fn push(&mut self, tag: u16, word: [u8; 8]) {
        let mut item = [0; 10];
        item[..2].copy_from_slice(&tag.to_le_bytes());
        item[2..].copy_from_slice(&word);
        self.packed.extend_from_slice(&item);
    }
}

impl Observer for Collector {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.set_time(now);
        let track = self.columns.track_of(channel);
        self.push(track as u16, value.unwrap_or(f64::NAN).to_le_bytes());
        (self.count, self.is_in_record) = (self.count + 1, true);
    }

    fn takes_steady_stretches(&self) -> bool {
        true
    }

    fn steady_stretch(&mut self, stretch: &SteadyStretch) {
        // For each channel, its track once that is known, and how many of its values are packed.
        let mut places = vec![(None, 0); stretch.channels.len()];
        for record in stretch.records() {
            for &id in record {
                let (own, (track, next)) =
                    (&stretch.channels[id as usize], &mut places[id as usize]);
                let track = *track.get_or_insert_with(|| self.columns.track_of(&own.name) as u16);
                self.set_time(own.times[*next]);
                self.push(track, own.values[*next].to_le_bytes());
                (*next, self.is_in_record) = (*next + 1, true);
            }
            self.end_record();
        }
        self.count += stretch.order.len() as u64;
    }

    fn value_info(&mut self, _: Moment, channel: &Arc<str>, info: ValueInfo<'_>) {
        self.columns.describe(channel, info);
    }

    fn record_ended(&mut self, _: Moment, _: &BenchView<'_>) {
        self.end_record();
    }
}
