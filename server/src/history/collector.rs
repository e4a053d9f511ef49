//! Decides when to collect the observer's values, and limits with a token bucket how many are kept without thinning.

use std::time::{Duration, Instant};

use super::capture::{Batch, Capture, ROWS, USUAL_ROWS};
use crate::base::token_bucket::TokenBucket;
use crate::model::live::Live;

pub(super) const GATHER_EVERY: Duration = Duration::from_millis(100);
/// The interval while the sample rate exceeds both [`BUSY_RATE`] in total and [`BUSY_RATE_EACH`] per channel.
const GATHER_BUSY_EVERY: Duration = Duration::from_millis(25);
const BUSY_RATE: f64 = 100_000.0;
const BUSY_RATE_EACH: f64 = 1000.0;
/// The interval while no samples arrive. A batch has room for this long at the highest rate.
const LOOK_EVERY: Duration = Duration::from_millis(400);
/// Above this many samples a second they are thinned, so that the history leaves the processor to the bench. It is a
/// quarter more than the documented rate.
const MAX_RATE: f64 = 625_000.0;
/// The token bucket's capacity: how many samples may arrive faster than [`MAX_RATE`].
const BURST: f64 = 2_000_000.0;
/// How long after a burst its memory is freed. Any sooner, the next burst would only have to allocate it again.
const SHRINK_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Collector {
    batch: Batch,
    /// Holds one token for each sample that may still be kept without thinning.
    budget: TokenBucket,
    last_take: Instant,
    last_value: Instant,
    /// Whether samples come so fast that a usual batch would take much memory.
    is_busy: bool,
    /// The time of the last burst, and how many of the two swapped buffers still hold its memory.
    burst: (Instant, u8),
}

impl Default for Collector {
    fn default() -> Self {
        let now = Instant::now();
        Self {
            batch: Batch::default(),
            budget: TokenBucket::new(MAX_RATE, BURST),
            last_take: now,
            last_value: now,
            is_busy: false,
            burst: (now, 0),
        }
    }
}

impl Collector {
    /// Returns how long to wait before the next collection.
    pub fn pause(&self) -> Duration {
        match self.is_busy {
            _ if self.last_value.elapsed() > LOOK_EVERY => LOOK_EVERY,
            true => GATHER_BUSY_EVERY,
            false => GATHER_EVERY,
        }
    }

    /// Returns the values captured since the last call, which the caller must drain.
    pub fn take(&mut self, live: &Live, is_last: bool) -> &mut Batch {
        if self.burst.1 > 0 && self.burst.0.elapsed() > SHRINK_AFTER {
            self.burst.1 -= 1;
            self.batch.shrink();
        }
        let seconds = self.last_take.elapsed().as_secs_f64();
        live.visit(|bench, now| {
            let room = if self.budget.balance(now) > 0.0 {
                ROWS
            } else {
                0
            };
            Capture::take(bench, now, &mut self.batch, room, is_last);
            self.budget.spend(self.batch.rows.len() as f64, now);
        });
        let (rows, channels, now) = (
            self.batch.rows.len(),
            self.batch.tracks.len(),
            Instant::now(),
        );
        self.last_take = now;
        if rows > USUAL_ROWS {
            self.burst = (now, 2);
        }
        if channels > 0 {
            self.last_value = now;
            // A collection has a cost per channel, and a flood would spend the whole budget at once, so neither
            // counts as busy.
            let busy = BUSY_RATE.max(channels as f64 * BUSY_RATE_EACH)..MAX_RATE;
            self.is_busy = busy.contains(&(rows as f64 / seconds));
        }
        &mut self.batch
    }
}
