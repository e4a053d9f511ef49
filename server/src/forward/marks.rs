//! How far each channel has been forwarded. It is kept beside the history, so that a restart goes on from there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::files::{FileRole, write_atomic};
use crate::history::{Listed, Micros};

pub(super) struct Marks {
    file: Option<PathBuf>,
    /// The time of each channel's first sample that has yet to go.
    times: BTreeMap<Arc<str>, Micros>,
    is_saved: bool,
}

impl Marks {
    /// Those for the server that `key` stands for. Without a readable file, all that the history holds is due.
    pub fn load(folder: Option<&Path>, key: &str, start: Micros) -> Self {
        let name = format!("forward-{:08x}.json", crc32fast::hash(key.as_bytes()));
        let file = folder.map(|folder| folder.join(name));
        let saved = file
            .as_ref()
            .and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        let mut times: BTreeMap<_, Micros> = saved.unwrap_or_default();
        // An earlier run's clock may have been ahead.
        times.values_mut().for_each(|time| *time = start.min(*time));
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

    /// Forgets the channels that have left the history. `listed` is in the order of names.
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
        // The history tells of a disk that fails. All that is lost here is that some samples go twice.
        self.is_saved = saved.is_ok();
    }
}
