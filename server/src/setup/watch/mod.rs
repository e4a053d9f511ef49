//! A bench file that an editor may be saving at any moment.
//!
//! Half a file is often valid TOML, so reads are debounced: text counts only once it has stayed the
//! same for a while. Writes are optimistic: an edit starts again if the file changes under it.

#[cfg(test)]
mod tests;
#[cfg(target_os = "linux")]
mod writers;

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use super::file;
use super::options::ConfigLocation;
use super::parse::Setup;
use crate::base::keys::ConfigError;

/// How often to look for a save. Only polling works for every link, editor and network share.
pub const POLL_INTERVAL: Duration = Duration::from_millis(350);
/// How long the text must stay the same, where the system reports that its writer has closed the file.
const DEBOUNCE_AFTER_CLOSE: Duration = Duration::from_millis(150);
/// How long the text must stay the same elsewhere.
const DEBOUNCE: Duration = Duration::from_secs(1);
/// How long a file may be missing, empty or held open before that is an error and not a save in progress.
const MAX_SAVE_TIME: Duration = Duration::from_secs(5);
/// How often an edit is tried while another program is saving the file.
const EDIT_TRIES: usize = 3;

/// The file's text, or why it cannot be read.
type Contents = Result<String, ConfigError>;

pub(super) struct WatchedFile {
    path: PathBuf,
    read: fn(&Path) -> Contents,
    #[cfg(target_os = "linux")]
    writers: writers::Writers,
    /// The contents that the owner already knows about.
    reported: Contents,
    /// When a poll last found the file at rest.
    last_settled: Instant,
}

impl WatchedFile {
    /// Starts watching the file at `location`, if there is one. `loaded` is its text so far.
    pub fn at(location: &ConfigLocation, loaded: &str) -> Option<Self> {
        let mut file = Self {
            path: location.path()?.to_owned(),
            read: match location {
                ConfigLocation::Own(_) => file::read_own,
                _ => file::read,
            },
            #[cfg(target_os = "linux")]
            writers: writers::Writers::default(),
            reported: Ok(loaded.to_owned()),
            last_settled: Instant::now(),
        };
        // Writers are tracked only from the first call on.
        file.has_writer();
        Some(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the file's contents if they have changed and settled since they were last reported.
    pub fn poll(&mut self) -> Option<Contents> {
        if is_special(&self.path) {
            return None;
        }
        // Asking at every poll keeps the system's event queue short.
        self.has_writer();
        if self.reported.is_ok() && (self.read)(&self.path) == self.reported {
            self.last_settled = Instant::now();
            return None;
        }
        let is_overdue = self.last_settled.elapsed() >= MAX_SAVE_TIME;
        let contents = match self.read_settled() {
            Ok(contents) => {
                self.last_settled = Instant::now();
                contents
            }
            Err(unsettled) if is_overdue => Err(unsettled),
            Err(_) => return None,
        };
        let previous = std::mem::replace(&mut self.reported, contents.clone());
        (contents != previous).then_some(contents)
    }

    /// Saves the set-up that `revise` makes of the file's text, and returns the old text with it.
    ///
    /// After an error the file is unchanged. [`Self::poll`] does not report this save.
    pub fn rewrite(
        &mut self,
        revise: impl Fn(&str) -> Result<Setup, ConfigError>,
    ) -> Result<(String, Setup), ConfigError> {
        let (path, read) = (&self.path.clone(), self.read);
        let mut refusal = ConfigError::new(path, "it is a pipe or a device: use a real file");
        if is_special(path) {
            return Err(refusal);
        }
        for _ in 0..EDIT_TRIES {
            let text = match self.read_settled() {
                Ok(contents) => contents?,
                Err(unsettled) => {
                    refusal = unsettled;
                    continue;
                }
            };
            let setup = revise(&text)?;
            let edited = &*setup.bench.text;
            let is_untouched =
                || self.has_writer() != Some(true) && read(path).as_ref() == Ok(&text);
            if edited == text || file::save_if(path, edited, is_untouched)? {
                self.reported = Ok(edited.to_owned());
                return Ok((text, setup));
            }
            refusal = ConfigError::new(path, "another program keeps saving the file: try again");
        }
        Err(refusal)
    }

    /// Returns whether a writer holds the file open, or `None` if the system cannot say.
    fn has_writer(&mut self) -> Option<bool> {
        #[cfg(target_os = "linux")]
        return self.writers.have_open(&self.path);
        #[cfg(not(target_os = "linux"))]
        None
    }

    /// Reads the file before and after the debounce time. The outer error means that a save may be in progress.
    fn read_settled(&mut self) -> Result<Contents, ConfigError> {
        let before = (self.read)(&self.path);
        // Contents that were reported have settled already, so an edit from the viewer need not wait.
        if before.is_ok() && before == self.reported && self.has_writer() != Some(true) {
            return Ok(before);
        }
        thread::sleep(self.has_writer().map_or(DEBOUNCE, |_| DEBOUNCE_AFTER_CLOSE));
        // In this order, so that a writer who has just closed the file cannot have changed it unseen.
        let (has_writer, after) = (self.has_writer(), (self.read)(&self.path));
        let error = |message| Err(ConfigError::new(&self.path, message));
        match &after {
            _ if before != after || has_writer == Some(true) => {
                error("the file is still being written: close it, or save it again")
            }
            Ok(text) if text.trim().is_empty() && after != self.reported => {
                error("the file is empty: write a line, if only a comment")
            }
            Err(missing) if !self.path.exists() => Err(missing.clone()),
            _ => Ok(after),
        }
    }
}

/// Returns whether `path` is a pipe or a device, which can be neither read again nor replaced.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}
