//! Files that nobody may see half of.

use std::path::Path;
use std::{fs, io};

/// Replaces `path` in one step. It does not sync, so it is for what can be made again after a power cut.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_added_extension("part");
    let done = fs::write(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    done.inspect_err(|_| drop(fs::remove_file(&partial)))
}
