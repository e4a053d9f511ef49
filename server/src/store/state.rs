//! The state file: what a daemon keeps across a restart.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, path};

use anyhow::{Context, bail};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::model::bench::Memory;
use crate::model::live::Live;
use crate::screen::hub::Hub;

const VERSION: u32 = 1;
/// A rising extreme changes the state with every sample, and flash wears out.
const SAVE_AT_MOST_EVERY: Duration = Duration::from_millis(200);
const RETRY_AFTER: Duration = Duration::from_secs(2);

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct State {
    version: u32,
    /// The token that the daemon made for itself.
    pub token: Option<String>,
    #[serde(flatten)]
    pub memory: Memory,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl State {
    /// A file that is missing or empty is a fresh start.
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let unusable = || {
            format!(
                "cannot use the state file {} (move it away, or name another with --state)",
                path.display()
            )
        };
        // Saving would put a file in the place of /dev/null, and reading a pipe would never end.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            bail!(
                "cannot use the state file {}: it is no regular file (name another with --state)",
                path.display()
            );
        }
        let bytes = match fs::read(path) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Vec::new()
            }
            other => other.with_context(unusable)?,
        };
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let Versioned { version } = serde_json::from_slice(&bytes).with_context(unusable)?;
        if version != VERSION {
            bail!(
                "{}: it has version {version}, and this Blockgauge reads version {VERSION}",
                unusable()
            );
        }
        serde_json::from_slice(&bytes).with_context(unusable)
    }

    /// The first daemon to save keeps `claim`, so that another cannot overwrite its alarms.
    fn save(&self, path: &Path, claim: &mut Option<File>) -> io::Result<()> {
        // A link stays a link.
        let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        if claim.is_none() {
            let lock = File::create(path.with_added_extension("lock"))?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                return Err(io::Error::other("another daemon has the file; use --state"));
            }
            *claim = Some(lock);
        }
        // Only its owner can read a temporary file, as befits the token.
        let mut copy = tempfile::NamedTempFile::new_in(folder)?;
        copy.write_all(&serde_json::to_vec_pretty(self)?)?;
        copy.as_file().sync_all()?;
        copy.persist(&path)?;
        Ok(())
    }
}

/// The file in the user's state folder that belongs to `bench_file`, or without one to `http_port`.
pub(crate) fn default_path(bench_file: Option<&Path>, http_port: u16) -> Option<PathBuf> {
    let name = match bench_file {
        Some(file) => {
            // However the folder is spelt. The file itself may be a link that each deployment moves.
            let file = path::absolute(file).ok()?;
            let real = fs::canonicalize(file.parent()?)
                .ok()?
                .join(file.file_name()?);
            let place = crc32fast::hash(real.as_os_str().as_encoded_bytes());
            format!("{}-{place:08x}.json", file.file_stem()?.display())
        }
        None => format!("port-{http_port}.json"),
    };
    Some(
        dirs::state_dir()
            .or_else(dirs::data_local_dir)?
            .join("blockgauge")
            .join(name),
    )
}

/// Keeps the state file up to date.
pub(crate) struct Saver {
    path: PathBuf,
    claim: Arc<Mutex<Option<File>>>,
    token: Option<String>,
    live: Arc<Live>,
    hub: Arc<Hub>,
    /// The revision of the bench's memory that saving was last tried with.
    tried: watch::Sender<u64>,
}

impl Saver {
    pub fn new(path: PathBuf, token: Option<String>, live: Arc<Live>, hub: Arc<Hub>) -> Self {
        let tried = watch::Sender::new(live.read(|bench, _| bench.memory_revision()));
        Self {
            path,
            claim: Arc::default(),
            token,
            live,
            hub,
            tried,
        }
    }

    /// Saves after each change, for ever, and at once if the token is new.
    pub async fn run(&self, has_new_token: bool) {
        let mut revisions = self.live.memory_revision();
        let mut is_saved = !has_new_token;
        loop {
            if is_saved {
                // The sender lives as long as `self.live`.
                let _ = revisions
                    .wait_for(|revision| *revision != *self.tried.borrow())
                    .await;
            }
            is_saved = self.save().await;
            tokio::time::sleep(if is_saved {
                SAVE_AT_MOST_EVERY
            } else {
                RETRY_AFTER
            })
            .await;
        }
    }

    /// Waits until the state as it is now is on the disk, so that what a client is told survives a crash.
    pub async fn settled(&self, at_most: Duration) {
        let revision = self.live.read(|bench, _| bench.memory_revision());
        let _ = tokio::time::timeout(
            at_most,
            self.tried.subscribe().wait_for(|tried| *tried >= revision),
        )
        .await;
    }

    async fn save(&self) -> bool {
        let (memory, revision) = self
            .live
            .read(|bench, _| (bench.memory(), bench.memory_revision()));
        let (state, path) = (
            State {
                version: VERSION,
                token: self.token.clone(),
                memory,
            },
            self.path.clone(),
        );
        let claim = self.claim.clone();
        let saved = tokio::task::spawn_blocking(move || state.save(&path, &mut claim.lock()))
            .await
            .unwrap_or_else(|error| Err(error.into()));
        let failure = saved
            .as_ref()
            .err()
            .map(|error| format!("State not saved: {error}"));
        self.hub.post(|bulletin| {
            if let Some(failure) = failure
                .as_ref()
                .filter(|_| !bulletin.failures.contains_key("state"))
            {
                tracing::warn!("{failure} ({})", self.path.display());
            }
            bulletin.set_failure("state", failure);
        });
        self.tried.send_replace(revision);
        saved.is_ok()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_bench_file_has_one_state_file_however_its_folder_is_spelt() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        fs::create_dir(at("rig")).unwrap();
        symlink(at("rig"), at("link")).unwrap();
        let state_of = |path| default_path(Some(&at(path)), 0).unwrap();
        assert_eq!(state_of("rig/a.toml"), state_of("rig/../rig/a.toml"));
        assert_eq!(state_of("rig/a.toml"), state_of("link/a.toml"));
        assert_ne!(state_of("rig/a.toml"), state_of("a.toml"));
    }

    #[test]
    fn a_device_is_refused() {
        let error = State::load(Path::new("/dev/null")).unwrap_err();
        assert!(error.to_string().contains("no regular file"), "{error}");
    }

    #[test]
    fn saving_goes_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let (link, real) = (folder.path().join("link"), folder.path().join("real"));
        fs::write(&real, "").unwrap();
        symlink(&real, &link).unwrap();
        let state = State {
            version: VERSION,
            token: Some("kept".into()),
            ..State::default()
        };
        state.save(&link, &mut None).unwrap();
        assert_eq!(State::load(&real).unwrap().token, state.token);
    }
}
