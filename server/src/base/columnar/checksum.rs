//! A CRC-32 of a file's pages, kept in its footer. The `parquet` crate writes no page checksums, and a damaged page
//! can decode to wrong values.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use parquet::file::metadata::{FileMetaData, KeyValue};

pub(super) const CREATED_BY: &str = concat!("blockgauge version ", env!("CARGO_PKG_VERSION"));
const KEY: &str = "blockgauge.crc32";

/// A writer that computes the checksum of what passes through it.
pub(super) struct Checksummed<W> {
    out: W,
    length: u64,
    hasher: crc32fast::Hasher,
}

impl<W> Checksummed<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            length: 0,
            hasher: crc32fast::Hasher::new(),
        }
    }

    /// Returns the footer's entry for the bytes so far: their number and their checksum.
    pub fn entry(&self) -> KeyValue {
        let checksum = self.hasher.clone().finalize();
        KeyValue::new(KEY.to_owned(), format!("{}:{checksum:08x}", self.length))
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Returns the value of one of the footer's entries.
pub(super) fn footer_entry<'a>(footer: &'a FileMetaData, key: &str) -> Option<&'a str> {
    let mut entries = footer.key_value_metadata()?.iter();
    entries.find(|entry| entry.key == key)?.value.as_deref()
}

/// Returns `false` if Blockgauge wrote `file` and it has changed since. Another program that rewrites a file copies the
/// entry, so only Blockgauge's own counts.
pub(super) fn is_intact(mut file: &File, footer: &FileMetaData) -> io::Result<bool> {
    let is_own = footer
        .created_by()
        .is_some_and(|program| program.starts_with("blockgauge"));
    let Some(stored) = footer_entry(footer, KEY).filter(|_| is_own) else {
        return Ok(true);
    };
    let length = stored.split(':').next().and_then(|it| it.parse().ok());
    let mut found = Checksummed::new(io::sink());
    file.rewind()?;
    io::copy(&mut file.take(length.unwrap_or(0)), &mut found)?;
    Ok(found.entry().value.as_deref() == Some(stored))
}
