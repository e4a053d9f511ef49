//! The cells of a column of values.

use super::DecimalMark;
use crate::decode::{Reading, is_common_unit, is_fault_word, leading_number, truth};

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Empty,
    Fault,
    /// With the decimal mark that it proves, if any.
    Number(f64, Option<DecimalMark>),
    /// `1,234` or `1.234`: that mark, and the value if it is the decimal one.
    Either(DecimalMark, f64),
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
                    Self::Either(DecimalMark::Point, value)
                }
                Some(_) => Self::Number(value, Some(DecimalMark::Point)),
            },
            Some((_, "")) => Self::Fault,
            _ if text.is_empty() => Self::Empty,
            _ => Self::spelt(text.trim()),
        }
    }

    fn spelt(text: &str) -> Self {
        if text.is_empty() {
            Self::Empty
        } else if let Some(value) = truth(text) {
            Self::Number(value, None)
        } else if is_fault_word(text) {
            Self::Fault
        } else {
            Self::marked(text).unwrap_or(Self::Text)
        }
    }

    /// A number with a decimal comma, marks between its thousands, or a unit.
    fn marked(text: &str) -> Option<Self> {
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
                return Some(Self::Number(digits.parse().ok()?, None));
            }
            None => (&*digits, "0", None),
        };
        let groups: Vec<_> = whole
            .split(|c: char| ".,'’".contains(c) || c.is_whitespace())
            .collect();
        if groups.len() > 1 && !is_grouped(&groups) {
            return None;
        }
        Some(
            match (
                leading_number(&format!("{}.{fraction}", groups.concat()))?,
                proven,
            ) {
                ((Reading::Value(value), ""), Some(mark)) if is_grouped(&[whole, fraction]) => {
                    Self::Either(mark, value)
                }
                ((Reading::Value(value), ""), _) => Self::Number(value, proven),
                ((_, ""), _) => Self::Fault,
                _ => return None,
            },
        )
    }
}

/// The unit in a cell such as `5 mV`, which counts as it does on a port.
#[inline]
pub(super) fn unit_in(cell: &str) -> Option<&str> {
    let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    Some(cell[end..].trim()).filter(|unit| !unit.is_empty() && is_common_unit(unit))
}

/// Whether these could be the thousands of one number.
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

/// What the first rows of a log show of its decimal mark.
#[derive(Default)]
pub(super) struct Evidence {
    /// For the point and then the comma.
    proven: [bool; 2],
    in_doubt: [bool; 2],
    has_small_integers: bool,
}

impl Evidence {
    /// Takes all the cells of one column.
    pub fn add(&mut self, column: &[Cell]) {
        let mut has_doubt = false;
        for cell in column {
            match *cell {
                Cell::Number(_, Some(mark)) => self.proven[mark as usize] = true,
                Cell::Either(mark, _) => (self.in_doubt[mark as usize], has_doubt) = (true, true),
                _ => {}
            }
        }
        // `950` above `1.020` speaks for thousands.
        let is_small = |cell: &Cell| matches!(cell, Cell::Number(value, None) if (100.0..1000.0).contains(&value.abs()));
        self.has_small_integers |= has_doubt && column.iter().any(is_small);
    }

    /// The decimal mark, if it can be told, and whether that is only the likelier reading.
    pub fn mark(&self, separator: u8) -> (Option<DecimalMark>, bool) {
        use DecimalMark::{Comma, Point};
        match (self.proven, self.in_doubt, separator) {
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
