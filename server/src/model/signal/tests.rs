use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::time::Duration;

use proptest::prelude::*;

use super::window::MAX_SAMPLES;
use super::*;

/// A wave of amplitude 1 on an offset of 1000, sampled at `times`.
fn wave(hz: f64, times: impl IntoIterator<Item = i64>) -> Vec<TimedValue> {
    let sample = |time| (time, 1000.0 + (TAU * hz * time as f64 / 1e6).sin());
    times.into_iter().map(sample).collect()
}

/// The times of one second at 2 kHz.
fn second() -> impl Iterator<Item = i64> {
    (0..2000).map(|number| number * 500)
}

/// Checks that the spectrum has the wave, and next to nothing elsewhere.
#[track_caller]
fn assert_one_wave(samples: &[TimedValue], hz: f64, tolerance: f64) {
    let spectrum = Spectrum::of(samples).unwrap();
    let peak = spectrum.peak(0.0, f64::MAX).unwrap();
    assert!((peak.hz - hz).abs() < 0.05, "{peak:?}");
    assert!(
        (peak.rms / FRAC_1_SQRT_2 - 1.0).abs() < 2.0 * tolerance,
        "{peak:?}"
    );
    let band = spectrum.band_rms((hz - 10.0).max(0.0), hz + 10.0).unwrap();
    assert!((band / FRAC_1_SQRT_2 - 1.0).abs() < tolerance, "{band}");
    let is_far = |bin: usize| (bin as f64 * spectrum.step() - hz).abs() > 10.0;
    let far = spectrum.amplitudes().enumerate().filter(|it| is_far(it.0));
    let ghost = far.map(|it| it.1).fold(0.0, f64::max);
    assert!(ghost < tolerance, "{ghost}");
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_wave_is_found_at_any_frequency(hz in 12.0..980.0) {
        assert_one_wave(&wave(hz, second()), hz, 0.001);
    }

    #[test]
    fn a_wandering_rate_is_resampled(hz in 12.0..650.0, wander in 0.0..0.15) {
        let warp = |time: i64| time as f64 + wander * 1e6 / TAU * (TAU * time as f64 / 1e6).sin();
        assert_one_wave(&wave(hz, second().map(|time| warp(time) as i64)), hz, 0.01);
    }

    #[test]
    fn jitter_is_resampled(hz in 12.0..300.0, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        assert_one_wave(&wave(hz, second().map(|time| time + random.i64(0..200))), hz, 0.02);
    }

    #[test]
    fn a_gap_is_bridged_or_refused(hz in 3.0..900.0, start in 1..1500_usize, count in 1..200_usize) {
        let mut samples = wave(hz, second());
        samples.drain(start..start + count / (1 + start % 16));
        match Spectrum::of(&samples) {
            Ok(_) => assert_one_wave(&samples, hz, 0.02),
            Err(flaw) => prop_assert!(flaw == Flaw::Missing && samples.len() < 1992),
        }
    }

    #[test]
    fn the_median_agrees_with_sorting(samples in prop::collection::vec((0..400_i64, -9..9_i32), 1..200)) {
        let (mut median, mut now, mut seen) = (MovingMedian::new(Duration::from_secs(1)), 0, Vec::new());
        for (millis, value) in samples {
            now += millis * 1000;
            seen.push((now, f64::from(value)));
            seen.retain(|sample| now - sample.0 < 1_000_000);
            median.add((now, value.into()));
            let mut sorted = Vec::from_iter(seen.iter().map(|sample| sample.1));
            sorted.sort_by(f64::total_cmp);
            prop_assert_eq!(median.value(), sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2]));
        }
    }
}

#[test]
fn a_slow_wave_survives_many_short_gaps() {
    let times = second().filter(|time| time / 500 % 40 != 7);
    assert_one_wave(&wave(15.0, times), 15.0, 0.005);
}

#[test]
fn samples_that_cannot_be_trusted_have_no_spectrum() {
    let flaw = |samples: &[TimedValue]| Spectrum::of(samples).unwrap_err();
    for spacing in [0, 1, 12] {
        let arrival = |number: i64| number / 20 * 10_000 + number % 20 * spacing;
        assert_eq!(flaw(&wave(50.0, (0..2000).map(arrival))), Flaw::Batched);
    }
    let lossy = second().filter(|time| time / 10_000 % 25 != 7);
    assert_eq!(flaw(&wave(300.0, lossy)), Flaw::Missing);
    assert_eq!(flaw(&wave(50.0, second().take(15))), Flaw::TooFew);
    let mut faulty = wave(50.0, second());
    faulty[9].1 = f64::NAN;
    assert_eq!(flaw(&faulty), Flaw::Faulty);
}

