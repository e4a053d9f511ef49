//! The crate as its user has it: samples in, pixels out.

use std::convert::Infallible;
use std::time::Duration;

use blockgauge_gauges::frame::{BLANK, COLUMNS, Frame};
use blockgauge_gauges::widgets::Icon;
use blockgauge_gauges::{
    Channel, Dashboard, Gauge, Grid, Level, Moment, Page, Quality, Screen, Style, font, theme,
};
use embedded_graphics::pixelcolor::{BinaryColor, Rgb565};
use embedded_graphics::{prelude::*, primitives::Rectangle};
use proptest::prelude::*;

const OIL: Channel = Channel::new("oil")
    .unit("°C")
    .range(0.0, 150.0)
    .alarm_high(120.0);

fn at(millis: u64) -> Moment {
    Moment::from_millis(millis)
}

fn frame<const N: usize>(dashboard: &Dashboard<N>, grid: Grid, now: Moment) -> Frame {
    let mut frame = Frame::EMPTY;
    dashboard.clone().draw(&mut frame, grid, now);
    frame
}

/// The text and the signs that show, with `#` for a piece of a bar and `.` for any other picture.
fn rows<const N: usize>(dashboard: &Dashboard<N>, grid: Grid, now: Moment) -> Vec<String> {
    let frame = frame(dashboard, grid, now);
    let character = |cell: usize| {
        let (code, glyph) = (
            frame.codes[cell],
            &frame.charset[usize::from(frame.codes[cell])],
        );
        let is_bar = glyph.iter().map(|line| line.count_ones()).sum::<u32>() >= 16;
        (frame.colors[cell] == theme::BACKGROUND)
            .then_some(' ')
            .or(font::character(&frame.charset, code))
            .or(Icon::character(glyph))
            .unwrap_or(if is_bar { '#' } else { '.' })
    };
    let row = |row| String::from_iter((row * COLUMNS..).take(grid.columns()).map(character));
    (0..grid.rows())
        .map(row)
        .map(|row| row.trim_end().to_owned())
        .collect()
}

/// A display that counts the pixels that it is sent, and can fail.
#[derive(Clone)]
struct Display<C> {
    size: Size,
    pixels: Vec<Option<C>>,
    painted: usize,
    fails_after: usize,
}

impl<C: Clone> Display<C> {
    fn new(width: u32, height: u32) -> Self {
        let pixels = vec![None; (width * height) as usize];
        Self {
            size: Size::new(width, height),
            pixels,
            painted: 0,
            fails_after: usize::MAX,
        }
    }
}

impl<C> OriginDimensions for Display<C> {
    fn size(&self) -> Size {
        self.size
    }
}

impl<C: PixelColor> DrawTarget for Display<C> {
    type Color = C;
    type Error = ();

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(&mut self, pixels: I) -> Result<(), ()> {
        for Pixel(at, color) in pixels {
            assert!(
                self.bounding_box().contains(at),
                "{at:?} is off the display"
            );
            self.pixels[at.y as usize * self.size.width as usize + at.x as usize] = Some(color);
            self.painted += 1;
            if self.painted > self.fails_after {
                return Err(());
            }
        }
        Ok(())
    }
}

#[test]
fn the_smallest_screen_has_three_gauges_each_with_its_state() {
    let load = Channel::new("load").unit("A").max(40.0);
    let mut dashboard = Dashboard::with([
        OIL,
        load,
        Channel::new("fuel").unit("%"),
        Channel::new("more"),
    ]);
    dashboard.set("load", 20.0, at(0));
    dashboard.set("oil", 131.0, at(12_000));
    dashboard.set("fuel", f64::NAN, at(12_000));
    assert_eq!(
        rows(&dashboard, Grid::SMALLEST, at(12_000)),
        [
            "BLOCKGAUGE ─ 1/2",
            "oil ♪‼    131 °C",
            "##############..",
            "load ◷12s   20 A",
            "########........",
            "fuel✕    FAULT",
            "................",
            "*ALARM oil 131",
        ]
    );
}

#[test]
fn an_alarm_is_listed_until_it_has_cleared_and_been_acknowledged() {
    let mut dashboard = Dashboard::with([OIL.warn_high(100.0).deadband(5.0)]);
    let mut after = |value: Option<f64>| {
        match value {
            Some(value) => assert!(dashboard.set(0, value, at(0))),
            None => dashboard.acknowledge(),
        }
        (dashboard.alarm(), dashboard.sounds(), dashboard.trips())
    };
    let (warning, alarm) = (Some(Level::Warning), Some(Level::Alarm));
    assert_eq!(after(Some(100.0)), (None, None, 0));
    assert_eq!(after(Some(101.0)), (warning, warning, 1));
    assert_eq!(after(None), (warning, None, 1));
    assert_eq!(after(Some(121.0)), (alarm, alarm, 2));
    assert_eq!(after(None), (alarm, None, 2));
    assert_eq!(after(Some(96.0)), (alarm, None, 2));
    assert_eq!(after(Some(94.0)), (None, None, 2));
    assert_eq!(after(Some(500.0)), (alarm, alarm, 3));
    assert_eq!(after(Some(0.0)), (alarm, alarm, 3));
    assert_eq!(after(None), (None, None, 3));
}

