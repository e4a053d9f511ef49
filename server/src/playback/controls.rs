//! A replay's controls, and its clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use tokio::sync::watch;

use super::edits::Edits;
use crate::base::clock::Moment;
use crate::model::live::Clock;
use crate::model::status::ReplayStatus;

/// A longer search goes on after the request has been answered.
const WAIT_FOR_SEARCH: Duration = Duration::from_secs(3);

/// What a viewer may change.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steer {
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
    /// Where to go as fast as the file can be read.
    pub sought: Option<Moment>,
    /// Counts the requests.
    pub revision: u64,
}

pub struct Playback {
    pub start: Timestamp,
    /// Whether `start` is a real time. A log may only count from its own zero.
    pub is_dated: bool,
    /// Where it begins to play.
    from: Moment,
    pub edits: Mutex<Edits>,
    /// Moves only under the bench's lock, so that no timer runs ahead of the rows.
    position: AtomicU64,
    end: AtomicU64,
    pub(super) controls: Mutex<Controls>,
    pub(super) steered: Condvar,
    /// The revision of the controls that the bench has caught up with.
    pub(super) obeyed: watch::Sender<u64>,
}

impl Playback {
    pub fn new(
        start: Timestamp,
        is_dated: bool,
        from: Moment,
        speed: f64,
        paused: bool,
    ) -> Arc<Self> {
        Arc::new(Self {
            start,
            is_dated,
            from,
            edits: Mutex::default(),
            position: AtomicU64::new(0),
            end: AtomicU64::new(0),
            controls: Mutex::new(Controls {
                paused,
                speed,
                sought: Some(from),
                revision: 0,
            }),
            steered: Condvar::new(),
            obeyed: watch::Sender::new(0),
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

    /// Changes the controls, and waits until the bench shows it.
    pub async fn steer(&self, steer: Steer) -> Result<(), String> {
        let speed = steer.speed.map(check_speed).transpose()?;
        if steer.position_ms.is_some_and(|position| position < 0.0) {
            return Err("the position cannot be negative".to_owned());
        }
        let revision = {
            let mut controls = self.controls.lock();
            let is_played_again =
                controls.paused && steer.paused == Some(false) && self.position() >= self.end();
            let position = steer
                .position_ms
                .map(|millis| Moment((millis * 1000.0) as u64));
            controls.sought = position
                .or(is_played_again.then_some(self.from))
                .or(controls.sought);
            controls.paused = steer.paused.unwrap_or(controls.paused);
            controls.speed = speed.unwrap_or(controls.speed);
            controls.revision += 1;
            controls.revision
        };
        self.steered.notify_one();
        let mut obeyed = self.obeyed.subscribe();
        let _ = tokio::time::timeout(
            WAIT_FOR_SEARCH,
            obeyed.wait_for(|obeyed| *obeyed >= revision),
        )
        .await;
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

    pub fn lasts_until(&self, moment: Moment) {
        self.end.fetch_max(moment.0, Ordering::Relaxed);
    }
}

impl Clock for Arc<Playback> {
    fn now(&self) -> Moment {
        self.position()
    }
}
