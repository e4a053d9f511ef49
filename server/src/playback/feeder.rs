//! The thread that feeds a replay's bench at the pace that the controls ask for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::controls::Controls;
use super::{Checkpoints, Playback};
use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::import::{LogPlayer, LogSource, ReadProgress};
use crate::model::bench::{Bench, Memory};
use crate::model::config::Config;
use crate::model::live::Live;

/// The interval between updates: two per frame.
const TICK: Duration = Duration::from_millis(8);
const PAUSED_TICK: Duration = Duration::from_millis(500);
/// The most long steps that are played while holding the bench's lock once.
const STEPS_AT_ONCE: usize = 8;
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
    checkpoints: Arc<Checkpoints>,
    /// How many of the viewers' edits the checkpoints were made with.
    edits_included: u64,
}

pub fn start(
    log: LogSource,
    player: LogPlayer,
    playback: Arc<Playback>,
    checkpoints: Arc<Checkpoints>,
    live: Arc<Live>,
) -> Result<(), String> {
    live.post_status(|status| status.replay = Some(playback.status()));
    let mut feeder = Feeder {
        log,
        player,
        playback,
        live,
        is_stuck: false,
        checkpoints,
        edits_included: 0,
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
            let has_arrived = self.go_to(goal, controls).unwrap_or_else(|error| {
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
    fn go_to(&mut self, goal: Moment, controls: Controls) -> anyhow::Result<bool> {
        self.renew_checkpoints();
        if controls.seek_to.is_some() {
            self.jump_towards(goal)?;
        }
        let live = self.live.clone();
        while !self.is_stuck && !live.update(|bench, _| self.play_some(bench, goal))? {
            self.show();
            if self.playback.controls.lock().revision != controls.revision {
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
                Some(next) if next <= goal => self
                    .player
                    .long_step(Moment(goal.0.saturating_add(1)), bench)?,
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

    /// Jumps to the last checkpoint up to `goal`, unless playing on is shorter. Alarms and extremes depend on all
    /// earlier samples, so without one, going back means starting from the beginning.
    fn jump_towards(&mut self, goal: Moment) -> anyhow::Result<()> {
        let position = Some(self.playback.position()).filter(|&position| position <= goal);
        let (player, earlier) = match self.checkpoints.resume(position, goal)? {
            Some(checkpoint) => checkpoint,
            None if position.is_some() => return Ok(()),
            None => beginning(&self.log, self.live_config())?,
        };
        self.player = player;
        self.live.update(|bench, _| {
            bench.replace_with(earlier);
            self.playback.set_position(self.player.now);
        });
        self.is_stuck = false;
        self.live.set_failure("replay", None);
        Ok(())
    }

    fn live_config(&self) -> Arc<Config> {
        self.live.visit(|bench, _| bench.config().clone())
    }

    /// Makes the checkpoints again if a viewer or an editor has changed the bench file.
    fn renew_checkpoints(&mut self) {
        let (config, count) = (self.live_config(), self.playback.edits.lock().count);
        let is_outdated = |own: &Arc<Config>| !Arc::ptr_eq(own, &config) && own.text != config.text;
        if count == self.edits_included && !self.log.config.as_ref().is_some_and(is_outdated) {
            return;
        }
        let edits = self.playback.edits.lock().clone();
        (self.checkpoints, self.edits_included) = (Arc::default(), edits.count);
        self.log.config = self.log.config.take().map(|_| config.clone());
        let (log, checkpoints) = (self.log.clone(), self.checkpoints.clone());
        // After an error a seek plays from the last checkpoint there is, and meets the same error.
        let make = move || {
            let (mut player, bench) = beginning(&log, config)?;
            checkpoints.make(&mut player, bench, edits, |_, _| ())
        };
        if let Err(cause) = spawn("scan", move || drop::<anyhow::Result<()>>(make())) {
            tracing::warn!("seeking will be slow: {cause}");
        }
    }

    fn show(&self) {
        let replay = self.playback.status();
        if replay.paused {
            self.live.visit(|bench, _| bench.settle_readouts());
        }
        self.live.post_status(|status| status.replay = Some(replay));
    }
}

/// Returns a player and a bench at the beginning of `log`. If the log has no bench file of its own, the bench keeps
/// `present`, which has the viewers' edits.
fn beginning(log: &LogSource, present: Arc<Config>) -> anyhow::Result<(LogPlayer, Bench)> {
    let player = LogPlayer::open(log, ReadProgress::hidden())?;
    let config = match player.config.text.is_empty() {
        true => present,
        false => player.config.clone(),
    };
    let bench = Bench::new(config, player.timeline.bench_start(), Memory::default());
    Ok((player, bench))
}
