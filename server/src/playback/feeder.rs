//! The thread that feeds a replay's bench at the pace that the controls ask for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Playback;
use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::import::{Log, Player, Progress};
use crate::model::bench::Bench;
use crate::model::live::Live;

/// Twice for each frame.
const TICK: Duration = Duration::from_millis(8);
const PAUSED_TICK: Duration = Duration::from_millis(500);
/// What is played under one hold of the bench's lock.
const STEPS_AT_ONCE: usize = 512;
/// A file that is read more slowly than it should play slows the replay, and builds up no debt.
const LONGEST_TICK: Duration = Duration::from_millis(250);

struct Feeder {
    log: Log,
    player: Player,
    playback: Arc<Playback>,
    live: Arc<Live>,
    /// Whether the file has an error at the present position.
    is_stuck: bool,
}

pub fn start(
    log: Log,
    player: Player,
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
            let goal = match controls.sought {
                Some(sought) => sought,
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
                present.sought = None;
                present.paused |= self.is_stuck || self.player.next_moment().is_none();
            }
            drop(present);
            self.show();
            self.playback.obeyed.send_replace(controls.revision);

            let mut present = self.playback.controls.lock();
            let is_paused = present.paused;
            if present.revision == controls.revision {
                self.playback
                    .steered
                    .wait_for(&mut present, if is_paused { PAUSED_TICK } else { TICK });
            }
            if is_paused || controls.sought.is_some() {
                ticked = Instant::now();
            }
        }
    }

    /// Plays up to `goal`, and tells whether it got there before the controls changed.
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

    /// Tells whether nothing more is due by `goal`.
    fn play_some(&mut self, bench: &mut Bench, goal: Moment) -> anyhow::Result<bool> {
        let mut edits = self.playback.edits.lock();
        for _ in 0..STEPS_AT_ONCE {
            edits.keep(bench, self.player.now);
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

    /// Alarms and extremes depend on all that came before, so going back is starting again.
    fn rewind(&mut self) -> anyhow::Result<()> {
        if let Some(config) = &mut self.log.config {
            *config = self.live.read(|bench, _| bench.config().clone());
        }
        self.player = Player::open(&self.log, Progress::hidden())?;
        self.live.update(|bench, _| {
            // Without a bench file from the recording, a viewer's edits stay.
            let is_own = self.player.config.text.is_empty();
            bench.start_over(
                if is_own {
                    bench.config()
                } else {
                    &self.player.config
                }
                .clone(),
            );
            self.playback.set_position(Moment::START);
        });
        self.is_stuck = false;
        self.live.set_failure("replay", None);
        Ok(())
    }

    fn show(&self) {
        let replay = self.playback.status();
        self.live.post_status(|status| status.replay = Some(replay));
    }
}
