//! Files that each release stored, which every later one must read whole.
//!
//! Each folder in `tests/data/released` was written by the binary of the commit that it is named after.

mod first;
mod runs;
mod second;

use std::fs;
use std::path::Path;

use crate::support::Launch;

/// A launch in a copy of what `release` stored.
fn stored_by(release: &str) -> Launch {
    let launch = Launch::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/released");
    copy_folder(&stored.join(release), &launch.path(""));
    launch
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::write(to, fs::read(from).unwrap()).unwrap();
        }
    }
}
