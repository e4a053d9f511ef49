//! Reads one section of a log: a recording segment or a standalone file. Rows and events are merged in time
//! order.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};
use indicatif::ProgressBar;

use super::block_rows::{BlockRows, RowPosition};
use super::damage;
use super::file_reader::FileReader;
use super::findings::Findings;
use super::journal::{JournalPosition, JournalReader};
use super::section_files::SectionFiles;
use super::source::LogSource;
use super::text::Text;
use crate::base::columnar::is_parquet;
use crate::model::config::Config;
use crate::recording::files::{SegmentFiles, present_path};
use crate::recording::format::{JournalEntry, JournalEvent, SegmentStart};

/// An open section, positioned at its next row and its next event.
pub(super) struct LogSection {
    pub files: SectionFiles,
    log: LogSource,
    config: Arc<Config>,
    bar: ProgressBar,
    /// The file whose row comes next.
    pub file: Option<FileReader>,
    path: PathBuf,
    part: Option<u64>,
    pub journal: Option<JournalReader>,
    pub is_elapsed: bool,
    pub rows: u64,
}

/// A section's next row and its next event.
pub(super) struct SectionPosition {
    row: Option<RowPosition>,
    journal: Option<JournalPosition>,
}

impl LogSection {
    pub fn open(
        files: SectionFiles,
        log: &LogSource,
        config: Arc<Config>,
        bar: ProgressBar,
        findings: &mut Findings,
    ) -> anyhow::Result<Self> {
        let events = files.segment.as_ref().map(SegmentFiles::events);
        if let Some(missing) = events.as_ref().filter(|events| !events.exists()) {
            findings.remark(format!(
                "{} is missing, so tares and gaps are unknown",
                missing.display()
            ));
        }
        if let Some(events) = events.as_ref().filter(|it| damage::ends_in_zeros(it)) {
            findings.add_damage(damage::loss(events));
        }
        let written = files.following.as_ref().map(|it| it.growth.wait(|_| true));
        let allowed = written.transpose()?.map_or(u64::MAX, |it| it.events_bytes);
        let mut section = Self {
            journal: events
                .filter(|events| events.exists())
                .map(|events| JournalReader::open(events, allowed))
                .transpose()?,
            part: files.has_beginning.then_some(0),
            files,
            log: log.clone(),
            config,
            bar,
            file: None,
            path: PathBuf::new(),
            is_elapsed: false,
            rows: 0,
        };
        section.advance(findings)?;
        Ok(section)
    }

    /// Returns a copy that has no file open.
    pub fn closed(&self) -> Self {
        Self {
            files: self.files.clone(),
            log: self.log.clone(),
            config: self.config.clone(),
            bar: self.bar.clone(),
            file: None,
            path: self.path.clone(),
            journal: None,
            ..*self
        }
    }

    /// Returns `None` if the current file can be read only from its start.
    pub fn position(&self) -> Option<SectionPosition> {
        let row = match &self.file {
            Some(FileReader::Rows(rows)) => Some(rows.position()),
            Some(_) => return None,
            None => None,
        };
        let journal = self.journal.as_ref().map(JournalReader::position);
        Some(SectionPosition { row, journal })
    }

    /// Opens the files of a [closed](Self::closed) copy, at the `position` that the original had.
    pub fn reopen(&mut self, position: &SectionPosition) -> anyhow::Result<()> {
        if let Some((segment, at)) = self.files.segment.as_ref().zip(position.journal.as_ref()) {
            self.journal = Some(JournalReader::open_at(segment.events(), at, u64::MAX)?);
        }
        if let Some((part, row)) = self.part.zip(position.row.as_ref()) {
            self.open_part(part, self.path.clone(), &mut Findings::default())?;
            let found = self
                .table()
                .context("it has changed")
                .and_then(|it| it.seek(row));
            if found.is_err() && present_path(&self.path) != self.path {
                // It was converted between the opening and the seek.
                return self.reopen(position);
            }
            found.with_context(|| self.current_file())?;
        }
        Ok(())
    }

    pub fn next_entry(&self) -> Option<&JournalEntry> {
        self.journal.as_ref()?.next.as_ref()
    }

    pub fn take_entry(&mut self) -> anyhow::Result<Option<JournalEntry>> {
        if let Some((following, entry)) = self.files.following.as_ref().zip(self.next_entry()) {
            following.check(entry)?;
        }
        self.journal.as_mut().map_or(Ok(None), JournalReader::pop)
    }

    #[inline]
    pub fn row_time(&self) -> Option<i64> {
        self.file.as_ref().map(|file| file.time().0)
    }

    #[inline]
    pub fn table(&mut self) -> Option<&mut BlockRows> {
        match &mut self.file {
            Some(FileReader::Rows(rows)) => Some(rows),
            _ => None,
        }
    }

    /// Returns whether an event comes before the next row.
    #[inline]
    pub fn is_entry_next(&self) -> bool {
        let time = self.entry_time();
        time.is_some_and(|time| self.row_time().is_none_or(|row| time <= row))
    }

    #[inline]
    pub fn entry_time(&self) -> Option<i64> {
        self.journal.as_ref()?.next_time
    }

    /// Returns the time of the next row or event.
    #[inline]
    pub fn next_time(&self) -> Option<i64> {
        match self.is_entry_next() {
            true => self.entry_time(),
            false => self.row_time(),
        }
    }

