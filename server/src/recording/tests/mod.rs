//! The writer on virtual time, read back by the player.

mod agreement;
mod following;
pub(crate) mod scripted;

use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;

use super::alarm_windows::AlarmWindows;
use super::capture::CapturedBatch;
use super::format::{
    GapCause, JournalEntry, JournalEvent, RecordedAlarm, RowTiming, SegmentStart, VERSION,
};
use super::rows::SampleRow;
use super::writer::SegmentWriter;
use crate::base::clock::timestamp;
use crate::import::{LogPlayer, LogSource, ReadProgress};
use crate::model::bench::{Observer, Times};
use crate::setup::Record;

const START: i64 = 1_772_330_400_000_000;

/// Time, channel, the value's bits, and unit.
type Kept = (u64, String, Option<u64>, String);

#[derive(Default)]
struct Seen(Vec<Kept>);

impl Observer for Seen {
    fn sample(
        &mut self,
        times: Times,
        _: u64,
        channel: &str,
        raw: Option<f64>,
        unit: Option<&str>,
    ) {
        let unit = unit.unwrap_or_default().to_owned();
        self.0.push((
            times.measured.0,
            channel.to_owned(),
            raw.map(f64::to_bits),
            unit,
        ));
    }
}

fn written_and_read(samples: &[Kept], max_file_bytes: u64) -> Vec<Kept> {
    let folder = tempfile::tempdir().unwrap();
    let settings = Record {
        max_file_bytes,
        ..Record::to(folder.path().to_owned())
    };
    let start = SegmentStart {
        version: VERSION,
        ..SegmentStart::default()
    };
    let mut batch = CapturedBatch {
        until: timestamp(START + (1 << 40)),
        is_last: true,
        ..CapturedBatch::default()
    };
    for (time, channel, bits, unit) in samples {
        let (time, value) = (START + *time as i64, bits.map(f64::from_bits));
        batch.rows.push(SampleRow {
            timing: RowTiming::plain(time, batch.rows.last_time()),
            channel,
            value,
            unit,
        });
    }
    SegmentWriter::new(&settings, start, timestamp(START), "").write(batch);

    let log = LogSource {
        path: settings.dir,

        ..LogSource::default()
    };
    let mut player = LogPlayer::open(&log, ReadProgress::hidden()).unwrap();
    let mut bench = player.bench();
    bench.add_observer(Seen::default());
    player.run(&mut bench, |_, _| Ok(true)).unwrap();
    bench.remove_observer::<Seen>().unwrap().0
}

fn sample() -> impl Strategy<Value = Kept> {
    use prop::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    let like_thousands = (-999_999..999_999).prop_map(|digits| f64::from(digits) / 1000.0);
    let value = prop_oneof![
        POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO,
        like_thousands
    ];
    let value = value.prop_filter("an overload", |value: &f64| value.abs() < 9e37);
    let bits = prop::option::weighted(0.9, value.prop_map(f64::to_bits));
    (
        0..1_u64 << 36,
        "[-=+@＝'\" ,;|#.0-9aé]{1,6}",
        bits,
        "[-=+@'\" ,;%°C]{0,4}",
    )
}

/// The times that `around` keeps of one row a second, and the count that it gives up.
fn filtered(margin: u64, trips: &[i64], batch_seconds: usize) -> (Vec<i64>, u64) {
    let mut around = AlarmWindows::new(Duration::from_secs(margin));
    let (mut kept, mut skipped) = (Vec::new(), 0);
    for seconds in (0..100).collect::<Vec<i64>>().chunks(batch_seconds) {
        let last = *seconds.last().unwrap();
        let mut batch = CapturedBatch {
            until: Timestamp::from_second(last).unwrap(),
            is_last: last == 99,
            ..CapturedBatch::default()
        };
        for second in seconds {
            let time = second * 1_000_000;
            batch.rows.push(SampleRow {
                timing: RowTiming::plain(time, None),
                channel: "a",
                value: None,
                unit: "",
            });
            if trips.contains(second) {
                let event = JournalEvent::Trip(RecordedAlarm {
                    channel: "a".into(),
                    level: None,
                    cause: None,
                    value: None,
                });
                batch.entries.push(JournalEntry {
                    time: timestamp(time),
                    event,
                });
            }
        }
        around.filter(&mut batch);
        kept.extend(batch.rows.iter().map(|row| row.timing.time / 1_000_000));
        skipped += batch.gaps.count(GapCause::Skipped);
    }
    (kept, skipped)
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn times_names_values_and_units_read_back_exactly(
        mut samples in prop::collection::vec(sample(), 1..60),
        max_file_bytes in 1000..4000_u64,
    ) {
        samples.sort();
        prop_assert_eq!(written_and_read(&samples, max_file_bytes), samples);
    }

    #[test]
    fn exactly_the_rows_near_a_trip_are_kept_and_the_rest_are_counted(
        margin in 1..12_u64,
        trips in prop::collection::vec(0..100_i64, 0..5),
        batch_seconds in 1..30_usize,
    ) {
        let is_near = |second: &i64| trips.iter().any(|trip| trip.abs_diff(*second) <= margin);
        let near: Vec<_> = (0..100).filter(is_near).collect();
        let far = 100 - near.len() as u64;
        prop_assert_eq!(filtered(margin, &trips, batch_seconds), (near, far));
    }
}
