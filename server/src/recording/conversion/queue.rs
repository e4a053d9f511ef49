//! The files that wait for conversion, and the thread that converts them. It runs only while there are some.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::part::convert;
use crate::base::threads::spawn;
use crate::recording::files::{SegmentFiles, is_csv};
use crate::recording::format::FIRST_PARQUET_VERSION;

/// The pause after a failure, such as a full disk. It doubles with each further one.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

enum Job {
    /// Finds the files that an earlier process left unconverted.
    Search(PathBuf),
    Convert(PathBuf),
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    has_thread: bool,
    /// Whether the thread is waiting to try again after a failure.
    is_pausing: bool,
    searched: Option<PathBuf>,
}

/// Converts the closed sample files of one daemon. The process may end at any moment of it.
#[derive(Default)]
pub(in crate::recording) struct Converter {
    queue: Mutex<Queue>,
    /// Signalled when the thread ends or pauses.
    resting: Condvar,
}

impl Converter {
    /// Queues a sample file that will not be written again.
    pub fn add(self: &Arc<Self>, csv: PathBuf) {
        self.push(Job::Convert(csv));
    }

    /// Queues what a crash or a shutdown left in `folder`, unless that was the last folder to be searched.
    pub fn search(self: &Arc<Self>, folder: &Path) {
        let before = self.queue.lock().searched.replace(folder.to_owned());
        if before.as_deref() != Some(folder) {
            self.push(Job::Search(folder.to_owned()));
        }
    }

    /// Blocks until nothing more can be converted, for `timeout` at most.
    pub fn wait(&self, timeout: Duration) {
        let is_working = |queue: &mut Queue| queue.has_thread && !queue.is_pausing;
        let deadline = Instant::now() + timeout;
        self.resting
            .wait_while_until(&mut self.queue.lock(), is_working, deadline);
    }

    fn push(self: &Arc<Self>, job: Job) {
        let mut queue = self.queue.lock();
        queue.jobs.push_back(job);
        if !queue.has_thread {
            let own = self.clone();
            match spawn("converter", move || own.work()) {
                Ok(_) => queue.has_thread = true,
                Err(cause) => tracing::warn!("{cause}"),
            }
        }
    }

    fn work(&self) {
        let (mut queue, mut pause) = (self.queue.lock(), FIRST_PAUSE);
        while let Some(job) = queue.jobs.pop_front() {
            let csv = match job {
                Job::Convert(csv) => csv,
                Job::Search(folder) => {
                    let found = MutexGuard::unlocked(&mut queue, || left_in(&folder));
                    queue.jobs.extend(found.into_iter().map(Job::Convert));
                    continue;
                }
            };
            match MutexGuard::unlocked(&mut queue, || convert(&csv)) {
                Ok(()) => pause = FIRST_PAUSE,
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    tracing::warn!("{} stays a CSV file: {error}", csv.display());
                }
                Err(error) => {
                    if pause == FIRST_PAUSE {
                        tracing::warn!("cannot convert {} to Parquet yet: {error}", csv.display());
                    }
                    queue.jobs.push_back(Job::Convert(csv));
                    queue.is_pausing = true;
                    self.resting.notify_all();
                    MutexGuard::unlocked(&mut queue, || std::thread::sleep(pause));
                    (queue.is_pausing, pause) = (false, LONGEST_PAUSE.min(2 * pause));
                }
            }
        }
        queue.has_thread = false;
        self.resting.notify_all();
    }
}

/// Returns the CSV files of the segments that nobody is recording, apart from those of earlier releases.
fn left_in(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    // The files are listed before the lock is tested, so none of them can be opened afterwards.
    for (segment, mut parts) in SegmentFiles::all_in(folder).unwrap_or_default() {
        parts.retain(|(_, path)| is_csv(path));
        let is_convertible = || {
            segment
                .header()
                .is_some_and(|it| it.version >= FIRST_PARQUET_VERSION)
        };
        if !parts.is_empty() && is_convertible() && !segment.is_locked() {
            found.extend(parts.into_iter().map(|(_, path)| path));
        }
    }
    found
}
