//! No value, setting or name may panic a view or garble it.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{BLANK, COLUMNS, Frame, ROWS};
use blockgauge_gauges::page::shorten;
use blockgauge_gauges::widgets::{self, readout::Format};
use proptest::option::{of, weighted};
use proptest::prelude::*;
use proptest::sample::select;

use super::fixtures::{alarm, local, states};
use crate::input::{GarbledSource, Reject, SourceKind, SourceReport, Summary};
use crate::model::bench::{
    Alarm, AlarmEvent, Column, EventKind, Extent, Gauge, Level, Shelf, Span, Trace,
};
use crate::model::config::{ChannelSettings, Limits, Scale, Style};
use crate::screen::views::{self, Look, Notices};

fn value() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![
        POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO,
        -1e4..1e4,
        -1e12..1e12,
        select(&[0.0, 1.0, f64::MAX, f64::MIN])
    ]
}

fn name() -> impl Strategy<Value = String> {
    let awkward = [
        "",
        " ",
        "<b onclick=\"x\">&amp;",
        "\u{1b}[2J\r\n\0",
        "冷却水の温度",
        "🔥🔥",
        "e\u{301}\u{202e}",
        "Öl °C µΩ ß",
    ];
    let anything = prop::collection::vec(any::<char>(), 0..40).prop_map(String::from_iter);
    let long = (0..128_usize).prop_map(|at| format!("{}b{}", "a".repeat(at), "a".repeat(127 - at)));
    prop_oneof![
        select(awkward.to_vec()).prop_map(String::from),
        anything,
        long,
        (0..99).prop_map(|index| format!("cell.{index}"))
    ]
}

prop_compose! {
    fn settings()(
        (min, max, setpoint, warn_low, alarm_high) in (of(value()), of(value()), of(value()), of(value()), of(value())),
        is_empty in prop::bool::weighted(0.1),
        scale in of(select(&[Scale::Linear, Scale::Log])),
        style in select(&[Style::Bar, Style::Bar, Style::Column, Style::Number, Style::Lamp]),
        decimals in weighted(0.2, any::<u8>()),
        label in weighted(0.2, name()),
        state in weighted(0.2, name()),
    ) -> ChannelSettings {
        ChannelSettings {
            max: if is_empty { min } else { max },
            limits: Limits { warn_low, alarm_high, ..Limits::default() },
            states: state.map(|name| vec![(1, name)]),
            style: Some(style),
            min, scale, decimals, label,
            setpoint: setpoint.map(crate::model::config::Setpoint::Value),
            ..ChannelSettings::default()
        }
    }
}

prop_compose! {
    fn gauge()(
        state in select(states("").into_iter().map(|(_, gauge)| gauge).collect::<Vec<_>>()),
        (name, unit, settings) in (name(), of(name()), settings()),
        (value, other, whole_numbers, age) in (value(), value(), any::<bool>(), any::<u64>()),
    ) -> Gauge {
        let extent = Some(Extent { low: value.min(other), high: value.max(other) });
        let value = state.value.and(Some(value));
        Gauge {
            name: name.into(), unit: unit.map(Arc::from), settings: settings.into(), age: state.age.and(Some(Duration::from_secs(age))),
            value, bar: value, readout: value, peak: extent, recent: extent, seen: extent, mean: value, rate: Some(other.abs()), whole_numbers,
            ..state
        }
    }
}

fn grid() -> impl Strategy<Value = Grid> {
    let any =
        (16..=COLUMNS, 8..=ROWS).prop_map(|(columns, rows)| Grid::new(columns, rows).unwrap());
    prop_oneof![2 => Just(Grid::FULL), 1 => Just(Grid::SMALLEST), 3 => any]
}

