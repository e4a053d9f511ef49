//! Writes the CSV files of a segment, and starts a new file at the size limit or when more columns are
//! needed.

use std::io;

use super::files::SegmentFiles;
use super::format::{GapCause, HEADER, LATE_HEADER, RowTiming, TimeWriter, push_cell, push_value};
use super::gaps::Gaps;
use super::lines::LineFile;
use super::rows::{PackedRows, SampleRow};
use crate::decode::Overload;

const CHUNK_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct SampleFiles {
    max_bytes: u64,
    /// The number of the newest file.
    pub part: u64,
    pub open: Option<LineFile>,
    /// The number of rows written.
    pub written: u64,
    times: TimeWriter,
    header: &'static str,
    /// The previous row's time, for deciding whether four columns are enough.
    last_time: Option<i64>,
}

impl SampleFiles {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            header: HEADER,
            ..Self::default()
        }
    }

    /// Writes `rows`. After an error, [`Self::written`] shows how many were written.
    pub fn write(&mut self, segment: &SegmentFiles, rows: &PackedRows) -> io::Result<()> {
        let (mut chunk, mut count) = (String::new(), 0);
        for row in rows.iter() {
            if self.needs_more_columns(row.timing) {
                self.append(segment, &chunk, count)?;
                (chunk, count) = Default::default();
                self.widen()?;
            }
            let before = chunk.len();
            self.push_row(&mut chunk, row);
            let length = self.open.as_ref().map_or(0, |file| file.length);
            let is_full =
                length.max(self.header.len() as u64) + chunk.len() as u64 > self.max_bytes;
            if is_full || before >= CHUNK_BYTES {
                self.append(segment, &chunk[..before], count)?;
                chunk.drain(..before);
                count = 0;
            }
            if is_full {
                self.open = None;
            }
            count += 1;
        }
        self.append(segment, &chunk, count)
    }

    /// Creates the first file with only its header, so that a segment without rows can be opened.
    pub fn begin(&mut self, segment: &SegmentFiles) -> io::Result<()> {
        if self.part > 0 {
            return Ok(());
        }
        self.create(segment, "")
    }

    fn needs_more_columns(&mut self, mut timing: RowTiming) -> bool {
        let plain = RowTiming::plain(timing.time, self.last_time.replace(timing.time));
        // After lost rows, a row may continue a record whose start is not in the file. That needs no extra
        // columns.
        timing.begins_record |= plain.begins_record;
        timing != plain && self.header == HEADER
    }

    /// Switches to the six-column header: in a new file, or in the current one if it has no rows yet.
    fn widen(&mut self) -> io::Result<()> {
        self.header = LATE_HEADER;
        self.open.take_if(|file| file.length != HEADER.len() as u64);
        let empty = self.open.as_mut();
        empty.map_or(Ok(()), |file| file.replace(LATE_HEADER.as_bytes()))
    }

    fn push_row(&mut self, line: &mut String, row: SampleRow<'_>) {
        self.times.push(line, row.timing.time);
        line.push(',');
        push_cell(line, row.channel);
        line.push(',');
        match row.value.and_then(Overload::from_code) {
            Some(overload) => line.push_str(overload.text()),
            None => push_value(line, row.value),
        }
        line.push(',');
        push_cell(line, row.unit);
        if self.header.len() > HEADER.len() {
            push_lateness(line, row.timing);
        }
        line.push('\n');
    }

    fn append(&mut self, segment: &SegmentFiles, lines: &str, count: u64) -> io::Result<()> {
        match &mut self.open {
            _ if count == 0 => {}
            Some(file) => file.append(lines.as_bytes())?,
            None => self.create(segment, lines)?,
        }
        self.written += count;
        Ok(())
    }

    fn create(&mut self, segment: &SegmentFiles, lines: &str) -> io::Result<()> {
        let file = loop {
            match LineFile::create(segment.samples(self.part + 1)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.part += 1,
                other => break other?,
            }
        };
        self.open = Some(file.begin(Ok([self.header, lines].concat().into()))?);
        self.part += 1;
        Ok(())
    }
}

fn push_lateness(line: &mut String, timing: RowTiming) {
    let late = timing.arrived - timing.time;
    let waited = timing.taken - timing.arrived;
    let mut digits = itoa::Buffer::new();
    line.push(',');
    if timing.begins_record {
        line.push_str(digits.format(late));
    }
    line.push(',');
    if timing.begins_record && waited != 0 {
        line.push_str(digits.format(waited));
    }
}

/// Counts as unwritten all of `rows` after the first `written`.
pub(super) fn count_unwritten(rows: &PackedRows, written: u64, gaps: &mut Gaps) {
    let mut lost = rows.iter().skip(written as usize);
    if let Some((first, last)) = lost.next().zip(rows.last_time()) {
        let count = 1 + lost.count() as u64;
        gaps.add(GapCause::Unwritten, count, first.timing.time, last);
    }
}
