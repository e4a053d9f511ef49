//! The state file's JSON format, and how it is loaded and saved.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::{fs, io, path};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use crate::base::files::{FileRole, write_atomic};
use crate::model::bench::{FirstUnits, Integrals, Memory, TaredUnder};

pub(super) const VERSION: u32 = 1;

/// The highest score ever, by the game's name.
pub(super) type BestScores = std::collections::BTreeMap<String, u32>;

/// The contents of the state file.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct StateFile {
    pub(super) version: u32,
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

/// The version is read first, so that another version gets a clear error and not a parse error.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl StateFile {
    /// Loads the file. One that is missing or empty gives the default state.
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let unusable = || {
            format!(
                "cannot use the state file {} (move it away, or name another with --state)",
                path.display()
            )
        };
        // Saving would replace /dev/null with a file, and reading a pipe would never end.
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

    /// Saves the file atomically, and returns its size.
    ///
    /// The first save takes a lock file and keeps it in `held_lock`, so that a second daemon cannot
    /// overwrite this one's alarms.
    pub(super) fn save(&self, path: &Path, held_lock: &mut Option<File>) -> io::Result<usize> {
        // The lock belongs beside the target of a symbolic link.
        let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        if held_lock.is_none() {
            let lock = File::create(path.with_added_extension("lock"))?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                return Err(io::Error::other("another daemon has the file; use --state"));
            }
            *held_lock = Some(lock);
        }
        let bytes = serde_json::to_vec_pretty(self)?;
        write_atomic(&path, &bytes, FileRole::Secret)?;
        Ok(bytes.len())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_device_is_refused() {
        let error = StateFile::load(Path::new("/dev/null")).unwrap_err();
        assert!(error.to_string().contains("no regular file"), "{error}");
    }

    #[test]
    fn saving_goes_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let (link, real) = (folder.path().join("link"), folder.path().join("real"));
        fs::write(&real, "").unwrap();
        symlink(&real, &link).unwrap();
        let state = StateFile {
            version: VERSION,
            token: Some("kept".into()),
            ..StateFile::default()
        };
        state.save(&link, &mut None).unwrap();
        assert_eq!(StateFile::load(&real).unwrap().token, state.token);
    }
}
