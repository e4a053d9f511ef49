//! A live bench and its history, when the computer's clock is set.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{History, Micros, NoteKind};
use crate::base::clock::Moment;
use crate::decode::{Reading, Sample, Sink};
use crate::model::bench::{Bench, Memory, Origin};
use crate::model::live::{Clock, Live};

const SECOND: Micros = 1_000_000;
const START: Micros = 1_700_000_000 * SECOND;

struct ManualClock(Arc<AtomicU64>);

impl Clock for ManualClock {
    fn now(&self) -> Moment {
        Moment(self.0.load(Relaxed))
    }
}

#[test]
fn later_samples_follow_a_step_either_way_and_a_shelf_keeps_its_length() {
    for step in [-3600 * SECOND, 3600 * SECOND] {
        let (clock, start) = (
            Arc::new(AtomicU64::new(0)),
            Timestamp::from_microsecond(START).unwrap(),
        );
        let bench = Bench::new(Arc::default(), start, Memory::default());
        let live = Arc::new(Live::new(bench, ManualClock(clock.clone())));
        let history = History::start(None, 1_000_000, Some(live.clone()), Box::new(drop)).unwrap();
        let send = |second: u32| {
            clock.store(u64::from(second) * SECOND as u64, Relaxed);
            let sample = Sample {
                name: "a",
                reading: Reading::Value(second.into()),
                unit: None,
            };
            live.update(|bench, now| {
                bench
                    .feed(
                        now,
                        Origin {
                            source: "test".into(),
                            peer: None,
                        },
                    )
                    .sample(sample)
            })
            .unwrap();
        };
        send(1);
        live.update(|bench, now| {
            bench.shelve("a", Duration::from_secs(60), now).unwrap();
            bench.step_clock(SignedDuration::from_micros(step), now);
        });
        history.gather();
        send(2);
        history.gather();

        let all_time = 0..Micros::MAX;
        let quantity = history.quantities("a", None).unwrap().remove(0);
        let page = history.page(&quantity, &all_time, usize::MAX).unwrap();
        let mut points = Vec::from_iter(page.series.points());
        points.sort_by(|one, other| one.1.total_cmp(&other.1));
        assert_eq!(
            points,
            [(START + SECOND, 1.0), (START + step + 2 * SECOND, 2.0)]
        );
        let (notes, _) = history.notes(false, &all_time, 9).unwrap();
        let mark = notes
            .iter()
            .find(|note| note.what == NoteKind::ClockStep(step));
        assert_eq!(mark.unwrap().from, START + step + SECOND);
        let shelf = live
            .read(|bench, _| bench.alarms().shelves().next())
            .unwrap();
        assert_eq!(shelf.until.as_microsecond(), START + step + 61 * SECOND);
    }
}
