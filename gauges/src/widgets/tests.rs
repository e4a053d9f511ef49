extern crate std;

use std::string::{String, ToString};
use std::vec::Vec;

use proptest::prelude::*;

use super::readout::{Format, LEAST_WIDTH, tick};
use super::*;
use crate::frame::{CELL, COLUMNS, Frame, WIDTH};
use crate::{font, raster};

const ROW: Area = Area {
    column: 0,
    row: 0,
    width: COLUMNS,
    height: 1,
};
const BAR: u8 = 3;
const PEAK: u8 = 4;
const INKS: Inks = Inks {
    bar: BAR,
    peak: PEAK,
    ..Inks::PLAIN
};

fn scene(thickness: Thickness) -> (Frame, GlyphPool) {
    let mut frame = Frame::EMPTY;
    font::install(&mut frame.charset);
    let kit = GlyphPool::install(&mut frame.charset, 127, thickness);
    (frame, kit)
}

fn meter(min: f64, max: f64, value: f64) -> Meter {
    Meter {
        value: Some(value),
        inks: INKS,
        ..Meter::new(Scale::linear(min, max))
    }
}

fn drawn(meter: Meter) -> Frame {
    let (mut frame, mut kit) = scene(Thickness::Thick);
    meter.draw(&mut frame, &mut kit, ROW);
    frame
}

fn is_inked(frame: &Frame, ink: u8, x: usize, y: usize) -> bool {
    frame.colors[y / CELL * COLUMNS + x / CELL] == ink
        && raster::is_foreground(frame, x as i32, y as i32)
}

/// The pixels of `ink` along the middle of the first row.
fn across(frame: &Frame, ink: u8) -> Vec<usize> {
    (0..WIDTH).filter(|&x| is_inked(frame, ink, x, 3)).collect()
}

fn down(frame: &Frame, ink: u8, x: usize) -> Vec<usize> {
    (0..192).filter(|&y| is_inked(frame, ink, x, y)).collect()
}

fn ends(scale: Scale) -> (f64, f64) {
    (scale.min(), scale.max())
}

fn labels(scale: Scale) -> String {
    let (mut frame, _) = scene(Thickness::Thick);
    Meter::new(scale).draw_scale(&mut frame, ROW);
    frame.codes[..COLUMNS]
        .iter()
        .map(|&code| char::from(code))
        .collect()
}

#[test]
fn a_full_width_gauge_has_all_321_lengths() {
    for length in 0..=WIDTH {
        for off in [-12.0, 0.0, 12.0] {
            let value = (25.0 * length as f64 + off).clamp(0.0, 8000.0);
            let frame = drawn(Meter {
                ticks: true,
                ..meter(0.0, 8000.0, value)
            });
            assert_eq!(across(&frame, BAR), Vec::from_iter(0..length), "{value}");
        }
    }
}

#[test]
fn a_step_of_one_pixel_changes_at_most_two_cells_and_no_glyph() {
    let marks = Marks {
        warn_low: Some(-101.0),
        alarm_high: Some(133.0),
        setpoint: Some(50.0),
        ..Marks::default()
    };
    let at = |value: i32| {
        drawn(Meter {
            marks,
            ticks: true,
            peak: Some((-77.0, 90.0)),
            ..meter(-160.0, 160.0, value.into())
        })
    };
    for value in -160..160 {
        let (before, after) = (at(value), at(value + 1));
        let cell = |frame: &Frame, cell: usize| (frame.codes[cell], frame.colors[cell]);
        assert!(
            (0..COLUMNS)
                .filter(|&index| cell(&before, index) != cell(&after, index))
                .count()
                <= 2
        );
        assert_eq!(before.charset, after.charset);
    }
}

#[test]
fn a_bar_grows_both_ways_from_zero() {
    assert_eq!(
        across(&drawn(meter(-160.0, 160.0, -3.0)), BAR),
        [157, 158, 159]
    );
    assert_eq!(across(&drawn(meter(-160.0, 160.0, 2.0)), BAR), [160, 161]);
    assert_eq!(across(&drawn(meter(-320.0, 0.0, -2.0)), BAR), [318, 319]);
    assert_eq!(across(&drawn(meter(-420.0, -100.0, -418.0)), BAR), [0, 1]);
}

#[test]
fn a_peak_stands_on_the_last_pixel_of_its_bar_and_yields_its_cell() {
    let peaks = |value, peak| {
        across(
            &drawn(Meter {
                peak: Some(peak),
                ..meter(-160.0, 160.0, value)
            }),
            PEAK,
        )
    };
    assert_eq!(peaks(10.0, (-40.0, 40.0)), [120, 199]);
    assert_eq!(peaks(10.0, (5.0, 1e9)), [319]);
    assert_eq!(peaks(10.0, (5.0, 15.0)), [0; 0]);
}

