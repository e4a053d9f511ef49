//! A running take: the threads that write and flush its files, and how they are doing.

use std::fs::File;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::capture::Batch;
use super::writer::{Progress, Writer};
use crate::base::threads::spawn;
use crate::setup::Record;

/// A disk that takes this long over one batch is too slow.
const SLOW: Duration = Duration::from_secs(2);
/// Bounds what a power cut takes, and spares an SD card.
const SYNC_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Shared {
    progress: Progress,
    busy_since: Option<Instant>,
    sync_error: Option<String>,
}

pub(super) struct Take {
    pub settings: Record,
    batches: mpsc::Sender<Batch>,
    shared: Arc<Mutex<Shared>>,
    ended: oneshot::Receiver<Progress>,
}

impl Take {
    pub fn start(settings: Record, writer: Writer) -> Result<Self, String> {
        let shared = Arc::new(Mutex::new(Shared::default()));
        let (batches, arriving) = mpsc::channel();
        let (end, ended) = oneshot::channel();
        let to_sync = start_syncing(shared.clone())?;
        let own = shared.clone();
        spawn("recorder", move || {
            // Nobody waits for a take that a new bench file ended.
            let _ = end.send(write_all(writer, arriving, &to_sync, &own));
        })?;
        Ok(Self {
            settings,
            batches,
            shared,
            ended,
        })
    }

    pub fn is_busy(&self) -> bool {
        self.shared.lock().busy_since.is_some()
    }

    pub fn hand_over(&self, batch: Batch) {
        self.shared.lock().busy_since = Some(Instant::now());
        // The thread lives as long as the sender.
        let _ = self.batches.send(batch);
    }

    pub fn progress(&self) -> Progress {
        let shared = self.shared.lock();
        let mut progress = shared.progress.clone();
        let is_slow = shared
            .busy_since
            .is_some_and(|since| since.elapsed() > SLOW);
        let slow = is_slow.then(|| "the disk is too slow".to_owned());
        progress.error = slow.or(progress.error).or(shared.sync_error.clone());
        progress
    }

    /// Has `last` written, and gives the outcome once it is.
    pub fn end(self, last: Batch) -> oneshot::Receiver<Progress> {
        self.hand_over(Batch {
            is_last: true,
            ..last
        });
        self.ended
    }
}

fn write_all(
    mut writer: Writer,
    batches: mpsc::Receiver<Batch>,
    to_sync: &mpsc::SyncSender<Vec<Arc<File>>>,
    shared: &Mutex<Shared>,
) -> Progress {
    let mut synced = Instant::now();
    for batch in batches {
        writer.write(batch);
        let mut shared = shared.lock();
        (shared.progress, shared.busy_since) = (writer.progress.clone(), None);
        if synced.elapsed() >= SYNC_EVERY && to_sync.try_send(writer.files()).is_ok() {
            synced = Instant::now();
        }
    }
    let sync_error = sync(&writer.files());
    writer.progress.error = writer.progress.error.or(sync_error);
    writer.progress
}

/// A sync can take seconds, which rows must not wait for.
fn start_syncing(shared: Arc<Mutex<Shared>>) -> Result<mpsc::SyncSender<Vec<Arc<File>>>, String> {
    let (to_sync, asked) = mpsc::sync_channel::<Vec<_>>(0);
    spawn("recorder sync", move || {
        for files in asked {
            let error = sync(&files);
            shared.lock().sync_error = error;
        }
    })?;
    Ok(to_sync)
}

fn sync(files: &[Arc<File>]) -> Option<String> {
    let error = files.iter().find_map(|file| file.sync_data().err());
    error.map(|error| error.to_string())
}
