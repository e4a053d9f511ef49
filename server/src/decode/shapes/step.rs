//! One piece of a line's shape: fixed text, and the number after it.

use std::ops::Range;

use crate::decode::number::plain_decimal;

/// As many bytes as are compared at once.
const WORD: usize = size_of::<u128>();
/// Enough for nanoseconds since 1970.
const MAX_STAMP_DIGITS: usize = 20;

/// Text that is the same in each line of a shape.
#[derive(Debug)]
pub struct Fixed {
    /// Its first bytes, and the bits that they fill.
    word: u128,
    mask: u128,
    /// Where all of it is kept.
    start: u32,
    length: u32,
}

impl Fixed {
    /// Keeps `text` at the end of `store`.
    pub fn new(text: &str, store: &mut String) -> Self {
        let (mut word, mut mask, count) = ([0; WORD], [0; WORD], text.len().min(WORD));
        word[..count].copy_from_slice(&text.as_bytes()[..count]);
        mask[..count].fill(u8::MAX);
        store.push_str(text);
        Self {
            word: u128::from_le_bytes(word),
            mask: u128::from_le_bytes(mask),
            start: (store.len() - text.len()) as u32,
            length: text.len() as u32,
        }
    }

    /// What follows it at the start of `bytes`.
    #[inline(always)]
    pub fn strip<'a>(&self, bytes: &'a [u8], store: &str) -> Option<&'a [u8]> {
        let (start, length) = (self.start as usize, self.length as usize);
        match bytes.first_chunk::<WORD>() {
            Some(word) if length <= WORD => {
                (u128::from_le_bytes(*word) & self.mask == self.word).then(|| &bytes[length..])
            }
            _ => bytes.strip_prefix(&store.as_bytes()[start..start + length]),
        }
    }
}

/// The spellings that a number may have.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Spelling {
    /// Of a stamp, the digits before any point, since its size is what shows it to be one.
    pub stamp_digits: Option<u8>,
    may_have_point: bool,
}

impl Spelling {
    /// That of the number which `text` starts with, and its length; `None` if it is not plain.
    pub fn of(text: &str, is_stamp: bool) -> Option<(Self, usize)> {
        let digits = count_digits(text.as_bytes());
        let mut own = Self {
            stamp_digits: is_stamp.then_some(digits.min(MAX_STAMP_DIGITS) as u8),
            may_have_point: true,
        };
        let (_, length) = own.read(text.as_bytes())?;
        let rest = &text[length..];
        // InfluxDB's `1i` and its times are whole.
        own.may_have_point =
            !rest.starts_with(char::is_alphabetic) && !(is_stamp && length == digits);
        let goes_on = rest.starts_with(['.', 'e', 'E']);
        (!goes_on && own.read(text.as_bytes()).is_some()).then_some((own, length))
    }

    /// The number that `bytes` start with, and its length.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> Option<(f64, usize)> {
        let (value, length) = match self.stamp_digits {
            None => plain_decimal(bytes)?,
            Some(digits) => stamp(bytes, digits.into())?,
        };
        (self.may_have_point || !bytes[..length].contains(&b'.')).then_some((value, length))
    }
}

fn stamp(bytes: &[u8], digits: usize) -> Option<(f64, usize)> {
    if count_digits(bytes) != digits || !matches!(bytes, [b'1'..=b'9', ..]) {
        return None;
    }
    let length = match &bytes[digits..] {
        [b'.', fraction @ ..] => match count_digits(fraction) {
            count @ 1..=MAX_STAMP_DIGITS => digits + 1 + count,
            _ => return None,
        },
        _ => digits,
    };
    Some((fast_float2::parse(&bytes[..length]).ok()?, length))
}

fn count_digits(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count()
}

#[derive(Debug)]
pub struct Step {
    pub before: Fixed,
    pub spelling: Spelling,
    /// The sink's place for the number, unless it is a stamp.
    pub place: usize,
    /// Where the unit is kept; empty for none.
    pub unit: Range<u32>,
}
