//! Tells a reading that was damaged on the way from a line that never was one, such as a log
//! message. Only the first kind is missing evidence for a run.

use super::Reason;
use super::words::is_noise;

/// Whether a `record` that was rejected for `reason` was probably a reading. `is_channel` says
/// whether a name has a channel.
pub fn is_damaged(record: &str, reason: Reason, is_channel: impl Fn(&str) -> bool) -> bool {
    match reason {
        Reason::Control
        | Reason::NmeaChecksum
        | Reason::DamagedName
        | Reason::RecordTooLong
        | Reason::TooDeep
        | Reason::NameTooLong
        | Reason::UnitTooLong
        | Reason::TooManySenders => true,
        Reason::Malformed(_) | Reason::BrokenFrame => !is_message(record),
        Reason::Unrecognised | Reason::NoMatch => {
            let is_reading = |(label, rest)| is_channel(str::trim(label)) && !is_message(rest);
            is_noise(record) || record.split_once([':', '=']).is_some_and(is_reading)
        }
        Reason::Other(_) | Reason::Refused(_) => false,
    }
}

/// Whether `text` reads as a message: it opens no JSON object or frame, and it has no digit or has
/// two words in a row.
pub fn is_message(text: &str) -> bool {
    let is_word = |word: &str| {
        let word = word.trim_matches(['[', ']', '.', '!', ',', ':']);
        word.len() > 1 && word.chars().all(char::is_alphabetic)
    };
    let words = text.split_whitespace().map(is_word);
    let has_phrase = words
        .clone()
        .zip(words.skip(1))
        .any(|(first, second)| first && second);
    !text.trim_start().starts_with(['{', '$'])
        && (has_phrase || !text.contains(|c: char| c.is_ascii_digit()))
}
