//! Recognises the names, numbers and units in a line.

/// Whether `name` is a sender's timestamp, which gets no gauge.
pub fn is_time(name: &str) -> bool {
    is_among(name, &["time", "timestamp", "ts"])
}

pub fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_name(text: &str) -> bool {
    let fits = |character: char| character.is_alphanumeric() || " _.-/()[]#".contains(character);
    text.starts_with(|first: char| first.is_alphabetic() || first == '_') && text.chars().all(fits)
}

/// Parses a whole word as a number. The words for a failed reading, such as `nan` and `ovf`, give NaN.
pub fn number(word: &str) -> Option<f64> {
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    if unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        let value: f64 = word.parse().ok()?;
        Some(if value.is_finite() { value } else { f64::NAN })
    } else {
        is_among(unsigned, &["nan", "inf", "infinity", "ovf"]).then_some(f64::NAN)
    }
}

/// Splits a name such as `oil (°C)` into the name and the unit in brackets, which may be absent.
pub fn split_unit(text: &str) -> (&str, &str) {
    let inner = text.strip_suffix([')', ']']);
    let parts = inner.and_then(|inner| inner.rsplit_once(['(', '[']));
    let parts = parts.filter(|(_, unit)| is_unit(unit));
    parts.map_or((text, ""), |(name, unit)| (name.trim_end(), unit))
}

pub fn is_unit(word: &str) -> bool {
    let starts = |character: char| character.is_alphabetic() || "%°/".contains(character);
    let goes_on = |character: char| starts(character) || "23²³^".contains(character);
    word.len() <= 16 && word.starts_with(starts) && word.chars().all(goes_on)
}
