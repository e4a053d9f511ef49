//! Whether a program is in the middle of writing the bench file.
//!
//! Half a file is often valid TOML, so its text cannot tell. Linux reports when a writer closes a
//! file; elsewhere a file counts as whole once it has been left alone for a time.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

/// The most files beside the bench file that are remembered as open.
const MAX_OPEN: usize = 1024;

/// Follows the writes in the folders of a file and of its link's target.
pub(super) struct Writers {
    path: PathBuf,
    /// `None` if the system has no watch to spare.
    events: Mutex<Option<RecommendedWatcher>>,
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Seen {
    /// The file under its own name and, if that is a link, under its target's.
    names: Vec<PathBuf>,
    /// Whether writers are known to report their closing.
    hears_closing: bool,
    /// Files written and not closed since. Any of them may yet be renamed to the bench file.
    open: HashSet<PathBuf>,
    /// Whether the file that is being renamed is open.
    moving_is_open: bool,
    changes: u64,
}

impl Writers {
    /// Sends to `wake` whenever the file may have changed.
    pub fn new(path: &Path, wake: SyncSender<()>) -> Self {
        let seen = Arc::new(Mutex::new(Seen::default()));
        let shared = seen.clone();
        let events = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| shared.lock().note(&event)) {
                let _ = wake.try_send(());
            }
        });
        let events = events.inspect_err(|error| warn(path, error)).ok();
        let writers = Self {
            path: path.to_owned(),
            events: Mutex::new(events),
            seen,
        };
        writers.follow();
        writers
    }

    /// Watches the folders that the path leads to now.
    pub fn follow(&self) {
        let folder = |path: &Path| path.parent().map(Path::to_owned);
        let own = (std::path::absolute(&self.path).ok()).and_then(|path| {
            Some(
                fs::canonicalize(path.parent()?)
                    .ok()?
                    .join(path.file_name()?),
            )
        });
        let mut events = self.events.lock();
        let old = self.seen.lock().names.clone();
        // A link's target is missing for a moment when an editor replaces it.
        let target = fs::canonicalize(&self.path).ok().or(old.last().cloned());
        let names: Vec<PathBuf> = own.into_iter().chain(target).collect();
        let folders: HashSet<_> = names.iter().filter_map(|name| folder(name)).collect();
        self.seen.lock().names = names;

        let Some(events) = events.as_mut() else {
            return;
        };
        for left in old.iter().filter_map(|name| folder(name)) {
            if !folders.contains(&left) {
                let _ = events.unwatch(&left);
                self.seen
                    .lock()
                    .open
                    .retain(|file| file.parent() != Some(&left));
            }
        }
        let watching = folders
            .iter()
            .try_for_each(|folder| events.watch(folder, RecursiveMode::NonRecursive));
        self.seen.lock().hears_closing = cfg!(target_os = "linux") && watching.is_ok();
    }

    /// Whether a writer holds the file open.
    pub fn is_open(&self) -> bool {
        let seen = self.seen.lock();
        seen.hears_closing && seen.names.iter().any(|name| seen.open.contains(name))
    }

    /// A number that grows with each write.
    pub fn changes(&self) -> u64 {
        self.seen.lock().changes
    }

    /// How long the file must be left alone to count as whole.
    pub fn settling_time(&self) -> Duration {
        Duration::from_millis(if self.seen.lock().hears_closing {
            150
        } else {
            1000
        })
    }
}

fn warn(path: &Path, error: &notify::Error) {
    tracing::warn!(
        "cannot watch {}, so it is read once a second: {error}",
        path.display()
    );
}

impl Seen {
    /// Returns whether the event changed the bench file.
    fn note(&mut self, event: &Event) -> bool {
        let [path] = &event.paths[..] else {
            return false;
        };
        let is_ours = self.names.contains(path);
        let is_open = match event.kind {
            EventKind::Modify(ModifyKind::Data(_)) => true,
            EventKind::Create(CreateKind::File) => !path.is_symlink(),
            EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
                self.moving_is_open = self.open.contains(path);
                false
            }
            EventKind::Modify(ModifyKind::Name(_)) => std::mem::take(&mut self.moving_is_open),
            EventKind::Access(AccessKind::Close(AccessMode::Write)) | EventKind::Remove(_) => false,
            EventKind::Access(_) => return false,
            _ => self.open.contains(path),
        };
        if !is_open {
            self.open.remove(path);
        } else if is_ours || self.open.len() < MAX_OPEN {
            self.open.insert(path.clone());
        }
        self.changes += u64::from(is_ours);
        is_ours
    }
}
