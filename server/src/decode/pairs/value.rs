//! Parses the number after a label, and its unit.

use super::{label, trailer};
use crate::decode::marks::{self, SPACE, TAB};
use crate::decode::words::{has_letter, starts_with_address};
use crate::decode::{Reading, number, units};

/// A number that is a token of its own, with its unit.
pub struct Value<'a> {
    pub reading: Reading,
    /// The unit; empty for none.
    pub unit: &'a str,
    /// What follows the unit.
    pub rest: &'a str,
}

/// Reads the value at the start of `text`, which follows `label`.
#[inline(always)]
pub fn read<'a>(label: &str, text: &'a str) -> Option<Value<'a>> {
    let Some((reading, rest)) = number::leading(text) else {
        let (reading, rest) = number::leading_with_sign_apart(text)?;
        let number = &text[..text.len() - rest.len()];
        return with_unit(label, text, reading, rest)
            .filter(|value| !units::is_list_item(number, value.unit));
    };
    match rest.as_bytes() {
        // Only a unit shows that `2,45` is one number and not two.
        [b',', b'0'..=b'9', ..] => {
            let with_comma = number::leading_with_comma(text)
                .and_then(|(reading, rest)| with_unit(label, text, reading, rest));
            with_comma
                .filter(|value| !value.unit.is_empty())
                .or(Some(Value {
                    reading,
                    unit: "",
                    rest,
                }))
        }
        [] | [b',' | b';' | b'|', ..] => Some(Value {
            reading,
            unit: "",
            rest,
        }),
        _ => with_unit(label, text, reading, rest),
    }
}

/// Finds the unit in `rest`, which follows the number that `text` starts with.
#[inline]
fn with_unit<'a>(label: &str, text: &str, reading: Reading, rest: &'a str) -> Option<Value<'a>> {
    let bare = Some(Value {
        reading,
        unit: "",
        rest,
    });
    let start = marks::skip(rest, SPACE | TAB);
    let gap = &rest[..rest.len() - start.len()];
    let (word, after) = units::split(start);
    let is_next_label = label::after_sign(after).is_some();

    if gap.is_empty() {
        if is_next_label {
            // `x:1y:2` is two pairs, and `3C:71:BF` is none.
            let is_pair = word.starts_with(char::is_alphabetic)
                && !text.starts_with("0x")
                && !reading.is_fault()
                && !starts_with_address(text);
            return bare.filter(|_| is_pair);
        }
        if word.is_empty() {
            return bare;
        }
        if !units::is_touching_unit(&text[..text.len() - rest.len()], word) {
            let count = &text[..text.len() - rest.len()];
            return bare.filter(|_| trailer::skip_voltage(count, rest).is_some());
        }
    } else if is_next_label
        || !units::is_unit(word)
        || is_remark(word)
        || starts_next_label(label, gap, word, after)
    {
        return bare;
    }
    Some(Value {
        reading,
        unit: word.strip_suffix('.').unwrap_or(word),
        rest: skip_other_scale(word, after),
    })
}

fn is_remark(word: &str) -> bool {
    word.starts_with(['(', '[']) && !word.ends_with([')', ']'])
}

/// Whether `word`, between `gap` and `after`, is the first word of the next label and not a unit.
#[inline]
fn starts_next_label(label: &str, gap: &str, word: &str, after: &str) -> bool {
    let Some(more) = after.strip_prefix(' ') else {
        return false;
    };
    let (other_words, after) = label::split(more);
    if other_words.is_empty() || label::after_sign(after).is_none() {
        return false;
    }
    let is_like_last = label
        .strip_prefix(word)
        .is_some_and(|rest| rest.starts_with(' '));
    let is_title = word.len() > 3
        && word.starts_with(char::is_uppercase)
        && word.chars().skip(1).all(char::is_lowercase);
    is_like_last
        || !has_letter(other_words)
        || ((is_title || gap != " ") && !units::is_common(word))
}

/// Skips a temperature that is repeated in another scale, as in `22.0°C 71.6°F`.
#[inline]
fn skip_other_scale<'a>(unit: &str, rest: &'a str) -> &'a str {
    let is_scale = |unit: &str| {
        matches!(unit.chars().next_back(), Some('C' | 'F'))
            && unit.chars().rev().skip(1).all(|c| !c.is_ascii_alphabetic())
    };
    if is_scale(unit)
        && let Some((_, after)) =
            number::leading(rest.trim_start_matches([' ', '\t', ',', '/', '~', '|']))
        && let (other, after) = units::split(marks::skip(after, SPACE))
        && is_scale(other)
        && other != unit
        && label::after_sign(after).is_none()
    {
        return after;
    }
    rest
}
