//! `label: value unit` and `label=value`, one or more.

use super::label::{self, SEPARATOR};
use super::value;
use crate::decode::Stamp;
use crate::decode::batch::Batch;
use crate::decode::marks::{self, BRACE, QUOTE, SPACE, TAB};
use crate::decode::number::{self, is_digits};
use crate::decode::units::WORD_END;
use crate::decode::words::{
    has_letter, is_among, is_sentence, is_stamp, starts_with_address, unbracketed,
};

const LOG_LEVELS: &[&str] = &["debug", "info", "log", "trace"];

/// What stands directly before some words.
#[derive(Clone, Copy, PartialEq)]
enum Before {
    /// The start of the record, or a separator.
    Break,
    /// A bar, which leaves nothing but a pair to follow.
    Bar,
    /// A number or its unit.
    Value,
    /// A text value, which the words may continue.
    Text,
}

/// Stages the pairs of `record`, if it is made of pairs and one of them has a number.
pub fn read(record: &str, batch: &mut Batch) -> Option<()> {
    let record = without_stamps(record);
    let record = unbracketed(record)
        .filter(|inner| !inner.contains([')', ']', '>']))
        .unwrap_or(record);
    let top = batch.place();
    let mut has_number = false;
    let mut may_open_group = true;
    let (mut rest, mut before) = (record, Before::Break);
    loop {
        (rest, before) = skip_separators(rest, before);
        if rest.is_empty() {
            return has_number.then_some(());
        }
        if has_number && rest.starts_with('(') {
            // A remark on the value before, such as `(high = 80 °C)`.
            (rest, before) = (rest.split_once(')')?.1, Before::Break);
            continue;
        }
        let (words, after) = label::split(rest);
        let Some(after_sign) = label::after_sign(after) else {
            rest = skip_loose_words(words, after, before)?;
            continue;
        };
        let text = marks::skip(after_sign, SPACE | TAB);
        let is_tight = text.len() == after_sign.len();
        let is_label = is_label(words, before);
        if !is_label && before != Before::Text {
            return None;
        }

        if let Some(value) = value::read(words, text).filter(|_| is_label) {
            let is_port_or_minute = is_tight
                && after.starts_with(':')
                && words.bytes().any(|byte| matches!(byte, b' ' | b'.'))
                && is_digits(&text[..text.len() - value.rest.len()])
                && label::ends_in_place_or_time(words);
            if label::is_measured(words) && !is_port_or_minute {
                batch.add(words, value.reading, value.unit);
                has_number = true;
            } else {
                batch.stamp(words, Stamp::read_as(value.reading));
            }
            (rest, before) = (value.rest, Before::Value);
        } else if !is_tight && starts_with_pair(text) {
            // In `accel: x=1 y=2` the first label keeps `x` apart from the gyro's.
            if may_open_group && !is_among(words, LOG_LEVELS) {
                batch.back_to(top);
                batch.push(words);
            }
            (rest, before) = (text, Before::Break);
            continue;
        } else {
            (rest, before) = (skip_text(text)?, Before::Text);
        }
        may_open_group = batch.place() > top;
    }
}

/// `record` without the times that a logger puts first.
#[inline]
fn without_stamps(mut record: &str) -> &str {
    // A date and a clock make two.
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
    has_letter(words)
        && !words.starts_with('\'')
        && !starts_with_number()
        && (before != Before::Text || !is_sentence(words))
}

/// What follows `words`, which have no value, if they can stand among pairs.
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

/// What follows the word or quoted string at the start of `text`.
fn skip_text(text: &str) -> Option<&str> {
    match text.as_bytes().first() {
        Some(b'{') => None,
        Some(b'"') => text[1..].split_once('"').map(|(_, rest)| rest),
        _ => Some(marks::until(text, SPACE | SEPARATOR).1),
    }
}
