//! What is packed comes back, whichever way it went.

use proptest::prelude::*;

use super::*;

fn series(step: impl FnMut(usize) -> Micros, values: Vec<f64>) -> Series {
    let steps = (0..values.len()).map(step);
    let times = steps.scan(1_700_000_000_000_000, |time, step| {
        *time += step;
        Some(*time)
    });
    Series {
        times: times.collect(),
        values,
        thinned: Vec::new(),
    }
}

fn bits(series: &Series) -> Vec<(Micros, u64)> {
    Vec::from_iter(series.points().map(|(time, value)| (time, value.to_bits())))
}

#[test]
fn blocks_keep_numbers_and_know_the_extremes_of_any_stretch() {
    proptest!(crate::seeded(200), |(seed: u64, low in -1_i64 << 49..1 << 49, bits in 0..=24_u32, count in 1..4000_usize)| {
        let (mut random, top) = (fastrand::Rng::with_seed(seed), 1_i64 << bits);
        let mut number = |_| low + [0, top, random.i64(0..=top)][random.usize(..300).min(2)];
        let numbers = Vec::from_iter((0..count).map(&mut number));
        let bytes = Blocks::of(&numbers).unwrap().write(Vec::new()).unwrap();
        prop_assert!(Blocks::read(&bytes[..bytes.len() - 1]).is_err());
        let (blocks, mut all) = (Blocks::read(&bytes).unwrap(), Vec::new());
        blocks.reader().append_to(&mut all, 0..count, 1.0);
        prop_assert!(all.iter().map(|&own| own as i64).eq(numbers.iter().copied()));
        let (mut reader, mut start) = (blocks.reader(), 0);
        while start < count {
            let end = count.min(start + random.usize(1..2500));
            let some = numbers[start..end].iter().copied();
            prop_assert_eq!(reader.extremes(start..end), (some.clone().min().unwrap(), some.max().unwrap()));
            start = end + random.usize(..3) * 600;
        }
        for too_far in [(1 << 24) + 1, -(1 << 24) - 1, 1 << 32, -1 << 32] {
            prop_assert!(Blocks::of(&[low, low + too_far]).is_none());
        }
    });
}

#[test]
fn a_chunk_takes_the_quick_form_only_where_that_is_small_and_exact() {
    type Value = fn(usize, i32) -> f64;
    let cases: [(&str, Value, bool, f64); 8] = [
        ("noise", |_, noise| f64::from(noise) / 100.0, true, 1.02),
        (
            "a spike",
            |at, noise| f64::from(if at == 5000 { 1_000_000 } else { noise }),
            true,
            1.07,
        ),
        ("flat", |_, _| 3.3, false, 0.01),
        ("a counter", |at, _| at as f64 * 1000.0, false, 0.01),
        (
            "a fault",
            |at, noise| if at == 5000 { f64::NAN } else { noise.into() },
            false,
            1.0,
        ),
        ("large", |_, noise| 1e12 + f64::from(noise), true, 1.03),
        (
            "wide",
            |at, noise| (at % 2) as f64 * 1e9 + f64::from(noise),
            false,
            1.6,
        ),
        ("floats", |_, noise| f64::from(noise) / 7.0, false, 8.0),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (name, value, is_quick, most_bytes) in cases {
        let values = (0..8192).map(|index| {
            value(
                index,
                (index as i32 % 2000 - 1000).abs() + random.i32(-50..50),
            )
        });
        let series = series(|_| 1000, values.collect());
        let bytes = Encoder::default().encode(&series).unwrap();
        let chunk = decode(&bytes).unwrap();
        assert_eq!(
            matches!(chunk.values, Values::Whole { .. }),
            is_quick,
            "{name}"
        );
        assert!(
            bytes.len() as f64 <= most_bytes * 8192.0,
            "{name}: {}",
            bytes.len()
        );
        assert_eq!(bits(&chunk.into()), bits(&series), "{name}");
    }
}

#[test]
fn times_are_kept_whether_or_not_they_are_even() {
    let step = prop_oneof![Just(0), 1..2000_i64, Just(1 << 40)];
    let runs = prop::collection::vec((step, prop_oneof![Just(1), 1..60_usize]), 1..12);
    proptest!(crate::seeded(200), |(runs in runs)| {
        let steps = Vec::from_iter(runs.into_iter().flat_map(|(step, count)| vec![step; count]));
        let series = series(|index| steps[index], vec![1.0; steps.len()]);
        let chunk = decode(&Encoder::default().encode(&series).unwrap()).unwrap();
        let near = series.times.iter().flat_map(|time| [time - 1, *time, time + 1]);
        for time in near.chain([Micros::MIN, Micros::MAX]) {
            prop_assert_eq!(chunk.times.count_before(time), series.count_before(time));
        }
        prop_assert!((0..series.len()).map(|index| chunk.times.at(index)).eq(series.times.clone()));
        prop_assert_eq!(bits(&chunk.into()), bits(&series));
    });
}

#[test]
fn a_drifting_clock_and_batches_give_even_times_and_jitter_does_not() {
    type Step = fn(usize, i64) -> Micros;
    let cases: [(Step, bool); 3] = [
        (
            |at, noise| 1000 + i64::from(at % 20 == 0 && noise < 80),
            true,
        ),
        (
            |at, noise| if at % 20 == 0 { 1000 + noise } else { 0 },
            true,
        ),
        (|_, noise| 900 + noise, false),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (step, is_even) in cases {
        let series = series(|at| step(at, random.i64(0..200)), vec![1.0; 8192]);
        let chunk = decode(&Encoder::default().encode(&series).unwrap()).unwrap();
        assert_eq!(matches!(chunk.times, Times::Even(_)), is_even);
    }
}
