//! Reads and saves the bench file's text, keeping its byte-order mark, permissions and links.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::base::files::{FileRole, StagedFile};
use crate::base::keys::{ConfigError, MAX_FILE_BYTES, too_large};

/// The text of the daemon's own bench file before the first edit.
pub(super) const OWN_HEADING: &str = "\
# What was set up in Blockgauge's viewer. It is read at each start without --config,
# and again whenever it is saved.
";

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Returns the file's text, without a byte-order mark.
pub(super) fn read(path: &Path) -> Result<String, ConfigError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| ConfigError::new(path, format!("the file cannot be read: {error}")))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large(path));
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let error = ConfigError::new(path, "this is not UTF-8: save the file as UTF-8");
        return Err(error.at(&text, offset));
    }
    Ok(text.into_owned())
}

/// Reads the daemon's own file. While that is missing, its text is [`OWN_HEADING`].
pub(super) fn read_own(path: &Path) -> Result<String, ConfigError> {
    match path.symlink_metadata() {
        Ok(_) => read(path),
        Err(_) => Ok(OWN_HEADING.to_owned()),
    }
}

/// Replaces the file atomically, and returns whether it did.
///
/// `may_replace` is asked at the last moment, after the slow part, so that it can detect another writer.
pub(super) fn save_if(
    path: &Path,
    text: &str,
    may_replace: impl FnOnce() -> bool,
) -> Result<bool, ConfigError> {
    replace(path, text, may_replace)
        .map_err(|error| ConfigError::new(path, format!("the file cannot be saved: {error}")))
}

fn replace(path: &Path, text: &str, may_replace: impl FnOnce() -> bool) -> io::Result<bool> {
    if path.symlink_metadata().is_err() {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let staged = StagedFile::write(path, text.as_bytes(), FileRole::UserEdited)?;
        return Ok(may_replace() && staged.create()?);
    }
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let has_mark = fs::read(path)?.starts_with(BYTE_ORDER_MARK);
    let mark = if has_mark { BYTE_ORDER_MARK } else { &[] };
    let bytes = [mark, text.as_bytes()].concat();
    let staged = StagedFile::write(path, &bytes, FileRole::UserEdited)?;
    if !may_replace() {
        return Ok(false);
    }
    staged.replace().map(|()| true)
}
