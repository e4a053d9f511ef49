//! Numbers and fault words.

use super::Reading;

/// What SCPI instruments answer for an overload, and for no reading.
const SCPI_FAULTS: [f64; 2] = [9.9e37, 9.91e37];

/// The number or fault word that `text` starts with, and what follows it.
#[inline]
pub fn leading(text: &str) -> Option<(Reading, &str)> {
    match fast_float2::parse_partial::<f64, _>(text) {
        Ok((value, length)) => Some((judge(value), &text[length..])),
        Err(_) => {
            let (word, rest) = unsigned(text).split_at_checked(3)?;
            word.eq_ignore_ascii_case("ovf")
                .then_some((Reading::Fault, rest))
        }
    }
}

/// Like [`leading`], where a comma between digits is the decimal mark.
#[inline]
pub fn leading_with_comma(text: &str) -> Option<(Reading, &str)> {
    let (reading, rest) = leading(text)?;
    match rest.as_bytes() {
        [b',', b'0'..=b'9', ..] => {
            with_point(text, text.len() - rest.len()).or(Some((reading, rest)))
        }
        _ => Some((reading, rest)),
    }
}

/// Reads `text` as if the comma at `comma` were a point.
fn with_point(text: &str, comma: usize) -> Option<(Reading, &str)> {
    let mut copy = [0; 64];
    let length = text.len().min(copy.len());
    copy[..length].copy_from_slice(&text.as_bytes()[..length]);
    *copy.get_mut(comma)? = b'.';
    let (value, length) = fast_float2::parse_partial::<f64, _>(&copy[..length]).ok()?;
    (length < copy.len()).then(|| (judge(value), &text[length..]))
}

/// The number or fault word that is all of `text`.
#[inline]
pub fn whole(text: &str) -> Option<Reading> {
    leading(text).and_then(|(reading, rest)| rest.is_empty().then_some(reading))
}

/// Whether `text` is one or more digits.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `text` without its sign.
pub fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

#[inline]
fn judge(value: f64) -> Reading {
    let size = value.abs();
    // An instrument that holds a fault code as an `f32` prints it a little off.
    let is_code = |code: &f64| (size / code - 1.0).abs() < 1e-6;
    if size < 1e37 || (size.is_finite() && !SCPI_FAULTS.iter().any(is_code)) {
        Reading::Value(value)
    } else {
        Reading::Fault
    }
}
