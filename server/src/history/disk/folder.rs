//! A history's folder. A lock file keeps a second daemon out of it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::TempDir;

const FILE: &str = "history.sqlite";
/// The history leaves a twentieth of its disk free, but no more than this.
const MOST_LEFT_FREE: u64 = 500_000_000;

pub(in crate::history) enum Folder {
    Own { path: PathBuf, _lock: File },
    Temporary(TempDir),
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self> {
        // SQLite would take a relative path that begins with `file:` for a URI.
        let path = path::absolute(path)?;
        fs::create_dir_all(&path)?;
        let lock = File::create(path.join("history.lock"))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another daemon has it; use --history");
        }
        Ok(Self::Own { path, _lock: lock })
    }

    pub fn temporary() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("blockgauge-").tempdir()?;
        Ok(Self::Temporary(folder))
    }

    /// Returns the folder's path, unless it is temporary.
    pub fn persistent_path(&self) -> Option<&Path> {
        match self {
            Self::Own { path, .. } => Some(path),
            Self::Temporary(_) => None,
        }
    }

    pub(super) fn file(&self) -> PathBuf {
        match self {
            Self::Own { path, .. } => path.join(FILE),
            Self::Temporary(folder) => folder.path().join(FILE),
        }
    }

    /// Unlinks a temporary folder's files while they are open, so that even `kill -9` leaves nothing behind.
    pub fn unlink_if_temporary(&self) {
        if let (Self::Temporary(folder), true) = (self, cfg!(unix)) {
            fs::remove_dir_all(folder.path()).ok();
        }
    }

    /// Renames the closed file to `damaged.sqlite`, or to the first free name from `damaged-2.sqlite` on.
    pub fn set_aside(&self) -> io::Result<PathBuf> {
        let file = self.file();
        let mut aside = file.with_file_name("damaged.sqlite");
        let mut number = 1;
        while aside.try_exists()? {
            number += 1;
            aside.set_file_name(format!("damaged-{number}.sqlite"));
        }
        fs::rename(&file, &aside)?;
        for ending in ["sqlite-wal", "sqlite-shm"] {
            fs::remove_file(aside.with_extension(ending)).ok();
            fs::rename(file.with_extension(ending), aside.with_extension(ending)).ok();
        }
        Ok(aside)
    }

    /// Returns how many more bytes the history may take on its disk, if the system reports that.
    pub(super) fn room(&self) -> Option<u64> {
        let place = self
            .persistent_path()
            .map_or_else(std::env::temp_dir, Into::into);
        let (free, all) = free_and_all(&place)?;
        Some(free.saturating_sub((all / 20).min(MOST_LEFT_FREE)))
    }
}

#[cfg(unix)]
fn free_and_all(place: &Path) -> Option<(u64, u64)> {
    let disk = nix::sys::statvfs::statvfs(place).ok()?;
    let bytes = |blocks| (u128::from(blocks) * u128::from(disk.fragment_size())) as u64;
    (disk.blocks() > 0).then(|| (bytes(disk.blocks_available()), bytes(disk.blocks())))
}

#[cfg(not(unix))]
fn free_and_all(_: &Path) -> Option<(u64, u64)> {
    None
}
