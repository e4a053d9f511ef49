//! Puts the batches of one take on the disk. Only this waits for it.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::around::Around;
use super::capture::Batch;
use super::format::{GapCause, Start, TakeFiles, What};
use super::journal::Journal;
use super::lines::LineFile;
use super::samples::{SampleFiles, count_unwritten};
use crate::setup::Record;

/// Each new try begins a file, so a disk that keeps failing is not tried for each batch.
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// How a take has fared.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Progress {
    /// The samples on the disk.
    pub written: u64,
    /// The samples that should be, and never will.
    pub unwritten: u64,
    /// Why samples are not reaching the disk now.
    pub error: Option<String>,
    /// Its files, once it has any.
    pub take: Option<TakeFiles>,
}

pub(super) struct Writer {
    folder: PathBuf,
    start_time: Timestamp,
    take: Option<TakeFiles>,
    samples: SampleFiles,
    journal: Journal,
    around: Option<Around>,
    failed_at: Option<Timestamp>,
    pub progress: Progress,
}

impl Writer {
    pub fn new(settings: &Record, start: Start, start_time: Timestamp, bench_text: &str) -> Self {
        Self {
            folder: settings.dir.clone(),
            start_time,
            take: None,
            samples: SampleFiles::new(settings.max_file_bytes),
            journal: Journal::new(start, start_time, bench_text.to_owned()),
            around: settings.around_alarms.map(Around::new),
            failed_at: None,
            progress: Progress::default(),
        }
    }

    /// Makes the take's files, or opens them again after a failure.
    pub fn open(&mut self) -> io::Result<TakeFiles> {
        if let Some(take) = self.take.as_ref().filter(|_| self.journal.open.is_some()) {
            return Ok(take.clone());
        }
        fs::create_dir_all(&self.folder)?;
        let (take, file) = match self.take.clone() {
            Some(take) => (take.clone(), LineFile::reopen(take.events())?),
            None => loop {
                let take = TakeFiles::next_in(&self.folder, self.start_time)?;
                match LineFile::create(take.events()) {
                    // Another daemon took that number just now.
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                    file => break (take, file?),
                }
            },
        };
        self.take = Some(take.clone());
        self.progress.take = Some(take.clone());
        self.journal.open(&take, file)?;
        self.samples.begin(&take)?;
        Ok(take)
    }

    /// Writes `batch`, and counts what it cannot.
    pub fn write(&mut self, mut batch: Batch) {
        // Alarm events reach the tap after the deed that they came before.
        batch.notes.sort_by_key(|note| note.time);
        if let Some(around) = &mut self.around {
            around.sift(&mut batch);
        }
        let is_resting = self.failed_at.is_some_and(|failed| {
            !batch.is_last && batch.until.duration_since(failed).unsigned_abs() < RETRY_AFTER
        });
        let before = self.samples.written;
        let rows_written = (!is_resting).then(|| self.write_rows(&batch));
        count_unwritten(&batch.rows, self.samples.written - before, &mut batch.gaps);
        self.progress.written = self.samples.written;
        self.progress.unwritten += batch.gaps.count(GapCause::Unwritten);
        self.journal.add(self.take.as_ref(), batch.notes);
        self.journal.gaps.absorb(batch.gaps);

        let Some(rows_written) = rows_written else {
            return;
        };
        let rows = self.samples.written;
        let interrupted = batch.is_interrupted;
        let stop = batch.is_last.then_some(What::Stop { rows, interrupted });
        match rows_written.and(self.journal.flush(batch.until, stop)) {
            Err(error) => {
                (self.samples.open, self.journal.open) = (None, None);
                (self.failed_at, self.progress.error) =
                    (Some(batch.until), Some(error.to_string()));
            }
            // Only a row on the disk shows that it works again.
            Ok(()) if rows > before || rows == 0 => {
                (self.failed_at, self.progress.error) = (None, None);
            }
            Ok(()) => {}
        }
    }

    fn write_rows(&mut self, batch: &Batch) -> io::Result<()> {
        for file in self.samples.open.iter().chain(&self.journal.open) {
            file.check_presence()?;
        }
        let take = self.open()?;
        self.samples.write(&take, &batch.rows)
    }

    /// The files being written.
    pub fn files(&self) -> Vec<Arc<File>> {
        let open = self.samples.open.iter().chain(&self.journal.open);
        open.map(|open| open.file.clone()).collect()
    }
}
