//! Process capability: how well a measurement's spread fits within its limits.

use serde::Serialize;
use ts_rs::TS;

/// Capability from fewer units than this is only a rough guide.
const ENOUGH_UNITS: usize = 30;
/// The constant d2 for subgroups of two, which turns a mean moving range into a standard deviation.
const D2: f64 = 1.128;

#[derive(Debug, Default, PartialEq, Serialize, TS)]
pub(crate) struct Capability {
    pub count: usize,
    pub mean: Option<f64>,
    /// The sample standard deviation, which divides by `count - 1`.
    pub stddev: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// From the short-term spread: the mean difference between consecutive units.
    pub cpk: Option<f64>,
    /// From the overall spread, `stddev`.
    pub ppk: Option<f64>,
    /// Whether there are too few units for the indices to be relied on.
    pub few_units: bool,
    /// Why the indices are missing or rough.
    pub caveat: Option<&'static str>,
}

impl Capability {
    /// Computes the statistics of `values`, which are in time order. With one limit, only that side counts.
    pub fn of(values: &[f64], low: Option<f64>, high: Option<f64>) -> Self {
        let (count, all) = (values.len(), || values.iter().copied());
        // Sums of differences from the first value are exactly zero if all are equal, and lose no digits to an offset.
        let origin = all().next().unwrap_or_default();
        let shift = all().map(|value| value - origin).sum::<f64>() / count as f64;
        let (mean, intervals) = (origin + shift, count.saturating_sub(1) as f64);
        let squares = all().map(|value| (value - origin - shift).powi(2));
        let stddev = (squares.sum::<f64>() / intervals).sqrt();
        let ranges = values.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let short_term = ranges.sum::<f64>() / intervals / D2;

        let margins = [low.map(|low| mean - low), high.map(|high| high - mean)];
        let margin = margins.into_iter().flatten().reduce(f64::min);
        // A spread in the last bits is the rounding of a mean, and would give an index of trillions.
        let has_spread = stddev > mean.abs() * 1e-13;
        let finite = |value: f64| value.is_finite().then_some(value);
        let index = |spread: f64| finite(margin.filter(|_| has_spread)? / (3.0 * spread));
        Self {
            count,
            mean: finite(mean),
            stddev: finite(stddev),
            min: all().reduce(f64::min),
            max: all().reduce(f64::max),
            cpk: index(short_term),
            ppk: index(stddev),
            few_units: count < ENOUGH_UNITS,
            caveat: match count {
                _ if margin.is_none() => Some("it has no limits"),
                ..2 => Some("capability needs at least 2 units"),
                _ if !has_spread => Some("every unit has the same value"),
                2..ENOUGH_UNITS => {
                    Some("with fewer than 30 units, capability is only a rough guide")
                }
                _ => None,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_nearer_limit_counts_and_a_mean_beyond_it_is_negative() {
        let values = [9.0, 10.0, 11.0];
        for (low, high, ppk) in [
            (Some(4.0), Some(13.0), Some(1.0)),
            (Some(4.0), None, Some(2.0)),
            (None, Some(7.0), Some(-1.0)),
            (None, None, None),
        ] {
            let found = Capability::of(&values, low, high);
            assert_eq!(
                (found.mean, found.stddev, found.ppk),
                (Some(10.0), Some(1.0), ppk)
            );
            assert_eq!(found.cpk.is_some(), ppk.is_some());
            assert!((found.cpk.unwrap_or(0.0) - ppk.unwrap_or(0.0) * D2).abs() < 1e-12);
        }
    }

    #[test]
    fn too_few_units_and_no_spread_give_no_index() {
        for values in [&[][..], &[0.1], &[0.1; 40], &[0.3, 0.1 + 0.2]] {
            let found = Capability::of(values, Some(0.0), Some(1.0));
            assert_eq!((found.cpk, found.ppk), (None, None));
            assert_eq!(found.stddev.is_some(), values.len() > 1);
            assert!(found.caveat.is_some());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn an_offset_changes_no_index(steps in prop::collection::vec(-50..50_i32, 2..60), offset in 0..1_000_000_000_i32) {
            let at = |offset: f64| {
                let values = Vec::from_iter(steps.iter().map(|&step| offset + f64::from(step)));
                let found = Capability::of(&values, Some(offset - 200.0), Some(offset + 100.0));
                [found.cpk, found.ppk].map(Option::unwrap_or_default)
            };
            for (near, far) in at(0.0).into_iter().zip(at(offset.into())) {
                prop_assert!((near - far).abs() <= near.abs() * 1e-6);
            }
        }
    }
}
