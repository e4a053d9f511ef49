//! Words that stand for a reading: faults, booleans and named states. Live input and imported files
//! share them.

use super::words::is_among;
use super::{Overload, Reading, number};

/// The words that loggers, meters and spreadsheets write for a failed measurement. `nan` and `inf`
/// are not here, since they parse as numbers.
const FAULTS: &[&str] = &[
    "n/a",
    "[n/a]",
    "na",
    "null",
    "none",
    "err",
    "error",
    "fault",
    "open",
    "burnout",
    "unavailable",
    "unknown",
];

/// The words for an overload, which may have a sign.
const OVERLOADS: &[&str] = &["ol", "o.l", "over", "overload", "overrange", "ovld"];

/// Returns the overload or the fault that `word` stands for. A fault is one of [`FAULTS`], dashes,
/// or a spreadsheet error such as `#DIV/0!`.
pub fn fault_named(word: &str) -> Option<Reading> {
    if is_among(number::unsigned(word), OVERLOADS) {
        return Some(Reading::Overload(Overload::signed_as(word)));
    }
    let is_dashes = !word.is_empty() && word.chars().all(|c| "-–—*".contains(c));
    (is_dashes || word.starts_with('#') || is_among(word, FAULTS)).then_some(Reading::Fault)
}

/// Whether `word` stands for an overload or a fault.
pub fn is_fault_word(word: &str) -> bool {
    fault_named(word).is_some()
}

/// Returns 1 for `on` or `true` and 0 for `off` or `false`, in any letter case.
pub fn truth(word: &str) -> Option<f64> {
    let is_true = is_among(word, &["on", "true"]);
    (is_true || is_among(word, &["off", "false"])).then_some(f64::from(is_true))
}

/// Returns the value of the state called `word`, in any letter case.
pub fn state_named(states: &[(i64, String)], word: &str) -> Option<f64> {
    let state = states
        .iter()
        .find(|(_, name)| name.eq_ignore_ascii_case(word));
    state.map(|&(value, _)| value as f64)
}
