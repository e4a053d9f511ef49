//! A fast parser for plain decimals such as `-21.5`. It handles eight bytes at a time in one `u64`
//! (SWAR), at a fraction of the general parser's cost.

/// An integer up to this, and each of the powers, is exact as an `f64`, so their quotient is
/// correctly rounded.
const MAX_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
const POWERS: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];
/// The most digits that always fit in 64 bits.
const MAX_DIGITS: usize = 19;

/// A one in every byte.
const EACH: u64 = u64::MAX / 0xff;
const POINT: u8 = b'.' ^ b'0';

#[derive(Clone, Copy)]
pub struct Decimal {
    pub value: f64,
    /// The offset of the decimal point, or of the end if there is none.
    pub point: usize,
    pub end: usize,
}

/// Parses the decimal at `start`. It accepts no plus sign, leading zero or bare point, so every
/// format agrees on its value. The caller must check for an exponent after it.
#[inline(always)]
pub fn at(bytes: &[u8], start: usize) -> Option<Decimal> {
    let word = word_at(bytes, start);
    if word as u8 != b'-' ^ b'0' {
        return unsigned(word, bytes, start);
    }
    let size = unsigned(word_at(bytes, start + 1), bytes, start + 1)?;
    Some(Decimal {
        value: -size.value,
        ..size
    })
}

#[inline(always)]
fn unsigned(mut word: u64, bytes: &[u8], start: usize) -> Option<Decimal> {
    let others = non_digits(word);
    let point = first_marked(others);
    if point == 0 || (word as u8 == 0 && point > 1) {
        return None;
    }
    let has_point = word.wrapping_shr(8 * point) as u8 == POINT;
    let mut end = point;
    if has_point {
        end = first_marked(others & others.wrapping_sub(1));
    }
    if end == 8 {
        return long(bytes, start);
    }
    let mut power = 1.0;
    if has_point {
        let decimals = Some(end - point - 1).filter(|&count| count > 0)?;
        // Shift the integer digits up by one byte, over the point.
        let whole = (1 << (8 * point)) - 1;
        word = (word & whole) << 8 | word & !whole << 8;
        power = POWERS[decimals as usize % POWERS.len()];
    }
    Some(Decimal {
        value: f64::from(value_of(word, end)) / power,
        point: start + point as usize,
        end: start + end as usize,
    })
}

/// Parses a decimal of eight bytes or more.
#[inline(never)]
fn long(bytes: &[u8], start: usize) -> Option<Decimal> {
    let mut number = 0_u64;
    let mut read_digits = |mut at: usize| loop {
        let word = word_at(bytes, at);
        let count = first_marked(non_digits(word));
        if count > 0 {
            let shifted = number.wrapping_mul(POWERS[count as usize] as u32 as u64);
            number = shifted.wrapping_add(value_of(word, count).into());
        }
        at += count as usize;
        if count < 8 {
            return at;
        }
    };
    let point = read_digits(start);
    if bytes.get(point) != Some(&b'.') {
        let (value, end) = (number as f64, point);
        return (point - start <= MAX_DIGITS).then_some(Decimal { value, point, end });
    }
    let end = read_digits(point + 1);
    let power = POWERS.get(end - point - 1).filter(|_| end > point + 1)?;
    let value = number as i64 as f64 / power;
    (end - start - 1 <= MAX_DIGITS && number <= MAX_EXACT).then_some(Decimal { value, point, end })
}

/// Loads eight bytes, little-endian, with each digit turned into its value. Bytes past the end
/// become non-digits.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(padded(bytes, at)) ^ (EACH * b'0' as u64)
}

/// Returns `N` bytes from `at`, with zeros past the end.
#[inline(always)]
pub fn padded<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    #[cold]
    fn last<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
        let (mut word, rest) = ([0; N], bytes.get(at..).unwrap_or_default());
        word[..rest.len()].copy_from_slice(rest);
        word
    }
    match bytes
        .get(at..at.wrapping_add(N))
        .and_then(<[u8]>::first_chunk)
    {
        Some(word) => *word,
        None => last(bytes, at),
    }
}

/// Sets the top bit of each byte that is over 9. A non-ASCII byte may also set it in the next.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(EACH * (0x80 - 10)) | word) & (EACH * 0x80)
}

/// Returns the index of the first byte whose top bit is set, or 8.
#[inline(always)]
fn first_marked(marks: u64) -> u32 {
    marks.trailing_zeros() / 8
}

/// Returns the value of the first `count` digits (1 to 8), by combining neighbours pairwise three
/// times.
#[inline(always)]
fn value_of(word: u64, count: u32) -> u32 {
    let word = word << (64 - 8 * count);
    let word = word.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let word = word.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (word.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::string::string_regex;

    proptest! {
        #![proptest_config(crate::seeded(10_000))]

        #[test]
        fn a_decimal_is_what_the_standard_library_reads(
            number in string_regex(r"-?(0|[1-9][0-9]{0,4}|[1-9][0-9]{0,21})(\.[0-9]{1,4}|\.[0-9]{1,18})?").unwrap(),
            after in prop::sample::select(&["", "|g\n1234567", "°5", ":", "/"][..]),
        ) {
            match super::at(format!("1:{number}{after}").as_bytes(), 2) {
                Some(read) => {
                    prop_assert_eq!(read.value.to_bits(), number.parse::<f64>().unwrap().to_bits());
                    prop_assert_eq!(read.end - 2, number.len());
                    prop_assert_eq!(read.point - 2, number.find('.').unwrap_or(number.len()));
                }
                None => prop_assert!(number.len() > 16),
            }
        }
    }
}