#[test]
fn a_limit_stays_visible_under_the_bar() {
    let marks = Marks {
        warn_low: Some(21.0),
        ..Marks::default()
    };
    let frame = drawn(Meter {
        marks,
        ..meter(0.0, 320.0, 100.0)
    });
    assert_eq!(
        Vec::from_iter((0..100).filter(|&x| !is_inked(&frame, BAR, x, 2))),
        [21]
    );
}

#[test]
fn a_column_has_every_height() {
    for height in 0..=80 {
        let (mut frame, mut kit) = scene(Thickness::Slim);
        meter(0.0, 80.0, height as f64).draw_upright(
            &mut frame,
            &mut kit,
            Area {
                width: 1,
                height: 10,
                ..ROW
            },
        );
        assert_eq!(down(&frame, BAR, 3), Vec::from_iter(80 - height..80));
    }
}

#[test]
fn an_automatic_range_holds_zero_and_ends_on_a_round_number() {
    let chosen = |min, max, hold| {
        ends(Scale::choose(ScaleRequest {
            min,
            max,
            log: false,
            hold: Some(hold),
        }))
    };
    assert_eq!(chosen(None, None, (3.0, 4250.0)), (0.0, 5000.0));
    assert_eq!(chosen(None, None, (0.2, 0.2)), (0.0, 0.2));
    assert_eq!(chosen(None, None, (-12.0, 101.0)), (-20.0, 200.0));
    assert_eq!(chosen(None, None, (-70.0, -60.0)), (-100.0, 0.0));
    assert_eq!(chosen(None, None, (0.0, 0.0)), (0.0, 1.0));
    assert_eq!(chosen(Some(900.0), None, (1013.0, 1013.0)), (900.0, 1100.0));
    assert_eq!(chosen(Some(-10.0), None, (25.0, 25.0)), (-10.0, 50.0));
    assert_eq!(chosen(None, Some(100.0), (25.0, 250.0)), (0.0, 100.0));
    assert_eq!(chosen(None, Some(-20.0), (-65.0, -60.0)), (-70.0, -20.0));
    assert_eq!(chosen(Some(5.0), Some(5.0), (1.0, 1.0)), (5.0, 10.0));
}

#[test]
fn a_log_range_ends_on_decades() {
    let chosen = |min, max, hold| {
        ends(Scale::choose(ScaleRequest {
            min,
            max,
            log: true,
            hold,
        }))
    };
    assert_eq!(chosen(None, None, Some((0.02, 30.0))), (0.01, 100.0));
    assert_eq!(chosen(None, None, Some((100.0, 100.0))), (10.0, 100.0));
    assert_eq!(chosen(Some(-1.0), Some(10.0), None), (0.01, 10.0));
    assert!(Scale::log(1.0, 10.0).is_under(-5.0));
}

#[test]
fn a_value_is_off_the_scale_from_half_a_pixel_past_its_end() {
    let scale = Scale::linear(0.0, 320.0);
    assert_eq!(
        [-0.6, -0.4].map(|value| scale.is_under(value)),
        [true, false]
    );
    assert_eq!(
        [320.4, 320.6].map(|value| scale.is_over(value)),
        [false, true]
    );
}

#[test]
fn scales_are_labelled_and_say_when_they_were_widened() {
    assert_eq!(
        labels(Scale::linear(0.0, 8000.0)),
        "0        2k        4k        6k       8k"
    );
    assert_eq!(
        labels(Scale::linear(-150.0, 150.0)),
        "-150 -100   -50     0     50    100  150"
    );
    assert_eq!(
        labels(Scale::linear(-5.0, 42.0)),
        "-6   0      10       20      30       42"
    );
    assert_eq!(
        labels(Scale::linear(1000.0, 1010.0)),
        "1000  1002    1004    1006    1008  1010"
    );
    assert_eq!(
        labels(Scale::log(1e-7, 1e3)),
        "1e-7  1e-5    1e-3    1e-1     1e1   1e3"
    );
    assert_eq!(tick(0.30000000000000004, Scale::linear(0.0, 0.5)), "0.3");
}

#[test]
fn a_number_loses_decimals_then_takes_a_prefix_then_an_exponent() {
    let written = |value| Format::Fixed(3).write(value, 7).to_string();
    let values = [
        1.5,
        -0.0001,
        12345.678,
        -987654.3,
        123_456_789.0,
        4e20,
        f64::MIN,
    ];
    assert_eq!(
        values.map(written),
        [
            "1.500", "0.000", "12345.7", "-987654", "123.46M", "4.0e+20", "-2e+308"
        ]
    );
    assert_eq!(Format::Fixed(9).write(1.5e-8, 7), "1.50e-8");
    assert_eq!(
        [3.8e-5, 1013.0].map(|value| Format::Exponent(2).write(value, 7)),
        ["3.80e-5", "1.01e+3"]
    );
}

