//! Formats numbers for files and messages, where no gauge's format applies.

/// Appends the fewest digits that read back as `value`, quickly enough for every sample.
pub fn push_exact(text: &mut String, value: f64) {
    let mut digits = zmij::Buffer::new();
    let digits = digits.format(value);
    if value.abs() < 1e16 {
        text.push_str(digits.strip_suffix(".0").unwrap_or(digits));
    } else {
        text.extend(digits.split('+'));
    }
}

/// Formats `value` exactly for a person to read, with an exponent in place of many zeros.
pub fn plain(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_owned()
}

/// Formats `value` to `digits` significant digits, but keeps all of its whole part. A very large or
/// small value gets an exponent.
pub fn rounded(value: f64, digits: usize) -> String {
    if f64::from(value as i32) == value {
        return (value as i32).to_string();
    }
    let (value, after_first) = (value + 0.0, digits.saturating_sub(1));
    let scientific = format!("{value:.after_first$e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific;
    };
    match exponent.parse() {
        Ok(exponent @ -4..15) => {
            let decimals = after_first.saturating_add_signed(-exponent);
            without_zeros(&format!("{value:.decimals$}")).to_owned()
        }
        _ => format!("{}e{exponent}", without_zeros(mantissa)),
    }
}

/// Returns how many digits `value` has after its point, when it is written exactly.
pub fn decimals(value: f64) -> usize {
    let text = value.to_string();
    text.split_once('.')
        .map_or(0, |(_, fraction)| fraction.len())
}

/// Returns the number nearest to `value` that is written with at most `decimals` digits after its
/// point.
pub fn to_decimals(value: f64, decimals: usize) -> f64 {
    // Adding zero turns -0 into 0.
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}

fn without_zeros(digits: &str) -> &str {
    if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        digits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_numbers_have_no_needless_character() {
        let mut text = String::new();
        for value in [4.5, -3.0, -0.0, 1e-5, 1e-6, 9e15, 1e16, -1.5e300, f64::NAN] {
            push_exact(&mut text, value);
            text.push(' ');
        }
        assert_eq!(
            text,
            "4.5 -3 -0 0.00001 1e-6 9000000000000000 1e16 -1.5e300 NaN "
        );
    }

    #[test]
    fn rounding_keeps_the_whole_part_and_never_overflows() {
        for (value, expected) in [
            (30.999_999_999_999_996, "31"),
            (-0.0, "0"),
            (1200.0, "1200"),
            (123_456_789.4, "123456789"),
            (0.000_123_456, "0.00012346"),
            (-1.2e-5, "-1.2e-5"),
            (f64::MAX, "1.7977e308"),
        ] {
            assert_eq!(rounded(value, 5), expected);
        }
    }
}
