//! Recognises text after a value that is not another pair: the same value in another form, a
//! target, or a remark.

use super::label::{SEPARATOR, SIGN};
use crate::decode::marks::{self, BRACE, QUOTE, SPACE, TAB};
use crate::decode::words::is_among;
use crate::decode::{number, units};

/// The annunciators that meters and scales print beside a reading.
const FLAGS: &[&str] = &[
    "ac", "ac+dc", "auto", "dc", "gross", "hold", "manual", "max", "min", "net", "ok", "peak",
    "rel", "rms", "stable",
];

/// Skips a 3D printer's target temperature, as in `187.4 /195.0`. Returns the rest.
pub fn skip_target(text: &str) -> Option<&str> {
    let (_, rest) = number::leading(text.strip_prefix('/')?)?;
    (rest.is_empty() || rest.starts_with(' ')).then_some(rest)
}

/// Skips the voltage printed after an ADC `count`, as in `14200  1.78V` or `-215(-26.88mV)`.
/// Returns the rest.
pub fn skip_voltage<'a>(count: &str, text: &'a str) -> Option<&'a str> {
    let inner = text.strip_prefix('(');
    let start = inner.unwrap_or(marks::skip(text, SPACE | TAB));
    let (_, after) = number::leading(start)?;
    let volts = &start[..start.len() - after.len()];
    let after = marks::skip(after, SPACE);
    let mut rest = after.strip_prefix("mV").or(after.strip_prefix('V'))?;
    if inner.is_some() {
        rest = rest.strip_prefix(')')?;
    }
    // `1 234.5 V` is one number.
    let is_apart =
        inner.is_some() || text.len() - start.len() > 1 || !number::may_be_one(count, volts);
    let is_whole = rest.is_empty() || marks::starts(rest, SPACE | SEPARATOR);
    (number::is_digits(number::unsigned(count)) && volts.contains('.') && is_apart && is_whole)
        .then_some(rest)
}

/// Whether `rest`, at the end of a line, is a harmless remark. The line has had `pairs` pairs, the
/// last with `unit`. After a single pair, the line is more likely a sentence: `Error: 3 retries
/// failed`.
pub fn is_remark(pairs: usize, unit: &str, rest: &str) -> bool {
    let has_unit = units::is_known(unit);
    let first_word = if has_unit || unit.is_empty() {
        rest
    } else {
        unit
    };
    let is_plain = marks::until(rest, SEPARATOR | SIGN | QUOTE | BRACE)
        .1
        .is_empty()
        && !rest.contains(|c: char| c.is_ascii_digit());
    let is_flag = |word: &str| is_among(word, FLAGS);
    (has_unit && rest.split_ascii_whitespace().all(is_flag))
        || (pairs > 1 && is_plain && first_word.starts_with(char::is_uppercase))
}
