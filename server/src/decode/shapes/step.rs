//! One piece of a line's shape: fixed text, and the number after it.

use std::ops::Range;

use crate::decode::decimal::{self, padded};

/// As many bytes as are compared at once.
const WORD: usize = size_of::<u128>();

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

    /// Where it ends, if it stands `at` a place in `bytes`.
    #[inline(always)]
    pub fn skip(&self, bytes: &[u8], at: usize, store: &str) -> Option<usize> {
        // It holds no NUL, so it cannot match the padding.
        let starts_alike = u128::from_le_bytes(padded(bytes, at)) & self.mask == self.word;
        let length = self.length as usize;
        (starts_alike && (length <= WORD || self.is_all_at(bytes, at, store)))
            .then_some(at + length)
    }

    #[inline(never)]
    fn is_all_at(&self, bytes: &[u8], at: usize, store: &str) -> bool {
        bytes[at..].starts_with(&store.as_bytes()[self.start as usize..][..self.length as usize])
    }
}

/// The spellings that a number may have.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Spelling {
    Any,
    /// As InfluxDB's `1i` must be.
    Whole,
    /// It is its size that shows a stamp to be one.
    Stamp {
        digits: u8,
        is_whole: bool,
    },
}

impl Spelling {
    /// That of the number `at` a place in `line`, and its end; `None` if it is not plain.
    pub fn of(line: &str, at: usize, is_stamp: bool) -> Option<(Self, usize)> {
        let number = decimal::at(line.as_bytes(), at)?;
        let rest = &line[number.end..];
        let own = match rest.starts_with(char::is_alphabetic) {
            _ if is_stamp => Self::Stamp {
                digits: (number.point - at) as u8,
                is_whole: number.point == number.end,
            },
            true => Self::Whole,
            false => Self::Any,
        };
        let goes_on = rest.starts_with(['.', 'e', 'E']);
        (!goes_on && own.read(line.as_bytes(), at).is_some()).then_some((own, number.end))
    }

    /// The number `at` a place in `bytes`, and its end.
    #[inline(always)]
    pub fn read(self, bytes: &[u8], at: usize) -> Option<(f64, usize)> {
        let number = decimal::at(bytes, at)?;
        let fits = self == Self::Any
            || match self {
                Self::Any | Self::Whole => number.point == number.end,
                Self::Stamp { digits, is_whole } => {
                    number.point - at == usize::from(digits)
                        && is_whole == (number.point == number.end)
                        && number.value.is_sign_positive()
                }
            };
        fits.then_some((number.value, number.end))
    }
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

impl Step {
    /// Its number, if it stands `at` a place in `bytes`, and where that ends.
    #[inline(always)]
    pub fn read(&self, bytes: &[u8], at: usize, store: &str) -> Option<(f64, usize)> {
        self.spelling
            .read(bytes, self.before.skip(bytes, at, store)?)
    }

    #[inline(always)]
    pub fn unit<'a>(&self, store: &'a str) -> Option<&'a str> {
        let Range { start, end } = self.unit;
        (start != end).then(|| &store[start as usize..end as usize])
    }
}
