//! Atomic file replacement: after a crash or a power cut, a file has either its old or its new content.
//!
//! The content is written to a temporary file in the same folder, synced, and renamed over the target.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

/// What a file is used for, which decides its permissions and whether a symbolic link is followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileRole {
    /// Holds a secret, so only its owner may read it. A link is followed.
    Secret,
    /// Is also edited by the user, so its permissions and owner are kept, and a link is followed.
    /// A new one is private, since it may come to hold a password.
    UserEdited,
    /// Is output, with the default permissions. A link is replaced, so that a folder from
    /// somebody else cannot redirect the write.
    Generated,
}

/// Replaces or creates the file at `path`. Its folder must exist.
pub(crate) fn write_atomic(path: &Path, bytes: &[u8], role: FileRole) -> io::Result<()> {
    StagedFile::write(path, bytes, role)?.replace()
}

/// New content that is on the disk but not yet in place. Dropping it leaves the target as it was.
///
/// This splits [`write_atomic`] for a caller that must check something after the slow part.
pub(crate) struct StagedFile {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl StagedFile {
    /// Writes and syncs a temporary file beside `path`.
    pub fn write(path: &Path, bytes: &[u8], role: FileRole) -> io::Result<Self> {
        let target = match role {
            FileRole::Generated => path::absolute(path)?,
            _ => fs::canonicalize(path).or_else(|_| path::absolute(path))?,
        };
        let folder = target.parent().unwrap_or(&target);
        let mut temporary = match role {
            FileRole::Generated => {
                tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?
            }
            _ => NamedTempFile::new_in(folder)?,
        };
        temporary.write_all(bytes)?;
        if let (FileRole::UserEdited, Ok(old)) = (role, fs::metadata(&target)) {
            temporary.as_file().set_permissions(old.permissions())?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and only a member may give it to a group.
                fchown(&temporary, Some(old.uid()), None).ok();
                fchown(&temporary, None, Some(old.gid())).ok();
            }
        }
        temporary.as_file().sync_all()?;
        Ok(Self { temporary, target })
    }

    /// Puts the content in place, over any file that is there.
    pub fn replace(self) -> io::Result<()> {
        self.temporary.persist(&self.target)?;
        sync_folder_of(&self.target);
        Ok(())
    }

    /// Puts the content in place unless the file exists. Returns whether it did.
    pub fn create(self) -> io::Result<bool> {
        match self.temporary.persist_noclobber(&self.target) {
            Ok(_) => sync_folder_of(&self.target),
            Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
            Err(failed) => return Err(failed.error),
        }
        Ok(true)
    }
}

/// Makes a file's creation or rename durable. A failure is ignored: the file is already in place, and Windows and
/// some network file systems cannot sync a folder.
pub(crate) fn sync_folder_of(file: &Path) {
    let folder = path::absolute(file).and_then(|file| File::open(file.parent().unwrap_or(&file)));
    folder.and_then(|folder| folder.sync_all()).ok();
}

/// Lets only its owner read the file at `path`. A failure is ignored, since FAT and some network file systems have
/// no permissions.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(crate) fn make_private(path: &Path) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).ok();
    }
}

/// Returns whether the permissions of the file at `path` keep it from some users.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(crate) fn is_private(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        !fs::metadata(path).is_ok_and(|file| file.mode() & 0o004 != 0)
    }
    #[cfg(not(unix))]
    false
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        path.metadata().unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn the_role_decides_the_permissions_and_whether_a_link_is_followed() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, file, link] = ["plain", "file", "link"].map(|name| folder.path().join(name));
        fs::write(&plain, "").unwrap();
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o664)).unwrap();
        symlink(&file, &link).unwrap();

        for (role, text, expected_mode, expected_in_file) in [
            (FileRole::UserEdited, "edited", 0o664, "edited"),
            (FileRole::Secret, "secret", 0o600, "secret"),
            (FileRole::Generated, "output", mode(&plain), "secret"),
        ] {
            write_atomic(&link, text.as_bytes(), role).unwrap();
            assert_eq!(fs::read_to_string(&link).unwrap(), text);
            assert_eq!(fs::read_to_string(&file).unwrap(), expected_in_file);
            assert_eq!(mode(&link), expected_mode);
        }
    }

    #[test]
    fn content_that_is_not_put_in_place_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bench.toml");
        let stage = |bytes: &[u8]| StagedFile::write(&path, bytes, FileRole::UserEdited).unwrap();

        assert!(stage(b"first").create().unwrap());
        assert!(!stage(b"second").create().unwrap());
        drop(stage(b"third"));

        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
        assert_eq!(mode(&path), 0o600);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
