//! Words that stand for a reading, in a file or on a port.

use super::words::is_among;

/// What loggers, meters and spreadsheets write where they could not measure, beside `nan` and its
/// like, which pass for numbers.
const FAULTS: &[&str] = &[
    "n/a",
    "[n/a]",
    "na",
    "null",
    "none",
    "err",
    "error",
    "fault",
    "ol",
    "over",
    "overload",
    "open",
    "burnout",
    "unavailable",
    "unknown",
];

/// Whether `word` says that there is no reading: one of the list, dashes, or a spreadsheet's `#DIV/0!`.
pub fn is_fault_word(word: &str) -> bool {
    let is_dashes = !word.is_empty() && word.chars().all(|c| "-–—*".contains(c));
    is_dashes || word.starts_with('#') || is_among(word, FAULTS)
}

/// 1 for `on` or `true` and 0 for `off` or `false`, in any letter case.
pub fn truth(word: &str) -> Option<f64> {
    let is_true = is_among(word, &["on", "true"]);
    (is_true || is_among(word, &["off", "false"])).then_some(f64::from(is_true))
}

/// The value that has the name `word` among `states`, in any letter case.
pub fn state_named(states: &[(i64, String)], word: &str) -> Option<f64> {
    let state = states
        .iter()
        .find(|(_, name)| name.eq_ignore_ascii_case(word));
    state.map(|&(value, _)| value as f64)
}
