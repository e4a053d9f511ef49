//! Writes the batches of one segment to its files, and retries after disk errors. All calls block on the
//! disk.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use jiff::Timestamp;

use super::alarm_windows::AlarmWindows;
use super::capture::CapturedBatch;
use super::files::SegmentFiles;
use super::format::{GapCause, HEADER, JournalEvent, SegmentStart};
use super::growth::{Extent, GrowthReporter};
use super::journal::Journal;
use super::lines::{LineFile, sync_all};
use super::lock::SegmentLock;
use super::samples::{SampleFiles, count_unwritten};
use crate::base::files::sync_folder_of;
use crate::setup::Record;

/// Each retry starts a new file, so a failing disk is not retried for every batch.
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// The status of a segment.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RecordingStatus {
    /// The number of samples written.
    pub written: u64,
    /// The number of samples that were lost because they could not be written.
    pub unwritten: u64,
    /// The error that currently prevents writing.
    pub error: Option<String>,
    /// The segment's files, once they are created.
    pub segment: Option<SegmentFiles>,
}

pub(super) struct SegmentWriter {
    folder: PathBuf,
    start_time: Timestamp,
    samples: SampleFiles,
    journal: Journal,
    lock: Option<SegmentLock>,
    around: Option<AlarmWindows>,
    failed_at: Option<Timestamp>,
    /// The number of the last sample file that was reported as closed.
    closed_part: u64,
    pub status: RecordingStatus,
    pub growth: GrowthReporter,
}

impl SegmentWriter {
    pub fn new(
        settings: &Record,
        start: SegmentStart,
        start_time: Timestamp,
        bench_text: &str,
    ) -> Self {
        Self {
            folder: settings.dir.clone(),
            start_time,

            samples: SampleFiles::new(settings.max_file_bytes),
            journal: Journal::new(start, start_time, bench_text.to_owned()),
            lock: None,
            around: settings.around_alarms.map(AlarmWindows::new),
            failed_at: None,
            closed_part: 0,
            status: RecordingStatus::default(),
            growth: GrowthReporter::default(),
        }
    }

    /// Sets the ID of the segment's run, and the file whose privacy the bench's copies inherit. Call it before
    /// [`Self::open`].
    pub fn set_origin(&mut self, run_id: String, bench_file: Option<&Path>) {
        self.journal.start.run = Some(run_id);
        self.journal.bench_file = bench_file.map(Path::to_owned);
    }

    /// Creates the segment's files, or reopens them after a failure.
    pub fn open(&mut self) -> io::Result<SegmentFiles> {
        let known = self.status.segment.clone();
        if let Some(segment) = known.clone().filter(|_| self.journal.open.is_some()) {
            return Ok(segment);
        }
        if !self.folder.is_dir() {
            fs::create_dir_all(&self.folder)?;
            sync_folder_of(&self.folder);
        }
        let (segment, file) = match known {
            Some(segment) => (segment.clone(), LineFile::reopen(segment.events())?),
            None => loop {
                let segment = SegmentFiles::next_in(&self.folder, self.start_time)?;
                match LineFile::create(segment.events()) {
                    // Another daemon took that number just now.
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    file => break (segment, file?),
                }
            },
        };

        self.status.segment = Some(segment.clone());
        // The old lock goes first, since dropping it removes the file.
        self.lock = None;
        self.lock = SegmentLock::take(&segment);
        self.journal.open(&segment, file)?;
        self.samples.begin(&segment)?;
        Ok(segment)
    }

