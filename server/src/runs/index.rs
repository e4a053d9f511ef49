//! Which runs a folder holds. It is read again only when it has changed, and each file only once.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;

use super::{Outcome, Run};
use crate::recording::format::{Head, TakeFiles};

/// FAT keeps a folder's time to 2 s, so a change within that may not show.
const COARSEST_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Index {
    folder: PathBuf,
    /// The folder's time of change, if that was over when it was read.
    modified: Option<SystemTime>,
    heads: HashMap<String, Head>,
    /// The oldest first.
    runs: Vec<Run>,
}

impl Index {
    /// Has the folder read again, whatever its time says.
    pub fn doubt(&mut self) {
        self.modified = None;
    }

    pub fn refreshed(&mut self, folder: &Path) -> &mut [Run] {
        if self.folder != folder {
            *self = Self::default();
            folder.clone_into(&mut self.folder);
        }
        let modified = fs::metadata(folder).and_then(|it| it.modified()).ok();
        if modified.is_none() || modified != self.modified {
            let is_over = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > COARSEST_TIME);
            self.modified = modified.filter(is_over);
            self.read();
        }
        for run in &mut self.runs {
            // Another program may still have been recording it.
            if run
                .outcome
                .as_ref()
                .is_some_and(|it| !it.is_kept && !it.fits(run))
            {
                run.outcome = None;
            }
        }
        &mut self.runs
    }

    fn read(&mut self) {
        let mut heads = std::mem::take(&mut self.heads);
        let before = std::mem::take(&mut self.runs);
        for (take, _) in TakeFiles::all_in(&self.folder).unwrap_or_default() {
            let Some(head) = heads.remove(&take.stem).or_else(|| take.head()) else {
                continue;
            };
            self.heads.insert(take.stem.clone(), head.clone());
            match self.runs.last_mut() {
                Some(run) if head.resumed && run.name == head.name => run.sequels.push(take),
                _ => self.runs.push(Run {
                    name: head.name,
                    started: head.time,
                    first: take,
                    sequels: Vec::new(),
                    outcome: None,
                    is_recording: false,
                }),
            }
        }
        let known: HashMap<_, _> = before.iter().map(|run| (run.id(), run)).collect();
        for run in &mut self.runs {
            let same = known.get(run.id()).filter(|it| it.sequels == run.sequels);
            let known = same.and_then(|it| it.outcome.clone());
            run.outcome = known.or_else(|| Outcome::kept_for(run).map(Arc::new));
        }
    }

    /// Keeps the outcome of a run that has been judged.
    pub fn note(&mut self, judged: &Run) {
        let is_same = |run: &&mut Run| run.first == judged.first && run.sequels == judged.sequels;
        if let Some(run) = self.runs.iter_mut().rfind(is_same) {
            run.outcome.clone_from(&judged.outcome);
        }
    }
}
