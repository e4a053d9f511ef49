//! The daemon and the gauges crate's `Dashboard` must come to the same picture.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::{Channel, Dashboard, Grid};
use proptest::prelude::*;

use super::fixtures::local;
use crate::base::clock::Moment;
use crate::decode::{Reading, Sample, Sink};
use crate::model::bench::{Bench, Memory, Origin};
use crate::screen::views::{self, Look};

const NAMES: [&str; 3] = ["a", "b", "c"];
const BENCH: &str = "[[channel]];name = 'a';warn_high = 5;alarm_high = 8;alarm_low = -8;deadband = 1;\
    [[channel]];name = 'b';alarm_high = 5;on_delay = '300ms';required = true;smooth = '200ms';\
    [[channel]];name = 'c';warn_low = 0;latch = true;calibrate = { from = [0, 1], to = [1, 3] };valid = [-9, 9];stale_after = '1s'";
const CHANNELS: [Channel; 3] = [
    Channel::new("a")
        .warn_high(5.0)
        .alarm_high(8.0)
        .alarm_low(-8.0)
        .deadband(1.0),
    Channel::new("b")
        .alarm_high(5.0)
        .on_delay(Duration::from_millis(300))
        .required()
        .smooth(Duration::from_millis(200)),
    Channel::new("c")
        .warn_low(0.0)
        .latch()
        .calibrate(&[(0.0, 1.0), (1.0, 3.0)])
        .valid(-9.0, 9.0)
        .stale_after(Duration::from_secs(1)),
];

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn the_same_samples_make_the_same_gauges(
        steps in prop::collection::vec((0..4_usize, -11..=10_i32, prop_oneof![4 => 1..400_u64, 1 => 400..12_000_u64]), 1..40),
        (columns, rows) in (16..=40_usize, 8..=25_usize),
    ) {
        let config = crate::testing::parse_config(&BENCH.replace(';', "\n"), Path::new("bench.toml")).unwrap();
        let mut bench = Bench::new(Arc::new(config), local().now, Memory::default());
        let (mut dashboard, grid) = (Dashboard::with(CHANNELS), Grid::new(columns, rows).unwrap());
        let mut now = Moment::START;
        dashboard.advance(now);
        for (channel, value, wait) in steps {
            let value = if value < -10 { f64::NAN } else { value.into() };
            if let Some(name) = NAMES.get(channel) {
                let reading = if value.is_nan() { Reading::Fault } else { Reading::Value(value) };
                let mut feed = bench.feed(now, Origin { source: "test".into(), peer: None });
                feed.sample(Sample { name, reading, unit: None }).unwrap();
                feed.end_record();
                dashboard.set(channel, value, now);
            } else {
                bench.acknowledge(None, None, now);
                dashboard.acknowledge();
            }
            now = now + Duration::from_millis(wait);
            bench.advance(now);
            dashboard.advance(now);

            let gauges = NAMES.map(|name| bench.shown_gauge(name, now).unwrap());
            let (daemon, _) = views::page(views::PageContext { blink: now.blinks(), ..views::PageContext::new(&Look::default(), grid) }, &gauges);
            let mut board = Frame::EMPTY;
            dashboard.draw(&mut board, grid, now);
            blockgauge_gauges::host::draw(&mut board, grid, "", Default::default());
            prop_assert!(daemon == board, "{}\n{}", super::text(&daemon), super::text(&board));
            let worst = bench.alarms().iter().map(|(_, alarm)| alarm.level).max();
            prop_assert_eq!(worst, dashboard.alarm());
        }
    }
}
