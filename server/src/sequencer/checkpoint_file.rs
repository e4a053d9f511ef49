//! Writes a test's checkpoints on a thread of its own, so that no command waits for the disk.
//!
//! A checkpoint overwrites the last in place, in one write of one sector. So a crash of the process loses none, and
//! flash storage is not worn by a ramp that lasts for days. A power cut may lose those since the last sync.
//!
//! A test that must not resume has its file deleted. Checkpoints that are still queued then go to a file without a name.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::rig::Checkpoint;
use crate::base::files::sync_folder_of;
use crate::base::threads::spawn;

pub(super) const CHECKPOINT_FILE: &str = "checkpoint.json";
const SECTOR_BYTES: usize = 512;
/// The longest time between two syncs within a step.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);
/// The longest that a Stop waits for a stalled disk to delete the file.
const DELETION_PATIENCE: Duration = Duration::from_millis(100);

/// The file's content.
#[derive(Deserialize, Serialize)]
pub(super) struct SavedCheckpoint {
    pub run_id: String,
    pub checkpoint: Checkpoint,
}

impl SavedCheckpoint {
    pub fn load(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(CHECKPOINT_FILE)).ok()?).ok()
    }

    /// Deletes the one in `folder`. Once this returns, a crash of the process cannot resume the test, unless the disk
    /// has stalled.
    pub fn delete(folder: &Path) {
        let (path, (deleted, is_deleted)) = (folder.join(CHECKPOINT_FILE), channel());
        let delete = move || {
            let outcome = fs::remove_file(&path);
            deleted.send(()).ok();
            outcome.map(|()| sync_folder_of(&path)).ok();
        };
        if spawn("checkpoint", delete.clone()).is_err() {
            delete();
        }
        is_deleted.recv_timeout(DELETION_PATIENCE).ok();
    }
}

pub(super) struct CheckpointWriter {
    queue: Sender<Checkpoint>,
    thread: JoinHandle<()>,
}

impl CheckpointWriter {
    /// Opens the file before it returns, so that no checkpoint can bring it back after [`SavedCheckpoint::delete`].
    pub fn start(folder: &Path, run_id: String) -> Option<Self> {
        let path = folder.join(CHECKPOINT_FILE);
        let mut options = File::options();
        let file = options.create(true).truncate(false).write(true).open(&path);
        let (queue, queued) = channel();
        let thread = spawn("checkpoint", move || {
            sync_folder_of(&path);
            if let Err(error) = file.and_then(|file| write_all(file, &run_id, &queued)) {
                tracing::warn!(
                    "the test cannot resume after a restart: {}: {error}",
                    path.display()
                );
                // An outdated checkpoint would repeat steps.
                fs::remove_file(&path).ok();
            }
        });
        let thread = thread.inspect_err(|cause| tracing::warn!("{cause}")).ok()?;
        Some(Self { queue, thread })
    }

    pub fn save(&self, checkpoint: Checkpoint) {
        self.queue.send(checkpoint).ok();
    }

    /// Waits until the last checkpoint is on the disk.
    pub fn close(self) {
        drop(self.queue);
        self.thread.join().ok();
    }
}

fn write_all(mut file: File, run_id: &str, queued: &Receiver<Checkpoint>) -> io::Result<()> {
    let (mut synced, mut synced_at) = (None, Instant::now());
    while let Ok(next) = queued.recv() {
        let (run_id, checkpoint) = (run_id.to_owned(), queued.try_iter().last().unwrap_or(next));
        let json = serde_json::to_string(&SavedCheckpoint { run_id, checkpoint })?;
        file.rewind()?;
        file.write_all(format!("{json:SECTOR_BYTES$}").as_bytes())?;
        if synced != Some(checkpoint.position) || synced_at.elapsed() >= SYNC_INTERVAL {
            file.sync_data()?;
            (synced, synced_at) = (Some(checkpoint.position), Instant::now());
        }
    }
    file.sync_data()
}
