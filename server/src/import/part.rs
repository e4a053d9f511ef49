//! One take of a recording, or one loose table: its rows and its notes in the order of time.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use indicatif::ProgressBar;

use super::notes::Notes;
use super::rows::Rows;
use super::table::Table;
use super::{Findings, Log, damage};
use crate::model::config::Config;
use crate::recording::format::{Note, Start, TakeFiles, What};

/// The files of a part.
pub(super) struct Plan {
    pub take: Option<TakeFiles>,
    /// Its tables, with their numbers in the take.
    parts: VecDeque<(u64, PathBuf)>,
    /// Whether the take's first file is among them, and its last.
    pub has_beginning: bool,
    pub has_end: bool,
}

impl Plan {
    /// What `path` stands for: a folder's takes, the take of an events file, or one table.
    pub fn all_at(path: &Path) -> anyhow::Result<VecDeque<Self>> {
        let whole = |(take, parts): (TakeFiles, Vec<_>)| Self::new(parts.into(), Some(take));
        let loose = |path| Self::new([(1, path)].into(), None);
        if fs::metadata(path)?.is_dir() {
            let takes = TakeFiles::all_in(path)?;
            if !takes.is_empty() {
                return Ok(takes.into_iter().map(whole).collect());
            }
            let files = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
            let mut files = files.collect::<Result<Vec<_>, _>>()?;
            files.retain(|file| {
                file.extension()
                    .is_some_and(|ending| ending.eq_ignore_ascii_case("csv"))
            });
            files.sort();
            if files.is_empty() {
                bail!("the folder holds no recording and no CSV file");
            }
            return Ok(files.into_iter().map(loose).collect());
        }
        let Some(take) = TakeFiles::of(path) else {
            return Ok([loose(path.to_owned())].into());
        };
        let mut plan = whole((take.clone(), take.parts()?));
        let is_named = |(_, part): &(u64, PathBuf)| part.file_name() == path.file_name();
        if let Some(index) = plan.parts.iter().position(is_named) {
            (plan.has_beginning, plan.has_end) =
                (plan.parts[index].0 == 1, index + 1 == plan.parts.len());
            plan.parts.retain(is_named);
        }
        Ok([plan].into())
    }

    fn new(parts: VecDeque<(u64, PathBuf)>, take: Option<TakeFiles>) -> Self {
        Self {
            take,
            parts,
            has_beginning: true,
            has_end: true,
        }
    }

    pub fn bytes(&self) -> u64 {
        let size = |(_, path): &(u64, PathBuf)| fs::metadata(path).map_or(0, |file| file.len());
        self.parts.iter().map(size).sum()
    }
}

pub(super) struct Part {
    pub plan: Plan,
    log: Log,
    config: Arc<Config>,
    bar: ProgressBar,
    /// The file whose row comes next.
    pub file: Option<Rows>,
    path: PathBuf,
    part: Option<u64>,
    pub notes: Option<Notes>,
    pub is_elapsed: bool,
    pub rows: u64,
}

impl Part {
    pub fn open(
        plan: Plan,
        log: &Log,
        config: Arc<Config>,
        bar: ProgressBar,
        findings: &mut Findings,
    ) -> anyhow::Result<Self> {
        let events = plan.take.as_ref().map(TakeFiles::events);
        if let Some(missing) = events.as_ref().filter(|events| !events.exists()) {
            findings.remark(format!(
                "{} is missing, so tares and gaps are unknown",
                missing.display()
            ));
        }
        if let Some(events) = events.as_ref().filter(|it| damage::ends_in_zeros(it)) {
            findings.lose(damage::loss(events));
        }
        let mut part = Self {
            notes: events
                .filter(|events| events.exists())
                .map(Notes::open)
                .transpose()?,
            part: plan.has_beginning.then_some(0),
            plan,
            log: log.clone(),
            config,
            bar,
            file: None,
            path: PathBuf::new(),
            is_elapsed: false,
            rows: 0,
        };
        part.advance(findings)?;
        Ok(part)
    }

    pub fn next_note(&self) -> Option<&Note> {
        self.notes.as_ref()?.next.as_ref()
    }

    pub fn take_note(&mut self) -> anyhow::Result<Option<Note>> {
        self.notes.as_mut().map_or(Ok(None), Notes::take)
    }

    pub fn row_time(&self) -> Option<i64> {
        self.file.as_ref().map(|file| file.time().0)
    }

    pub fn table(&mut self) -> Option<&mut Table> {
        match &mut self.file {
            Some(Rows::Table(table)) => Some(table),
            _ => None,
        }
    }

    /// Whether a note comes before the next row.
    pub fn is_note_next(&self) -> bool {
        let time = self.next_note().map(|note| note.time.as_microsecond());
        time.is_some_and(|time| self.row_time().is_none_or(|row| time <= row))
    }

    /// The time of whatever comes next.
    pub fn next_time(&self) -> Option<i64> {
        match self.next_note() {
            Some(note) if self.is_note_next() => Some(note.time.as_microsecond()),
            _ => self.row_time(),
        }
    }

    /// A take's first note, before anything has been taken from it.
    pub fn start(&self) -> Option<&Start> {
        match &self.next_note()?.what {
            What::Start(start) => Some(start),
            _ => None,
        }
    }

    /// The time at which it begins, before anything has been taken from it.
    pub fn start_time(&self) -> Option<i64> {
        let is_start = self.start().is_some();
        self.row_time()
            .filter(|_| !self.plan.has_beginning || !is_start)
            .or(self.next_time())
    }

    /// The file that an error is about.
    pub fn place(&self) -> String {
        self.path.display().to_string()
    }

    /// Moves on to the next row, in whichever file.
    #[inline]
    pub fn advance(&mut self, findings: &mut Findings) -> anyhow::Result<()> {
        loop {
            if let Some(file) = &mut self.file {
                match file.advance() {
                    Ok(true) => {
                        self.is_elapsed = file.time().1;
                        self.rows += 1;
                        return Ok(());
                    }
                    Ok(false) => {
                        let name = self.path.file_name().unwrap_or_default().display();
                        for remark in file.remarks() {
                            findings.remark(format!("{name}: {remark}"));
                        }
                    }
                    Err(error) => self.survive(error, findings)?,
                }
            }
            self.file = None;
            let Some((part, path)) = self.plan.parts.pop_front() else {
                return Ok(());
            };
            self.open_part(part, path, findings)
                .or_else(|error| self.survive(error, findings))?;
        }
    }

    /// Gives up the rest of a recording's file that a power cut has damaged. Any other error stands.
    #[cold]
    fn survive(&self, error: anyhow::Error, findings: &mut Findings) -> anyhow::Result<()> {
        if self.plan.take.is_none() || !damage::explains_error(&self.path) {
            return Err(error.context(self.place()));
        }
        findings.lose(damage::loss(&self.path));
        Ok(())
    }

    fn open_part(
        &mut self,
        part: u64,
        path: PathBuf,
        findings: &mut Findings,
    ) -> anyhow::Result<()> {
        self.path = path;
        if self
            .part
            .replace(part)
            .is_some_and(|before| before + 1 != part)
        {
            findings.lose(format!("the file before {} is missing", self.place()));
        }
        let is_recording = self.plan.take.is_some();
        if is_recording && damage::ends_in_zeros(&self.path) {
            findings.lose(damage::loss(&self.path));
        }
        // A crash can come between a file and its header.
        if !is_recording || fs::metadata(&self.path)?.len() > 0 {
            let config = (!is_recording).then_some(&self.config);
            self.file = Some(Rows::open(&self.path, &self.log, config, &self.bar)?);
        }
        Ok(())
    }
}
