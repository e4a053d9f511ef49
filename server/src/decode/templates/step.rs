//! One step of a line template: literal text, and the number after it.

use std::ops::Range;

use crate::decode::decimal::{self, padded};

/// How many bytes are compared at once.
const WORD: usize = size_of::<u128>();

/// Text that is the same in every line of a template.
#[derive(Debug)]
pub struct Literal {
    /// Its first 16 bytes, and a mask of the bits that they fill.
    word: u128,
    mask: u128,
    /// The offset of the whole text in the templates' store.
    start: u32,
    length: u32,
}

impl Literal {
    /// Appends `text` to `store`, and returns a literal for it.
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

    /// Returns the literal's end, if `bytes` has it at `at`.
    #[inline(always)]
    pub fn skip(&self, bytes: &[u8], at: usize, store: &str) -> Option<usize> {
        // A literal has no NUL, so it cannot match the zero padding.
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

/// The forms that a step's number may take.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum NumberSyntax {
    Any,
    /// An integer, as in InfluxDB's `1i`.
    Whole,
    /// A timestamp. Parsers recognise one by its magnitude, so the number of digits is fixed.
    Stamp {
        digits: u8,
        is_whole: bool,
    },
}

impl NumberSyntax {
    /// Returns the syntax and the end of the number at `at`, or `None` if it is not a plain
    /// decimal.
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

    /// Returns the value and the end of the number at `at`, if it has this syntax.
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
    pub before: Literal,
    pub syntax: NumberSyntax,
    /// The sink's index for the number's channel. A timestamp has none.
    pub channel: usize,
    /// The unit's range in the templates' store; empty for none.
    pub unit: Range<u32>,
}

impl Step {
    #[inline(always)]
    pub fn unit<'a>(&self, store: &'a str) -> Option<&'a str> {
        let Range { start, end } = self.unit;
        (start != end).then(|| &store[start as usize..end as usize])
    }
}