fn check(frame: &Frame, grid: Grid) {
    let text = super::text(frame);
    for (cell, code) in frame.codes.iter().enumerate() {
        let is_inside = cell % COLUMNS < grid.columns() && cell / COLUMNS < grid.rows();
        assert!(is_inside || *code == BLANK, "{text}");
    }
    assert_eq!(text.lines().count(), ROWS);
    assert!(
        text.lines()
            .all(|row| row.chars().count() == COLUMNS && !row.contains(char::is_control)),
        "{text}"
    );
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn every_gauge_gets_a_place_of_its_own(
        gauges in prop_oneof![prop::collection::vec(gauge(), 1..5), prop::collection::vec(gauge(), 5..30)],
        title in of(name()), bench_error in weighted(0.2, name()), grid in grid(),
    ) {
        let look = Look { title, bench_error, ..Look::default() };
        let channels: Vec<_> = gauges.iter().map(|gauge| (&*gauge.name, gauge.settings.style.unwrap())).collect();
        let plans = views::paginate(grid, &[], &channels, |_| None);
        for (index, plan) in plans.iter().enumerate() {
            let shown: Vec<Gauge> = plan.channels.iter().map(|&channel| gauges[channel].clone()).collect();
            let (frame, regions) = views::page(views::PageContext { plans: &plans, index, ..views::PageContext::new(&look, grid) }, &shown);
            check(&frame, grid);
            prop_assert_eq!(regions.len(), shown.len());
            for (place, a) in regions.iter().enumerate() {
                prop_assert!(a.x + a.width <= grid.width() && a.y >= 8 && a.y + a.height <= grid.height() - 8);
                let is_apart = |b: &views::Region| a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height || b.y >= a.y + a.height;
                prop_assert!(regions[..place].iter().all(is_apart));
            }
        }
    }

    #[test]
    fn no_label_or_badge_cuts_a_number(gauges in prop::collection::vec(gauge(), 1..12), value in value(), grid in grid()) {
        let mut gauges = gauges;
        let style = gauges[0].settings.style.filter(|style| *style != Style::Lamp);
        gauges[0].settings = ChannelSettings { style, states: None, ..(*gauges[0].settings).clone() }.into();
        gauges[0] = Gauge { value: Some(value), readout: Some(value), quality: crate::model::bench::Quality::Stale, ..gauges[0].clone() };
        let channels: Vec<_> = gauges.iter().map(|gauge| ("", gauge.settings.style.unwrap_or_default())).collect();
        gauges.truncate(views::paginate(grid, &[], &channels, |_| None)[0].channels.len());
        let (frame, _) = views::page(views::PageContext::new(&Look::default(), grid), &gauges);
        let text = super::text(&frame);
        let format = views::snapshots::with_snapshot(&gauges[0], |it| Format::choose(widgets::Scale::choose(it.wanted()), it.decimals, it.whole_numbers));
        // A small screen may have no row to spare for the text beside large digits.
        let lacks_caption = !grid.is_full() && text.contains(|it| ('\u{2801}'..='\u{28ff}').contains(&it));
        prop_assert!(style == Some(Style::Column) || lacks_caption || (7..=12).any(|cells| text.contains(&*format.write(value, cells))), "{text}");
    }

    #[test]
    fn any_trend_is_drawn(gauge in gauge(), extents in prop::collection::vec(of((value(), value())), COLUMNS), bench_error in of(name()), grid in grid()) {
        let columns = std::array::from_fn(|column| extents[column].map(|(a, b)| Extent { low: a.min(b), high: a.max(b) }));
        let trace = Trace { gauge, follows: None, band: Vec::new(), columns: Column::widen(&columns, false), reach: 0 };
        check(&views::channel(&Look { bench_error, ..Look::default() }, grid, &trace, &[], Span::Week.duration(), true), grid);
    }

    #[test]
    fn any_list_is_drawn(names in prop::collection::vec(name(), 1..30), extreme in of(value()), error_words in 0..200_usize, count: u64, skip in 0..4_usize, grid in grid()) {
        let look = Look { bench_error: (error_words < 100).then(|| format!("{} ", names[0]).repeat(error_words)), ..Look::default() };
        let channels = || names.iter().map(|name| Arc::<str>::from(name.as_str()));
        let time = jiff::Timestamp::UNIX_EPOCH;
        let alarms: Vec<_> = names.iter().skip(skip).map(|name| Alarm { extreme, since: time, level_since: time, ..alarm(name, Level::Alarm) }).collect();
        let shelves: Vec<_> = channels().map(|channel| Shelf { channel, until: time }).collect();
        let event = |channel| AlarmEvent { number: 1, time, channel, kind: EventKind::Trip, level: None, cause: None, value: extreme, unit: None };
        let report = |name: Arc<str>| SourceReport {
            kind: SourceKind::Serial, detail: Some(name.to_string()), lines: names.clone(), samples: count, rejected: count, dropped: count,
            rejects: vec![Reject { record: name.to_string(), reason: name.to_string() }], name, ..SourceReport::default()
        };
        let reports: Vec<_> = channels().map(report).collect();
        let summary = Summary { lost: channels().skip(skip).collect(), garbled: channels().map(|name| GarbledSource { name, has_baud_rate: skip % 2 == 0 }).collect(), ..Summary::default() };
        let all = Notices { alarms: &alarms, sources: Some(&summary), shelves: &shelves, recording: true, ..Notices::default() };
        for (mut frame, notices) in [
            (views::alarms(&look, grid, &alarms, &shelves, &Vec::from_iter(channels().map(event)), &local()), all),
            (views::sources(&look, grid, &reports), Notices { alarms: &[], ..all }),
            (views::welcome(&look, grid, &["[2001:db8::1234:5678]:4025".parse().unwrap()], &reports, all.clock), Notices { alarms: &[], sources: None, ..all }),
            (views::waiting(&look, grid, &crate::base::view::View::Page(names[0].clone())), all),
        ] {
            views::draw_status_line(&mut frame, &look, grid, &notices, &local());
            check(&frame, grid);
        }
    }

    #[test]
    fn shortened_names_still_differ(paths in prop::collection::hash_set(prop::collection::vec(select(&["rack1", "rack10", "cpu", "temperature", "a"]), 1..7), 2..24), cells in 6..20_usize) {
        let names: Vec<String> = paths.iter().map(|path| path.join(".")).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let short: Vec<String> = (0..names.len()).map(|index| shorten(&names, index, cells).to_string()).collect();
        for (index, label) in short.iter().enumerate() {
            prop_assert!(label.chars().count() <= cells && !short[..index].contains(label), "{label} in {short:?}");
        }
    }
}
