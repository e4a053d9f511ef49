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
fn blocks_keep_any_numbers() {
    let numbers = (0..32_u32).prop_flat_map(|shift| {
        let number = prop_oneof![any::<i32>(), Just(i32::MIN), Just(i32::MAX), Just(0)];
        prop::collection::vec(number.prop_map(move |number| number >> shift), 0..400)
    });
    proptest!(crate::seeded(300), |(numbers in numbers)| {
        let bytes = blocks::pack(&numbers, Vec::new()).unwrap();
        prop_assert_eq!(blocks::unpack(&bytes).unwrap(), numbers);
        prop_assert!(blocks::unpack(&bytes[..bytes.len() - 1]).is_err());
    });
}

#[test]
fn a_chunk_takes_the_quick_form_only_where_that_is_small_and_exact() {
    type Value = fn(usize, i32) -> f64;
    let cases: [(&str, Value, bool, f64); 7] = [
        ("noise", |_, noise| f64::from(noise) / 100.0, true, 1.02),
        (
            "a spike",
            |at, noise| f64::from(if at == 5000 { i32::MAX / 2 } else { noise }),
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
        ("large", |_, noise| 1e12 + f64::from(noise), false, 1.0),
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
    let steps = prop_oneof![Just(0), 1..2000_i64, Just(1 << 32), Just((1 << 32) - 1)];
    proptest!(crate::seeded(100), |(step in steps, count in 1..40_usize, late in 0..80_usize)| {
        let series = series(|index| step + i64::from(index == late), vec![1.0; count]);
        let chunk = decode(&Encoder::default().encode(&series).unwrap()).unwrap();
        let near = series.times.iter().flat_map(|time| [time - 1, *time, time + 1]);
        for time in near.chain([Micros::MIN, Micros::MAX]) {
            prop_assert_eq!(chunk.times.count_before(time), series.count_before(time));
        }
        prop_assert_eq!(bits(&chunk.into()), bits(&series));
    });
}
