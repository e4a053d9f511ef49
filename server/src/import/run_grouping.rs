//! Tells which run each segment of a folder belongs to.

use foldhash::HashMap;

use crate::recording::files::{SegmentFiles, SegmentHeader};

/// Takes a folder's segments in order, and numbers their runs from 0.
#[derive(Default)]
pub(crate) struct RunGrouping {
    count: usize,
    last_name: Option<String>,
    by_run_id: HashMap<String, usize>,
}

impl RunGrouping {
    /// Returns the number of the run that `segment` begins or continues.
    pub fn add(&mut self, segment: &SegmentFiles, header: &SegmentHeader) -> usize {
        let continued = match &header.run {
            _ if !header.resumed => None,
            Some(id) => self.by_run_id.get(id).copied(),
            // An earlier release gave no ID, and resumed only the run before.
            None => (self.count.checked_sub(1)).filter(|_| self.last_name == header.name),
        };
        let number = continued.unwrap_or_else(|| self.begin_run(header.name.clone()));
        self.by_run_id
            .insert(header.run_id(segment).to_owned(), number);
        number
    }

    /// Counts a run, and returns its number. Call it directly for one whose header cannot be read.
    pub fn begin_run(&mut self, name: Option<String>) -> usize {
        (self.count, self.last_name) = (self.count + 1, name);
        self.count - 1
    }
}
