//! People's notes on a run or a moment. They are kept in one file in the recordings' folder, apart from the evidence,
//! so none can change a verdict.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::run::RecordedRun;
use crate::base::files::{FileRole, write_atomic};

const FILE: &str = "notes.json";
pub(crate) const MAX_NOTES: usize = 10_000;
pub(crate) const MAX_NOTE_BYTES: usize = 2000;

/// Is held from reading the file until it has been written again.
static EDITING: Mutex<()> = Mutex::new(());

/// A note has a `run`, a `time`, or both.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Note {
    pub id: String,
    pub text: String,
    /// The ID of the run that it is about.
    pub run: Option<String>,
    /// The moment that it is about.
    #[ts(type = "string | null")]
    pub time: Option<Timestamp>,
    #[ts(type = "string")]
    pub written: Timestamp,
}

impl Note {
    /// Whether it is about `run`, or about a moment during it.
    pub fn is_about(&self, run: &RecordedRun) -> bool {
        match (&self.run, self.time) {
            (Some(id), _) => id == run.id(),
            (None, Some(time)) => run.started <= time && run.ended().is_none_or(|end| time <= end),
            (None, None) => false,
        }
    }
}

/// Returns the notes in `folder`, in the order in which they were written.
pub(crate) fn read_notes(folder: &Path) -> Result<Vec<Note>> {
    let path = folder.join(FILE);
    let notes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        json => json.and_then(|json| Ok(serde_json::from_slice(&json)?)),
    };
    notes.map_err(|error| anyhow::anyhow!("cannot read the notes in {}: {error}", path.display()))
}

/// Changes the notes in `folder` durably. A file that cannot be read is left as it is.
pub(crate) fn edit_notes(
    folder: &Path,
    edit: impl FnOnce(&mut Vec<Note>) -> Result<()>,
) -> Result<()> {
    let _editing = EDITING.lock();
    let mut notes = read_notes(folder)?;
    edit(&mut notes)?;
    let json = serde_json::to_vec_pretty(&notes)?;
    fs::create_dir_all(folder)
        .and_then(|()| write_atomic(&folder.join(FILE), &json, FileRole::Generated))
        .with_context(|| format!("cannot save the notes in {}", folder.display()))
}
