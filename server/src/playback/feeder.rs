//! The thread that feeds a replay's bench at the pace that the controls ask for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Playback;
use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::import::{LogPlayer, LogSource, ReadProgress};
use crate::model::bench::Bench;
use crate::model::live::Live;

/// The interval between updates: two per frame.
const TICK: Duration = Duration::from_millis(8);
const PAUSED_TICK: Duration = Duration::from_millis(500);
/// The most steps that are played while holding the bench's lock once.
const STEPS_AT_ONCE: usize = 512;
/// Caps the time of one tick. If the file cannot be read fast enough, the replay slows down instead of
/// building a backlog.
const LONGEST_TICK: Duration = Duration::from_millis(250);

struct Feeder {
    log: LogSource,
    player: LogPlayer,
    playback: Arc<Playback>,
    live: Arc<Live>,
    /// Whether the file has an error at the present position.
    is_stuck: bool,
}

pub fn start(
    log: LogSource,
    player: LogPlayer,
    playback: Arc<Playback>,
    live: Arc<Live>,
) -> Result<(), String> {
    live.post_status(|status| status.replay = Some(playback.status()));
    let mut feeder = Feeder {
        log,
        player,
        playback,
        live,
        is_stuck: false,
    };
    spawn("replay", move || feeder.run()).map(drop)
}

impl Feeder {
    fn run(&mut self) {
        let mut ticked = Instant::now();
        loop {
            let controls = *self.playback.controls.lock();
            let passed = std::mem::replace(&mut ticked, Instant::now())
                .elapsed()
                .min(LONGEST_TICK);
            let goal = match controls.seek_to {
                Some(seek_to) => seek_to,
                None if controls.paused => self.playback.position(),
                None => self.playback.position() + passed.mul_f64(controls.speed),
            };
            let has_arrived = self.go_to(goal, controls.revision).unwrap_or_else(|error| {
                tracing::warn!("the replay cannot go on: {error:#}");
                let failure = format!("File: {}", error.root_cause());
                self.live.set_failure("replay", Some(failure));
                self.is_stuck = true;
                true
            });
            if !has_arrived {
                continue;
            }
            let mut present = self.playback.controls.lock();
            if present.revision == controls.revision {
                present.seek_to = None;
                present.paused |= self.is_stuck || self.player.next_moment().is_none();
            }
            drop(present);
            self.show();
            self.playback.applied.send_replace(controls.revision);

            let mut present = self.playback.controls.lock();
            let is_paused = present.paused;
            if present.revision == controls.revision {
                self.playback
                    .changed
                    .wait_for(&mut present, if is_paused { PAUSED_TICK } else { TICK });
            }
            if is_paused || controls.seek_to.is_some() {
                ticked = Instant::now();
            }
        }
    }

    /// Plays up to `goal`. Returns `false` if the controls changed before it got there.
    fn go_to(&mut self, goal: Moment, revision: u64) -> anyhow::Result<bool> {
        if goal < self.playback.position() {
            self.rewind()?;
        }
        let live = self.live.clone();
        while !self.is_stuck && !live.update(|bench, _| self.play_some(bench, goal))? {
            self.show();
            if self.playback.controls.lock().revision != revision {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Plays a bounded number of steps. Returns whether everything up to `goal` has been played.
    fn play_some(&mut self, bench: &mut Bench, goal: Moment) -> anyhow::Result<bool> {
        let mut edits = self.playback.edits.lock();
        for _ in 0..STEPS_AT_ONCE {
            edits.apply(bench, self.player.now);
            match self.player.next_moment() {
                Some(next) if next <= goal => self.player.step(bench)?,
                Some(_) => {
                    self.playback.set_position(goal);
                    return Ok(true);
                }
                None => return Ok(true),
            }
            self.playback.set_position(self.player.now);
        }
        Ok(false)
    }

    /// Restarts from the beginning. Seeking backwards needs this, since alarms and extremes depend on all
    /// earlier samples.
    fn rewind(&mut self) -> anyhow::Result<()> {
        if let Some(config) = &mut self.log.config {
            *config = self.live.read(|bench, _| bench.config().clone());
        }
        self.player = LogPlayer::open(&self.log, ReadProgress::hidden())?;
        self.live.update(|bench, _| {
            // If the log has no bench file of its own, keep the current one with the viewers' edits.
            let config = match self.player.config.text.is_empty() {
                true => bench.config(),
                false => &self.player.config,
            };
            bench.start_over(config.clone());
            self.playback.set_position(Moment::START);
        });
        self.is_stuck = false;
        self.live.set_failure("replay", None);
        Ok(())
    }

    fn show(&self) {
        let replay = self.playback.status();
        if replay.paused {
            self.live.visit(|bench, _| bench.settle_readouts());
        }
        self.live.post_status(|status| status.replay = Some(replay));
    }
}
