//! Opens a log as a stream of UTF-8, and reads the beginning from which its layout is detected.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::bail;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

use super::repair::repaired;

/// Room for a header of 16,384 of the longest names.
pub(super) const MAX_ROW_BYTES: u64 = 4 << 20;
/// Layout detection gets at least this many bytes and lines.
const BEGINNING: (u64, usize) = (256 << 10, 8);

pub(super) type Text = Box<dyn Read + Send>;

/// Opens a file in `encoding`, by default UTF-8. A byte-order mark overrides either.
pub(super) fn open(
    path: &Path,
    encoding: Option<&'static encoding_rs::Encoding>,
    progress: &ProgressBar,
) -> io::Result<Text> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(encoding.or(Some(encoding_rs::UTF_8)))
        .bom_override(true)
        .strip_bom(true);
    repaired(decoder.build(progress.wrap_read(File::open(path)?)))
}

/// Reads enough of `text` to detect its layout. Returns the bytes, and the length of the complete lines
/// among them.
pub(super) fn beginning(text: &mut Text) -> anyhow::Result<(Vec<u8>, usize)> {
    let (mut start, mut lines, mut whole_lines) = (Vec::new(), 0, 0);
    while lines < BEGINNING.1 {
        let before = start.len();
        if text.take(BEGINNING.0).read_to_end(&mut start)? < BEGINNING.0 as usize {
            whole_lines = start.len();
            break;
        }
        for end in memchr::memchr2_iter(b'\n', b'\r', &start[before..]) {
            lines += usize::from(before + end > whole_lines + 1);
            whole_lines = before + end;
        }
        if (start.len() - whole_lines) as u64 > MAX_ROW_BYTES {
            // A power cut leaves zeros after the last row.
            if lines > 1 {
                break;
            }
            bail!("a line is longer than 4 MiB: split the columns over several files");
        }
    }
    Ok((start, whole_lines))
}
