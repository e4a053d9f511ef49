//! The CSV files of a take.

use std::io;

use super::capture::{Gaps, Row, Rows};
use super::format::{GapCause, HEADER, TakeFiles, TimeWriter, push_cell, push_value};
use super::lines::LineFile;

const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct SampleFiles {
    max_bytes: u64,
    /// The number of the newest file.
    part: u64,
    pub open: Option<LineFile>,
    /// The rows on the disk.
    pub written: u64,
    times: TimeWriter,
}

impl SampleFiles {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            part: 0,
            open: None,
            written: 0,
            times: TimeWriter::default(),
        }
    }

    /// Writes `rows`, or as many as the disk takes; [`Self::written`] tells how many.
    pub fn write(&mut self, take: &TakeFiles, rows: &Rows) -> io::Result<()> {
        let (mut chunk, mut count) = (String::new(), 0);
        for row in rows.iter() {
            let before = chunk.len();
            self.push_row(&mut chunk, row);
            let length = self.open.as_ref().map_or(0, |file| file.length);
            let is_full = length.max(HEADER.len() as u64) + chunk.len() as u64 > self.max_bytes;
            if is_full || before >= CHUNK_BYTES {
                self.append(take, &chunk[..before], count)?;
                chunk.drain(..before);
                count = 0;
            }
            if is_full {
                self.open = None;
            }
            count += 1;
        }
        self.append(take, &chunk, count)
    }

    /// Gives a take that has no rows yet a file with the header, so that it opens.
    pub fn begin(&mut self, take: &TakeFiles) -> io::Result<()> {
        if self.part > 0 {
            return Ok(());
        }
        self.create(take, "")
    }

    fn push_row(&mut self, line: &mut String, row: Row<'_>) {
        self.times.push(line, row.time);
        line.push(',');
        push_cell(line, row.channel);
        line.push(',');
        push_value(line, row.value);
        line.push(',');
        push_cell(line, row.unit);
        line.push('\n');
    }

    fn append(&mut self, take: &TakeFiles, lines: &str, count: u64) -> io::Result<()> {
        match &mut self.open {
            _ if count == 0 => {}
            Some(file) => file.append(lines.as_bytes())?,
            None => self.create(take, lines)?,
        }
        self.written += count;
        Ok(())
    }

    fn create(&mut self, take: &TakeFiles, lines: &str) -> io::Result<()> {
        let mut file = loop {
            match LineFile::create(take.samples(self.part + 1)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.part += 1,
                other => break other?,
            }
        };
        match file.append([HEADER, lines].concat().as_bytes()) {
            Ok(()) => (self.part, self.open) = (self.part + 1, Some(file)),
            Err(error) => {
                file.remove_if_empty();
                return Err(error);
            }
        }
        Ok(())
    }
}

/// Counts as unwritten all of `rows` after the first `written`.
pub(super) fn count_unwritten(rows: &Rows, written: u64, gaps: &mut Gaps) {
    let mut lost = rows.iter().skip(written as usize);
    if let Some((first, last)) = lost.next().zip(rows.last_time()) {
        gaps.add(
            GapCause::Unwritten,
            1 + lost.count() as u64,
            first.time,
            last,
        );
    }
}
