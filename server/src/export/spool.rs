//! Keeps a log's values in a temporary file until its columns are known, so that the log is read only once.

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

const MEMORY_BYTES: usize = 1 << 20;
/// About 25 million values. The temporary folder is often in memory, so a longer log is read again instead.
const MAX_BYTES: usize = 256 << 20;

pub(super) struct Spool {
    file: SpooledTempFile,
    lengths: Vec<usize>,
    bytes: usize,
}

impl Spool {
    pub fn new() -> Self {
        Self {
            file: SpooledTempFile::new(MEMORY_BYTES),
            lengths: Vec::new(),
            bytes: 0,
        }
    }

    /// Adds a chunk. Returns `None`, and frees the space, if there is no room for it.
    pub fn with(mut self, chunk: &[u8]) -> Option<Self> {
        self.bytes += chunk.len();
        self.lengths.push(chunk.len());
        (self.bytes <= MAX_BYTES && self.file.write_all(chunk).is_ok()).then_some(self)
    }

    /// Calls `take` with each chunk, and with the bytes so far and in all.
    pub fn read(
        mut self,
        mut take: impl FnMut(&[u8], u64, u64) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut chunk, mut done) = (Vec::new(), 0);
        self.file.rewind()?;
        for length in self.lengths {
            chunk.resize(length, 0);
            self.file.read_exact(&mut chunk)?;
            done += length as u64;
            take(&chunk, done, self.bytes as u64)?;
        }
        Ok(())
    }
}

#[test]
fn a_spool_gives_up_past_its_limit() {
    let nearly_full = Spool {
        bytes: MAX_BYTES - 1,
        ..Spool::new()
    };
    assert!(nearly_full.with(&[0]).unwrap().with(&[0]).is_none());
}
