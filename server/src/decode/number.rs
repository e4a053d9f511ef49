//! Parses numbers, and the special values for a fault or an overload: `nan`, `inf`, `ovf` and
//! SCPI's codes.

use super::{Overload, Reading, decimal};

/// Returns the number or fault word that `text` starts with, and the rest.
#[inline(always)]
pub fn leading(text: &str) -> Option<(Reading, &str)> {
    let bytes = text.as_bytes();
    match decimal::at(bytes, 0).filter(|it| !matches!(bytes.get(it.end), Some(b'e' | b'E'))) {
        Some(plain) => Some((Reading::Value(plain.value), &text[plain.end..])),
        None => any_number(text),
    }
}

#[inline(never)]
fn any_number(text: &str) -> Option<(Reading, &str)> {
    match fast_float2::parse_partial::<f64, _>(text) {
        Ok((value, length)) if value.is_infinite() && unsigned(text).starts_with(['i', 'I']) => {
            Some((
                Reading::Overload(Overload::signed_as(text)),
                &text[length..],
            ))
        }
        Ok((value, length)) => Some((Reading::of(value), &text[length..])),
        Err(_) => {
            let (word, rest) = unsigned(text).split_at_checked(3)?;
            word.eq_ignore_ascii_case("ovf")
                .then_some((Reading::Overload(Overload::signed_as(text)), rest))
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
    (length < copy.len()).then(|| (Reading::of(value), &text[length..]))
}

/// Like [`leading`], for a weighing scale's number, whose sign is set apart: `-  14.075`.
#[cold]
pub fn leading_with_sign_apart(text: &str) -> Option<(Reading, &str)> {
    let digits = text
        .strip_prefix(['+', '-'])?
        .strip_prefix(' ')?
        .trim_ascii_start();
    match leading(digits).filter(|_| digits.starts_with(|c: char| c.is_ascii_digit()))? {
        (size, rest) if text.starts_with('-') => Some((size.negated(), rest)),
        other => Some(other),
    }
}

/// Like [`leading`], where spaces may follow the sign.
pub fn leading_signed(text: &str) -> Option<(Reading, &str)> {
    leading(text).or_else(|| leading_with_sign_apart(text))
}

/// Parses all of `text` as a number in another base: `0x1F`, or SCPI's `#H1F`, `#Q37` and
/// `#B11111`.
pub fn in_other_base(text: &str) -> Option<Reading> {
    let (base, digits) = match text.split_at_checked(2)? {
        ("0x" | "0X" | "#H" | "#h", digits) => (16, digits),
        ("#Q" | "#q", digits) => (8, digits),
        ("#B" | "#b", digits) => (2, digits),
        _ => return None,
    };
    let value = u64::from_str_radix(digits, base).ok()?;
    (!digits.starts_with('+')).then_some(Reading::Value(value as f64))
}

/// Whether two numbers with one separator between them could be a single number, like `21,5`,
/// `1,234.5` and `1.234,5`.
pub fn may_be_one(left: &str, right: &str) -> bool {
    let digits = right.bytes().take_while(u8::is_ascii_digit).count();
    let has_point = right[digits..].starts_with('.');
    digits > 0
        && match unsigned(left).split_once('.') {
            None => !has_point || (unsigned(left).len() <= 3 && digits == 3),
            Some((whole, fraction)) => !has_point && whole.len() <= 3 && fraction.len() == 3,
        }
}

/// Parses all of `text` as a number or a fault word.
#[inline]
pub fn whole(text: &str) -> Option<Reading> {
    leading(text).and_then(|(reading, rest)| rest.is_empty().then_some(reading))
}

/// Whether `text` is one or more digits.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns `text` without its sign.
pub fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}