#[test]
fn silence_after_a_warning_spike_keeps_the_extreme() {
    let oil = OIL.warn_high(100.0).on_delay(Duration::from_millis(200));
    let mut dashboard = Dashboard::with([oil.required().stale_after(Duration::from_secs(2))]);
    // The spike is too short for an alarm, but the value stays high enough for a warning.
    for (value, millis) in [(149.0, 0), (110.0, 100), (90.0, 1000)] {
        dashboard.set(0, value, at(millis));
    }
    dashboard.advance(at(3000));
    let bottom_row = |dashboard: &Dashboard<1>, now| rows(dashboard, Grid::FULL, now).remove(24);
    assert_eq!(bottom_row(&dashboard, at(4000)), "*ALARM oil silent 1s ago");
    dashboard.set(0, 121.0, at(4000));
    dashboard.advance(at(4200));
    let row = bottom_row(&dashboard, at(5000));
    assert!(row.starts_with("*ALARM oil high 149"), "{row}");
}

#[test]
fn a_required_channel_has_its_time_from_the_first_moment_that_is_told() {
    let mut dashboard = Dashboard::with([OIL.required().stale_after(Duration::from_secs(2))]);
    dashboard.advance(at(1_000_000));
    dashboard.advance(at(1_001_999));
    assert_eq!(dashboard.alarm(), None);
    dashboard.advance(at(1_002_000));
    assert_eq!(
        rows(&dashboard, Grid::FULL, at(1_005_000))[24],
        "*ALARM oil silent 3s ago"
    );
}

#[test]
fn channels_are_added_by_names_that_were_read_until_there_is_no_room() {
    let mut dashboard = Dashboard::<2>::new();
    let mut add = |name: &str| dashboard.add(Channel::named(name)?.with_unit("V")?, at(0));
    let names = ["a", "b", "a", "c", &"x".repeat(31)];
    assert_eq!(names.map(&mut add), [Some(0), Some(1), Some(0), None, None]);
    assert!(!dashboard.set("c", 1.0, at(0)) && !dashboard.set(2, 1.0, at(0)));
    assert!(dashboard.set("b", 1.0, at(0)));
    assert_eq!(
        [0, 1].map(|it| dashboard.quality(it, at(0)).unwrap()),
        [Quality::Stale, Quality::Good]
    );
}

#[test]
fn named_pages_overflow_and_the_rest_come_last() {
    const PAGES: [Page; 2] = [
        Page::new("cells", &["cell4", "c*l?"]),
        Page::new("none", &[]),
    ];
    let names = ["cell1", "cell2", "cell3", "cell4", "cell10"];
    let mut dashboard = Dashboard::with(names.map(Channel::new)).pages(&PAGES);
    let shown = [0, 1, 1, 1, 1, -1].map(|by| {
        dashboard.turn(by, Grid::SMALLEST);
        let text = rows(&dashboard, Grid::SMALLEST, at(0)).join(" ");
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '/');
        let words = words
            .filter(|it| it.len() > 2 && it.starts_with(['c', 'C', 'N', 'O']) || it.contains('/'));
        Vec::from_iter(words).join(" ")
    });
    let (first, last) = ("CELLS 1/4 cell4 cell1 cell2", "OTHER 4/4 cell10");
    assert_eq!(
        shown,
        [
            first,
            "CELLS 2/4 cell3",
            "NONE 3/4 channel",
            last,
            first,
            last
        ]
    );
}

#[test]
fn only_what_has_changed_is_painted_and_all_of_it_after_an_error() {
    let (mut dashboard, mut screen) = (Dashboard::with([OIL, Channel::new("b")]), Screen::new());
    let mut display = Display::<Rgb565>::new(243, 135);
    let mut show = |value: f64, millis, display: &mut Display<_>| {
        display.painted = 0;
        dashboard.set(0, value, at(millis));
        screen.show(&mut dashboard, at(millis), display)?;
        let mut fresh = Display::new(243, 135);
        Screen::new().show(&mut dashboard, at(millis), &mut fresh)?;
        assert!(display.pixels == fresh.pixels);
        Ok::<_, ()>(display.painted)
    };
    assert_eq!(show(50.0, 0, &mut display), Ok(243 * 135));
    assert_eq!(show(50.0, 10, &mut display), Ok(0));
    // The digits hold, and the bar's end moves within one column of its two rows of cells.
    assert_eq!(show(51.0, 20, &mut display), Ok(2 * 64));
    display.fails_after = 10;
    assert_eq!(show(90.0, 300, &mut display), Err(()));
    display.fails_after = usize::MAX;
    assert_eq!(show(90.0, 310, &mut display), Ok(243 * 135));
}

