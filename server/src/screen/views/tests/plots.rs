//! Spectrum and XY pages, from a bench's samples to the screen.

use std::f64::consts::TAU;
use std::sync::Arc;

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, HOST_ROW};
use blockgauge_gauges::{Grid, theme};
use proptest::prelude::*;

use super::fixtures::local;
use super::{rows, text};
use crate::base::clock::Moment;
use crate::model::bench::{Bench, Memory, Origin};
use crate::model::config::PageKind;
use crate::screen::views::{self, Analysis, Bars, Look, Path};

/// A bench whose one page has `keys`, and that was sent `samples`: milliseconds, a channel and a value.
fn bench(keys: &str, samples: impl IntoIterator<Item = (u64, &'static str, f64)>) -> Bench {
    let text = format!("[[page]];name = 'p';{keys}").replace(';', "\n");
    let config = crate::testing::parse_config(&text, "bench.toml".as_ref()).unwrap();
    let mut bench = Bench::new(Arc::new(config), local().now, Memory::default());
    for (millis, name, value) in samples {
        let (source, peer) = ("test".into(), None);
        let mut feed = bench.feed(Moment::from_millis(millis), Origin { source, peer });
        feed.record([(name, value)], None);
    }
    bench
}

/// A little over a second of channel `a` at 1 kHz: gravity, and a wave of 156 Hz with this `rms`.
fn wave(rms: f64) -> impl Iterator<Item = (u64, &'static str, f64)> {
    let value = move |millis: u64| 9.81 + rms * 2_f64.sqrt() * (TAU * 0.156 * millis as f64).sin();
    (0..1100).map(move |millis| (millis, "a", value(millis)))
}

/// Draws the bench's page at `millis`. A spectrum's `bars` glide on from where they are.
fn draw_with(bench: &Bench, grid: Grid, millis: u64, bars: &mut Bars) -> Frame {
    let (look, now) = (Look::default(), Moment::from_millis(millis));
    let gauge = |name: &str| bench.plotted_gauge(name, now);
    let context = views::PageContext::new(&look, grid);
    match &bench.config().pages[0].kind {
        PageKind::Spectrum(page) => {
            let analysis =
                Analysis::new(page, bench.plotted_samples(&page.channel, page.span), None);
            bars.aim(&analysis, grid.columns(), now);
            bars.glide(now);
            views::spectrum_page(context, page, &gauge(&page.channel), &analysis, bars).0
        }
        PageKind::Xy(page) => {
            let (samples, x) = (
                |name: &str| bench.plotted_samples(name, page.span),
                gauge(&page.x),
            );
            let path = |y: &String| Path::new((&x, &samples(&page.x)), (gauge(y), &samples(y)));
            let shown = page.y.iter().take((grid.rows() - 3) / 3);
            views::xy_page(context, &x, &Vec::from_iter(shown.map(path))).0
        }
        _ => unreachable!(),
    }
}

fn draw(bench: &Bench, millis: u64) -> Frame {
    draw_with(bench, Grid::FULL, millis, &mut Bars::default())
}

/// The pixels of `color` under the first six rows, as x and y.
fn pixels(frame: &Frame, color: u8) -> Vec<(usize, usize)> {
    let all =
        (6 * CELL..(HOST_ROW - 1) * CELL).flat_map(|y| (0..COLUMNS * CELL).map(move |x| (x, y)));
    let is_set = |&(x, y): &(usize, usize)| {
        let cell = y / CELL * COLUMNS + x / CELL;
        frame.colors[cell] == color
            && frame.charset[usize::from(frame.codes[cell])][y % CELL] & 0x80 >> (x % CELL) != 0
    };
    all.filter(is_set).collect()
}

/// The height in pixels of the strongest bar.
fn height(frame: &Frame) -> usize {
    pixels(frame, theme::TITLE).len() / 7
}

#[test]
fn a_wave_is_one_bar_as_high_as_its_rms_with_its_frequency_above() {
    let bench = bench("spectrum = 'a';max = 2", wave(1.5));
    let small = draw_with(
        &bench,
        Grid::new(20, 8).unwrap(),
        1100,
        &mut Bars::default(),
    );
    assert_eq!(
        rows(&small)[1..7],
        [
            "a           156.0 Hz",
            "···················2",
            "······▉············1",
            "      ▉",
            "▁▁▁▁▁▁▉▁▁▁▁▁▁▁▁▁▁▁▁▁",
            "0  100 200    500 Hz"
        ]
    );
    let frame = draw(&bench, 1100);
    assert!(
        pixels(&frame, theme::TITLE)
            .iter()
            .all(|(x, _)| x / CELL == 12)
    );
    assert!((height(&frame) as f64 / (17.0 * 8.0) - 0.75).abs() < 0.02);
    assert!(
        text(&frame).contains("strongest 1.5 RMS"),
        "{}",
        text(&frame)
    );
}

#[test]
fn bars_glide_without_a_change_of_glyphs_and_leave_a_peak_mark() {
    let [loud, quiet] = [1.5, 0.5].map(|rms| bench("spectrum = 'a';max = 2", wave(rms)));
    let mut bars = Bars::default();
    let first = draw_with(&loud, Grid::FULL, 1100, &mut bars);
    let frames = Vec::from_iter(
        (1..40).map(|step| draw_with(&quiet, Grid::FULL, 1100 + 16 * step, &mut bars)),
    );
    assert!(frames.iter().all(|frame| frame.charset == first.charset));
    let mut heights = Vec::from_iter(frames.iter().map(height));
    heights.dedup();
    assert!(
        heights.len() > 15 && heights.is_sorted_by(|one, other| one > other),
        "{heights:?}"
    );
    assert!(heights[heights.len() - 1].abs_diff(17 * CELL / 4) <= 1);
    assert_eq!(
        pixels(&frames[38], theme::STRONG)[0],
        pixels(&first, theme::TITLE)[0]
    );
}

#[test]
fn a_spectrum_that_is_not_good_looks_different() {
    let page = "spectrum = 'a';max = 1";
    let shown = |bench: &Bench, millis| text(&draw(bench, millis));
    let stale = draw(&bench(page, wave(0.5)), 9000);
    assert!(text(&stale).contains("stale") && text(&stale).contains('▒') && height(&stale) == 0);
    assert!(shown(&bench(page, wave(1.5)), 1100).contains('▲'));
    assert!(
        shown(&bench("spectrum = 'a';band = [0, 1000]", wave(0.5)), 1100).contains(&"✕".repeat(20))
    );
    type Sample = (u64, &'static str, f64);
    let changed = |change: fn(Sample) -> Option<Sample>| {
        let frame = draw(&bench(page, wave(0.5).filter_map(change)), 1100);
        assert!(pixels(&frame, theme::BAR).is_empty() && !text(&frame).contains("156"));
        text(&frame)
    };
    assert!(changed(|it| (it.0 < 500).then_some(it)).contains("Collecting"));
    assert!(changed(|it| (it.0 / 20 != 30).then_some(it)).contains("missing"));
    assert!(changed(|it| Some((it.0 / 20 * 20, it.1, it.2))).contains("batches"));
    assert!(
        changed(|it| Some((it.0, it.1, if it.0 == 600 { f64::NAN } else { it.2 })))
            .contains("faults")
    );
}

const CURVE: &str = "xy = { x = 'x', y = 'y' };[[channel]];name = '?';min = 0;max = 100";

/// Two senders that take turns. Both channels are the time, in tenths of a second, times a slope.
fn ramps(slope: f64) -> impl Iterator<Item = (u64, &'static str, f64)> {
    (0..=40).map(move |turn| match (turn * 200, turn as f64 * 2.0) {
        (millis, value) if turn % 2 == 0 => (millis, "x", value),
        (millis, value) => (millis, "y", slope * value),
    })
}

#[test]
fn channels_of_two_senders_are_paired_by_time_and_the_present_is_marked() {
    let frame = draw(&bench(CURVE, ramps(0.5)), 8000);
    let value = |(x, y): (usize, usize)| (x as f64 / 3.19, (175.0 - y as f64) / 1.59);
    let path = Vec::from_iter(pixels(&frame, theme::BAR).into_iter().map(value));
    assert!(
        path.len() > 200 && path.iter().all(|(x, y)| (y - x / 2.0).abs() < 1.0),
        "{path:?}"
    );
    let mark = pixels(&frame, theme::STRONG)
        .into_iter()
        .map(value)
        .filter(|it| it.1 > 9.0);
    assert!(mark.clone().count() > 20 && mark.clone().all(|(x, _)| (x - 78.0).abs() < 4.0));
}

#[test]
fn a_path_that_is_not_good_looks_different() {
    let marked = |frame: &Frame| pixels(frame, theme::STRONG).iter().any(|it| it.1 < 170);
    let stale = draw(&bench(CURVE, ramps(0.5)), 60_000);
    assert!(
        pixels(&stale, theme::BAR).is_empty()
            && pixels(&stale, theme::STALE).len() > 200
            && !marked(&stale)
    );
    let faulty = draw(
        &bench(CURVE, ramps(0.5).chain([(8100, "y", f64::NAN)])),
        8100,
    );
    assert!(text(&faulty).contains("FAULT") && !marked(&faulty));
    let over = draw(&bench(CURVE, ramps(2.0)), 8000);
    assert!(
        rows(&over)[2].contains('▲') && !marked(&over),
        "{}",
        text(&over)
    );
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn any_values_are_drawn_within_any_screen(
        values in prop::collection::vec(prop::num::f64::ANY, 1..9),
        page in prop::sample::select(&[
            "xy = { x = 'a', y = ['b', 'a', 'c', 'd'] }", "spectrum = 'a'", "spectrum = 'a';scale = 'log'",
            "spectrum = 'a';band = [1e-300, 1e300];max = 1e-300",
        ]),
        keys in prop::sample::select(&["", "unit = 'furlongs/week'", "scale = 'log'", "min = 0;max = 1;alarm_high = 0.5"]),
        (columns, lines) in (16..=40_usize, 8..=25_usize),
    ) {
        let samples = (0..300).zip(["a", "b", "c"].into_iter().cycle()).zip(values.iter().cycle());
        let text = format!("{page};span = '200ms';[[channel]];name = '?';{keys}");
        let bench = bench(&text, samples.map(|((millis, name), value)| (millis, name, *value)));
        let grid = Grid::new(columns, lines).unwrap();
        let frame = draw_with(&bench, grid, 300, &mut Bars::default());
        let drawn = |text: String| text.replace([' ', '\n'], "");
        prop_assert_eq!(drawn(super::text(&frame)), drawn(views::text(&frame, grid)));
        prop_assert!(rows(&frame)[grid.host_row()].is_empty() && !super::text(&frame).contains("NaN"));
    }
}
