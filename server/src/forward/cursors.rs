//! A cursor for each channel, which says how far it has been forwarded.
//!
//! The cursors are saved beside the history, so that forwarding resumes from there after a restart.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::files::{FileRole, write_atomic};
use crate::history::{Listed, Micros};

pub(super) struct Cursors {
    file: Option<PathBuf>,
    /// For each channel, the time from which samples have yet to be sent.
    times: BTreeMap<Arc<str>, Micros>,
    is_saved: bool,
}

impl Cursors {
    /// Loads the cursors of the server that `key` identifies. Without a readable file, the whole
    /// history is sent. `run` is the time from the daemon's start until now.
    pub fn load(folder: Option<&Path>, key: &str, run: Range<Micros>) -> Self {
        let name = format!("forward-{:08x}.json", crc32fast::hash(key.as_bytes()));
        let file = folder.map(|folder| folder.join(name));
        let saved = file
            .as_ref()
            .and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        let mut times: BTreeMap<_, Micros> = saved.unwrap_or_default();
        // An earlier run's clock may have been ahead.
        let ahead = times.values_mut().filter(|time| **time > run.end);
        ahead.for_each(|time| *time = run.start);
        Self {
            file,
            times,
            is_saved: true,
        }
    }

    pub fn of(&self, name: &str) -> Micros {
        self.times.get(name).copied().unwrap_or(Micros::MIN)
    }

    pub fn set(&mut self, name: Arc<str>, time: Micros) {
        self.is_saved &= self.times.insert(name, time) == Some(time);
    }

    /// Moves the cursors that are later than `time` back to it, after the clock has gone back.
    pub fn rewind(&mut self, time: Micros) {
        self.times
            .values_mut()
            .for_each(|own| *own = time.min(*own));
        self.is_saved = false;
    }

    /// Forgets the channels that have left the history. `listed` must be sorted by name.
    pub fn keep_only(&mut self, listed: &[Listed]) {
        self.times
            .retain(|name, _| listed.binary_search_by_key(&name, |own| &own.name).is_ok());
    }

    pub fn save(&mut self) {
        let Some(file) = self.file.as_ref().filter(|_| !self.is_saved) else {
            return;
        };
        let saved = write_atomic(
            file,
            serde_json::json!(self.times).to_string().as_bytes(),
            FileRole::Generated,
        );
        // The history already reports a failing disk. The only harm here is that some samples are
        // sent twice.
        self.is_saved = saved.is_ok();
    }
}
