//! Uses inotify to find out whether a program is in the middle of writing the bench file.
//!
//! The text alone cannot show that, because half a file is often valid TOML. The whole folder is
//! watched, since editors often write another file and rename it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use nix::sys::inotify::{AddWatchFlags as Flags, InitFlags, Inotify, WatchDescriptor};

const WRITTEN: Flags = Flags::IN_CREATE.union(Flags::IN_MODIFY);
const FINISHED: Flags = Flags::IN_CLOSE_WRITE.union(Flags::IN_DELETE);

#[derive(Default)]
pub(super) struct Writers {
    inotify: Option<Inotify>,
    /// The watched folder. It changes if a link on the path is moved.
    folder: Option<WatchDescriptor>,
    /// Files there that were written and not closed since. Any may yet be renamed to the bench file.
    open: HashSet<OsString>,
    /// Whether the file that is being renamed is open.
    moving_is_open: bool,
}

impl Writers {
    /// Returns whether a writer holds the file open, or `None` if inotify cannot watch it.
    pub fn have_open(&mut self, path: &Path) -> Option<bool> {
        if self.inotify.is_none() {
            self.inotify = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).ok();
        }
        let inotify = self.inotify.as_ref()?;
        let target = fs::canonicalize(path).ok()?;
        let folder = inotify.add_watch(target.parent()?, WRITTEN | FINISHED | Flags::IN_MOVE);
        let folder = folder.ok()?;
        if let Some(left) = self.folder.replace(folder).filter(|left| *left != folder) {
            let _ = inotify.rm_watch(left);
            self.open.clear();
        }
        for event in std::iter::from_fn(|| inotify.read_events().ok()).flatten() {
            if event.mask.contains(Flags::IN_Q_OVERFLOW) {
                self.open.clear();
            }
            let Some(name) = event.name.filter(|_| event.wd == folder) else {
                continue;
            };
            let was_open = self.open.remove(&name);
            let is_open = if event.mask.contains(Flags::IN_MOVED_FROM) {
                self.moving_is_open = was_open;
                false
            } else if event.mask.contains(Flags::IN_MOVED_TO) {
                std::mem::take(&mut self.moving_is_open)
            } else {
                event.mask.intersects(WRITTEN) && !event.mask.contains(Flags::IN_ISDIR)
            };
            if is_open {
                self.open.insert(name);
            }
        }
        Some(self.open.contains(target.file_name()?))
    }
}
