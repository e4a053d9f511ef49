//! Which changes are worth a write at once. Flash wears out, and a chattering channel never rests.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use crate::base::clock::Moment;
use crate::model::bench::Memory;

/// What details may take: 350 MB a day.
const BYTES_A_SECOND: f64 = 4096.0;
/// How far ahead of that they may get, so that a lone alarm is saved in full as it unfolds.
const CREDIT: Duration = Duration::from_secs(120);
/// A disk writes no less.
const BLOCK_BYTES: usize = 4096;

#[derive(Default)]
pub(super) struct Wear {
    essence: Option<u64>,
    /// When the writes so far will have been made up for.
    paid_at: Moment,
}

impl Wear {
    /// The essence always is. Details, such as an extreme or the recent events, wait for their share.
    pub fn is_worth_saving(&self, memory: &Memory, now: Moment) -> bool {
        self.paid_at <= now + CREDIT || self.essence != Some(essence(memory))
    }

    pub fn saved(&mut self, memory: &Memory, bytes: usize, now: Moment) {
        let cost = bytes.next_multiple_of(BLOCK_BYTES) as f64 / BYTES_A_SECOND;
        self.essence = Some(essence(memory));
        self.paid_at = self.paid_at.clamp(now, now + CREDIT) + Duration::from_secs_f64(cost);
    }
}

/// What is listed and how badly, and what people have done. Chatter changes none of it.
fn essence(memory: &Memory) -> u64 {
    let mut hasher = DefaultHasher::new();
    for alarm in memory.alarms.iter() {
        (&alarm.channel, alarm.level as u8, alarm.acknowledged).hash(&mut hasher);
    }
    for level in memory.alarms.other_levels() {
        level.map(|level| level as u8).hash(&mut hasher);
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
    use super::*;
    use crate::model::bench::Bench;

    #[test]
    fn a_day_of_chatter_writes_its_share_and_a_new_alarm_never_waits() {
        let start = jiff::Timestamp::UNIX_EPOCH;
        let mut bench = Bench::new(Default::default(), start, Memory::default());
        let (mut wear, mut now, mut written) = (Wear::default(), Moment::START, 0);
        for step in 0..86_400 / 5 {
            now = now + Duration::from_secs(5);
            bench.report_fault("chatter", step % 2 == 0, now);
            bench.take_events().for_each(drop);
            let memory = bench.memory();
            if wear.is_worth_saving(&memory, now) {
                wear.saved(&memory, 1_000_000, now);
                written += 1;
            }
        }
        assert!((300..=360).contains(&written), "{written} MB");

        wear.saved(&bench.memory(), 1_000_000, now);
        assert!(!wear.is_worth_saving(&bench.memory(), now));
        bench.report_fault("new", true, now);
        assert!(wear.is_worth_saving(&bench.memory(), now));
        wear.saved(&bench.memory(), 1_000_000, now);
        bench.acknowledge(Some("new"), None, now);
        assert!(wear.is_worth_saving(&bench.memory(), now));
    }
}