#[test]
fn one_colour_loses_no_dim_part_and_the_bell_still_blinks() {
    let mut dashboard = Dashboard::with([OIL, Channel::new("never")]).theme(theme::Theme::Paper);
    dashboard.set(0, 131.0, at(0));
    let (mut mono, mut color) = (
        Display::<BinaryColor>::new(128, 64),
        Display::<Rgb565>::new(128, 64),
    );
    Screen::new()
        .show(&mut dashboard, at(0), &mut color)
        .unwrap();
    Screen::new()
        .show(&mut dashboard, at(0), &mut mono)
        .unwrap();
    let is_ink = color
        .pixels
        .iter()
        .map(|it| Some((*it != color.pixels[0]).into()));
    assert!(is_ink.eq(mono.pixels.iter().copied()));

    let lit = mono.pixels.clone();
    Screen::new()
        .show(&mut dashboard, at(600), &mut mono)
        .unwrap();
    assert!(lit[..128 * 56] != mono.pixels[..128 * 56]);
}

#[test]
fn a_gauge_paints_its_box_and_no_more_at_any_pixel() {
    let gauge = Gauge::<BinaryColor>::new(&OIL, 131.0).width(150);
    let drawn = |corner: Point| {
        let (mut display, gauge) = (Display::new(200, 40), gauge.at(corner));
        gauge.draw(&mut display).unwrap();
        assert_eq!(
            gauge.bounding_box(),
            Rectangle::new(corner, Size::new(144, 24))
        );
        let inside = gauge.bounding_box().points();
        assert_eq!(display.painted, 144 * 24);
        Vec::from_iter(inside.map(|at| display.pixels[(at.y * 200 + at.x) as usize].unwrap()))
    };
    assert!(drawn(Point::zero()) == drawn(Point::new(53, 11)));
    assert!(drawn(Point::zero()).contains(&BinaryColor::On));
}

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![proptest::num::f64::ANY, -1e4..1e4, -1e12..1e12, Just(1.0)]
}

prop_compose! {
    fn channel()(
        (name, unit) in ("\\PC{0,7}|[a-c.]{1,30}", "\\PC{0,2}|[a-z]{0,12}"),
        style in prop::sample::select(&[Style::Bar, Style::Column, Style::Number, Style::Lamp]),
        (has, numbers, decimals) in (any::<[bool; 6]>(), [value(), value(), value()], 0..30_u8),
    ) -> Channel {
        let changes: [&dyn Fn(Channel) -> Channel; 6] = [
            &|it| it.range(numbers[0], numbers[1]),
            &|it| it.alarm_high(numbers[2]).warn_low(numbers[0]),
            &|it| if has[0] { it.log() } else { it.required().smooth(Duration::from_millis(50)) },
            &|it| it.decimals(decimals),
            &|it| it.states(&[(1, "a state with a long name")]),
            &|it| it.calibrate(&[(0.0, 1.0), (1.0, -3.0)]),
        ];
        let channel = Channel::named(&name).unwrap().with_unit(&unit).unwrap().style(style);
        changes.iter().zip(has).filter(|it| it.1).fold(channel, |channel, (change, _)| change(channel))
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4025),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_channels_stay_inside_any_screen(
        channels in prop_oneof![prop::collection::vec(channel(), 0..4), prop::collection::vec(channel(), 4..30)],
        samples in prop::collection::vec((0..30_usize, value(), 0..20_000_u64), 0..60),
        (columns, lines) in (prop_oneof![Just(16), 16..=40_usize], prop_oneof![Just(8), 8..=25_usize]),
    ) {
        let (mut dashboard, grid) = (Box::new(Dashboard::<30>::new()), Grid::new(columns, lines).unwrap());
        for channel in &channels {
            dashboard.add(*channel, at(0));
            let Ok::<_, Infallible>(()) = Gauge::new(channel, 1e9).draw(&mut blockgauge_gauges::raster::Plot(|_, _, _| {}));
        }
        for (index, value, millis) in samples {
            dashboard.set(index % dashboard.len().max(1), value, at(millis));
        }
        dashboard.advance(at(20_000));
        let count = dashboard.page_count(grid);
        for page in 0..=count {
            dashboard.show_alarms(page == count);
            let codes = frame(&dashboard, grid, at(20_000)).codes;
            let is_inside = |cell: usize| cell % COLUMNS < columns && cell / COLUMNS < lines;
            let text = rows(&dashboard, grid, at(20_000));
            prop_assert!((0..codes.len()).all(|cell| is_inside(cell) || codes[cell] == BLANK), "{text:#?}");
            prop_assert!(text[1..lines - 1].iter().any(|row| !row.is_empty()), "{text:#?}");
            prop_assert_eq!(text[lines - 1].contains("ALARM") || text[lines - 1].contains("WARN"), dashboard.alarm().is_some());
            dashboard.turn(1, grid);
        }
    }
}
