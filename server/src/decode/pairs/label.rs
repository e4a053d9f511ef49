//! Decides whether the words before a `:` or `=` are the label of a measurement.

use crate::decode::headings::names_time;
use crate::decode::marks::{self, BAR, BRACE, COLON, COMMA, EQUALS, QUOTE, SEMICOLON, SPACE, TAB};
use crate::decode::number::is_digits;
use crate::decode::words::{is_among, is_timestamp};

/// The separators between pairs. A double space is one too.
pub const SEPARATOR: u16 = COMMA | SEMICOLON | TAB | BAR;
/// The signs between a label and its value.
pub const SIGN: u16 = COLON | EQUALS;

/// Splits `text` at the first separator, double space, sign, quote or brace.
#[inline(always)]
pub fn split(text: &str) -> (&str, &str) {
    let ends = SEPARATOR | SIGN | SPACE | QUOTE | BRACE;
    let mut rest = marks::until(text, ends).1;
    while let [b' ', next, ..] = rest.as_bytes()
        && !marks::is(*next, ends)
    {
        rest = marks::until(&rest[1..], ends).1;
    }
    text.split_at(text.len() - rest.len())
}

/// Returns the text after the `:` or `=` that `text` starts with, ignoring padding before it.
#[inline(always)]
pub fn after_sign(text: &str) -> Option<&str> {
    let text = marks::skip(text, SPACE | TAB);
    marks::starts(text, SIGN).then(|| &text[1..])
}

/// Whether the number after `label` is a measurement.
#[inline(always)]
pub fn is_measured(label: &str) -> bool {
    let is_version = label
        .as_bytes()
        .last_chunk::<7>()
        .is_some_and(|end| end.eq_ignore_ascii_case(b"version"))
        && !label[..label.len() - 7].ends_with(char::is_alphabetic);
    !(names_time(label) || is_version || label.eq_ignore_ascii_case("firmware"))
}

/// Whether several numbers after `label` are measurements, and not a modem's `+CSQ: 21,0` or a date.
pub fn is_listed(label: &str) -> bool {
    is_measured(label) && !label.starts_with('+') && !is_among(label, &["date", "mac", "uid"])
}

/// Whether `label`, a colon and an integer would be a sentence that ends in a host and port, a file
/// and line, or a time of day: `Listening on localhost:8080`, `Started at 12:30`.
pub fn ends_in_place_or_time(label: &str) -> bool {
    let mut words = label.rsplit(' ');
    let (last, before) = (
        words.next().unwrap_or_default(),
        words.next().unwrap_or_default(),
    );
    let is_ip_address = last.split('.').count() == 4 && last.split('.').all(is_digits);
    let is_hour = is_digits(last)
        && (is_among(before, &["time", "uptime", "is", "since", "until"]) || is_timestamp(before));
    let is_source = |(_, ending)| is_among(ending, &["c", "cpp", "h", "ino", "py", "rs"]);
    let is_file = (before == "@" || last.contains(['/', '\\']))
        && last.rsplit_once('.').is_some_and(is_source);
    is_ip_address || is_file || is_hour || is_among(before, &["at", "on", "to", "from"])
}
