//! Trends, from a bench's samples to the screen's pixels.

use std::path::Path;
use std::sync::Arc;

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, HOST_ROW, WIDTH};
use blockgauge_gauges::{Grid, theme};
use proptest::prelude::*;

use super::fixtures::local;
use super::rows;
use crate::base::clock::Moment;
use crate::model::bench::{Bench, Memory, Origin, Span};
use crate::screen::views::plot::PixelLayer;
use crate::screen::views::{self, Look};

/// The moment of each column of a 40 s trend that ends with the last.
fn moment(x: usize) -> Moment {
    Moment::from_millis(125 * x as u64)
}

/// A bench that was sent the record that `samples` gives for each column.
fn bench(text: &str, mut samples: impl FnMut(usize) -> Vec<(&'static str, f64)>) -> Bench {
    let config =
        crate::testing::parse_config(&text.replace(';', "\n"), Path::new("bench.toml")).unwrap();
    let mut bench = Bench::new(Arc::new(config), local().now, Memory::default());
    for x in 0..WIDTH {
        let (source, peer) = ("test".into(), None);
        let mut feed = bench.feed(moment(x), Origin { source, peer });
        feed.record(samples(x), None);
    }
    bench
}

/// The view of channel `a`, which has `keys` and a range of 0 to 95: a pixel for each whole number.
fn trend(keys: &str, samples: impl FnMut(usize) -> Vec<(&'static str, f64)>) -> Frame {
    let text = format!("[[channel]];name = 'a';min = 0;max = 95;{keys}");
    let (mut bench, span) = (bench(&text, samples), Span::default());
    let chart = bench.channel_chart("a", span, moment(WIDTH - 1)).unwrap();
    views::channel(
        &Look::default(),
        Grid::FULL,
        &chart.traces[0],
        &[],
        span.duration(),
        true,
    )
}

fn page(text: &str, look: &Look, samples: impl FnMut(usize) -> Vec<(&'static str, f64)>) -> Frame {
    let chart = bench(text, samples).page_chart("p", moment(WIDTH - 1));
    views::trend_page(
        views::PageContext::new(look, Grid::FULL),
        &chart.unwrap(),
        &local(),
    )
    .0
}

/// The pixel's colour, if it is set.
fn ink(frame: &Frame, x: usize, y: usize) -> Option<u8> {
    let cell = y / CELL * COLUMNS + x / CELL;
    let line = frame.charset[usize::from(frame.codes[cell])][y % CELL];
    (line & 0x80 >> (x % CELL) != 0).then_some(frame.colors[cell])
}

/// The values that pixel column `x` of a [`trend`] shows in `color`.
fn shown(frame: &Frame, x: usize, color: u8) -> Vec<usize> {
    let is_set = |value: &usize| ink(frame, x, 21 * CELL - 1 - value) == Some(color);
    (0..=95).filter(is_set).collect()
}

#[test]
fn a_spike_of_one_sample_is_one_pixel_wide_and_as_high_as_its_value() {
    let frame = trend("", |x| vec![("a", if x == 100 { 90.0 } else { 10.0 })]);
    let highest = |x| shown(&frame, x, theme::BAR).pop().unwrap();
    assert_eq!([98, 99, 100, 101, 102].map(highest), [10, 49, 90, 49, 10]);
    assert!(
        rows(&frame)[12].contains(['⣿', '⢸', '⡇', '│']),
        "{:#?}",
        rows(&frame)
    );
}

#[test]
fn slow_samples_are_joined_but_a_gap_and_a_fault_are_not() {
    let frame = trend("valid = [0, 95]", |x| match x {
        100..200 => vec![],
        240 => vec![("a", -1.0)],
        _ if x % 8 == 0 => vec![("a", 50.0)],
        _ => vec![],
    });
    let drawn = (0..WIDTH).filter(|&x| shown(&frame, x, theme::BAR) == [50]);
    let expected = (0..=96).chain(200..=232).chain(248..=312);
    assert_eq!(Vec::from_iter(drawn), Vec::from_iter(expected));
}

#[test]
fn a_disarmed_stretch_is_not_red() {
    let frame = trend("alarm_low = 20;armed_when = 'pump > 0'", |x| {
        let is_low = x < 100 || (200..208).contains(&x);
        vec![
            ("a", if is_low { 5.0 } else { 50.0 }),
            ("pump", f64::from(x >= 100)),
        ]
    });
    let red = (0..WIDTH).filter(|&x| shown(&frame, x, theme::ALARM).contains(&5));
    assert_eq!(Vec::from_iter(red), Vec::from_iter(200..208));
    assert_eq!(shown(&frame, 50, theme::BAR), [5]);
}

#[test]
fn a_page_overlays_a_setpoint_stacks_the_rest_and_says_that_it_is_held() {
    let text = "[[channel]];name = 'speed';setpoint = 'wanted';[[page]];name = 'p';\
        trend = ['wanted', 'speed', 'amps', 'absent'];span = '10s';trigger = 'amps > 30'";
    let frame = page(text, &Look::default(), |x| {
        let (wanted, amps) = (
            if x < 80 { 0.0 } else { 100.0 },
            if x == 80 { 40.0 } else { 0.0 },
        );
        vec![("wanted", wanted), ("speed", wanted * 0.75), ("amps", amps)]
    });
    let rows = rows(&frame);
    let words = |row: usize| Vec::from_iter(rows[row].split_whitespace()).join(" ");
    assert_eq!(
        [1, 2, 9, 16, 23].map(words),
        [
            "wanted 100 now",
            "speed 0 to 100 75 now",
            "amps 0 to 40 0 now",
            "absent 0 to 1 ◷no data -- now",
            "-2.5 s ▲ HELD 14:30:10 +7.5 s"
        ]
    );
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn noise_hides_no_extreme_invents_none_and_leaves_the_scale(seed: u64, spread in 1..48_usize) {
        let mut random = fastrand::Rng::with_seed(seed);
        let extents: Vec<_> = (0..WIDTH).map(|_| [47 - random.usize(..spread), 48 + random.usize(..spread)]).collect();
        let frame = trend("", |x| extents[x].map(|value| ("a", value as f64)).into());
        for (x, &[low, high]) in extents.iter().enumerate() {
            let (shown, cell) = (shown(&frame, x, theme::BAR), &extents[x / CELL * CELL..][..CELL]);
            prop_assert!((low..=high).all(|value| shown.contains(&value)));
            let near = |value: &usize| cell.iter().any(|[low, high]| (low..=high).contains(&value));
            prop_assert!(shown.iter().all(near));
        }
        let rows = rows(&frame);
        prop_assert_eq!([&rows[8], &rows[21]], ["95", "0"]);
    }

    #[test]
    fn a_screen_of_random_pixels_keeps_them_all(seed: u64, count in 1..9000_usize) {
        let mut random = fastrand::Rng::with_seed(seed);
        let pixels: Vec<_> = (0..count).map(|_| (random.usize(..WIDTH), random.usize(..HOST_ROW * CELL))).collect();
        let (mut layer, mut frame) = (PixelLayer::new(), Frame::EMPTY);
        pixels.iter().for_each(|&(x, y)| layer.set(x, y, y, 3, 0));
        layer.render(&mut frame);
        prop_assert!(pixels.iter().all(|&(x, y)| ink(&frame, x, y) == Some(3)));
    }

    #[test]
    fn any_page_is_drawn(
        values in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::ZERO, 1..9),
        keys in prop::sample::select(&["", "unit = 'V'", "scale = 'log'", "min = 0;max = 1;alarm_high = 0.5", "unit = 'V';min = 5"]),
        error_words in 0..200_usize,
    ) {
        let text = format!("[[channel]];name = '?';{keys};[[page]];name = 'p';trend = ['a', 'b', 'c', 'dd']");
        let look = Look { bench_error: Some("word ".repeat(error_words)), ..Look::default() };
        let mut values = values.iter().copied().cycle();
        let frame = page(&text, &look, |_| ["a", "b", "c", "dd"].into_iter().zip(&mut values).collect());
        let text = super::text(&frame);
        prop_assert!(text.contains("-40 s") && !text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

#[test]
fn a_spike_of_one_sample_shows_on_every_screen_and_nothing_leaves_it() {
    let text = "[[channel]];name = 'a';min = 0;max = 95;alarm_high = 90;[[page]];name = 'p';trend = ['a'];trigger = 'a > 900'";
    for spike in [0, 1, 77, 158, WIDTH - 2] {
        let mut bench = bench(text, |x| vec![("a", if x == spike { 95.0 } else { 5.0 })]);
        let (look, now, span) = (Look::default(), moment(WIDTH - 1), Span::default());
        let (own, page) = (
            bench.channel_chart("a", span, now).unwrap(),
            bench.page_chart("p", now).unwrap(),
        );
        for grid in
            (16..=COLUMNS).map(|columns| Grid::new(columns, 8 + (columns + spike) % 18).unwrap())
        {
            for frame in [
                views::channel(&look, grid, &own.traces[0], &[], span.duration(), true),
                views::trend_page(views::PageContext::new(&look, grid), &page, &local()).0,
            ] {
                let x = ((spike + 1) * grid.width() - 1) / WIDTH;
                let run = (0..grid.height()).filter(|&y| ink(&frame, x, y) == Some(theme::ALARM));
                assert!(
                    run.count() >= CELL,
                    "{spike} at {grid}:\n{}",
                    super::text(&frame)
                );
                let drawn = |text: String| text.replace([' ', '\n'], "");
                assert_eq!(drawn(super::text(&frame)), drawn(views::text(&frame, grid)));
            }
        }
    }
}

#[test]
fn a_setpoint_never_passes_for_its_channel() {
    // The channel follows a step three columns late, and stays three pixels short of it.
    let step = |x: usize| if x < 162 { 10.0 } else { 79.0 };
    let text = "[[channel]];name = 'a';min = 0;max = 95;setpoint = 'b'";
    let mut bench = bench(text, |x| {
        vec![("b", step(x)), ("a", step(x.saturating_sub(3)) - 3.0)]
    });
    let (span, now) = (Span::default(), moment(WIDTH - 1));
    let chart = bench.channel_chart("a", span, now).unwrap();
    let (own, behind) = chart.traces.split_last().unwrap();
    let frame = views::channel(
        &Look::default(),
        Grid::FULL,
        own,
        behind,
        span.duration(),
        true,
    );
    let steps = (0..WIDTH).filter(|&x| shown(&frame, x, theme::BAR).contains(&30));
    assert_eq!(steps.count(), 1);
    // It is a line in cells of its own, and dots in the channel's.
    assert_eq!(shown(&frame, 101, theme::GOOD), [10]);
    assert_eq!(
        [200, 201].map(|x| shown(&frame, x, theme::BAR)),
        [vec![76, 79], vec![76]]
    );
}

#[test]
fn a_band_has_dotted_edges_and_a_trace_outside_it_is_red() {
    let text = "[[channel]];name = 'a';min = 0;max = 95";
    let mut bench = bench(text, |x| vec![("a", if x < 240 { 50.0 } else { 90.0 })]);
    let (span, look) = (Span::default(), Look::default());
    let mut chart = bench.channel_chart("a", span, moment(WIDTH - 1)).unwrap();
    chart.traces[0].band = Vec::from_iter((0..WIDTH).map(|x| (x >= 80).then_some((42.0, 58.0))));
    let frame = views::channel(
        &look,
        Grid::FULL,
        &chart.traces[0],
        &[],
        span.duration(),
        true,
    );
    assert_eq!(shown(&frame, 40, theme::BAR), [50]);
    assert_eq!(shown(&frame, 160, theme::GOOD), [42, 47, 50, 55, 58]);
    assert_eq!(shown(&frame, 161, theme::GOOD), [50]);
    assert_eq!(shown(&frame, 300, theme::ALARM), [90]);
}
