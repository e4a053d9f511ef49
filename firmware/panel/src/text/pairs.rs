//! Parses lines of name-value pairs, such as `Oil temp: 85.5 °C, rpm=4200`.

use heapless::Vec;

use super::sample::Sample;
use super::tokens::{is_among, is_name, is_unit, number, split_unit};

const MOST_PAIRS: usize = 32;
/// A word of more than two letters between a value and the next name is a unit only if it is listed here. Otherwise it
/// begins the name.
const UNITS: [&str; 16] = [
    "rpm", "bar", "mbar", "psi", "hPa", "kPa", "MPa", "ppm", "ppb", "lux", "deg", "degC", "degF",
    "mAh", "kWh", "dBm",
];

/// Returns all the samples of a line, or `None` if any part of it is malformed.
pub fn read(line: &str) -> Option<Vec<Sample<'_>, MOST_PAIRS>> {
    let mut samples = Vec::new();
    let mut parts = line.trim_start_matches('>').split([':', '=']).peekable();
    let mut label = parts.next()?;
    while let Some(part) = parts.next() {
        let (name, named_unit) = split_unit(label.trim());
        let reading;
        (reading, label) = match parts.peek() {
            Some(_) => split(part.trim_start())?,
            None => (part.trim().trim_end_matches([',', ';', '|']), ""),
        };
        if !is_name(name) {
            return None;
        }
        // A value that is a word, such as `RUN`, is skipped without rejecting the line.
        if number(reading).is_some() || !reading.chars().all(char::is_alphabetic) {
            let (value, unit) = quantity(reading.trim())?;
            let unit = if unit.is_empty() { named_unit } else { unit };
            samples.push(Sample { name, value, unit }).ok()?;
        }
    }
    Some(samples)
}

/// Splits a value and its unit from the name that follows them.
fn split(text: &str) -> Option<(&str, &str)> {
    const SEPARATORS: [char; 4] = [',', ';', '|', '\t'];
    if let Some((reading, name)) = text
        .split_once(SEPARATORS)
        .or_else(|| text.split_once("  "))
    {
        return Some((reading.trim_end(), name.trim_start_matches(SEPARATORS)));
    }
    let (value, rest) = text.split_once(' ')?;
    let is_usual = |word: &str| {
        is_unit(word) && (word.len() <= 2 || !word.chars().all(|c| c.is_ascii_alphabetic()))
            || is_among(word, &UNITS)
    };
    Some(match rest.trim_end().split_once(' ') {
        Some((word, name)) if number(value).is_some() && is_usual(word) => {
            (&text[..value.len() + 1 + word.len()], name)
        }
        _ => (value, rest),
    })
}

/// Parses a number with an optional unit.
fn quantity(text: &str) -> Option<(f64, &str)> {
    if let Some(value) = number(text) {
        return Some((value, ""));
    }
    let is_digit = |character: char| character.is_ascii_digit() || "+-.".contains(character);
    let (value, unit) = text
        .split_once([' ', '§'])
        .unwrap_or_else(|| text.split_at(text.find(|c| !is_digit(c)).unwrap_or(0)));
    let is_hexadecimal = value == "0" && unit.starts_with(['x', 'X']);
    let unit = unit.trim_start();
    (is_unit(unit) && !is_hexadecimal).then_some((number(value)?, unit))
}
