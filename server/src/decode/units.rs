//! Heuristics that distinguish a unit from other text after a number.

use super::MAX_UNIT_BYTES;
use super::marks::{self, BAR, COLON, COMMA, EQUALS, SEMICOLON, SPACE, TAB};
use super::words::{DAMAGED, is_among};
use crate::base::conversion;

/// The characters that end a word.
pub const WORD_END: u16 = SPACE | TAB | COMMA | SEMICOLON | BAR | COLON | EQUALS;

/// Well-known units, which decide the cases where a word could also be a name.
const COMMON: &[&str] = &[
    "a",
    "amp",
    "amps",
    "bar",
    "c",
    "celsius",
    "cm",
    "db",
    "dbm",
    "deg",
    "degrees",
    "f",
    "fahrenheit",
    "g",
    "grams",
    "hpa",
    "hz",
    "k",
    "kelvin",
    "kg",
    "khz",
    "km",
    "kpa",
    "kw",
    "kwh",
    "l",
    "lb",
    "lbs",
    "lux",
    "lx",
    "m",
    "ma",
    "mbar",
    "meters",
    "mg",
    "ml",
    "mm",
    "ms",
    "mv",
    "mw",
    "n",
    "nm",
    "ohm",
    "ohms",
    "oz",
    "pa",
    "percent",
    "ppb",
    "ppm",
    "psi",
    "rpm",
    "s",
    "seconds",
    "torr",
    "us",
    "v",
    "vac",
    "vdc",
    "volt",
    "volts",
    "w",
    "watt",
    "watts",
];

/// Whether `word` is surely a unit: a well-known one, or one with a symbol.
pub fn is_common(word: &str) -> bool {
    is_among(word, COMMON) || word.contains(['%', '°', '*', '/', 'µ', DAMAGED])
}

/// Whether `word` is recognisably a unit, even when the number before it has no label.
pub fn is_known(word: &str) -> bool {
    const OTHERS: &[&str] = &[
        "in", "ft", "kn", "mph", "knots", "min", "bpm", "dps", "rad", "inHg", "mmHg", "MiB", "GiB",
        "kB", "MB", "GB",
    ];
    let is_symbolic = is_common(word) && is_unit(word) && !word.contains(DAMAGED);
    word.len() <= MAX_UNIT_BYTES
        && (is_symbolic || OTHERS.contains(&word) || conversion::is_convertible(word))
}

/// Returns the known unit after the number that starts `text`. `after_number` is the length of all
/// that follows the number, and the last `after_unit` bytes are ignored.
pub fn known_after(text: &str, after_number: usize, after_unit: usize) -> Option<&str> {
    let (number, rest) = text[..text.len() - after_unit].split_at(text.len() - after_number);
    let (unit, "") = split(marks::skip(rest, SPACE)) else {
        return None;
    };
    (is_known(unit) && (unit.len() < rest.len() || is_touching_unit(number, unit))).then_some(unit)
}

/// Whether `number` and `unit` are an item of a list, such as `- 5 apples`, and not a weight whose sign
/// is set apart. A scale pads its number, fills its column with digits, or has a unit's short symbol.
#[inline]
pub fn is_list_item(number: &str, unit: &str) -> bool {
    let [b'+' | b'-', b' ', digits @ ..] = number.as_bytes() else {
        return false;
    };
    let is_weight = !unit.is_empty() && (digits.len() > 2 || unit.len() <= 3 || is_known(unit));
    !digits.starts_with(b" ") && !is_weight
}

/// Returns the word after `number` in a cell, if it can be a bench meter's name for a unit or a field:
/// `SECS`, `OHM4W`, `RDNG#`.
pub fn meter_word<'a>(number: &str, rest: &'a str) -> Option<&'a str> {
    let word = marks::skip(rest, SPACE);
    let letters = word.strip_suffix('#').unwrap_or(word);
    let is_part = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    let is_hex = !number.contains('.') && letters.bytes().all(|byte| byte.is_ascii_hexdigit());
    (number.ends_with(|c: char| c.is_ascii_digit())
        && (2..=MAX_UNIT_BYTES).contains(&word.len())
        && letters
            .bytes()
            .take(2)
            .all(|byte| byte.is_ascii_uppercase())
        && letters.bytes().all(is_part)
        && !is_hex)
        .then_some(word)
}

/// Splits off the word at the start of `text`, or two words for a unit such as `deg C`.
#[inline]
pub fn split(text: &str) -> (&str, &str) {
    let (word, rest) = marks::until(text, WORD_END);
    if let Some(next) = rest.strip_prefix(' ')
        && matches!(
            word,
            "deg" | "Deg" | "degrees" | "Degrees" | "°" | "*" | "%"
        )
        && let (scale, after) = marks::until(next, WORD_END)
        && is_among(scale, &["c", "f", "rh", "celsius"])
        && !marks::starts(marks::skip(after, SPACE), COLON | EQUALS)
    {
        return text.split_at(text.len() - after.len());
    }
    (word, rest)
}

/// Whether `word`, which follows a number and a space, can be its unit.
#[inline]
pub fn is_unit(word: &str) -> bool {
    let mut chars = word.chars();
    let starts_well = match (chars.next(), chars.next()) {
        // This is a damaged digit, so the number is incomplete.
        (Some(DAMAGED), Some('0'..='9' | '.')) => false,
        (Some('/' | '(' | '['), second) => second.is_some_and(|c| !c.is_ascii_digit()),
        (Some('%' | '*' | '\'' | '"' | '$'), second) => second.is_none_or(|c| !c.is_ascii_digit()),
        (Some(first), _) => first.is_ascii_alphabetic() || !first.is_ascii(),
        (None, _) => false,
    };
    starts_well && !word.ends_with(['!', '?', '}']) && !word.ends_with("..")
}

/// Whether `word`, which directly follows `number`, is its unit and not the rest of a token such as
/// `0x1F`, `3FA2`, `800x600`, `1h30m` or `nano`.
pub fn is_touching_unit(number: &str, word: &str) -> bool {
    if number.ends_with(char::is_alphabetic) && word.starts_with(char::is_alphanumeric) {
        return false;
    }
    let all_within = |letters: std::ops::RangeInclusive<u8>| {
        word.bytes()
            .all(|byte| byte.is_ascii_digit() || letters.contains(&byte))
    };
    let is_hex = (number == "0" && word.starts_with(['x', 'X']))
        || (word.len() > 1
            && !number.contains('.')
            && word != "db"
            && (all_within(b'a'..=b'f') || all_within(b'A'..=b'F')));
    let digits_belong = || {
        word.contains(['/', '^'])
            || word.ends_with("m2")
            || word.ends_with("m3")
            || word.ends_with("H2O")
    };
    is_unit(word) && !is_hex && (!word.bytes().any(|byte| byte.is_ascii_digit()) || digits_belong())
}
