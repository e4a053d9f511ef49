//! Decides when to collect the observer's values, and limits with a token bucket how many are kept without thinning.

use std::time::{Duration, Instant};

use super::capture::{Batch, Capture, ROWS, USUAL_ROWS};
use crate::base::token_bucket::TokenBucket;
use crate::model::live::Live;

pub(super) const GATHER_EVERY: Duration = Duration::from_millis(100);
/// The interval while no samples arrive.
const LOOK_EVERY: Duration = Duration::from_millis(400);
/// Above this many samples a second they are thinned, so that the history leaves the processor to the bench.
const MAX_RATE: f64 = 6_250_000.0;
/// The bucket's largest debt. It outlasts one interval, so a flood stays thinned, and is soon repaid after it.
const MAX_DEBT: f64 = MAX_RATE * GATHER_EVERY.as_secs_f64() * 1.5;
/// The token bucket's capacity: how many samples may arrive faster than [`MAX_RATE`].
const BURST: f64 = 2_000_000.0;
/// How long after a burst its memory is freed. Any sooner, the next burst would only have to allocate it again.
const SHRINK_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Collector {
    batch: Batch,
    /// Holds one token for each sample that may still be kept without thinning.
    budget: TokenBucket,
    last_value: Instant,
    /// The time of the last burst, and how many of the two swapped buffers still hold its memory.
    burst: (Instant, u8),
}

impl Default for Collector {
    fn default() -> Self {
        let now = Instant::now();
        Self {
            batch: Batch::default(),
            budget: TokenBucket::new(MAX_RATE, BURST),
            last_value: now,
            burst: (now, 0),
        }
    }
}

impl Collector {
    /// Returns how long to wait for the next collection, unless the observer asks for it sooner.
    pub fn pause(&self) -> Duration {
        match self.last_value.elapsed() > LOOK_EVERY {
            true => LOOK_EVERY,
            false => GATHER_EVERY,
        }
    }

    /// Returns the values captured since the last call, which the caller must drain.
    pub fn take(&mut self, live: &Live, is_last: bool) -> &mut Batch {
        if self.burst.1 > 0 && self.burst.0.elapsed() > SHRINK_AFTER {
            self.burst.1 -= 1;
            self.batch.shrink();
        }
        live.visit(|bench, now| {
            let balance = self.budget.balance(now);
            let room = if balance > 0.0 { ROWS } else { 0 };
            Capture::take(bench, now, &mut self.batch, room, is_last);
            let cost = (self.batch.arrivals() as f64).min(balance + MAX_DEBT);
            self.budget.spend(cost, now);
        });
        if self.batch.rows.len() > 4 * USUAL_ROWS {
            self.burst = (Instant::now(), 2);
        }
        if !self.batch.tracks.is_empty() {
            self.last_value = Instant::now();
        }
        &mut self.batch
    }
}
