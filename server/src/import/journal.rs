//! Streams the events file of a recording segment, and loads the copies of the bench file that it refers to.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::damage;
use super::findings::Findings;
use crate::model::config::Config;
use crate::recording::format::{JournalEntry, JournalEvent, MAX_ENTRY_BYTES, VERSION};
use crate::setup::{read_recorded, without_games};

pub(super) struct JournalReader {
    path: PathBuf,
    reader: BufReader<Take<File>>,
    /// The length up to which the file may be read, and the offset of the line after `next`.
    allowed: u64,
    offset: u64,
    line: u64,
    /// The next entry, which is read ahead so that its time can be compared with the next row's.
    pub next: Option<JournalEntry>,
    /// Its time in microseconds.
    pub next_time: Option<i64>,
}

/// An entry of an events file, which can be found again.
#[derive(Clone)]
pub(super) struct JournalPosition {
    offset: u64,
    line: u64,
    next: Option<JournalEntry>,
}

impl JournalReader {
    /// Opens an events file, of which at most `allowed` bytes are read.
    pub fn open(path: PathBuf, allowed: u64) -> anyhow::Result<Self> {
        let start = JournalPosition {
            offset: 0,
            line: 0,
            next: None,
        };
        let mut journal = Self::open_at(path, &start, allowed)?;
        journal.pop()?;
        Ok(journal)
    }

    pub fn open_at(
        path: PathBuf,
        position: &JournalPosition,
        allowed: u64,
    ) -> anyhow::Result<Self> {
        let JournalPosition { offset, line, next } = position.clone();
        let mut file = File::open(&path).with_context(|| path.display().to_string())?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Self {
            path,
            reader: BufReader::new(file.take(allowed - offset)),
            allowed,
            offset,
            line,
            next_time: next.as_ref().map(|entry| entry.time.as_microsecond()),
            next,
        })
    }

    pub fn position(&self) -> JournalPosition {
        JournalPosition {
            offset: self.offset,
            line: self.line,
            next: self.next.clone(),
        }
    }

    /// Reads on in a file that has grown to `length`.
    pub fn extend_to(&mut self, length: u64) -> anyhow::Result<()> {
        let added = length.saturating_sub(self.allowed);
        let file = self.reader.get_mut();
        file.set_limit(file.limit() + added);
        self.allowed += added;
        if self.next.is_none() {
            self.pop()?;
        }
        Ok(())
    }

    /// Returns the next entry, and reads ahead to the one after it.
    pub fn pop(&mut self) -> anyhow::Result<Option<JournalEntry>> {
        let after = self
            .read()
            .with_context(|| format!("{}: line {}", self.path.display(), self.line))?;
        self.next_time = after.as_ref().map(|entry| entry.time.as_microsecond());
        Ok(std::mem::replace(&mut self.next, after))
    }

    fn read(&mut self) -> anyhow::Result<Option<JournalEntry>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            self.line += 1;
            let mut limited = self.reader.by_ref().take(MAX_ENTRY_BYTES);
            if limited.read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            self.offset += line.len() as u64;
        }
        if self.line == 1
            && let Ok(first) = serde_json::from_slice::<serde_json::Value>(&line)
            && !(1..=VERSION).any(|known| first["version"] == known)
        {
            bail!(
                "the recording has version {}, and this Blockgauge reads up to version {VERSION}",
                first["version"]
            );
        }
        match serde_json::from_slice(&line) {
            // A power cut left zeros for the rest, or a crash cut the last line short.
            Err(_) if line.ends_with(b"\0\0") => Ok(None),
            Err(_) if !line.ends_with(b"\n") && self.reader.fill_buf()?.is_empty() => Ok(None),
            entry => Ok(Some(entry?)),
        }
    }
}

/// Loads the bench file that `entry` brings into effect, if any.
pub(super) fn bench_of(
    entry: &JournalEntry,
    folder: &Path,
    findings: &mut Findings,
) -> anyhow::Result<Option<Config>> {
    let (name, bytes) = match &entry.event {
        JournalEvent::Start(start) => (start.bench.as_ref(), start.bench_bytes),
        JournalEvent::Bench { bench, bench_bytes } => (Some(bench), *bench_bytes),
        _ => return Ok(None),
    };
    let Some(name) = name else {
        return Ok(Some(without_games(Config::default())));
    };
    // Only the file name is used, so that an untrusted recording cannot refer to files outside its folder.
    let path = folder.join(Path::new(name).file_name().unwrap_or_default());
    findings.files.add(&path);
    let is_short = fs::metadata(&path).is_ok_and(|file| Some(file.len()) < bytes);
    if is_short || damage::ends_in_zeros(&path) {
        findings.add_damage(damage::loss(&path));
        return Ok(None);
    }
    let text = fs::read_to_string(&path).with_context(|| {
        format!(
            "cannot read {} (name a bench file with --config)",
            path.display()
        )
    })?;
    Ok(Some(read_recorded(&text, &path)?))
}
