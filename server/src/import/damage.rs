//! Recognises files damaged by a power cut, which typically leaves the start of a file intact and the rest
//! as zeros.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::base::columnar::is_parquet;
use crate::recording::format::LATE_HEADER;

/// Returns whether the file ends in two zero bytes. One is not enough, since UTF-16 text ends in one.
pub(super) fn ends_in_zeros(path: &Path) -> bool {
    let mut end = [0; 2];
    let read = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::End(-2))?;
        file.read_exact(&mut end)
    });
    read.is_ok() && end == [0; 2]
}

/// Returns whether a power cut explains a read error in a sample file: the file stops within its header, or
/// contains a zero byte with more after it. A Parquet file that can be opened and not read is damaged in any case.
pub(super) fn explains_error(path: &Path) -> bool {
    let is_damaged = |file| -> io::Result<bool> {
        let mut file = BufReader::new(file);
        if is_parquet(path) || LATE_HEADER.as_bytes().starts_with(file.fill_buf()?) {
            return Ok(true);
        }
        file.skip_until(0)?;
        Ok(!file.fill_buf()?.is_empty())
    };
    File::open(path).and_then(is_damaged).unwrap_or(false)
}

/// Describes the loss for the user.
pub(super) fn loss(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().display();
    format!("{name} is damaged, as by a power cut, and the rest of it is lost")
}
