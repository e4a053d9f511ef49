//! Remembers the files that were played, to tell later whether playing them again would give the same.

use std::fs;
use std::path::{Path, PathBuf};

use crate::recording::files::present_path;

/// Files, each with its length after it was read.
#[derive(Debug, Default)]
pub(crate) struct FilesRead(Vec<(PathBuf, Option<u64>)>);

impl FilesRead {
    pub(super) fn add(&mut self, path: &Path) {
        let path = present_path(path);
        let length = length(&path);
        self.0.push((path, length));
    }

    /// Returns whether each file still has its length, or was a sample file that has been converted to Parquet.
    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(path, read)| match length(path) {
            None => length(&present_path(path)).is_some(),
            present => present == *read,
        })
    }
}

fn length(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|file| file.len())
}
