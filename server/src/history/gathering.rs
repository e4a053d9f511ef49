//! When to take the tap's values, and how many of them to keep whole.

use std::time::{Duration, Instant};

use super::capture::{Batch, Capture, ROWS, USUAL_ROWS};
use crate::base::token_bucket::TokenBucket;
use crate::model::live::Live;

pub(super) const GATHER_EVERY: Duration = Duration::from_millis(100);
/// While more samples a second come than both rates: that of all, and that of each channel.
const GATHER_BUSY_EVERY: Duration = Duration::from_millis(25);
const BUSY_RATE: f64 = 100_000.0;
const BUSY_RATE_EACH: f64 = 1000.0;
/// While nothing comes. A batch has room for this long at the highest rate.
const LOOK_EVERY: Duration = Duration::from_millis(400);
/// Above this many samples a second they are thinned, so that the history leaves the processor to
/// the bench. It is a quarter more than is promised.
const MAX_RATE: f64 = 625_000.0;
/// How many may come faster than that.
const BURST: f64 = 2_000_000.0;
/// Sooner than this the next burst would only have to fetch the memory again.
const SHRINK_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Gathering {
    batch: Batch,
    /// Holds one token for each sample that may still be kept without thinning.
    budget: TokenBucket,
    last_take: Instant,
    last_value: Instant,
    /// Whether samples come so fast that a usual batch would take much memory.
    is_busy: bool,
    /// When the last burst was, and how many of the two batches that take turns still have its memory.
    burst: (Instant, u8),
}

impl Default for Gathering {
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

impl Gathering {
    /// How long to wait for the next.
    pub fn pause(&self) -> Duration {
        match self.is_busy {
            _ if self.last_value.elapsed() > LOOK_EVERY => LOOK_EVERY,
            true => GATHER_BUSY_EVERY,
            false => GATHER_EVERY,
        }
    }

    /// What came since the last time, for the caller to empty.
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
            self.batch.channels.len(),
            Instant::now(),
        );
        self.last_take = now;
        if rows > USUAL_ROWS {
            self.burst = (now, 2);
        }
        if channels > 0 {
            self.last_value = now;
            // A gathering costs something for each channel, and a flood would spend its credit all at once.
            let busy = BUSY_RATE.max(channels as f64 * BUSY_RATE_EACH)..MAX_RATE;
            self.is_busy = busy.contains(&(rows as f64 / seconds));
        }
        &mut self.batch
    }
}
