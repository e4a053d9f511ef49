//! The writer thread. It writes the buffer to the file every few seconds, retries after a failure, and sets a
//! damaged file aside.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::History;
use super::capture::Capture;
use super::disk::{DbReader, DbWriter, Folder, is_bad_page, is_damage, salvage};
use super::recent::Journal;

/// The interval between writes. A power cut loses at most this, plus the time that a write takes.
const WRITE_EVERY: Duration = Duration::from_secs(3);
/// The interval while alarms trip or clear, whose samples must survive a crash as the alarm itself does.
const URGENT_EVERY: Duration = Duration::from_millis(500);
/// How long the screen reports damage.
const NOTICE_FOR: Duration = Duration::from_secs(60);
/// The journal is rewritten when it has this many samples more than twice the open ones.
const JOURNAL_SLACK: usize = 4096;

/// Called with a short description of a failure, and with `None` when that is over.
pub(crate) type FailureCallback = Box<dyn Fn(Option<String>) + Send>;

#[derive(Clone, Copy, PartialEq)]
enum WriteReason {
    /// Enough samples have gathered before the interval is over.
    Early,
    Due,
    Last,
}

pub(super) struct Writer {
    /// Declared before `folder`, so that it is closed before the folder's lock is released.
    disk: Option<DbWriter>,
    folder: Option<Folder>,
    /// A message to show although writing works, and when it expires.
    notice: Option<(String, Option<Instant>)>,
    message: Option<String>,
    /// How many damaged rows have been reported.
    lost_rows: usize,
    /// Only one damaged file is salvaged, so that a failing disk is not filled with copies.
    has_salvaged: bool,
    on_failure: FailureCallback,
}

impl Writer {
    /// Opens the history in `place`. Without one, or if that cannot be used, it opens a temporary one.
    pub fn open(history: &History, place: Option<&Path>, on_failure: FailureCallback) -> Self {
        let mut writer = Self {
            disk: None,
            folder: None,
            notice: None,
            message: None,
            lost_rows: 0,
            has_salvaged: false,
            on_failure,
        };
        if let Some(place) = place {
            let opened = Folder::claim(place).and_then(|folder| {
                writer.folder = Some(folder);
                writer.connect(history)
            });
            // A full or failing disk may recover, so it is tried again with each write.
            if let Err(error) = opened
                && !error.is::<rusqlite::Error>()
            {
                let place = place.display();
                tracing::warn!("cannot use the history in {place}, so it is temporary: {error:#}");
                writer.notice = Some((format!("history is temporary: {error:#}"), None));
                writer.folder = None;
            }
        }
        let connected = writer.connect(history);
        writer.report(history, connected);
        writer
    }

    pub fn persistent_folder(&self) -> Option<&Path> {
        self.folder.as_ref()?.persistent_path()
    }

    pub fn latest_time(&self) -> Option<i64> {
        self.disk.as_ref().map(|disk| disk.progress.time)
    }

    /// Writes until the history is finished.
    pub fn run(mut self, history: &History) {
        let mut due = Instant::now() + WRITE_EVERY;
        let mut urgent_due = Instant::now();
        loop {
            let is_last = history.wait_for_work(&mut due, urgent_due);
            let began = Instant::now();
            let reason = match began < due {
                _ if is_last => WriteReason::Last,
                true => WriteReason::Early,
                false => WriteReason::Due,
            };
            history.gather();
            let written = self.write(history, reason);
            let has_failed = written.is_err();
            self.report(history, written);
            history.has_written.notify_all();
            if is_last {
                return self.close(history);
            }
            if has_failed || reason == WriteReason::Due {
                (due, urgent_due) = (began + WRITE_EVERY, began + URGENT_EVERY);
            }
            if has_failed {
                history.rest_until(due);
            }
        }
    }

    fn write(&mut self, history: &History, reason: WriteReason) -> Result<()> {
        let found = history.damage.lock().take();
        let written = found.map_or_else(|| self.write_plan(history, reason), Err);
        match written {
            Err(error) if is_damage(&error) => {
                self.set_aside(history, &error)?;
                self.write_plan(history, reason)
            }
            other => other,
        }
    }

