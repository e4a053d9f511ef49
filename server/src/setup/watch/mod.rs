//! Reads the bench file again when it is saved, and saves viewers' changes to it.

#[cfg(test)]
mod tests;
#[cfg(target_os = "linux")]
mod writers;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Setup, file};
use crate::base::keys::ConfigError;
#[cfg(test)]
use crate::model::config::Config;

/// Reading is all that works for every link, editor and network share.
const READ_EVERY: Duration = Duration::from_millis(350);
/// How long a file must be left alone to count as whole, where its writer is known to have closed it.
const SETTLED_AFTER_CLOSING: Duration = Duration::from_millis(150);
const SETTLED: Duration = Duration::from_secs(1);
/// How long a file may be missing, empty or held open before that is an error and not a save.
const PATIENCE: Duration = Duration::from_secs(5);
/// How often an edit starts again because somebody else was saving the file.
const EDIT_TRIES: usize = 3;

type Reading = Result<String, ConfigError>;
type Callback = dyn Fn(Result<Setup, ConfigError>) + Send;

/// Watches a bench file until it is dropped. Its lock keeps reloads and edits in order.
pub struct Watcher(Arc<Mutex<Watched>>);

struct Watched {
    path: PathBuf,
    read: fn(&Path) -> Reading,
    #[cfg(target_os = "linux")]
    writers: writers::Writers,
    on_change: Box<Callback>,
    /// What `on_change` last heard of.
    reported: Reading,
}

impl Watcher {
    /// Calls `on_change`, on another thread, whenever the whole file at `path` has become something
    /// other than `loaded`.
    pub fn start(
        path: &Path,
        loaded: &str,
        on_change: impl Fn(Result<Setup, ConfigError>) + Send + 'static,
    ) -> Self {
        Self::reading_by(file::read, path, loaded, Box::new(on_change))
    }

    /// The same for the daemon's own file, which need not exist.
    pub fn start_own(
        path: &Path,
        loaded: &str,
        on_change: impl Fn(Result<Setup, ConfigError>) + Send + 'static,
    ) -> Self {
        Self::reading_by(file::read_own, path, loaded, Box::new(on_change))
    }

    fn reading_by(
        read: fn(&Path) -> Reading,
        path: &Path,
        loaded: &str,
        on_change: Box<Callback>,
    ) -> Self {
        let mut watched = Watched {
            path: path.to_owned(),
            read,
            #[cfg(target_os = "linux")]
            writers: writers::Writers::default(),
            on_change,
            reported: Ok(loaded.to_owned()),
        };
        // Writers are heard of from the first asking on.
        watched.is_open();
        let watched = Arc::new(Mutex::new(watched));
        let weak = Arc::downgrade(&watched);
        if !is_special(path) {
            thread::spawn(move || keep_reading(&weak));
        }
        Self(watched)
    }

    /// Saves the text that `change` makes of the file, and reports it as a reload before it returns.
    /// The file stays as it was if it, or the change, is not valid.
    #[cfg(test)]
    pub fn edit(&self, change: impl Fn(&Config) -> Reading) -> Result<(), ConfigError> {
        let path = self.0.lock().path.clone();
        let edited = self.rewrite(|text| change(&Setup::parse_with_font(text, &path)?.bench));
        edited.map(drop)
    }

    /// The same for a change to the text itself, which it gives as it was and as it is.
    pub fn rewrite(
        &self,
        change: impl Fn(&str) -> Reading,
    ) -> Result<(String, String), ConfigError> {
        let mut watched = self.0.lock();
        let (path, read) = (&watched.path.clone(), watched.read);
        let mut refusal = ConfigError::new(path, "it is a pipe or a device: use a real file");
        if is_special(path) {
            return Err(refusal);
        }
        for _ in 0..EDIT_TRIES {
            let text = match watched.whole_text() {
                Ok(reading) => reading?,
                Err(unsettled) => {
                    refusal = unsettled;
                    continue;
                }
            };
            let edited = change(&text)?;
            let setup =
                Setup::parse_with_font(&edited, path).map_err(ConfigError::without_place)?;
            let is_untouched =
                || watched.is_open() != Some(true) && read(path).as_ref() == Ok(&text);
            if edited == text || file::save_if(path, &edited, is_untouched)? {
                watched.reported = Ok(edited.clone());
                (watched.on_change)(Ok(setup));
                return Ok((text, edited));
            }
            refusal = ConfigError::new(path, "another program keeps saving the file: try again");
        }
        Err(refusal)
    }
}

/// Whether it is a pipe or a device, which can be neither read again nor replaced.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

fn keep_reading(watched: &Weak<Mutex<Watched>>) {
    let mut last_whole = Instant::now();
    loop {
        thread::sleep(READ_EVERY);
        let Some(watched) = watched.upgrade() else {
            return;
        };
        if watched.lock().reload(last_whole.elapsed() >= PATIENCE) {
            last_whole = Instant::now();
        }
    }
}

impl Watched {
    /// Whether a writer holds the file open, if the system says.
    fn is_open(&mut self) -> Option<bool> {
        #[cfg(target_os = "linux")]
        return self.writers.have_open(&self.path);
        #[cfg(not(target_os = "linux"))]
        None
    }

    /// What reading the file gives. The outer error is a file that may be in the middle of a save.
    fn whole_text(&mut self) -> Result<Reading, ConfigError> {
        let before = (self.read)(&self.path);
        // Nobody is half way through a file that has not been made yet.
        if before.is_ok() && before == self.reported && !self.path.exists() {
            return Ok(before);
        }
        thread::sleep(self.is_open().map_or(SETTLED, |_| SETTLED_AFTER_CLOSING));
        // In this order, so that a writer who has just closed the file cannot have changed it unseen.
        let (is_open, after) = (self.is_open(), (self.read)(&self.path));
        let error = |message| Err(ConfigError::new(&self.path, message));
        match &after {
            _ if before != after || is_open == Some(true) => {
                error("the file is still being written: close it, or save it again")
            }
            Ok(text) if text.trim().is_empty() && after != self.reported => {
                error("the file is empty: write a line, if only a comment")
            }
            Err(missing) if !self.path.exists() => Err(missing.clone()),
            _ => Ok(after),
        }
    }

    /// Reports the file if it is whole and new, and returns whether it was whole.
    fn reload(&mut self, is_overdue: bool) -> bool {
        // Asking each time keeps the system's queue of events short.
        self.is_open();
        if self.reported.is_ok() && (self.read)(&self.path) == self.reported {
            return true;
        }
        let whole = self.whole_text();
        let is_whole = whole.is_ok();
        let reading = whole.flatten();
        if (is_whole || is_overdue) && reading != self.reported {
            self.reported.clone_from(&reading);
            (self.on_change)(reading.and_then(|text| Setup::parse_with_font(&text, &self.path)));
        }
        is_whole
    }
}
