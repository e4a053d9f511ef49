//! Heuristics that distinguish names from sentences, times and addresses.

use super::number::{self, is_digits};

/// The character that replaces bytes that are not valid in the source's encoding.
pub const DAMAGED: char = char::REPLACEMENT_CHARACTER;

/// Words that join the parts of a sentence.
const JOINING: &[&str] = &[
    "after", "and", "are", "at", "by", "for", "from", "has", "in", "is", "not", "of", "the", "to",
    "was", "will", "with",
];

/// Words that are typical of a program's status messages.
const ANNOUNCING: &[&str] = &[
    "cannot",
    "complete",
    "connecting",
    "demo",
    "done",
    "example",
    "failed",
    "found",
    "hello",
    "initialized",
    "initializing",
    "please",
    "ready",
    "retrying",
    "started",
    "starting",
    "test",
    "unable",
    "waiting",
];

/// Whether `word` is in `list`, in any letter case.
#[inline]
pub fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether `word` joins the parts of a sentence.
pub fn is_joining(word: &str) -> bool {
    is_among(word, JOINING)
}

/// Whether `word` is typical of a program's status messages.
pub fn is_announcing(word: &str) -> bool {
    is_among(word, ANNOUNCING)
}

/// Whether `text` reads as a message to a person.
pub fn is_sentence(text: &str) -> bool {
    let mut words = text.split_ascii_whitespace();
    text.ends_with(['.', '!', '?'])
        || (text.contains(' ') && words.any(|word| is_joining(word) || is_announcing(word)))
}

/// Whether `text` is certainly a program's banner or status message, and not a list of names.
pub fn is_banner(text: &str) -> bool {
    let announces = || text.split(' ').any(is_announcing);
    text.ends_with(['.', '!']) || (is_in_sentence_case(text) && announces())
}

/// Whether only the first word has a capital, as in `Logger online`.
pub fn is_in_sentence_case(text: &str) -> bool {
    let mut initials = text
        .split_ascii_whitespace()
        .filter_map(|word| word.chars().next());
    initials.next().is_some_and(char::is_uppercase) && initials.all(char::is_lowercase)
}

/// Whether `text` has a letter, as every name does.
#[inline]
pub fn has_letter(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_alphabetic())
        || text.contains(|c: char| c.is_alphabetic() || c == DAMAGED)
}

/// Whether over a fifth of `text` is damaged, so that it is probably line noise.
pub fn is_noise(text: &str) -> bool {
    let is_bad = |c: &char| *c == DAMAGED || (c.is_control() && !c.is_ascii_whitespace());
    text.chars().filter(is_bad).count() * 5 > text.chars().count()
}

/// Whether `text` is a date, a time of day, or both.
pub fn is_timestamp(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    match text.split_once([' ', 'T']) {
        Some((date, clock)) if is_date(date) => is_clock(clock),
        _ => is_date(text) || is_clock(text),
    }
}

fn is_date(text: &str) -> bool {
    ['-', '/', '.'].into_iter().any(|mark| {
        let mut parts = text
            .split(mark)
            .map(|part| is_digits(part).then_some(part.len()));
        matches!(
            [parts.next(), parts.next(), parts.next(), parts.next()],
            [Some(Some(4)), Some(Some(1..=2)), Some(Some(1..=2)), None]
                | [
                    Some(Some(1..=2)),
                    Some(Some(1..=2)),
                    Some(Some(2 | 4)),
                    None
                ]
        )
    })
}

/// Whether `text` is hours and minutes, perhaps with seconds, a fraction and a zone.
pub fn is_clock(text: &str) -> bool {
    let text = ["Z", " AM", " PM", " UTC"]
        .into_iter()
        .find_map(|suffix| text.strip_suffix(suffix))
        .unwrap_or(text);
    let Some((hours, rest)) = text.split_once(':') else {
        return false;
    };
    let is_part = |c: char| c.is_ascii_digit() || matches!(c, ':' | '.' | '+' | '-');
    is_digits(hours)
        && hours.len() <= 2
        && rest.starts_with(|c: char| c.is_ascii_digit())
        && rest.chars().all(is_part)
}

/// Whether `word` is what a logger puts before a line: a time, or a count of milliseconds.
#[inline]
pub fn is_stamp(word: &str) -> bool {
    if !matches!(word.as_bytes(), [b'0'..=b'9' | b'[' | b'(', ..]) {
        return false;
    }
    match unbracketed(word) {
        Some(inner) => is_timestamp(inner) || number::whole(inner.trim_ascii()).is_some(),
        None => is_timestamp(word) || (word.len() >= 4 && number::whole(word).is_some()),
    }
}

/// Whether `text` starts with a MAC or IPv6 address, or with the end of one.
pub fn starts_with_address(text: &str) -> bool {
    const LONGEST: usize = 39;
    let is_part = |byte: &u8| *byte == b':' || byte.is_ascii_hexdigit();
    let (word, rest) = text.split_at(text.bytes().take(LONGEST).take_while(is_part).count());
    word.matches(':').count() >= 2 && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '.')
}

/// Returns the text inside the brackets that enclose `text`.
#[inline]
pub fn unbracketed(text: &str) -> Option<&str> {
    match text.as_bytes() {
        [b'(', .., b')'] | [b'[', .., b']'] | [b'<', .., b'>'] => Some(&text[1..text.len() - 1]),
        _ => None,
    }
}
