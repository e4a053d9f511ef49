//! Caches the list of runs in a folder. The folder is rescanned only when it has changed, and each segment's
//! header is read once.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;

use super::run::RecordedRun;
use crate::import::RunGrouping;
use crate::recording::files::{Parts, SegmentFiles, SegmentHeader};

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
    /// Each run's position in `runs`, by [`RecordedRun::id`].
    positions: HashMap<String, usize>,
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
        let mut grouping = RunGrouping::default();
        for (segment, parts) in SegmentFiles::all_in(&self.folder).unwrap_or_default() {
            let Some(header) = headers.remove(&segment.stem).or_else(|| segment.header()) else {
                if let Some(run) = run_without_header(segment, parts) {
                    grouping.begin_run(run.name.clone());
                    self.runs.push(run);
                }
                continue;
            };
            let position = grouping.add(&segment, &header);
            self.headers.insert(segment.stem.clone(), header.clone());
            match self.runs.get_mut(position) {
                Some(run) => run.segments.push((segment, parts)),
                None => self
                    .runs
                    .push(RecordedRun::beginning_with(header, segment, parts)),
            }
        }
        for run in &mut self.runs {
            let known = self
                .positions
                .get(run.id())
                .map(|&position| &before[position]);
            let same = known.filter(|known| known.segments == run.segments);
            let known = same.and_then(|it| it.outcome.clone());
            run.outcome = known.or_else(|| run.saved_outcome().map(Arc::new));
        }
        let ids = self.runs.iter().map(|run| run.id().to_owned());
        self.positions = ids.zip(0..).collect();
    }

    /// Caches the outcome of a run that has been judged.
    pub fn set_outcome(&mut self, judged: &RecordedRun) {
        let run = self
            .positions
            .get(judged.id())
            .map(|&position| &mut self.runs[position]);
        if let Some(run) = run.filter(|run| run.segments == judged.segments) {
            run.outcome.clone_from(&judged.outcome);
        }
    }
}

/// Makes a run of a segment whose first event cannot be read, so that damage hides no run. Returns `None` if nothing
/// was ever recorded in it, as when it is just being created.
fn run_without_header(segment: SegmentFiles, parts: Parts) -> Option<RecordedRun> {
    let has_parts = !parts.is_empty();
    let mut run = RecordedRun {
        name: None,
        started: segment.time_in_name().unwrap_or_default(),
        segments: vec![(segment, parts)],
        lacks_beginning: false,
        outcome: None,
        is_recording: false,
    };
    let saved = run.saved_outcome();
    let was_recorded = has_parts || saved.is_some() || run.events_bytes() > 0;
    run.name = saved.and_then(|outcome| outcome.name);
    was_recorded.then_some(run)
}
