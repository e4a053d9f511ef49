//! The two threads behind an active segment: one writes the batches, and one syncs the files to the disk.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::capture::CapturedBatch;
use super::conversion::Converter;
use super::lines::sync_all;
use super::writer::{RecordingStatus, SegmentWriter};
use crate::base::threads::spawn;
use crate::setup::Record;

pub(super) const TOO_SLOW: &str = "the disk is too slow";
/// The disk is reported as too slow if one batch takes longer than this.
const SLOW: Duration = Duration::from_secs(2);
/// The sync interval, which trades the data lost in a power cut against the wear of an SD card.
const SYNC_EVERY: Duration = Duration::from_secs(5);
/// How many batches with a violation are synced at once. The first decides the verdict, and a chattering alarm must
/// not wear out the card.
const URGENT_SYNCS: u32 = 16;

#[derive(Default)]
struct WriterState {
    status: RecordingStatus,
    busy_since: Option<Instant>,
    sync_error: Option<String>,
}

pub(super) struct WriterThreads {
    pub settings: Record,
    batches: mpsc::Sender<CapturedBatch>,
    shared: Arc<Mutex<WriterState>>,
    ended: oneshot::Receiver<RecordingStatus>,
}

impl WriterThreads {
    pub fn start(
        settings: Record,
        writer: SegmentWriter,
        converter: Arc<Converter>,
    ) -> Result<Self, String> {
        let shared = Arc::new(Mutex::new(WriterState {
            status: writer.status.clone(),
            ..WriterState::default()
        }));
        let (batches, arriving) = mpsc::channel();
        let (end, ended) = oneshot::channel();
        let to_sync = start_syncing(shared.clone())?;
        let own = shared.clone();
        spawn("recorder", move || {
            // There is no receiver if a change of the bench file ended the segment.
            let _ = end.send(write_all(writer, arriving, &to_sync, &own, &converter));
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

    pub fn hand_over(&self, batch: CapturedBatch) {
        self.shared.lock().busy_since = Some(Instant::now());
        // The thread lives as long as the sender.
        let _ = self.batches.send(batch);
    }

    pub fn status(&self) -> RecordingStatus {
        let shared = self.shared.lock();
        let mut status = shared.status.clone();
        let is_slow = shared
            .busy_since
            .is_some_and(|since| since.elapsed() > SLOW);
        let slow = is_slow.then(|| TOO_SLOW.to_owned());
        status.error = slow.or(status.error).or(shared.sync_error.clone());
        status
    }

    /// Queues the last batch. The receiver gets the final status once it is written and synced.
    pub fn end(self, last: CapturedBatch) -> oneshot::Receiver<RecordingStatus> {
        self.hand_over(CapturedBatch {
            is_last: true,
            ..last
        });
        self.ended
    }
}

fn write_all(
    mut writer: SegmentWriter,
    batches: mpsc::Receiver<CapturedBatch>,
    to_sync: &mpsc::SyncSender<Vec<PathBuf>>,
    shared: &Mutex<WriterState>,
    converter: &Arc<Converter>,
) -> RecordingStatus {
    let (mut synced, mut synced_part) = (Instant::now(), 1);
    let (mut is_urgent, mut urgent_syncs) = (false, 0);
    for batch in batches {
        is_urgent |= batch.has_violation && urgent_syncs < URGENT_SYNCS;
        let is_last = batch.is_last;
        writer.write(batch);
        writer
            .take_closed_files(is_last)
            .for_each(|file| converter.add(file));
        let mut shared = shared.lock();
        (shared.status, shared.busy_since) = (writer.status.clone(), None);
        let is_due = is_urgent || synced.elapsed() >= SYNC_EVERY;
        if is_due && to_sync.try_send(writer.files_from(synced_part)).is_ok() {
            (synced, synced_part) = (Instant::now(), writer.part());
            urgent_syncs += u32::from(std::mem::take(&mut is_urgent));
        }
    }
    writer.status
}

/// Starts the sync thread. It is separate because a sync can take seconds, and must not delay the rows.
fn start_syncing(
    shared: Arc<Mutex<WriterState>>,
) -> Result<mpsc::SyncSender<Vec<PathBuf>>, String> {
    let (to_sync, asked) = mpsc::sync_channel::<Vec<PathBuf>>(0);
    spawn("recorder sync", move || {
        for files in asked {
            let error = sync_all(&files).err().map(|error| error.to_string());
            shared.lock().sync_error = error;
        }
    })?;
    Ok(to_sync)
}
