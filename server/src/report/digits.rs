//! Chooses how many decimals a group of numbers is shown with.

use blockgauge_gauges::page::span;

use crate::base::number::decimals;
use crate::verdict::format_value;

/// Writes numbers that belong together with the same decimals.
#[derive(Clone, Copy)]
pub(super) struct Digits(Option<usize>);

impl Digits {
    /// Takes four significant digits, or more if it needs them to tell `values` from one another and from `limits`. It
    /// never takes more than the values have.
    pub fn fitting(values: &[f64], limits: &[f64]) -> Self {
        let (low, high) = span(values.iter().copied()).unwrap_or_default();
        let size = low.abs().max(high.abs());
        if !(1e-4..1e9).contains(&size) {
            return Self(None);
        }
        let power = |value: f64| value.log10().floor() as i32;
        let gaps = limits
            .iter()
            .flat_map(|limit| values.iter().map(move |value| (value - limit).abs()));
        let finest = gaps
            .chain([(high - low) / 10.0])
            .filter(|&gap| gap > 0.0)
            .fold(size, f64::min);
        let needed = (3 - power(size)).max((-power(finest)).min(14 - power(size)));
        let most = values.iter().copied().map(decimals).max();
        Self(most.map(|most| most.min(needed.max(0) as usize)))
    }

    pub fn format(self, value: f64) -> String {
        match self.0.map(|decimals| format!("{value:.decimals$}")) {
            Some(zero) if zero.parse::<f64>() == Ok(0.0) => zero.replace('-', ""),
            Some(digits) => digits,
            None => format_value(value),
        }
    }

    /// Formats a mean, which resolves a decimal more than its samples if those are coarse.
    pub fn format_mean(self, mean: f64) -> String {
        let usual = self.format(mean);
        let significant = usual
            .trim_start_matches(['-', '0', '.'])
            .replace('.', "")
            .len();
        match significant < 4 && usual.parse::<f64>() != Ok(mean) {
            true => Self(self.0.map(|decimals| decimals + 1)).format(mean),
            false => usual,
        }
    }
}

#[test]
fn digits_fit_the_data_and_never_hide_a_broken_limit() {
    for (values, limits, expected) in [
        (&[4.987_654_321, 5.1][..], &[][..], "4.988"),
        (&[10.000_012_34, 10.000_051], &[], "10.000012"),
        (&[5.100_004_1], &[5.1], "5.100004"),
        (&[1.5, 2.0], &[2.5], "1.5"),
        (&[1200.0, 1500.0], &[], "1200"),
        (&[-0.000_01, 25.123_456], &[], "0.00"),
        (&[1.25e-7], &[], "1.25e-7"),
    ] {
        assert_eq!(Digits::fitting(values, limits).format(values[0]), expected);
    }
    assert_eq!(Digits::fitting(&[1.0, 4.0], &[]).format_mean(2.533), "2.5");
}
