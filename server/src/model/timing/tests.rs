//! Senders on virtual time, through the text formats and into a bench.

use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::decode::{Reader, Reading, Sample, Sink};
use crate::model::bench::{Bench, EventKind, Memory, Observer, Origin, Quality};

#[derive(Default)]
struct Seen(Vec<(String, u64, f64)>);

impl Observer for Seen {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.0.push((channel.to_string(), now.0, value.unwrap()));
    }
}

struct Rig {
    bench: Bench,
    reader: Reader,
    clocks: Clocks,
    port: u16,
}

impl Rig {
    fn new(timing: Timing, bench_file: &str) -> Self {
        let config = crate::testing::parse_config(bench_file, Path::new("bench.toml")).unwrap();
        let mut bench = Bench::new(
            config.into(),
            jiff::Timestamp::UNIX_EPOCH,
            Memory::default(),
        );
        bench.add_observer(Seen::default());
        Self {
            bench,
            reader: Reader::new(Default::default()),
            clocks: Clocks::new(timing),
            port: 1,
        }
    }

    /// Gives what the bench made of a datagram that arrived at `micros`.
    fn send(&mut self, micros: u64, text: &str) -> Vec<(String, u64, f64)> {
        let (at, port) = (Moment(micros), self.port);
        let origin = Origin {
            source: "test".into(),
            peer: None,
        };
        self.bench
            .feed_from(&mut self.clocks, origin, at, at)
            .batch(port.into(), |feed| {
                self.reader
                    .datagram(text.as_bytes(), ([127, 0, 0, 1], port).into(), at, feed);
            });
        std::mem::take(&mut self.bench.observer::<Seen>().unwrap().0)
    }

    /// Sends the batches `numbers` of a 1 kHz sender, 20 records to each and with a little jitter.
    /// `record` writes the one of a millisecond. Gives the times in the last batch.
    fn stream(
        &mut self,
        numbers: std::ops::Range<u64>,
        record: impl Fn(u64) -> String,
    ) -> Vec<u64> {
        let mut last = Vec::new();
        for number in numbers {
            let text: String = (20 * number..20 * number + 20).map(&record).collect();
            last = self.send(20_000 * number + 19_500 + number % 3 * 700, &text);
        }
        last.into_iter().map(|(_, time, _)| time).collect()
    }

    fn events(&mut self) -> Vec<(EventKind, i64)> {
        let events = self.bench.take_events();
        events
            .map(|event| (event.kind, event.time.as_microsecond()))
            .collect()
    }
}

fn field(name: &str, unit: Unit) -> Timing {
    Timing::Field {
        name: name.to_owned(),
        unit,
    }
}

fn spacings(times: &[u64]) -> Vec<u64> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn a_held_sample_keeps_its_channel_when_a_new_name_takes_that_place() {
    let mut rig = Rig::new(Timing::Found, "max_channels = 1");
    for micros in [0, 1000, 2000] {
        rig.send(micros, ">old:1:1");
    }
    let taken = rig.send(60_000_000, ">old:2:2\n>new:3:3");
    assert_eq!(taken, [("new".to_owned(), 60_000_000, 3.0)]);
    assert_eq!(rig.bench.refused(), 1);
}

#[test]
fn a_slow_clock_is_brought_up_by_whole_microseconds() {
    let mut rig = Rig::new(field("t", Unit::Ns), "");
    for batch in 0..400_u64 {
        // Nanoseconds since 1970 are a little uneven as an `f64`.
        let stamp = |ms| 1_772_330_400_000_000_000 + (20 * batch + ms) * 1_000_000;
        let records = (0..20).map(|ms| format!("{{\"t\":{},\"a\":1}}\n", stamp(ms)));
        let taken = rig.send(20_000 + 20_037 * batch, &records.collect::<String>());
        let times = Vec::from_iter(taken.into_iter().map(|(_, time, _)| time));
        assert_eq!(spacings(&times), [1000; 19], "batch {batch}");
    }
}

