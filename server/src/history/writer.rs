//! The thread that writes, and what it does when the folder, the disk or the file fails.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::History;
use super::disk::{Disk, Folder, Reader, is_damage};
use super::recent::Journal;

/// With the time that a write takes, this is what a power cut can cost.
const WRITE_EVERY: Duration = Duration::from_secs(3);
/// How long the screen says that a file was set aside.
const NOTICE_FOR: Duration = Duration::from_secs(60);
/// The journal starts again when it has this many samples more than twice those that count.
const JOURNAL_SLACK: usize = 4096;

/// Is told what is wrong, in a few words, and `None` when nothing is.
pub(crate) type Complaint = Box<dyn Fn(Option<String>) + Send>;

#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    /// Many samples have gathered.
    Early,
    Due,
    Last,
}

pub(super) struct Writer {
    /// It closes before its folder is let go.
    disk: Option<Disk>,
    folder: Option<Folder>,
    /// What is said while writing works, and until when.
    notice: Option<(String, Option<Instant>)>,
    said: Option<String>,
    complain: Complaint,
}

impl Writer {
    /// Opens the history in `place`. Without one, or if that cannot be used, it is a temporary one.
    pub fn open(history: &History, place: Option<&Path>, complain: Complaint) -> Self {
        let mut own = Self {
            disk: None,
            folder: None,
            notice: None,
            said: None,
            complain,
        };
        if let Some(place) = place {
            let opened = Folder::claim(place).and_then(|folder| {
                own.folder = Some(folder);
                own.connect(history)
            });
            // A disk that is full or failing may mend, and is tried again with each write.
            if let Err(error) = opened
                && !error.is::<rusqlite::Error>()
            {
                let place = place.display();
                tracing::warn!("cannot use the history in {place}, so it is temporary: {error:#}");
                own.notice = Some((format!("history is temporary: {error:#}"), None));
                own.folder = None;
            }
        }
        let connected = own.connect(history);
        own.report(history, connected);
        own
    }

    pub fn lasting_folder(&self) -> Option<&Path> {
        self.folder.as_ref()?.lasting()
    }

    pub fn latest_time(&self) -> Option<i64> {
        self.disk.as_ref().map(|disk| disk.progress.time)
    }

    /// Writes until the history is finished.
    pub fn run(mut self, history: &History) {
        let mut due = Instant::now() + WRITE_EVERY;
        loop {
            let is_last = history.wait_for_work(due);
            let began = Instant::now();
            let occasion = match began < due {
                _ if is_last => Occasion::Last,
                true => Occasion::Early,
                false => Occasion::Due,
            };
            history.gather();
            let written = self.write(history, occasion);
            let has_failed = written.is_err();
            self.report(history, written);
            history.has_written.notify_all();
            if is_last {
                return self.close(history);
            }
            if has_failed || occasion == Occasion::Due {
                due = began + WRITE_EVERY;
            }
            if has_failed {
                history.rest_until(due);
            }
        }
    }

    fn write(&mut self, history: &History, occasion: Occasion) -> Result<()> {
        let found = history.damage.lock().take();
        let written = found.map_or_else(|| self.write_plan(history, occasion), Err);
        match written {
            Err(error) if is_damage(&error) => {
                self.set_aside(history, &error)?;
                self.write_plan(history, occasion)
            }
            other => other,
        }
    }

    fn write_plan(&mut self, history: &History, occasion: Occasion) -> Result<()> {
        self.connect(history)?;
        let (Some(disk), Some(folder)) = (&mut self.disk, &self.folder) else {
            return Ok(());
        };
        let mut recent = history.recent.lock();
        let most = 2 * recent.open_samples() + JOURNAL_SLACK;
        recent.is_journal_stale |= disk.journalled.is_none_or(|samples| samples > most);
        let may_stay = match occasion {
            Occasion::Last => 0,
            Occasion::Early | Occasion::Due => history.samples_at_once(),
        };
        let journal = match occasion {
            _ if folder.lasting().is_none() => Journal::None,
            Occasion::Early => Journal::Later,
            Occasion::Due | Occasion::Last => Journal::Now,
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
        let mut disk = Disk::open(folder, history.max_bytes.load(Relaxed))?;
        let readers = [Reader::open(folder)?, Reader::open(folder)?];
        folder.unlink_if_temporary();
        let mut recent = history.recent.lock();
        // After a file was set aside the numbers go on, so that no read takes a new row for an old one.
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
        self.folder.take_if(|folder| folder.lasting().is_none());
        if let Some(folder) = &self.folder {
            let aside = folder.set_aside().map_err(|error| anyhow!(error));
            let aside = aside.context("its file is damaged, and cannot be moved")?;
            let aside = aside.display();
            tracing::warn!("the history is damaged ({damage}); it was set aside as {aside}");
        }
        let until = Instant::now() + NOTICE_FOR;
        self.notice = Some(("damaged history was set aside".to_owned(), Some(until)));
        Ok(())
    }

    fn report(&mut self, history: &History, outcome: Result<()>) {
        let now = Instant::now();
        self.notice
            .take_if(|(_, until)| until.is_some_and(|until| until < now));
        let failure = outcome
            .err()
            .map(|error| format!("history not saved: {error}"));
        let bytes = self.disk.as_ref().and_then(|disk| disk.file_bytes().ok());
        let said = failure.clone();
        let said = said.or_else(|| Some(self.notice.as_ref()?.0.clone()));
        let mut status = history.status.lock();
        match (&failure, status.is_failing) {
            (Some(failure), false) => tracing::warn!("{failure}; trying again"),
            (None, true) => tracing::info!("the history is saved again"),
            _ => {}
        }
        (status.is_failing, status.bytes) = (failure.is_some(), bytes.unwrap_or_default());
        status.error.clone_from(&said);
        drop(status);
        if std::mem::replace(&mut self.said, said.clone()) != said {
            (self.complain)(said);
        }
    }
}
