//! Limits how much the state file writes, because flash wears out and a chattering alarm never rests.
//!
//! An essential change, such as a new alarm or a tare, is always saved at once. Details, such as an
//! alarm's extreme or the recent events, are saved only while a token bucket of bytes is not in debt.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::clock::Moment;
use crate::base::token_bucket::TokenBucket;
use crate::model::bench::Memory;

/// The average rate allowed for details, which is 350 MB a day.
const BYTES_PER_SECOND: f64 = 4096.0;
/// Two minutes' worth, so that a single alarm is saved in full as it develops.
const BURST_BYTES: f64 = 120.0 * BYTES_PER_SECOND;
/// A disk writes whole blocks, so each save is rounded up to this size.
const BLOCK_BYTES: usize = 4096;

pub(super) struct WriteBudget {
    bytes: TokenBucket,
    /// The [`hash_essentials`] of the last save.
    saved_essentials: Option<u64>,
}

impl WriteBudget {
    pub fn new() -> Self {
        Self {
            bytes: TokenBucket::new(BYTES_PER_SECOND, BURST_BYTES),
            saved_essentials: None,
        }
    }

    /// Returns whether `memory` should be saved now.
    pub fn allows(&self, memory: &Memory, now: Moment) -> bool {
        self.bytes.balance(now) >= 0.0 || self.saved_essentials != Some(hash_essentials(memory))
    }

    /// Charges a save of `memory` that wrote `bytes`.
    pub fn charge(&mut self, memory: &Memory, bytes: usize, now: Moment) {
        self.saved_essentials = Some(hash_essentials(memory));
        // A run of essential saves must not hold the details back for longer than one save would.
        self.bytes.forgive_debt(now);
        self.bytes
            .spend(bytes.next_multiple_of(BLOCK_BYTES) as f64, now);
    }
}

/// Hashes the listed alarms, their levels and the operator's actions. Chatter changes none of these.
fn hash_essentials(memory: &Memory) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (channel, alarm) in memory.alarms.iter() {
        let other_level = alarm.other_side().map(|side| side.level as u8);
        (channel, alarm.level as u8, alarm.acknowledged, other_level).hash(&mut hasher);
    }
    for shelf in memory.alarms.shelves() {
        (shelf.channel, shelf.until).hash(&mut hasher);
    }
    for (channel, offset) in &memory.tares {
        (channel, offset.to_bits()).hash(&mut hasher);
    }
    memory.recording.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::bench::Bench;

    #[test]
    fn a_day_of_chatter_stays_within_the_budget_and_a_new_alarm_never_waits() {
        let start = jiff::Timestamp::UNIX_EPOCH;
        let mut bench = Bench::new(Default::default(), start, Memory::default());
        let (mut budget, mut now, mut written) = (WriteBudget::new(), Moment::START, 0);
        for step in 0..86_400 / 5 {
            now = now + Duration::from_secs(5);
            bench.report_fault("chatter", step % 2 == 0, now);
            bench.take_events().for_each(drop);
            let memory = bench.memory();
            if budget.allows(&memory, now) {
                budget.charge(&memory, 1_000_000, now);
                written += 1;
            }
        }
        assert!((300..=360).contains(&written), "{written} MB");

        budget.charge(&bench.memory(), 1_000_000, now);
        assert!(!budget.allows(&bench.memory(), now));
        bench.report_fault("new", true, now);
        assert!(budget.allows(&bench.memory(), now));
        budget.charge(&bench.memory(), 1_000_000, now);
        bench.acknowledge(Some("new"), None, now);
        assert!(budget.allows(&bench.memory(), now));
    }
}
