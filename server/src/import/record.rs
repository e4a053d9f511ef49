//! The samples of one record, for a log that is not read row by row.

use std::ops::Range;
use std::sync::Arc;

use crate::decode::Hints;
use crate::decode::{Reading, Sample};

struct Entry {
    name: Range<usize>,
    unit: Option<Range<usize>>,
    reading: Reading,
    hints: Option<Arc<Hints>>,
}

#[derive(Default)]
pub(super) struct Record {
    /// The names and units.
    text: String,
    entries: Vec<Entry>,
}

impl Record {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.entries.clear();
    }

    pub fn push(&mut self, sample: Sample<'_>, hints: Option<&Arc<Hints>>) {
        let mut keep = |text: &str| {
            self.text.push_str(text);
            self.text.len() - text.len()..self.text.len()
        };
        self.entries.push(Entry {
            name: keep(sample.name),
            unit: sample.unit.map(keep),
            reading: sample.reading,
            hints: hints.cloned(),
        });
    }

    pub fn samples(&self) -> impl Iterator<Item = (Sample<'_>, Option<&Arc<Hints>>)> {
        self.entries.iter().map(|entry| {
            let sample = Sample {
                name: &self.text[entry.name.clone()],
                reading: entry.reading,
                unit: entry.unit.clone().map(|unit| &self.text[unit]),
            };
            (sample, entry.hints.as_ref())
        })
    }
}
