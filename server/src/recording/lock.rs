//! The lock file that shows other processes that a segment is still being recorded.
//!
//! The events file itself is not locked, because on Windows that would keep readers out.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use super::files::SegmentFiles;

/// Marks a segment as being recorded, until it is dropped or the process dies.
pub(super) struct SegmentLock {
    path: PathBuf,
    _file: File,
}

impl SegmentLock {
    /// Returns `None` if the file system cannot give the lock, which is no reason not to record.
    pub fn take(segment: &SegmentFiles) -> Option<Self> {
        let path = segment.lock_file();
        let file = File::create_new(&path).ok()?;
        // It blocks only for the moment in which another process tests the lock.
        file.lock().ok();
        Some(Self { path, _file: file })
    }
}

impl Drop for SegmentLock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

impl SegmentFiles {
    /// Returns whether any process, this one included, is recording the segment.
    pub fn is_locked(&self) -> bool {
        File::open(self.lock_file())
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn lock_file(&self) -> PathBuf {
        self.folder.join(format!("{}.lock", self.stem))
    }
}
