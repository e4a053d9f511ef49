//! Gauges in every state, for the views' tests.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::model::bench::{Alarm, Cause, Extent, Gauge, Level, Quality};
use crate::screen::views::{self, LocalTime, Look};

/// A fresh gauge with the bench-file `keys`, which are parted by `;`.
pub fn gauge(name: &str, value: f64, keys: &str) -> Gauge {
    let text = format!("[[channel]]\nname = 'x'\n{}", keys.replace(';', "\n"));
    let settings = crate::testing::parse_config(&text, Path::new("bench.toml"))
        .unwrap()
        .settings_for("x");
    let extent = Some(Extent {
        low: value,
        high: value,
    });
    Gauge {
        name: name.into(),
        unit: settings.unit.as_deref().map(Arc::from),
        settings: settings.into(),
        quality: Quality::Good,
        age: Some(Duration::ZERO),
        value: Some(value),
        bar: Some(value),
        readout: Some(value),
        whole_numbers: value.fract() == 0.0,
        peak: extent,
        recent: extent,
        seen: extent,
        mean: Some(value),
        count: 1,
        ..Gauge::default()
    }
}

/// 14:30:00 on the 5th of March, two hours east of UTC.
pub fn local() -> LocalTime {
    LocalTime {
        now: "2030-03-05T12:30:00Z".parse::<Timestamp>().unwrap(),
        zone: TimeZone::fixed(Offset::constant(2)),
    }
}

/// Active and unacknowledged since 14:29:18.
pub fn alarm(channel: &str, level: Level) -> Alarm {
    Alarm {
        channel: channel.into(),
        level,
        cause: Cause::High,
        active: true,
        latched: false,
        acknowledged: false,
        first_out: false,
        since: local().now - Duration::from_secs(42),
        extreme: Some(9.75),
        event: 1,
        level_since: local().now - Duration::from_secs(42),
        extreme_at: None,
        other_side: None,
        unit: None,
        decimals: None,
        scale: Default::default(),
        label: None,
        detail: None,
    }
}

/// One gauge in each state, and otherwise the same. `keys` give it a range of 0 to 10.
pub fn states(keys: &str) -> Vec<(&'static str, Gauge)> {
    let good = gauge("oil", 6.5, keys);
    let with = |change: &dyn Fn(&mut Gauge)| {
        let mut gauge = good.clone();
        change(&mut gauge);
        gauge
    };
    let listed = |level, active, acknowledged| {
        with(&|gauge| {
            gauge.tripped = Some(level).filter(|_| active);
            gauge.alarm = Some(Alarm {
                active,
                acknowledged,
                ..alarm("oil", level)
            });
        })
    };
    let valueless = Gauge {
        value: None,
        bar: None,
        readout: None,
        ..good.clone()
    };
    vec![
        ("good", good.clone()),
        ("warning", listed(Level::Warning, true, true)),
        ("new warning", listed(Level::Warning, true, false)),
        ("alarm", listed(Level::Alarm, true, true)),
        ("new alarm", listed(Level::Alarm, true, false)),
        ("past alarm", listed(Level::Alarm, false, false)),
        (
            "stale",
            with(&|gauge| {
                (gauge.quality, gauge.age) = (Quality::Stale, Some(Duration::from_secs(12)))
            }),
        ),
        (
            "never sent",
            Gauge {
                quality: Quality::Stale,
                age: None,
                ..valueless.clone()
            },
        ),
        (
            "fault",
            Gauge {
                quality: Quality::Fault,
                ..valueless
            },
        ),
        ("over", with(&|gauge| gauge.bar = Some(12.5))),
        ("at the top", with(&|gauge| gauge.bar = Some(10.0))),
        ("under", with(&|gauge| gauge.bar = Some(-1.5))),
        ("tared", with(&|gauge| gauge.tare = Some(0.2))),
        ("disarmed", with(&|gauge| gauge.disarmed = true)),
        (
            "shelved",
            with(&|gauge| gauge.shelved_for = Some(Duration::from_secs(590))),
        ),
    ]
}

/// `gauges` as one page.
pub fn page(look: &Look, gauges: &[Gauge]) -> Frame {
    views::page(views::PageContext::new(look, Grid::FULL), gauges).0
}
