//! The files that let the next start finish what a test left undone.
//!
//! | File | Holds |
//! |---|---|
//! | `test.json` | The test's `finally`, from before its first step until that has been sent |
//! | `checkpoint.json` | Where a test with `resume` has come to |
//! | `lock` | Locked by the process whose test this is, so that a `check` beside a daemon leaves it alone |

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::checkpoint_file::CHECKPOINT_FILE;
use super::commands::PreparedCommand;
use crate::base::files::{FileRole, sync_folder_of, write_atomic};
use crate::model::measuring::Fields;
use crate::setup::Setup;

const TEST_FILE: &str = "test.json";

/// A test that has started, and whose `finally` may be unsent. Every later release must be able to read it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct StoredTest {
    pub test: String,
    /// The name of its run.
    pub name: String,
    pub fields: Fields,
    pub finally: Vec<PreparedCommand>,
    /// The bench file at its start, without the secrets, and where that was.
    pub bench_text: String,
    pub bench_path: String,
}

impl StoredTest {
    /// Parses the bench file as it was.
    pub fn setup(&self) -> Result<Setup, String> {
        Setup::parse(&self.bench_text, Path::new(&self.bench_path))
            .map_err(|error| error.to_string())
    }
}

/// The folder, which this process has to itself until this is dropped.
pub(super) struct Store {
    pub folder: PathBuf,
    _lock: File,
}

impl Store {
    /// Opens `folder` if it has a stored test that no other process is running, and returns that test too.
    pub fn with_test(folder: &Path) -> Option<(Self, StoredTest)> {
        let warn = |error: &anyhow::Error| tracing::warn!("{error:#}");
        let store = folder
            .join(TEST_FILE)
            .exists()
            .then(|| Self::open(folder))?;
        let store = store.inspect_err(warn).ok()?;
        let stored = store.load().inspect_err(warn).ok()??;
        Some((store, stored))
    }

    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let open = || fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
        let lock = open()
            .with_context(|| format!("cannot keep the test's state in {}", folder.display()))?;
        // Some network file systems have no locks, which must not prevent every test.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another Blockgauge is running a test on this bench");
        }
        Ok(Self {
            folder: folder.to_owned(),
            _lock: lock,
        })
    }

    pub fn load(&self) -> anyhow::Result<Option<StoredTest>> {
        let path = self.folder.join(TEST_FILE);
        let stored = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.and_then(|json| Ok(serde_json::from_slice(&json)?)),
        };
        stored.map(Some).with_context(|| {
            let fix = "make the rig safe, and delete that file";
            format!(
                "cannot read the `finally` of the last test from {} ({fix})",
                path.display()
            )
        })
    }

    /// Stores `test` durably.
    pub fn save(&self, test: &StoredTest) -> anyhow::Result<()> {
        let path = self.folder.join(TEST_FILE);
        let save = || {
            remove(&self.folder.join(CHECKPOINT_FILE))?;
            write_atomic(&path, &serde_json::to_vec(test)?, FileRole::Secret)
        };
        save()
            .with_context(|| format!("cannot store the test's `finally` in {}", path.display()))?;
        sync_folder_of(&self.folder);
        Ok(())
    }

    pub fn clear(&self) {
        let path = self.folder.join(TEST_FILE);
        match remove(&path) {
            Ok(()) => sync_folder_of(&path),
            Err(error) => tracing::warn!("cannot delete {}: {error}", path.display()),
        }
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