#[test]
fn large_digits_differ_and_fit_beside_both_kinds_of_meter() {
    for size in DigitSize::ALL {
        let font = LargeFont::new(size);
        let mut pictures = Vec::new();
        for character in "0123456789-+e.".split_inclusive(|_| true) {
            let (mut frame, mut kit) = scene(Thickness::Tall);
            kit.prepare(&mut frame, true, true);
            font.install(&mut frame, &mut kit)
                .unwrap()
                .write(&mut frame, 0, 0, character, 1);
            assert!(!pictures.contains(&frame.codes), "{character} in {size:?}");
            pictures.push(frame.codes);
        }
    }
}

fn finite() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![
        POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO,
        -1e4..1e4,
        Just(f64::MAX),
        Just(f64::MIN)
    ]
}

#[test]
fn decimals_are_rounded_as_the_standard_library_rounds_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200_000 {
        // Halves and other short binary fractions are the ties.
        let size = match random.bool() {
            true => f64::from(random.u32(..100_000)) / f64::from(1 << random.u32(..12)),
            false => random.f64() * libm::pow(10.0, f64::from(random.i32(-8..12))),
        };
        let decimals = random.usize(..7);
        let expected = std::format!("{size:.decimals$}");
        let [plain, negative] = [size, -size].map(|it| Format::Fixed(decimals).write(it, 24));
        assert_eq!(plain, *expected);
        let is_zero = expected.parse() == Ok(0.0);
        assert_eq!(
            negative.strip_prefix(if is_zero { "" } else { "-" }),
            Some(&*expected)
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_scale_is_a_finite_range_with_zero_on_a_cell_edge(
        min in proptest::option::of(finite()), max in proptest::option::of(finite()),
        (a, b) in (finite(), finite()), log: bool, cells in 2_usize..=40,
    ) {
        let chosen = Scale::choose(ScaleRequest { min, max, log, hold: Some((a.min(b), a.max(b))) });
        for scale in [chosen, Scale::around(a.min(b), a.max(b))].map(|scale| scale.with_zero_on_edge(cells)) {
            prop_assert!(scale.min() < scale.max() && (scale.max() - scale.min()).is_finite(), "{scale:?}");
            prop_assert_eq!(scale.origin(cells * CELL) % CELL, 0);
            prop_assert!(scale.pixel(a.min(b), 320) <= scale.pixel(a.max(b), 320));
        }
    }

    #[test]
    fn any_number_fits_and_reads_back_near_its_value(value in finite(), decimals in 0_usize..20, width in LEAST_WIDTH..14, exponent: bool) {
        let format = if exponent { Format::Exponent(decimals) } else { Format::Fixed(decimals) };
        let digits = format.write(value, width);
        prop_assert!(digits.len() <= width, "{digits}");
        let plain = digits.replace('k', "e3").replace('M', "e6").replace('G', "e9").replace('T', "e12");
        let read = plain.parse::<f64>().unwrap().clamp(f64::MIN, f64::MAX);
        let rounding = if exponent { 0.0 } else { 0.5 * 0.1_f64.powi(decimals as i32) };
        prop_assert!((read - value).abs() <= (value.abs() / 2.0).max(rounding), "{digits}");
    }
}

#[test]
fn a_bands_brackets_stand_at_its_ends_to_the_pixel_until_the_sprites_run_out() {
    const INK: u8 = 13;
    let banded = |low: f64| Meter {
        band: Some(Band {
            low: Some(low),
            high: Some(low + 30.0),
            ink: INK,
        }),
        ..meter(0.0, 320.0, 100.0)
    };
    for low in 80..100 {
        let mut frame = drawn(banded(low as f64));
        frame.palette[usize::from(INK)] = [255; 3];
        let mut stems = Vec::new();
        let mut plot = raster::Plot(|x, y, color| {
            if y == 3 && color == [255; 3] {
                stems.push(x);
            }
        });
        let Ok(()) = raster::draw(&frame, crate::Grid::FULL, &mut plot);
        assert_eq!(stems, [low - 2, low - 1, low + 30, low + 31]);
    }
    let (mut frame, mut kit) = scene(Thickness::Thick);
    for row in 0..5 {
        banded(200.0).draw(&mut frame, &mut kit, ROW.with_rows(row, 1));
    }
    let last_cell = |row: usize| frame.colors[row * COLUMNS + COLUMNS - 1];
    assert_eq!([last_cell(3), last_cell(4)], [INKS.track, INKS.alarm]);
}
