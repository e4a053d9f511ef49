//! Forwards the history to VictoriaMetrics or InfluxDB, on a thread for each server.
//!
//! Samples are read from the history and not from the live bench, so those that a server missed
//! during an outage or a restart are sent afterwards.

mod cursors;
mod delivery;
mod forwarder;
mod lines;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::history::History;
use crate::model::live::Live;
use crate::output::client::HttpClient;
use crate::setup::Forward;
use cursors::Cursors;
use delivery::Delivery;
use forwarder::Forwarder;

const ROUND_EVERY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(10);

/// One server that the history is forwarded to, as `/api/stats` reports it.
#[derive(Serialize, TS)]
pub(crate) struct ForwardStatus {
    host: String,
    error: Option<String>,
    /// How many lines stood for samples that the history had thinned, deleted or lost.
    thinned: u64,
}

/// All the `[[forward]]` destinations of a daemon.
pub(crate) struct Forwarders {
    history: Option<Arc<History>>,
    live: Arc<Live>,
    running: Mutex<Vec<RunningForward>>,
}

struct RunningForward {
    forward: Forward,
    cursors: Arc<Mutex<Cursors>>,
    failure: Arc<Mutex<Option<String>>>,
    thinned: Arc<AtomicU64>,
    /// Dropping it ends the thread.
    _keep: mpsc::Sender<()>,
}

impl Drop for RunningForward {
    fn drop(&mut self) {
        self.cursors.lock().save();
    }
}

impl Forwarders {
    pub fn new(history: Option<Arc<History>>, live: Arc<Live>) -> Arc<Self> {
        Arc::new(Self {
            history,
            live,
            running: Mutex::default(),
        })
    }

    /// Starts and stops forwarding to match `wanted`.
    pub fn configure(self: &Arc<Self>, wanted: &[Forward]) -> Result<(), String> {
        let mut running = self.running.lock();
        running.retain(|own| wanted.contains(&own.forward));
        for forward in wanted {
            if running.iter().all(|own| own.forward != *forward) {
                running.push(self.start(forward)?);
            }
        }
        drop(running);
        self.show_failure();
        Ok(())
    }

    /// Returns the `forward` field of `/api/stats`.
    pub fn statuses(&self) -> Vec<ForwardStatus> {
        let status = |running: &RunningForward| ForwardStatus {
            host: running.forward.host().to_string(),
            error: running.failure.lock().clone(),
            thinned: running.thinned.load(Relaxed),
        };
        self.running.lock().iter().map(status).collect()
    }

    fn show_failure(&self) {
        let failure = self.running.lock().iter().find_map(|own| {
            let cause = own.failure.lock().clone()?;
            Some(format!("not forwarded: {cause}"))
        });
        self.live.set_failure("forward", failure);
    }

    fn start(self: &Arc<Self>, forward: &Forward) -> Result<RunningForward, String> {
        let history = self
            .history
            .clone()
            .ok_or("[[forward]] sends from the history, which is off")?;
        let (now, start) = self
            .live
            .visit(|bench, now| (now, bench.time(Moment::START).as_microsecond()));
        let run = start..start.saturating_add_unsigned(now.0);
        let url = forward
            .url
            .parse()
            .map_err(|error| format!("a forward url is wrong: {error}"))?;
        let key = format!("{} {:?}", forward.url_without_login(), forward.every);
        let cursors = Arc::new(Mutex::new(Cursors::load(history.folder(), &key, run)));
        let (keep, kept) = mpsc::channel();
        let running = RunningForward {
            forward: forward.clone(),
            cursors: cursors.clone(),
            failure: Arc::default(),
            thinned: Arc::default(),
            _keep: keep,
        };
        let (failure, all, host) = (
            running.failure.clone(),
            Arc::downgrade(self),
            forward.host(),
        );
        let mut forwarder = Forwarder {
            forward: forward.clone(),
            delivery: Delivery::new(HttpClient::new(url), forward.token.as_deref()),
            history,
            live: self.live.clone(),
            cursors,
            saved: Instant::now(),
            last_round: (now, start),
            thinned: 0,
        };
        let thinned = running.thinned.clone();
        spawn("forward", move || {
            let mut wait = ROUND_EVERY;
            while kept.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let cause;
                (wait, cause) =
                    match forwarder.round(|| kept.try_recv() == Err(TryRecvError::Empty)) {
                        Ok(refusal) => (ROUND_EVERY, refusal),
                        Err(error) => (
                            (2 * wait).min(LONGEST_RETRY).max(error.retry_after),
                            Some(error.full_text()),
                        ),
                    };
                if thinned.swap(forwarder.thinned, Relaxed) == 0 && forwarder.thinned > 0 {
                    tracing::warn!(
                        "the history had only the extremes of some samples for {host}; those lines have thinned=1"
                    );
                }
                if std::mem::replace(&mut *failure.lock(), cause.clone()) != cause {
                    match cause {
                        Some(cause) => tracing::warn!("cannot forward to {host}: {cause}"),
                        None => tracing::info!("forwarding to {host} again"),
                    }
                    all.upgrade().inspect(|all| all.show_failure());
                }
            }
        })?;
        Ok(running)
    }
}
