//! The bytes of a log, as UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

/// Room for a row of 16,384 columns.
pub(super) const MAX_ROW_BYTES: u64 = 1 << 20;

pub(super) type Text = Box<dyn Read + Send>;

/// Opens a file in UTF-8, or in UTF-16 with a mark.
pub(super) fn open(path: &Path, progress: &ProgressBar) -> io::Result<Text> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true);
    Ok(Box::new(
        decoder.build(progress.wrap_read(File::open(path)?)),
    ))
}
