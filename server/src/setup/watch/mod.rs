//! Reads the bench file again when it is saved, and saves viewers' changes to it.

#[cfg(test)]
mod tests;
mod writers;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::{Setup, file};
use crate::base::keys::ConfigError;
use crate::model::config::{Changes, edit};
use writers::Writers;

/// How often the file is looked at unasked: a network share or a swapped folder sends no event.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// How long a file may be missing, empty or held open before that is an error and not a save.
const PATIENCE: Duration = Duration::from_secs(5);

type Reading = Result<String, ConfigError>;
type Callback = dyn Fn(Result<Setup, ConfigError>) + Send + Sync;

/// Watches a bench file until it is dropped.
pub struct Watcher(Arc<Watched>);

struct Watched {
    path: PathBuf,
    writers: Writers,
    on_change: Box<Callback>,
    /// What `on_change` last heard of. The lock keeps reloads and edits in order.
    reported: Mutex<Reading>,
}

impl Watcher {
    /// Calls `on_change`, on another thread, whenever the whole file at `path` has become something
    /// other than `loaded`.
    pub fn start(
        path: &Path,
        loaded: &str,
        on_change: impl Fn(Result<Setup, ConfigError>) + Send + Sync + 'static,
    ) -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let watched = Arc::new(Watched {
            path: path.to_owned(),
            writers: Writers::new(path, wake),
            on_change: Box::new(on_change),
            reported: Mutex::new(Ok(loaded.to_owned())),
        });
        let weak = Arc::downgrade(&watched);
        if !is_special(path) {
            thread::spawn(move || keep_looking(&weak, &woken));
        }
        Self(watched)
    }

    /// Changes a channel's keys in the file, and reports the result as a reload before it returns.
    /// The file stays as it was if it, or the change, is not valid.
    pub fn edit(&self, channel: &str, changes: &Changes) -> Result<(), ConfigError> {
        let Watched {
            path, on_change, ..
        } = &*self.0;
        if is_special(path) {
            return Err(ConfigError::new(
                path,
                "it is a pipe or a device: use a real file",
            ));
        }
        let mut reported = self.0.reported.lock();
        // The first look may catch the end of the last save, such as that of the edit before.
        let look = || self.0.whole_text(&reported);
        let text = look().or_else(|_| look())??;
        let edited = edit::apply(
            &Setup::parse_with_font(&text, path)?.bench,
            channel,
            changes,
        )?;
        let setup = Setup::parse_with_font(&edited, path).map_err(ConfigError::without_place)?;
        if edited != text {
            file::save(path, &edited)?;
        }
        *reported = Ok(edited);
        on_change(Ok(setup));
        Ok(())
    }
}

/// Whether it is a pipe or a device, which can be neither read again nor replaced.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// What changes when a file is written, replaced or linked elsewhere.
fn stamp(path: &Path) -> Option<(PathBuf, u64, SystemTime)> {
    let target = fs::canonicalize(path).ok()?;
    let metadata = fs::metadata(&target).ok()?;
    Some((target, metadata.len(), metadata.modified().ok()?))
}

fn keep_looking(watched: &Weak<Watched>, woken: &Receiver<()>) {
    let mut settled_stamp = None;
    let mut unsettled_since = None;
    loop {
        let wait = woken.recv_timeout(LOOK_EVERY);
        let Some(watched) = watched.upgrade() else {
            return;
        };
        let stamp = Some(stamp(&watched.path));
        if wait == Err(RecvTimeoutError::Timeout) && stamp == settled_stamp {
            continue;
        }
        watched.writers.follow();
        let since = *unsettled_since.get_or_insert_with(Instant::now);
        if watched.reload(since.elapsed() >= PATIENCE) {
            (settled_stamp, unsettled_since) = (stamp, None);
        } else {
            settled_stamp = None;
        }
    }
}

impl Watched {
    /// What reading the file gives. The outer error is a file that may be in the middle of a save.
    fn whole_text(&self, reported: &Reading) -> Result<Reading, ConfigError> {
        let before = (file::read(&self.path), self.writers.changes());
        // Long enough for the events of a write that the first reading caught to arrive.
        thread::sleep(self.writers.settling_time());
        let after = (file::read(&self.path), self.writers.changes());
        let error = |message| Err(ConfigError::new(&self.path, message));
        match &after.0 {
            _ if before != after || self.writers.is_open() => {
                error("the file is still being written: close it, or save it again")
            }
            Ok(text) if text.trim().is_empty() && after.0 != *reported => {
                error("the file is empty: write a line, if only a comment")
            }
            Err(missing) if !self.path.exists() => Err(missing.clone()),
            _ => Ok(after.0),
        }
    }

    /// Reports the file if it is whole and new, and returns whether it was whole.
    fn reload(&self, is_overdue: bool) -> bool {
        let mut reported = self.reported.lock();
        if reported.is_ok() && file::read(&self.path) == *reported {
            return true;
        }
        let whole = self.whole_text(&reported);
        let is_whole = whole.is_ok();
        let reading = whole.flatten();
        if (is_whole || is_overdue) && reading != *reported {
            reported.clone_from(&reading);
            (self.on_change)(reading.and_then(|text| Setup::parse_with_font(&text, &self.path)));
        }
        is_whole
    }
}
