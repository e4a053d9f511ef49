//! Writes a test's checkpoints on a thread of its own, so that no command waits for the disk.
//!
//! A checkpoint overwrites the last in place, in one write of one sector. So a crash of the process loses none, and
//! flash storage is not worn by a ramp that lasts for days. A power cut may lose those since the last sync.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::rig::Checkpoint;
use crate::base::files::sync_folder_of;
use crate::base::threads::spawn;

const SECTOR_BYTES: usize = 512;
/// The longest time between two syncs within a step.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

/// The file's content, which is `null` once the test must not resume.
#[derive(Deserialize, Serialize)]
pub(super) struct SavedCheckpoint {
    pub run_id: String,
    pub checkpoint: Checkpoint,
}

impl SavedCheckpoint {
    pub fn load(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()?
    }
}

pub(super) struct CheckpointWriter {
    queue: Sender<Option<Checkpoint>>,
    thread: JoinHandle<()>,
}

impl CheckpointWriter {
    pub fn start(path: PathBuf, run_id: String) -> Result<Self, String> {
        let (queue, queued) = channel();
        let thread = spawn("checkpoint", move || {
            if let Err(error) = write_all(&path, &run_id, &queued) {
                tracing::warn!(
                    "the test cannot resume after a restart: {}: {error}",
                    path.display()
                );
                // An outdated checkpoint would repeat steps, or resume a test that has been stopped.
                fs::remove_file(&path).ok();
            }
        })?;
        Ok(Self { queue, thread })
    }

    pub fn save(&self, checkpoint: Option<Checkpoint>) {
        self.queue.send(checkpoint).ok();
    }

    /// Waits until the last checkpoint is on the disk.
    pub fn close(self) {
        drop(self.queue);
        self.thread.join().ok();
    }
}

fn write_all(path: &Path, run_id: &str, queued: &Receiver<Option<Checkpoint>>) -> io::Result<()> {
    let mut file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(path)?;
    sync_folder_of(path);
    let (mut synced, mut synced_at) = (None, Instant::now());
    while let Ok(next) = queued.recv() {
        let checkpoint = queued.try_iter().last().unwrap_or(next);
        let saved = checkpoint.map(|checkpoint| SavedCheckpoint {
            run_id: run_id.to_owned(),
            checkpoint,
        });
        let json = serde_json::to_string(&saved)?;
        file.rewind()?;
        file.write_all(format!("{json:SECTOR_BYTES$}").as_bytes())?;
        let position = Some(checkpoint.map(|it| it.position));
        if position != synced || synced_at.elapsed() >= SYNC_INTERVAL {
            file.sync_data()?;
            (synced, synced_at) = (position, Instant::now());
        }
    }
    file.sync_data()
}