    fn write_plan(&mut self, history: &History, reason: WriteReason) -> Result<()> {
        self.connect(history)?;
        let (Some(disk), Some(folder)) = (&mut self.disk, &self.folder) else {
            return Ok(());
        };
        let mut recent = history.recent.lock();
        let most = 2 * recent.open_samples() + JOURNAL_SLACK;
        recent.is_journal_stale |= disk.journalled.is_none_or(|samples| samples > most);
        let may_stay = match reason {
            WriteReason::Last => 0,
            WriteReason::Early | WriteReason::Due => history.samples_at_once(),
        };
        let journal = match reason {
            _ if folder.persistent_path().is_none() => Journal::None,
            WriteReason::Early => Journal::Later,
            WriteReason::Due | WriteReason::Last => Journal::Now,
        };
        let Some(plan) = recent.plan(may_stay, journal) else {
            return Ok(());
        };
        drop(recent);
        disk.write(&plan, folder, history.max_bytes.load(Relaxed))?;
        history.recent.lock().written(&plan, disk.progress.last_id);
        Ok(())
    }

    /// Opens the file, if it is not open.
    fn connect(&mut self, history: &History) -> Result<()> {
        match self.connect_once(history) {
            Err(error) if is_damage(&error) => {
                self.set_aside(history, &error)?;
                self.connect_once(history)
            }
            other => other,
        }
    }

    fn connect_once(&mut self, history: &History) -> Result<()> {
        if self.disk.is_some() {
            return Ok(());
        }
        let folder = self.folder.take().map_or_else(Folder::temporary, Ok)?;
        let folder = self.folder.insert(folder);
        let mut disk = DbWriter::open(folder, history.max_bytes.load(Relaxed))?;
        let readers = [DbReader::open(folder)?, DbReader::open(folder)?];
        folder.unlink_if_temporary();
        let mut recent = history.recent.lock();
        // IDs continue after a file was set aside, so that no read mistakes a new row for an old one.
        disk.progress.last_id = disk.progress.last_id.max(recent.written_id);
        recent.written_id = disk.progress.last_id;
        recent.is_journal_stale |= recent.open_samples() > 0;
        drop(recent);
        for (place, reader) in history.readers.iter().zip(readers) {
            *place.lock() = Some(reader);
        }
        self.disk = Some(disk);
        Ok(())
    }

    fn close(&mut self, history: &History) {
        for reader in &history.readers {
            *reader.lock() = None;
        }
        history.damage.lock().take();
        self.disk = None;
    }

    fn set_aside(&mut self, history: &History, damage: &anyhow::Error) -> Result<()> {
        self.close(history);
        self.folder
            .take_if(|folder| folder.persistent_path().is_none());
        if let Some(folder) = &self.folder {
            let aside = folder.set_aside().map_err(|error| anyhow!(error));
            let aside = aside.context("its file is damaged, and cannot be moved")?;
            tracing::warn!(
                "the history is damaged ({damage}); it was set aside as {}",
                aside.display()
            );
            if is_bad_page(damage) && !std::mem::replace(&mut self.has_salvaged, true) {
                let is_starting = history.recent.lock().tracks().next().is_none();
                match salvage(&aside, folder, is_starting) {
                    Ok(()) => tracing::warn!("the history goes on with what could be read of it"),
                    Err(error) => tracing::warn!("the history begins empty: {error}"),
                }
            }
        }
        if let Some(live) = &history.live {
            // The new file needs the limits that are in force.
            live.visit(|bench, now| {
                bench
                    .observer()
                    .map(|capture: &mut Capture| capture.restate_limits(now))
            });
        }
        let until = Instant::now() + NOTICE_FOR;
        self.notice = Some(("damaged history was set aside".to_owned(), Some(until)));
        Ok(())
    }

    fn report(&mut self, history: &History, outcome: Result<()>) {
        let now = Instant::now();
        self.notice
            .take_if(|(_, until)| until.is_some_and(|until| until < now));
        let lost_rows = history.lost_rows.lock().len();
        if std::mem::replace(&mut self.lost_rows, lost_rows) < lost_rows {
            let notice = (
                "part of the history is damaged".to_owned(),
                Some(now + NOTICE_FOR),
            );
            self.notice.get_or_insert(notice);
        }
        let failure = outcome
            .err()
            .map(|error| format!("history not saved: {error}"));
        let bytes = self.disk.as_ref().and_then(|disk| disk.file_bytes().ok());
        let message = failure.clone();
        let message = message.or_else(|| Some(self.notice.as_ref()?.0.clone()));
        let mut status = history.status.lock();
        match (&failure, status.is_failing) {
            (Some(failure), false) => tracing::warn!("{failure}; trying again"),
            (None, true) => tracing::info!("the history is saved again"),
            _ => {}
        }
        (status.is_failing, status.bytes) = (failure.is_some(), bytes.unwrap_or_default());
        status.error.clone_from(&message);
        drop(status);
        if std::mem::replace(&mut self.message, message.clone()) != message {
            (self.on_failure)(message);
        }
    }
}
