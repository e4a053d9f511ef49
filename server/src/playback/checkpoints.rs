//! Copies of a replay's bench at intervals through its log, from which a seek plays on.
//!
//! A thread makes them by playing the log at full speed. Their number is bounded: when there are too many, every second
//! one is dropped and the interval doubles.

use std::sync::Arc;

use parking_lot::Mutex;

use super::edits::ReplayEdits;
use crate::base::clock::Moment;
use crate::import::{LogPlayer, PlayerCheckpoint};
use crate::model::bench::Bench;

/// The number of samples from one checkpoint to the next, at first. They are played in a few milliseconds.
const FIRST_INTERVAL: u64 = 1 << 16;
const MAX_CHECKPOINTS: usize = 128;
/// The most memory that all checkpoints take together, and about the most that one channel takes.
const MAX_BYTES: usize = 140 << 20;
const CHANNEL_BYTES: usize = 35 << 10;

struct Checkpoint {
    player: PlayerCheckpoint,
    bench: Bench,
}

/// The checkpoints of one log under one bench file, in order.
#[derive(Default)]
pub struct Checkpoints(Mutex<Vec<Checkpoint>>);

impl Checkpoints {
    /// Plays the log into `bench` with `edits`, and makes the checkpoints. Calls `after` after each step. Stops early
    /// if nobody else holds them any more.
    pub fn make(
        self: Arc<Self>,
        player: &mut LogPlayer,
        mut bench: Bench,
        mut edits: ReplayEdits,
        mut after: impl FnMut(&Bench, Moment),
    ) -> anyhow::Result<()> {
        let (mut interval, mut last) = (FIRST_INTERVAL, 0);
        edits.apply(&mut bench, player.now);
        player.run_in_long_steps(&mut bench, |bench, player| {
            edits.apply(bench, player.now);
            if bench.samples() >= last + interval {
                last = bench.samples();
                interval <<= u32::from(self.add(player, bench));
            }
            after(bench, player.now);
            Ok(Arc::strong_count(&self) > 1)
        })
    }

    /// Adds a checkpoint, and returns whether that thinned them out.
    fn add(&self, player: &LogPlayer, bench: &Bench) -> bool {
        let Some(player) = player.checkpoint() else {
            return false;
        };
        let bytes = bench.channels().count() * CHANNEL_BYTES + bench.kept_sample_bytes();
        let most = (MAX_BYTES / bytes.max(1)).clamp(2, MAX_CHECKPOINTS);
        let (bench, mut all) = (bench.clone(), self.0.lock());
        all.push(Checkpoint { player, bench });
        let is_full = all.len() >= most;
        if is_full {
            *all = all.drain(..).skip(1).step_by(2).collect();
        }
        is_full
    }

    /// Returns the player and the bench of the last checkpoint up to `goal`, if that is later than `after`.
    pub(super) fn resume(
        &self,
        after: Option<Moment>,
        goal: Moment,
    ) -> anyhow::Result<Option<(LogPlayer, Bench)>> {
        let all = self.0.lock();
        let last = all.iter().rfind(|it| it.player.moment() <= goal);
        let useful = last.filter(|it| Some(it.player.moment()) > after);
        useful
            .map(|it| Ok((it.player.resume()?, it.bench.clone())))
            .transpose()
    }
}
