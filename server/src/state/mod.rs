//! The state file: what a daemon keeps across a restart.

mod saver;
mod wear;

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

pub(crate) use saver::Saver;

use crate::model::bench::{FirstUnits, Integrals, Memory, TaredUnder};

const VERSION: u32 = 1;

/// The highest score ever, by the game's name.
type BestScores = std::collections::BTreeMap<String, u32>;

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct State {
    version: u32,
    /// The token that the daemon made for itself.
    pub token: Option<String>,
    #[serde(flatten)]
    pub memory: Memory,
    #[serde(default)]
    pub tared_under: TaredUnder,
    #[serde(default, skip_serializing_if = "Integrals::is_empty")]
    pub integrals: Integrals,
    #[serde(default, skip_serializing_if = "FirstUnits::is_empty")]
    pub units: FirstUnits,
    #[serde(default, skip_serializing_if = "BestScores::is_empty")]
    pub high_scores: BestScores,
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
    /// Gives the size of the file.
    fn save(&self, path: &Path, claim: &mut Option<File>) -> io::Result<usize> {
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
        let bytes = serde_json::to_vec_pretty(self)?;
        copy.write_all(&bytes)?;
        copy.as_file().sync_all()?;
        copy.persist(&path)?;
        Ok(bytes.len())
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