#[test]
fn a_flat_or_drifting_signal_has_no_peak() {
    let flat = Spectrum::of(&Vec::from_iter(second().map(|time| (time, 9.81)))).unwrap();
    assert_eq!(
        (flat.band_rms(0.0, 1000.0), flat.peak(0.0, 1000.0)),
        (Some(0.0), None)
    );
    let ramp = Spectrum::of(&Vec::from_iter(second().map(|time| (time, time as f64)))).unwrap();
    assert_eq!(ramp.peak(0.0, 1000.0), None);
}

#[test]
fn a_band_above_half_the_rate_is_unknown() {
    let spectrum = Spectrum::of(&wave(50.0, second())).unwrap();
    assert_eq!(spectrum.band_rms(900.0, 1100.0), None);
}

#[test]
fn a_window_refuses_more_samples_than_it_holds_and_recovers() {
    let mut window = SampleWindow::new(Duration::from_secs(1));
    (0..200_000).for_each(|number| window.add((number * 4, 0.0), drop));
    assert_eq!(window.samples().len(), MAX_SAMPLES);
    assert_eq!(window.spectrum().unwrap_err(), Flaw::TooMany);
    second().for_each(|time| window.add((900_000 + time, 0.0), drop));
    assert_eq!(window.spectrum().unwrap().rate(), 2000.0);
}

#[test]
fn a_window_that_is_mostly_silence_has_no_spectrum() {
    let mut window = SampleWindow::new(Duration::from_secs(1));
    second()
        .take(400)
        .for_each(|time| window.add((time, 0.0), drop));
    assert_eq!(window.spectrum().unwrap_err(), Flaw::Missing);
}

#[test]
fn the_lowpass_is_3_db_down_at_its_frequency() {
    let (mut filter, mut highest) = (Lowpass::new(20.0), 0.0_f64);
    for sample in wave(20.0, second()) {
        filter.add(sample);
        highest = if sample.0 < 500_000 {
            0.0
        } else {
            highest.max(filter.value() - 1000.0)
        };
    }
    assert!((highest - FRAC_1_SQRT_2).abs() < 0.001, "{highest}");
}

#[test]
fn the_lowpass_does_not_alias_hum_that_comes_in_batches() {
    let mut filter = Lowpass::new(2.0);
    for number in 0..2000 {
        let hum = (TAU * f64::from(number) / 20.0).cos();
        filter.add(((number / 20 * 20_000 + number % 20).into(), hum));
    }
    assert!(filter.value().abs() < 0.001, "{}", filter.value());
}

#[test]
fn channels_are_paired_by_time() {
    let pairs = |x: &[TimedValue], y: &[TimedValue], fresh_for| {
        let (stale_after, mut pairs) = (Some(Duration::from_micros(fresh_for)), Vec::new());
        let [x, y] = [x, y].map(|samples| Track::new(samples, stale_after));
        pair_by_time(x, y, |_, [x, y]| pairs.push(format!("{x}:{y}")));
        pairs.join(" ")
    };
    let (x, y) = (
        [(0, 0.0), (10, 1.0), (20, 2.0)],
        [(5, 10.0), (15, 30.0), (25, 50.0)],
    );
    assert_eq!(pairs(&x, &y, 100), "0:NaN 0.5:10 1:20 1.5:30 2:40");
    // Nothing is made up for a silence.
    let (x, y) = ([(0, 0.0), (500, 1.0)], [(0, 5.0), (50, 6.0), (500, 7.0)]);
    assert_eq!(pairs(&x, &y, 100), "0:5 NaN:6 NaN:NaN 1:7");
    // A setting that is sent when it changes is a step.
    let (x, y) = (
        [(0, 0.0), (4_000_000, 1.0)],
        [(0, 5.0), (2_000_000, 6.0), (4_000_000, 7.0)],
    );
    assert_eq!(pairs(&x, &y, 10_000_000), "0:5 0:6 1:7");
}
