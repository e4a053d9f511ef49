//! What a power cut leaves of a file that was being written: a part of it, and zeros for the rest.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::recording::format::LATE_HEADER;

/// Whether the file ends in zeros. Text in UTF-16 ends in one.
pub(super) fn ends_in_zeros(path: &Path) -> bool {
    let mut end = [0; 2];
    let read = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::End(-2))?;
        file.read_exact(&mut end)
    });
    read.is_ok() && end == [0; 2]
}

/// Whether that explains why a file of samples cannot be read.
pub(super) fn explains_error(path: &Path) -> bool {
    let is_damaged = |file| -> io::Result<bool> {
        let mut file = BufReader::new(file);
        if LATE_HEADER.as_bytes().starts_with(file.fill_buf()?) {
            return Ok(true);
        }
        file.skip_until(0)?;
        Ok(!file.fill_buf()?.is_empty())
    };
    File::open(path).and_then(is_damaged).unwrap_or(false)
}

/// The loss, in words.
pub(super) fn loss(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().display();
    format!("{name} is damaged, as by a power cut, and the rest of it is lost")
}
