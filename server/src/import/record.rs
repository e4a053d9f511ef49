//! An owned copy of one record's samples, for the readers that buffer records: port captures and sorted
//! tables.

use std::ops::Range;
use std::sync::Arc;

use crate::decode::Hints;
use crate::decode::{Reading, Sample};

struct OwnedSample {
    name: Range<usize>,
    unit: Option<Range<usize>>,
    reading: Reading,
    hints: Option<Arc<Hints>>,
}

#[derive(Default)]
pub(super) struct OwnedRecord {
    /// All names and units in one buffer, which the entries index.
    text: String,
    entries: Vec<OwnedSample>,
}

impl OwnedRecord {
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
        self.entries.push(OwnedSample {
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
