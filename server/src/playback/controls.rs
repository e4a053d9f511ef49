//! The state that a replay shares between viewers and the feeder thread: pause, speed, position and length.
//!
//! The position also serves as the bench's clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use tokio::sync::watch;

use super::edits::ReplayEdits;
use crate::base::clock::Moment;
use crate::import::LogPlayer;
use crate::model::live::Clock;
use crate::model::status::ReplayStatus;

/// How long a request waits for a seek. A longer seek continues after the response.
const SEEK_TIMEOUT: Duration = Duration::from_secs(3);

/// A viewer's request to pause, resume, change the speed or seek.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlaybackChange {
    paused: Option<bool>,
    speed: Option<f64>,
    position_ms: Option<f64>,
}

pub fn check_speed(speed: f64) -> Result<f64, String> {
    let is_usable = (0.001..=1e6).contains(&speed);
    is_usable
        .then_some(speed)
        .ok_or_else(|| "the speed must be a number from 0.001 to 1000000".to_owned())
}

#[derive(Clone, Copy)]
pub(super) struct Controls {
    pub paused: bool,
    pub speed: f64,
    /// The target of a pending seek, which is played to at full speed.
    pub seek_to: Option<Moment>,
    /// Incremented by each request, so that the feeder notices changes.
    pub revision: u64,
}

pub struct Playback {
    pub start: Timestamp,
    /// Whether `start` is a real date. A log may have only elapsed times.
    pub is_dated: bool,
    /// The start of the selected range.
    from: Moment,
    pub edits: Mutex<ReplayEdits>,
    /// The current position. It changes only under the bench's lock, so that no timer runs ahead of the
    /// samples.
    position: AtomicU64,
    end: AtomicU64,
    pub(super) controls: Mutex<Controls>,
    pub(super) changed: Condvar,
    /// The latest revision of the controls that the feeder has applied.
    pub(super) applied: watch::Sender<u64>,
}

impl Playback {
    pub(crate) fn new(player: &LogPlayer, speed: f64, paused: bool) -> Arc<Self> {
        Arc::new(Self {
            start: player.timeline.bench_start(),
            is_dated: !player.timeline.is_elapsed,
            from: player.from,
            edits: Mutex::default(),
            position: AtomicU64::new(0),
            end: AtomicU64::new(0),
            controls: Mutex::new(Controls {
                paused,
                speed,
                seek_to: Some(player.from),
                revision: 0,
            }),
            changed: Condvar::new(),
            applied: watch::Sender::new(0),
        })
    }

    pub fn status(&self) -> ReplayStatus {
        let Controls { paused, speed, .. } = *self.controls.lock();
        ReplayStatus {
            paused,
            speed,
            position: self.position() - Moment::START,
            duration: self.end().max(self.position()) - Moment::START,
        }
    }

    /// Changes the controls, and waits until the bench reflects the change.
    pub async fn change(&self, change: PlaybackChange) -> Result<(), String> {
        let speed = change.speed.map(check_speed).transpose()?;
        if change.position_ms.is_some_and(|position| position < 0.0) {
            return Err("the position cannot be negative".to_owned());
        }
        let revision = {
            let mut controls = self.controls.lock();
            let is_played_again =
                controls.paused && change.paused == Some(false) && self.position() >= self.end();
            let position = change
                .position_ms
                .map(|millis| Moment((millis * 1000.0) as u64));
            controls.seek_to = position
                .or(is_played_again.then_some(self.from))
                .or(controls.seek_to);
            controls.paused = change.paused.unwrap_or(controls.paused);
            controls.speed = speed.unwrap_or(controls.speed);
            controls.revision += 1;
            controls.revision
        };
        self.changed.notify_one();
        let mut applied = self.applied.subscribe();
        let caught_up = applied.wait_for(|applied| *applied >= revision);
        let _ = tokio::time::timeout(SEEK_TIMEOUT, caught_up).await;
        Ok(())
    }

    pub(super) fn position(&self) -> Moment {
        Moment(self.position.load(Ordering::Relaxed))
    }

    pub(super) fn set_position(&self, moment: Moment) {
        self.position.store(moment.0, Ordering::Relaxed);
    }

    fn end(&self) -> Moment {
        Moment(self.end.load(Ordering::Relaxed))
    }

    /// Extends the known length of the log to `moment`.
    pub fn extend_to(&self, moment: Moment) {
        self.end.fetch_max(moment.0, Ordering::Relaxed);
    }
}

impl Clock for Arc<Playback> {
    fn now(&self) -> Moment {
        self.position()
    }
}
