//! Streams the events file of a take, and reads the bench files that it names.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::{Findings, damage};
use crate::model::config::Config;
use crate::recording::format::{MAX_NOTE_BYTES, Note, VERSION, What};
use crate::setup::{read_recorded, without_games};

pub(super) struct Notes {
    path: PathBuf,
    reader: BufReader<File>,
    line: u64,
    /// The note that comes next.
    pub next: Option<Note>,
}

impl Notes {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let file = File::open(&path).with_context(|| path.display().to_string())?;
        let mut notes = Self {
            path,
            reader: BufReader::new(file),
            line: 0,
            next: None,
        };
        notes.take()?;
        Ok(notes)
    }

    /// Gives the next note, and reads the one after it.
    pub fn take(&mut self) -> anyhow::Result<Option<Note>> {
        let after = self
            .read()
            .with_context(|| format!("{}: line {}", self.path.display(), self.line))?;
        Ok(std::mem::replace(&mut self.next, after))
    }

    fn read(&mut self) -> anyhow::Result<Option<Note>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            self.line += 1;
            if self
                .reader
                .by_ref()
                .take(MAX_NOTE_BYTES)
                .read_until(b'\n', &mut line)?
                == 0
            {
                return Ok(None);
            }
        }
        if self.line == 1
            && let Ok(first) = serde_json::from_slice::<serde_json::Value>(&line)
            && first["version"] != VERSION
        {
            bail!(
                "the recording has version {}, and this Blockgauge reads version {VERSION}",
                first["version"]
            );
        }
        match serde_json::from_slice(&line) {
            // A power cut left zeros for the rest, or a crash cut the last line short.
            Err(_) if line.ends_with(b"\0\0") => Ok(None),
            Err(_) if !line.ends_with(b"\n") && self.reader.fill_buf()?.is_empty() => Ok(None),
            note => Ok(Some(note?)),
        }
    }
}

/// The copy that `note` names, if it is one that changes the bench file.
pub(super) fn bench_of(
    note: &Note,
    folder: &Path,
    findings: &mut Findings,
) -> anyhow::Result<Option<Config>> {
    let name = match &note.what {
        What::Start(start) => start.bench.as_ref(),
        What::Bench { bench } => Some(bench),
        _ => return Ok(None),
    };
    let Some(name) = name else {
        return Ok(Some(without_games(Config::default())));
    };
    // Somebody else's recording names nothing outside its folder.
    let path = folder.join(Path::new(name).file_name().unwrap_or_default());
    if damage::ends_in_zeros(&path) {
        findings.lose(damage::loss(&path));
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