    /// Returns the segment's start event. Only valid before any event has been consumed.
    pub fn start(&self) -> Option<&SegmentStart> {
        match &self.next_entry()?.event {
            JournalEvent::Start(start) => Some(start),
            _ => None,
        }
    }

    /// Returns the section's start time. Only valid before anything has been consumed.
    pub fn start_time(&self) -> Option<i64> {
        let is_start = self.start().is_some();
        self.row_time()
            .filter(|_| !self.files.has_beginning || !is_start)
            .or(self.next_time())
    }

    /// Like [`Self::start_time`], unless the first samples were measured before the segment began.
    pub fn earliest_time(&mut self) -> Option<i64> {
        let measured = self.table().and_then(|table| table.timing());
        let measured = measured.map(|timing| timing.time);
        self.start_time().into_iter().chain(measured).min()
    }

    /// Returns the current file's path, for error messages.
    pub fn current_file(&self) -> String {
        self.path.display().to_string()
    }

    /// Moves to the next row, opening the next file if necessary.
    #[inline]
    pub fn advance(&mut self, findings: &mut Findings) -> anyhow::Result<()> {
        if self.table().is_some_and(BlockRows::advance_in_block) {
            self.rows += 1;
            return Ok(());
        }
        self.read_next_row(findings)?;
        self.wait_for_events()
    }

    /// In a segment that is being written, waits for the events among the rows that were just read.
    fn wait_for_events(&mut self) -> anyhow::Result<()> {
        if let (Some(following), Some(journal)) = (&mut self.files.following, &mut self.journal) {
            let last = match &self.file {
                Some(FileReader::Rows(rows)) => rows.last_time_in_block(),
                _ => i64::MAX,
            };
            following.release(last, journal)?;
        }
        Ok(())
    }

    fn next_part(&mut self) -> std::io::Result<Option<(u64, PathBuf)>> {
        let Some((following, part)) = self.files.following.as_ref().zip(self.part) else {
            return Ok(self.files.parts.pop_front());
        };
        let path = following.growth.part_after(part)?;
        Ok(path.map(|path| (part + 1, path)))
    }

    #[inline(never)]
    fn read_next_row(&mut self, findings: &mut Findings) -> anyhow::Result<()> {
        loop {
            if let Some(file) = &mut self.file {
                match file.advance() {
                    Ok(true) => {
                        self.is_elapsed = file.time().1;
                        self.rows += 1;
                        return Ok(());
                    }
                    Ok(false) if self.rows == 0 && self.files.segment.is_none() => {
                        let causes = file.remarks().iter().map(|remark| format!("; {remark}"));
                        let causes = String::from_iter(causes);
                        bail!("{}: no samples could be read{causes}", self.path.display());
                    }
                    Ok(false) => {
                        let name = self.path.file_name().unwrap_or_default().display();
                        for remark in file.remarks() {
                            findings.remark(format!("{name}: {remark}"));
                        }
                        if let FileReader::Capture(capture) = file {
                            findings.captured_records.0 += capture.log().records();
                            findings.captured_records.1 += capture.log().damaged();
                        }
                    }
                    Err(error) => self.skip_if_damaged(error, findings)?,
                }
            }
            if self.file.take().is_some() {
                findings.files.add(&self.path);
            }
            let Some((part, path)) = self.next_part()? else {
                return Ok(());
            };
            self.open_part(part, path, findings)
                .or_else(|error| self.skip_if_damaged(error, findings))?;
        }
    }

    /// Records a loss if a power cut damaged the current file of a recording, so that reading can continue
    /// with the next. Any other error is returned.
    #[cold]
    fn skip_if_damaged(&self, error: anyhow::Error, findings: &mut Findings) -> anyhow::Result<()> {
        let is_finished_segment = self.files.segment.is_some() && self.files.following.is_none();
        if !is_finished_segment || !damage::explains_error(&self.path) {
            return Err(error.context(self.current_file()));
        }
        findings.add_damage(damage::loss(&self.path));
        Ok(())
    }

    fn open_part(
        &mut self,
        part: u64,
        path: PathBuf,
        findings: &mut Findings,
    ) -> anyhow::Result<()> {
        self.path = path;
        let previous = self.part.replace(part);
        if previous.is_some_and(|previous| previous + 1 != part) {
            findings.add_damage(format!(
                "the file before {} is missing",
                self.current_file()
            ));
        }
        let is_recording = self.files.segment.is_some();
        if is_recording && damage::ends_in_zeros(&self.path) {
            findings.add_damage(damage::loss(&self.path));
        }
        let mut file = fs::File::open(&self.path);
        if file.is_err() {
            // It may have been converted since it was listed.
            self.path = present_path(&self.path);
            file = fs::File::open(&self.path);
        }
        let (file, config) = (file?, (!is_recording).then_some(&self.config));
        // A crash between creating a CSV file and writing its header leaves it empty.
        if is_parquet(&self.path) {
            self.file = Some(FileReader::open_parquet(
                &self.path, &self.log, config, &self.bar,
            )?);
        } else if !is_recording || self.files.following.is_some() || file.metadata()?.len() > 0 {
            let bytes: Text = match &self.files.following {
                Some(following) => Box::new(following.growth.follow(file, part)),
                None => Box::new(self.bar.wrap_read(file)),
            };
            self.file = Some(FileReader::open(&self.path, bytes, &self.log, config)?);
        }
        Ok(())
    }
}
