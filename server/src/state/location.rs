//! Where a bench file is, in a form that recognises it after it or its folder has been renamed.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct BenchLocation {
    pub path: PathBuf,
    /// An editor's save replaces the file, so its folder is the more lasting of the two.
    folder: FileId,
    file: FileId,
}

/// Identifies a file or a folder for as long as it stays on its file system. A copy has another ID.
///
/// Inode numbers are reused, so the creation time is included. Where that is not known, the bench file's checksum
/// takes its place. The device number is left out, because it can change at each boot.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
struct FileId {
    inode: u64,
    created: Option<SystemTime>,
    checksum: Option<u32>,
}

impl FileId {
    fn of(path: &Path, bench_file: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        let created = metadata.created().ok();
        let is_read = created.is_none() && bench_file.is_file();
        let text = is_read.then(|| fs::read(bench_file).ok()).flatten();
        Some(Self {
            inode,
            created,
            checksum: text.map(|text| crc32fast::hash(&text)),
        })
    }
}

impl BenchLocation {
    /// Returns `None` if there is no such file.
    pub fn of(bench_file: &Path) -> Option<Self> {
        // Only the folder is resolved. The file itself may be a link that each deployment moves.
        let file = path::absolute(bench_file).ok()?;
        let folder = fs::canonicalize(file.parent()?).ok()?;
        let path = folder.join(file.file_name()?);
        Some(Self {
            folder: FileId::of(&folder, &path)?,
            file: FileId::of(&path, &path)?,
            path,
        })
    }

    /// Returns whether the bench file that was at this location has left it, and is at `present`.
    pub fn has_moved_to(&self, present: &Self) -> bool {
        let folder_has_moved =
            self.folder == present.folder && self.path.file_name() == present.path.file_name();
        if folder_has_moved {
            Self::of(&self.path).is_none_or(|there| there.folder != self.folder)
        } else {
            self.file == present.file && !self.path.exists()
        }
    }
}