    /// Writes `batch`. Whatever cannot be written is counted as a gap.
    pub fn write(&mut self, batch: CapturedBatch) {
        let (until, is_last, is_interrupted) = (batch.until, batch.is_last, batch.is_interrupted);
        self.write_batch(batch);
        let length = |file: &Option<LineFile>| file.as_ref().map_or(0, |file| file.length);
        let extent = Extent {
            segment: self.status.segment.clone(),
            part: self.samples.part,
            // A header without rows may yet be replaced by the wider one.
            part_bytes: Some(length(&self.samples.open))
                .filter(|&it| it > HEADER.len() as u64)
                .unwrap_or(0),
            events_bytes: length(&self.journal.open),
            until: until.as_microsecond(),
            is_complete: is_last,
        };
        let has_failed = self.failed_at.is_some() && extent.segment.is_some();
        self.growth
            .report((!has_failed && !is_interrupted).then_some(extent));
    }

    fn write_batch(&mut self, mut batch: CapturedBatch) {
        // An alarm event can be captured after an operator action that it preceded.
        batch.entries.sort_by_key(|entry| entry.time);
        if let Some(around) = &mut self.around {
            around.filter(&mut batch);
        }
        let is_backing_off = self.failed_at.is_some_and(|failed| {
            !batch.is_last && batch.until.duration_since(failed).unsigned_abs() < RETRY_AFTER
        });
        let before = self.samples.written;
        let rows_written = (!is_backing_off).then(|| self.write_rows(&batch));
        count_unwritten(&batch.rows, self.samples.written - before, &mut batch.gaps);
        self.status.written = self.samples.written;
        self.status.unwritten += batch.gaps.count(GapCause::Unwritten);
        self.journal
            .add(self.status.segment.as_ref(), batch.entries);
        self.journal.gaps.merge(batch.gaps);

        let Some(rows_written) = rows_written else {
            return;
        };
        let rows = self.samples.written;
        let interrupted = batch.is_interrupted;
        let stop = batch
            .is_last
            .then_some(JournalEvent::Stop { rows, interrupted });
        match rows_written.and(self.flush_events(batch.until, stop)) {
            Err(error) => {
                (self.samples.open, self.journal.open) = (None, None);
                (self.failed_at, self.status.error) = (Some(batch.until), Some(error.to_string()));
            }
            // Only a successfully written row proves that the disk works again.
            Ok(()) if rows > before || rows == 0 => {
                (self.failed_at, self.status.error) = (None, None);
            }
            Ok(()) => {}
        }
    }

    fn write_rows(&mut self, batch: &CapturedBatch) -> io::Result<()> {
        for file in self.samples.open.iter().chain(&self.journal.open) {
            file.check_presence()?;
        }
        let segment = self.open()?;
        self.samples.write(&segment, &batch.rows)
    }

    /// Writes the queued events. A `stop` vouches for the rows, so it is written only once they are on the disk.
    fn flush_events(&mut self, time: Timestamp, stop: Option<JournalEvent>) -> io::Result<()> {
        self.journal.flush(time, None)?;
        if stop.is_some() {
            sync_all(&self.files_from(1))?;
            self.journal.flush(time, stop)?;
            self.journal.open.iter().try_for_each(LineFile::sync)?;
        }
        Ok(())
    }

    /// Returns the number of the newest sample file.
    pub fn part(&self) -> u64 {
        self.samples.part
    }

    /// Returns the sample files that have been closed since the last call. The newest is closed if the segment
    /// `has_ended`.
    pub fn take_closed_files(&mut self, has_ended: bool) -> impl Iterator<Item = PathBuf> {
        self.samples.open.take_if(|_| has_ended);
        let last = self.part().saturating_sub(u64::from(!has_ended));
        let parts = std::mem::replace(&mut self.closed_part, last) + 1..=last;
        let segment = self.status.segment.as_ref();
        parts.filter_map(move |part| Some(segment?.samples(part)))
    }

    /// Returns the events file, and the sample files from number `first` on.
    pub fn files_from(&self, first: u64) -> Vec<PathBuf> {
        let Some(segment) = &self.status.segment else {
            return Vec::new();
        };
        let parts = (first..=self.part()).map(|part| segment.samples(part));
        [segment.events()].into_iter().chain(parts).collect()
    }
}
