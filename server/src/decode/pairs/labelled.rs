//! Parses a line of one or more `label: value unit` or `label=value`.

use super::label::{self, SEPARATOR};
use super::list::List;
use super::{trailer, value};
use crate::decode::Stamp;
use crate::decode::batch::Batch;
use crate::decode::marks::{self, BRACE, QUOTE, SPACE, TAB};
use crate::decode::number::{self, is_digits};
use crate::decode::units::{self, WORD_END};
use crate::decode::words::{
    has_letter, is_among, is_sentence, is_stamp, starts_with_address, unbracketed,
};

const LOG_LEVELS: &[&str] = &["debug", "info", "log", "trace"];

/// The kind of token before the current words.
#[derive(Clone, Copy, PartialEq)]
enum Before {
    /// The start of the record, or a separator.
    Break,
    /// A bar, after which only a pair may come.
    Bar,
    /// A number or its unit.
    Value,
    /// A text value, which the words may continue.
    Text,
}

/// Stages the pairs of `record`, if it is made of pairs and one of them has a number.
#[inline]
pub fn read(record: &str, batch: &mut Batch) -> Option<()> {
    read_any(record, batch)
        .filter(|&numbers| numbers > 0)
        .map(drop)
}

/// Stages the pairs of `record`, if it is made of pairs, and returns how many have a number.
pub fn read_any(record: &str, batch: &mut Batch) -> Option<usize> {
    let record = without_stamps(record);
    // Grbl's `<Run|FS:600,9000>` has no decimal commas.
    let is_report = record.starts_with('<') && record.contains('|');
    let record = match unbracketed(record) {
        Some(inner) if !inner.contains([')', ']', '>']) => inner,
        _ => inside_call(record, batch),
    };
    let top = batch.path_length();
    let (mut numbers, mut last_unit) = (0, "");
    let mut may_open_group = true;
    let (mut rest, mut before) = (record, Before::Break);
    loop {
        (rest, before) = skip_separators(rest, before);
        if rest.is_empty() {
            return Some(numbers);
        }
        if numbers > 0 && rest.starts_with('(') {
            // A remark on the value before, such as `(high = 80 °C)`.
            (rest, before) = (rest.split_once(')')?.1, Before::Break);
            continue;
        }
        if before == Before::Value
            && let Some(after) = trailer::skip_target(rest)
        {
            rest = after;
            continue;
        }
        let (words, after) = label::split(rest);
        let Some(after_sign) = label::after_sign(after) else {
            rest = match skip_loose_words(words, after, before) {
                Some(after) => after,
                None if before == Before::Value && trailer::is_remark(numbers, last_unit, rest) => {
                    if !last_unit.is_empty() && !units::is_known(last_unit) {
                        batch.drop_last_unit();
                    }
                    ""
                }
                None => return None,
            };
            continue;
        };
        let text = marks::skip(after_sign, SPACE | TAB);
        let is_tight = text.len() == after_sign.len();
        let is_label = is_label(words, before);
        if !is_label && before != Before::Text {
            return None;
        }

        if batch.takes_key(words, || first_word(text)) {
            (rest, before) = (skip_text(text)?, Before::Text);
        } else if let Some(mut value) = value::read(words, text).filter(|_| is_label) {
            if value.unit.is_empty() && is_number_next(value.rest) {
                let count = &text[..text.len() - value.rest.len()];
                if let Some(after) = trailer::skip_voltage(count, value.rest) {
                    value.rest = after;
                } else if let Some(list) =
                    List::bare(text, is_report).filter(|_| label::is_listed(words))
                {
                    list.stage(words, "", batch);
                    if !is_report {
                        batch.mark_ambiguous();
                    }
                    (numbers, last_unit) = (numbers + 1, "");
                    (rest, before) = (list.rest, Before::Value);
                    continue;
                }
            }
            let is_port_or_minute = is_tight
                && after.starts_with(':')
                && words.bytes().any(|byte| matches!(byte, b' ' | b'.'))
                && is_digits(&text[..text.len() - value.rest.len()])
                && label::ends_in_place_or_time(words);
            last_unit = "";
            if label::is_measured(words) && !is_port_or_minute {
                batch.add(words, value.reading, value.unit);
                (numbers, last_unit) = (numbers + 1, value.unit);
            } else {
                batch.stamp(words, Stamp::read_as(value.reading));
            }
            (rest, before) = (value.rest, Before::Value);
        } else if let Some(list) = List::bracketed(text)
            && is_label
            && list.is_several()
            && label::is_listed(words)
        {
            list.stage(words, "", batch);
            (numbers, last_unit) = (numbers + 1, "");
            // Words after the list may be skipped, as they are after a text value.
            (rest, before) = (list.rest, Before::Text);
        } else if !is_tight && starts_with_pair(text) {
            // In `accel: x=1 y=2` the first label joins the path, to distinguish `x` from the
            // gyro's.
            if may_open_group && !is_among(words, LOG_LEVELS) {
                batch.truncate_path(top);
                batch.push(words);
            }
            (rest, before) = (text, Before::Break);
            continue;
        } else {
            if is_label {
                batch.add_word(words, text_value(text));
            }
            (rest, before) = (skip_text(text)?, Before::Text);
        }
        may_open_group = batch.path_length() > top;
    }
}

