//! Caches the list of runs in a folder. The folder is rescanned only when it has changed, and each segment's
//! header is read once.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;

use super::run::RecordedRun;
use crate::recording::files::{SegmentFiles, SegmentHeader};

/// FAT stores a folder's modification time to 2 s, so a second change within that time may not show.
const COARSEST_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Index {
    folder: PathBuf,
    /// The folder's modification time at the last scan, if it was old enough to be trusted.
    modified: Option<SystemTime>,
    headers: HashMap<String, SegmentHeader>,
    /// The runs, oldest first.
    runs: Vec<RecordedRun>,
}

impl Index {
    /// Forces a rescan at the next refresh.
    pub fn invalidate(&mut self) {
        self.modified = None;
    }

    pub fn refreshed(&mut self, folder: &Path) -> &mut [RecordedRun] {
        if self.folder != folder {
            *self = Self::default();
            folder.clone_into(&mut self.folder);
        }
        let modified = fs::metadata(folder).and_then(|it| it.modified()).ok();
        if modified.is_none() || modified != self.modified {
            let is_settled =
                |time: &SystemTime| time.elapsed().is_ok_and(|age| age > COARSEST_TIME);
            self.modified = modified.filter(is_settled);
            self.read();
        }
        for run in &mut self.runs {
            // Drop a provisional outcome if the run has grown, as when another process is still recording
            // it.
            let cached = run.outcome.take();
            run.outcome = cached.filter(|it| it.is_saved || it.events_bytes == run.events_bytes());
        }
        &mut self.runs
    }

    fn read(&mut self) {
        let mut headers = std::mem::take(&mut self.headers);
        let before = std::mem::take(&mut self.runs);
        for (segment, _) in SegmentFiles::all_in(&self.folder).unwrap_or_default() {
            let Some(header) = headers.remove(&segment.stem).or_else(|| segment.header()) else {
                continue;
            };
            self.headers.insert(segment.stem.clone(), header.clone());
            match self.runs.last_mut() {
                Some(run) if header.resumed && run.name == header.name => {
                    run.later_segments.push(segment)
                }
                _ => self.runs.push(RecordedRun {
                    name: header.name,
                    started: header.time,
                    first: segment,
                    later_segments: Vec::new(),
                    outcome: None,
                    is_recording: false,
                }),
            }
        }
        let known: HashMap<_, _> = before.iter().map(|run| (run.id(), run)).collect();
        for run in &mut self.runs {
            let same = known
                .get(run.id())
                .filter(|it| it.later_segments == run.later_segments);
            let known = same.and_then(|it| it.outcome.clone());
            run.outcome = known.or_else(|| run.saved_outcome().map(Arc::new));
        }
    }

    /// Caches the outcome of a run that has been judged.
    pub fn set_outcome(&mut self, judged: &RecordedRun) {
        let is_same = |run: &&mut RecordedRun| {
            run.first == judged.first && run.later_segments == judged.later_segments
        };
        if let Some(run) = self.runs.iter_mut().rfind(is_same) {
            run.outcome.clone_from(&judged.outcome);
        }
    }
}
