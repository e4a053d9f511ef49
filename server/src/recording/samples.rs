//! The CSV files of a take.

use std::fmt::Write;
use std::io;

use super::capture::Gaps;
use super::format::{
    GapCause, HEADER, LATE_HEADER, Placing, TakeFiles, TimeWriter, push_cell, push_value,
};
use super::lines::LineFile;
use super::rows::{Row, Rows};

const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct SampleFiles {
    max_bytes: u64,
    /// The number of the newest file.
    part: u64,
    pub open: Option<LineFile>,
    /// The rows on the disk.
    pub written: u64,
    times: TimeWriter,
    header: &'static str,
    /// The time of the last row, while four columns are enough.
    last_time: Option<i64>,
}

impl SampleFiles {
    pub fn new(max_bytes: u64) -> Self {
        Self {
            max_bytes,
            part: 0,
            open: None,
            written: 0,
            times: TimeWriter::default(),
            header: HEADER,
            last_time: None,
        }
    }

    /// Writes `rows`, or as many as the disk takes; [`Self::written`] tells how many.
    pub fn write(&mut self, take: &TakeFiles, rows: &Rows) -> io::Result<()> {
        let (mut chunk, mut count) = (String::new(), 0);
        for row in rows.iter() {
            if self.needs_more_columns(row.placing) {
                self.append(
                    take,
                    &std::mem::take(&mut chunk),
                    std::mem::take(&mut count),
                )?;
                self.widen()?;
            }
            let before = chunk.len();
            self.push_row(&mut chunk, row);
            let length = self.open.as_ref().map_or(0, |file| file.length);
            let is_full =
                length.max(self.header.len() as u64) + chunk.len() as u64 > self.max_bytes;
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

    fn needs_more_columns(&mut self, placing: Placing) -> bool {
        let plain = Placing::plain(placing.time, self.last_time.replace(placing.time));
        // After rows that were lost, one may go on with a record that the file does not have.
        let begins_record = placing.begins_record || plain.begins_record;
        Placing {
            begins_record,
            ..placing
        } != plain
            && self.header == HEADER
    }

    /// Goes on in a new file with more columns, or in this one if it has no row yet.
    fn widen(&mut self) -> io::Result<()> {
        self.header = LATE_HEADER;
        self.open = self
            .open
            .take()
            .filter(|it| it.length == HEADER.len() as u64);
        self.open
            .as_mut()
            .map_or(Ok(()), |file| file.replace(LATE_HEADER.as_bytes()))
    }

    fn push_row(&mut self, line: &mut String, row: Row<'_>) {
        self.times.push(line, row.placing.time);
        line.push(',');
        push_cell(line, row.channel);
        line.push(',');
        push_value(line, row.value);
        line.push(',');
        push_cell(line, row.unit);
        if self.header.len() > HEADER.len() {
            push_lateness(line, row.placing);
        }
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
        match file.append([self.header, lines].concat().as_bytes()) {
            Ok(()) => (self.part, self.open) = (self.part + 1, Some(file)),
            Err(error) => {
                file.remove_if_empty();
                return Err(error);
            }
        }
        Ok(())
    }
}

fn push_lateness(line: &mut String, placing: Placing) {
    let (late, waited) = (
        placing.arrived - placing.time,
        placing.taken - placing.arrived,
    );
    // Writing to a `String` cannot fail.
    let _ = match (placing.begins_record, waited) {
        (false, _) => line.write_str(",,"),
        (true, 0) => write!(line, ",{late},"),
        (true, _) => write!(line, ",{late},{waited}"),
    };
}

/// Counts as unwritten all of `rows` after the first `written`.
pub(super) fn count_unwritten(rows: &Rows, written: u64, gaps: &mut Gaps) {
    let mut lost = rows.iter().skip(written as usize);
    if let Some((first, last)) = lost.next().zip(rows.last_time()) {
        gaps.add(
            GapCause::Unwritten,
            1 + lost.count() as u64,
            first.placing.time,
            last,
        );
    }
}