/// Returns the text in the brackets of `Pack(Volts: 1, Amps: 2)`, and adds `Pack` to the path. Any
/// other record is returned unchanged.
#[inline]
fn inside_call<'a>(record: &'a str, batch: &mut Batch) -> &'a str {
    let call = record
        .strip_suffix(')')
        .and_then(|call| call.split_once('('));
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    match call {
        Some((name, inner)) if is_name(name) && !inner.contains(['(', ')']) => {
            batch.push(name);
            inner
        }
        _ => record,
    }
}

/// Whether what follows a value may be another number.
#[inline]
fn is_number_next(rest: &str) -> bool {
    let next = rest
        .bytes()
        .find(|byte| !matches!(byte, b' ' | b'\t' | b',' | b'('));
    matches!(next, Some(b'0'..=b'9' | b'-' | b'+' | b'.'))
}

/// Returns `record` without the timestamps that a logger puts first.
#[inline]
fn without_stamps(mut record: &str) -> &str {
    // A date and a time of day are two words.
    for _ in 0..2 {
        let end = match record.as_bytes() {
            [b'[', ..] => record.find(']').map_or(0, |at| at + 1),
            [b'0'..=b'9' | b'(', ..] => marks::until(record, SPACE | SEPARATOR).0.len(),
            _ => break,
        };
        let (stamp, rest) = record.split_at(end);
        if is_stamp(stamp.strip_suffix(':').unwrap_or(stamp)) {
            record = marks::skip(rest, SPACE | SEPARATOR);
        }
    }
    record
}

/// Skips spaces, separators, and dashes or slashes that stand alone.
#[inline]
fn skip_separators(mut text: &str, mut before: Before) -> (&str, Before) {
    loop {
        let (length, now_before) = match text.as_bytes() {
            [b',' | b';' | b'\t', ..] | [b' ', b' ', ..] => (1, Before::Break),
            [b'|', ..] => (1, Before::Bar),
            [b' ', b'-' | b'/' | b'&', b' ', ..] => (3, Before::Bar),
            [b' ', ..] => (1, before),
            _ => return (text, before),
        };
        (text, before) = (&text[length..], now_before);
    }
}

#[inline]
fn is_label(words: &str, before: Before) -> bool {
    // A number of its own before a label is the rest of a list, or of a decimal comma.
    let starts_with_number = || {
        matches!(words.as_bytes(), [b'0'..=b'9' | b'-' | b'+' | b'.', ..])
            && number::leading(words).is_some_and(|(_, rest)| rest.starts_with(' '))
    };
    // A 3D printer labels its heaters' power `@`.
    (has_letter(words) || words.starts_with('@'))
        && !words.starts_with('\'')
        && !starts_with_number()
        && (before != Before::Text || !is_sentence(words))
}

/// Skips `words`, which have no value, if they are allowed between pairs. Returns the rest.
fn skip_loose_words<'a>(words: &str, after: &'a str, before: Before) -> Option<&'a str> {
    let is_allowed = match before {
        Before::Text => true,
        Before::Value => unbracketed(words).is_some(),
        Before::Bar => false,
        Before::Break => {
            words.starts_with(|c: char| c.is_alphabetic() || c == '[')
                && number::whole(words).is_none()
                && !is_sentence(words)
        }
    };
    (is_allowed && !marks::starts(after, QUOTE | BRACE)).then_some(after)
}

/// Whether `text` starts with a label of one word, and not with an address or `host.name:port`.
fn starts_with_pair(text: &str) -> bool {
    let (word, after) = marks::until(text, WORD_END);
    let is_host = after.starts_with(':')
        && (word.contains('.') || word == "localhost" || after.starts_with(":/"));
    word.starts_with(char::is_alphabetic)
        && label::after_sign(after).is_some()
        && !is_host
        && !starts_with_address(text)
}

/// Returns the text after the word or quoted string at the start of `text`.
fn skip_text(text: &str) -> Option<&str> {
    match text.as_bytes().first() {
        Some(b'{') => None,
        Some(b'"') => text[1..].split_once('"').map(|(_, rest)| rest),
        _ => Some(marks::until(text, SPACE | SEPARATOR).1),
    }
}

/// Returns the word, or the content of the quoted string, at the start of `text`.
fn first_word(text: &str) -> &str {
    let rest = skip_text(text).unwrap_or(text);
    text[..text.len() - rest.len()].trim_matches('"')
}

/// Returns the words at the start of `text` that are certainly not part of the next label.
fn text_value(text: &str) -> &str {
    match label::split(text) {
        (words, after) if !words.is_empty() && label::after_sign(after).is_none() => words,
        _ => first_word(text),
    }
}
