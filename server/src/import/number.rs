//! Parses the value cells of a CSV file, and infers the file's decimal mark.

use super::options::DecimalMark;
use crate::decode::{Reading, fault_named, is_common_unit, leading_number, truth};

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Empty,
    /// A fault or an overload.
    Fault(Reading),
    /// An unambiguous number, and the decimal mark that it proves the file to use, if any.
    Number(f64, Option<DecimalMark>),
    /// An ambiguous number such as `1,234` or `1.234`: its mark, and its value if that is the decimal mark.
    Ambiguous(DecimalMark, f64),
    Text,
}

impl Cell {
    #[inline]
    pub fn of(text: &str) -> Self {
        let text = text.trim_ascii();
        match leading_number(text) {
            Some((Reading::Value(value), "")) => match text.split_once('.') {
                None => Self::Number(value, None),
                Some((whole, rest)) if is_grouped(&[whole, rest]) => {
                    Self::Ambiguous(DecimalMark::Point, value)
                }
                Some(_) => Self::Number(value, Some(DecimalMark::Point)),
            },
            Some((fault, "")) => Self::Fault(fault),
            _ if text.is_empty() => Self::Empty,
            _ => Self::parse_formatted(text.trim()),
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(..) | Self::Ambiguous(..))
    }

    fn parse_formatted(text: &str) -> Self {
        if text.is_empty() {
            Self::Empty
        } else if let Some(value) = truth(text) {
            Self::Number(value, None)
        } else if let Some(fault) = fault_named(text) {
            Self::Fault(fault)
        } else {
            Self::parse_localized(text).unwrap_or(Self::Text)
        }
    }

    /// Parses a number that has a decimal comma, thousands separators or a unit.
    fn parse_localized(text: &str) -> Option<Self> {
        let (digits, unit) = text.split_at(text.rfind(|c: char| c.is_ascii_digit())? + 1);
        if !unit.is_empty() && !is_common_unit(unit.trim()) {
            return None;
        }
        let digits = digits.replace('−', "-");
        let last = digits
            .rfind(['.', ','])
            .map(|at| (at, digits.as_bytes()[at] as char));
        let mark = |mark| {
            if mark == ',' {
                DecimalMark::Comma
            } else {
                DecimalMark::Point
            }
        };
        let (whole, fraction, proven) = match last {
            Some((at, last)) if !digits[..at].contains(last) => {
                (&digits[..at], &digits[at + 1..], Some(mark(last)))
            }
            Some((_, last)) => (
                &*digits,
                "0",
                Some(mark(if last == ',' { '.' } else { ',' })),
            ),
            None if digits.contains(['e', 'E']) => {
                return Some(match Reading::of(digits.parse().ok()?) {
                    Reading::Value(value) => Self::Number(value, None),
                    fault => Self::Fault(fault),
                });
            }
            None => (&*digits, "0", None),
        };
        let groups: Vec<_> = whole
            .split(|c: char| ".,'’".contains(c) || c.is_whitespace())
            .collect();
        if groups.len() > 1 && !is_grouped(&groups) {
            return None;
        }
        let plain = format!("{}.{fraction}", groups.concat());
        Some(match (leading_number(&plain)?, proven) {
            ((Reading::Value(value), ""), Some(mark)) if is_grouped(&[whole, fraction]) => {
                Self::Ambiguous(mark, value)
            }
            ((Reading::Value(value), ""), _) => Self::Number(value, proven),
            ((fault, ""), _) => Self::Fault(fault),
            _ => return None,
        })
    }
}

/// Returns the unit of a cell such as `5 mV`. It is treated like a unit from a live source.
#[inline]
pub(super) fn unit_in(cell: &str) -> Option<&str> {
    let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    Some(cell[end..].trim()).filter(|unit| !unit.is_empty() && is_common_unit(unit))
}

/// Returns whether `groups` could be the digit groups of a number with thousands separators.
#[inline]
fn is_grouped(groups: &[&str]) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups[0].trim_start_matches(['-', '+']);
    groups[1..]
        .iter()
        .all(|group| group.len() == 3 && is_digits(group))
        && (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
}

/// The evidence for each decimal mark in the first rows of a log.
#[derive(Default)]
pub(super) struct DecimalEvidence {
    /// Both arrays are indexed by [`DecimalMark`].
    proven: [bool; 2],
    ambiguous: [bool; 2],
    has_small_integers: bool,
}

impl DecimalEvidence {
    /// Adds the cells of one column.
    pub fn add(&mut self, column: &[Cell]) {
        let mut has_ambiguous = false;
        for cell in column {
            match *cell {
                Cell::Number(_, Some(mark)) => self.proven[mark as usize] = true,
                Cell::Ambiguous(mark, _) => {
                    (self.ambiguous[mark as usize], has_ambiguous) = (true, true)
                }
                _ => {}
            }
        }
        // `950` in the same column as `1.020` suggests a thousands separator.
        let is_small = |cell: &Cell| matches!(cell, Cell::Number(value, None) if (100.0..1000.0).contains(&value.abs()));
        self.has_small_integers |= has_ambiguous && column.iter().any(is_small);
    }

    /// Returns the decimal mark, if the cells prove one and not the other.
    pub fn proven(&self) -> Option<DecimalMark> {
        match self.proven {
            [true, false] => Some(DecimalMark::Point),
            [false, true] => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// Returns whether a column has both ambiguous numbers and integers just below a thousand.
    pub fn suggests_thousands(&self) -> bool {
        self.has_small_integers
    }

    /// Returns the decimal mark if it can be inferred, and whether it is only a guess.
    pub fn mark(&self, separator: u8) -> (Option<DecimalMark>, bool) {
        use DecimalMark::{Comma, Point};
        match (self.proven, self.ambiguous, separator) {
            ([true, false], ..) => (Some(Point), false),
            ([false, true], ..) => (Some(Comma), false),
            ([true, true], ..) | (_, [true, true], _) | (_, [_, true], b',') => (None, false),
            (_, _, b',') | (_, [true, false], b'\t') => (Some(Point), false),
            _ if self.has_small_integers => (None, false),
            (_, [false, true], _) => (Some(Comma), separator != b';'),
            (_, [true, false], _) => (Some(Point), true),
            (_, [false, false], _) => (None, false),
        }
    }
}