#[test]
fn each_format_has_its_stamp_found_unasked() {
    const EPOCH: u64 = 1_772_330_400_000;
    type Case = (fn(u64) -> String, &'static str);
    let cases: [Case; 11] = [
        (|ms| format!("{{\"a\":1,\"time\":{ms}}}\n"), "ms"),
        (
            |ms| format!("{{\"TS\":{},\"a\":1}}\n", (EPOCH + ms) as f64 / 1e3),
            "s",
        ),
        (
            |ms| {
                format!(
                    "{{\"time\":\"2026-03-01T02:00:{:06.3}Z\",\"a\":1}}\n",
                    ms as f64 / 1e3
                )
            },
            "s",
        ),
        (|ms| format!("m a=1 {}000000\n", EPOCH + ms), "ns"),
        (|ms| format!("m.a 1 {}\n", (EPOCH + ms) as f64 / 1e3), "s"),
        (|ms| format!(">a:{ms}:1\n"), "ms"),
        (|ms| format!("a:{}:1|g\n", EPOCH + ms), "ms"),
        (|ms| format!("timestamp: {}, a: 1\n", ms * 1000), "µs"),
        (|ms| format!("ts {ms} a 1\n"), "ms"),
        (
            |ms| format!("{}{ms},1\n", if ms == 0 { "time,a\n" } else { "" }),
            "ms",
        ),
        (
            |ms| {
                format!(
                    "{{\"a\":1,\"ts\":{}}}\n",
                    (ms * 1000 + (1 << 32) - 500_000) % (1 << 32)
                )
            },
            "µs",
        ),
    ];
    for (record, unit) in cases {
        let mut rig = Rig::new(Timing::Found, "");
        assert_eq!(spacings(&rig.stream(0..10, record)), [0; 19]);
        let times = rig.stream(10..70, record);
        let is_even = spacings(&times).iter().all(|step| step.abs_diff(1000) <= 1);
        assert!(is_even && times.len() == 20, "{}: {times:?}", record(1));
        assert_eq!(
            rig.clocks.in_use(Some(Moment(1_400_000))),
            format!("the sender's, in {unit}")
        );
    }
}

#[test]
fn stamps_that_are_coarse_or_no_clock_are_not_used() {
    let cases: [fn(u64) -> String; 5] = [
        |ms| format!("m.a 1 {}\n", 1_772_330_400 + ms / 1000),
        |ms| format!("ts={} a=1\n", ms / 10 * 10),
        |ms| format!("ts={} a=1\n", ms * 3),
        |ms| format!("time={} a=1\n", ms * 7919 % 1013),
        |_| "time=5 a=1\n".to_owned(),
    ];
    for record in cases {
        let mut rig = Rig::new(Timing::Found, "");
        assert_eq!(
            spacings(&rig.stream(0..300, record)),
            [0; 19],
            "{}",
            record(9)
        );
        assert!(
            rig.clocks
                .in_use(Some(Moment(6_000_000)))
                .starts_with("arrival, as")
        );
    }
    let mut rig = Rig::new(Timing::Arrival, "");
    assert_eq!(
        spacings(&rig.stream(0..99, |ms| format!("ts={ms} a=1\n"))),
        [0; 19]
    );
}

#[test]
fn a_clock_that_stops_is_given_up() {
    let mut rig = Rig::new(Timing::Found, "");
    rig.stream(0..400, |ms| format!("ts={} a=1\n", ms.min(2000)));
    assert!(
        rig.clocks
            .in_use(Some(Moment(8_000_000)))
            .starts_with("arrival")
    );
}

#[test]
fn a_sender_that_opens_a_socket_for_each_datagram_keeps_its_clock() {
    let mut rig = Rig::new(Timing::Found, "");
    let mut times = Vec::new();
    for number in 0..70 {
        rig.port += 1;
        times = rig.stream(number..number + 1, |ms| format!("ts={ms} a=1\n"));
    }
    assert_eq!(
        (spacings(&times), rig.clocks.senders.len()),
        (vec![1000; 19], 1)
    );
}

#[test]
fn a_named_field_counts_from_the_first_record_and_makes_no_channel() {
    for text in [
        "{\"a\":1,\"t_us\":100,\"time\":9}\n{\"a\":2,\"t_us\":350,\"time\":99}",
        "t_us,a\n100,1\n350,2",
        "t_us: 100 a: 1\nt_us: 350 a: 2",
        "m a=1,t_us=100i 5\nm a=2,t_us=350i 6",
    ] {
        let seen = Rig::new(field("t_us", Unit::Us), "").send(5000, text);
        let seen: Vec<_> = seen
            .iter()
            .map(|(_, time, value)| (*time, *value))
            .collect();
        assert_eq!(seen, [(4750, 1.0), (5000, 2.0)], "{text}");
    }
}

#[test]
fn evenly_spaced_records_are_spread_back_from_their_arrival_also_after_a_pause() {
    let mut rig = Rig::new(Timing::Every(Duration::from_millis(1)), "");
    for (arrival, first) in [(10_000, 8000), (13_400, 11_000), (900_000, 898_000)] {
        let times: Vec<_> = rig
            .send(arrival, "1\n2\n3")
            .iter()
            .map(|seen| seen.1)
            .collect();
        assert_eq!(times, [first, first + 1000, first + 2000]);
    }
}

#[test]
fn series_that_are_sent_one_after_the_other_are_computed_in_step() {
    let mut rig = Rig::new(
        field("time", Unit::Ms),
        "[[channel]]\nname = 'p'\nexpr = 'u * i'",
    );
    let mut seen = rig.send(9000, ">u:1:2;2:3;3:4\n>i:1:10;2:10;3:20");
    seen.retain(|(name, ..)| name == "p");
    let seen: Vec<_> = seen
        .iter()
        .map(|(_, time, value)| (*time, *value))
        .collect();
    assert_eq!(
        seen,
        [
            (7000, 20.0),
            (8000, 30.0),
            (8000, 30.0),
            (9000, 40.0),
            (9000, 80.0)
        ]
    );
}

#[test]
fn a_narrow_binary_counter_wraps_by_its_width() {
    let mut rig = Rig::new(field("tick", Unit::Ms), "");
    let (at, origin) = (
        Moment(500_000),
        Origin {
            source: "test".into(),
            peer: None,
        },
    );
    rig.bench
        .feed_from(&mut rig.clocks, origin, at, at)
        .batch(0, |feed| {
            for count in [200.0, 250.0, 44.0] {
                feed.sample(Sample {
                    name: "a",
                    reading: Reading::Value(1.0),
                    unit: None,
                })
                .unwrap();
                feed.stamp(Stamp {
                    count,
                    bits: Some(8),
                });
                feed.end_record();
            }
        });
    let times: Vec<_> = rig.send(500_000, "").iter().map(|seen| seen.1).collect();
    assert_eq!(times, [400_000, 450_000, 500_000]);
}

#[test]
fn a_delay_goes_by_the_senders_time_and_waits_for_the_next_batch() {
    let limit = "[[channel]]\nname = 'a'\nalarm_high = 30\non_delay = '5ms'";
    // Each begins 3 ms before the end of a batch.
    for (length, expected) in [
        (4, vec![]),
        (
            8,
            vec![(EventKind::Trip, 62_500), (EventKind::Clear, 65_500)],
        ),
    ] {
        let mut rig = Rig::new(field("t", Unit::Ms), limit);
        let record = |ms| {
            format!(
                "t={ms} a={}\n",
                if (57..57 + length).contains(&ms) {
                    40
                } else {
                    1
                }
            )
        };
        rig.stream(0..3, record);
        rig.bench.advance(Moment(79_000));
        assert_eq!(rig.events(), []);
        rig.stream(3..5, record);
        assert_eq!(rig.events(), expected);
    }
}

#[test]
fn a_delay_runs_out_at_its_own_time_when_no_batch_follows() {
    let limit = "[[channel]]\nname = 'a'\nalarm_high = 30\non_delay = '5ms'";
    let mut rig = Rig::new(field("t", Unit::Ms), limit);
    rig.send(50_000, "t=1 a=1\nt=2 a=40");
    rig.bench.advance(Moment(2_000_000));
    assert_eq!(rig.events(), [(EventKind::Trip, 55_000)]);
}

#[test]
fn staleness_goes_by_arrival_and_the_rate_by_the_senders_time() {
    let mut rig = Rig::new(
        field("t", Unit::Ms),
        "[[channel]]\nname = 'a'\nstale_after = '1s'",
    );
    rig.stream(0..100, |ms| format!("t={ms} a=1\n"));
    // It was held up for five seconds on its way.
    rig.send(7_000_000, "t=2000 a=1");
    let gauge = rig.bench.gauge("a", Moment(7_900_000)).unwrap();
    assert_eq!((gauge.quality, gauge.rate), (Quality::Good, Some(1000.0)));
    assert_eq!(gauge.age, Some(Duration::from_millis(900)));
}

#[derive(Clone, Copy, Debug)]
enum Mishap {
    Reset,
    /// By this many microseconds.
    Jump(f64),
    /// The batches of this many microseconds are lost, or wait on their way.
    Loss(u64),
    HoldUp(u64),
}

fn mishap() -> impl Strategy<Value = Mishap> {
    let size = (2.0..15.0, any::<bool>());
    prop_oneof![
        Just(Mishap::Reset),
        size.prop_map(|(power, back)| Mishap::Jump(
            10_f64.powf(power) * if back { -1.0 } else { 1.0 }
        )),
        (0..3_000_000_u64).prop_map(Mishap::Loss),
        (0..3_000_000_u64).prop_map(Mishap::HoldUp),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn no_clock_puts_a_sample_in_the_future_or_out_of_order_or_bends_time_for_long(
        is_named in any::<bool>(),
        pace in 0.99..1.01_f64,
        zero in prop_oneof![Just(0.0), Just(4_293e6), Just(1.77e15)],
        wraps in any::<bool>(),
        each_batch in 1..8_u64,
        mishaps in prop::collection::btree_map(0..300_u64, mishap(), 0..5),
        seed in any::<u64>(),
    ) {
        const SPACING: u64 = 10_000;
        let timing = if is_named { field("ts", Unit::Us) } else { Timing::Found };
        let (mut rig, mut jitter) = (Rig::new(timing, ""), fastrand::Rng::with_seed(seed));
        let (mut zero, mut real, mut arrival, mut text) = (zero, 0, 0, String::new());
        let (mut last, mut errors) = ((0, 0.0), Vec::new());
        for number in 0..1400 {
            real += SPACING;
            match mishaps.get(&number) {
                Some(Mishap::Reset) => zero = -(real as f64) * pace,
                Some(Mishap::Jump(micros)) => zero += micros,
                Some(Mishap::Loss(micros)) => (real, text) = (real + micros, String::new()),
                Some(Mishap::HoldUp(micros)) => arrival = arrival.max(real + micros),
                None => {}
            }
            let count = (zero + real as f64 * pace) as i64;
            let count = if wraps { count.rem_euclid(1 << 32) } else { count };
            text += &format!("{{\"ts\":{count},\"a\":{real}}}\n");
            if number % each_batch == 0 {
                arrival = arrival.max(real + jitter.u64(..3000));
                for (_, time, value) in rig.send(arrival, &std::mem::take(&mut text)) {
                    prop_assert!(time <= arrival && time >= last.0 && value > last.1);
                    last = (time, value);
                    errors.push((time as f64 - value).abs());
                }
            }
        }
        // A clock that is 1 % slow lags by up to two of the windows in which that is noticed.
        let worst = errors.iter().rev().take(200).fold(0.0, |worst, &error| error.max(worst));
        prop_assert!(worst < 30_000.0, "{worst} µs");
    }
}
