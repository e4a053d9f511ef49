//! The log on standard error.
//!
//! Lines go through a bounded queue to a thread that writes them, so a slow or vanished reader
//! loses lines but never blocks the daemon.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Once;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::threads::spawn;

/// Lines beyond these are counted and dropped.
const MAX_WAITING: usize = 1024;
/// A write that takes longer than this is taken to have no reader.
const STALLED_AFTER: Duration = Duration::from_secs(1);
/// How long a failed write is shown in the bottom row.
const FAILURE_SHOWN: Duration = Duration::from_secs(10);

struct Log {
    waiting: VecDeque<Vec<u8>>,
    /// The lines that were dropped or could not be written, and have not been reported in the log
    /// yet.
    lost: u64,
    writing_since: Option<Instant>,
    failure: Option<(Instant, String)>,
    /// Whether the screen is being drawn on the terminal. Writing is paused meanwhile, and the
    /// newest lines are kept.
    is_held: bool,
}

static LOG: Mutex<Log> = Mutex::new(Log {
    waiting: VecDeque::new(),
    lost: 0,
    writing_since: None,
    failure: None,
    is_held: false,
});
static CHANGED: Condvar = Condvar::new();

/// Sends `tracing`'s events to the log.
pub(crate) fn start() {
    tracing_subscriber::fmt()
        .with_writer(|| Queue)
        .with_target(false)
        .init();
}

/// Adds a line, without waiting.
pub(crate) fn line(text: impl std::fmt::Display) {
    enqueue(format!("{text}\n").into());
}

/// Gives the last lines a moment to be written before the process ends.
pub(crate) fn flush() {
    let is_busy =
        |log: &mut Log| !log.is_held && !log.waiting.is_empty() || log.writing_since.is_some();
    CHANGED.wait_while_for(&mut LOG.lock(), is_busy, STALLED_AFTER);
}

/// Pauses writing until [`release`].
pub(crate) fn hold() {
    flush();
    LOG.lock().is_held = true;
}

pub(crate) fn release() {
    LOG.lock().is_held = false;
    CHANGED.notify_all();
}

/// Returns the newest `count` of the queued lines, oldest first.
pub(crate) fn held(count: usize) -> Vec<String> {
    let log = LOG.lock();
    let newest = log.waiting.range(log.waiting.len().saturating_sub(count)..);
    newest
        .map(|line| String::from_utf8_lossy(line).trim_end().to_owned())
        .collect()
}

/// Describes why lines are not being written, for the bottom row.
pub(crate) fn trouble() -> Option<String> {
    let log = LOG.lock();
    let cause = match (log.writing_since, &log.failure) {
        (Some(since), _) if since.elapsed() > STALLED_AFTER => "nobody reads it",
        (_, Some((when, cause))) if when.elapsed() < FAILURE_SHOWN => cause,
        _ => return None,
    };
    Some(format!("Log not written: {cause}"))
}

/// The writer that `tracing` is given. It receives each event in a single write.
struct Queue;

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        enqueue(line.to_owned());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn enqueue(line: Vec<u8>) {
    static WRITER: Once = Once::new();
    WRITER.call_once(|| drop(spawn("log", keep_writing)));
    let mut log = LOG.lock();
    if log.is_held && log.waiting.len() == MAX_WAITING {
        log.waiting.pop_front();
        log.lost += 1;
    }
    if log.waiting.len() < MAX_WAITING {
        log.waiting.push_back(line);
        CHANGED.notify_all();
    } else {
        log.lost += 1;
    }
}

fn keep_writing() {
    let mut log = LOG.lock();
    loop {
        let is_held = log.is_held;
        let Some(mut line) = log.waiting.pop_front_if(|_| !is_held) else {
            CHANGED.notify_all();
            CHANGED.wait(&mut log);
            continue;
        };
        let lost = if log.waiting.is_empty() { log.lost } else { 0 };
        if lost > 0 {
            line.extend(format!("lines missing from this log: {lost}\n").bytes());
        }
        log.writing_since = Some(Instant::now());
        match MutexGuard::unlocked(&mut log, || io::stderr().write_all(&line)) {
            Ok(()) => log.lost -= lost,
            Err(error) => {
                log.lost += 1;
                log.failure = Some((Instant::now(), error.to_string()));
            }
        }
        log.writing_since = None;
    }
}
