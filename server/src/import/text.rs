//! Opens a log as a stream of UTF-8, and reads the beginning from which its layout is detected.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::bail;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

use super::repair::{self, repaired};

/// Room for a header of 16,384 of the longest names.
pub(super) const MAX_ROW_BYTES: u64 = 4 << 20;
/// Layout detection gets at least this many bytes and lines.
const BEGINNING: (u64, usize) = (256 << 10, 8);

pub(super) type Text = Box<dyn Read + Send>;

/// Opens a file in `encoding`, by default UTF-8. A byte-order mark overrides either.
pub(super) fn open(
    path: &Path,
    encoding: Option<&'static Encoding>,
    progress: &ProgressBar,
) -> io::Result<Text> {
    repaired(decoded(progress.wrap_read(File::open(path)?), encoding))
}

/// Decodes `bytes`, and replaces those that are not valid.
pub(super) fn decoded(
    bytes: impl Read + Send + 'static,
    encoding: Option<&'static Encoding>,
) -> Text {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(encoding.or(Some(UTF_8)))
        .bom_override(true)
        .strip_bom(true);
    Box::new(decoder.build(bytes))
}

/// Like [`open`], but a file in UTF-8 that needs no repair is passed on unchecked, which is faster. For such a file
/// it also returns the offset at which the text begins.
pub(super) fn unchecked(
    mut bytes: Text,
    encoding: Option<&'static Encoding>,
) -> io::Result<(Text, Option<u64>)> {
    let mut start = repair::sample(&mut bytes)?;
    let (actual, mark) = Encoding::for_bom(&start).unwrap_or((encoding.unwrap_or(UTF_8), 0));
    if actual != UTF_8 || repair::needs_repair(&start[mark..]) {
        let whole = Cursor::new(start).chain(bytes);
        return Ok((repaired(decoded(whole, encoding))?, None));
    }
    start.drain(..mark);
    Ok((Box::new(Cursor::new(start).chain(bytes)), Some(mark as u64)))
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
