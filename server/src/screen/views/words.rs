//! Text helpers for the views: transliteration to the screen's font, word wrap, and short numbers.

use blockgauge_gauges::font;
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::readout::{Digits, Format, LEAST_WIDTH};

use crate::base::number::rounded;

/// Converts `text` to the font's characters. Others are transliterated, and control characters become spaces.
pub(super) fn printable(text: &str) -> String {
    transliterate(text, |character| font::code(character).is_some())
}

/// Like [`printable`], for frames that have only ASCII, such as a game's.
pub(super) fn ascii(text: &str) -> String {
    transliterate(text, |character| matches!(character, ' '..='~'))
}

fn transliterate(text: &str, is_in_font: impl Fn(char) -> bool) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.trim_ascii_end().to_owned();
    }
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        let character = match character {
            '\u{3bc}' => 'µ',
            '\u{2126}' => 'Ω',
            '℃' | '℉' => {
                result.push_str(if is_in_font('°') { "°" } else { "" });
                if character == '℃' { 'C' } else { 'F' }
            }
            _ if character.is_control() => ' ',
            _ => character,
        };
        if is_in_font(character) {
            result.push(character);
        } else {
            let letters = deunicode::deunicode_char(character).unwrap_or("?");
            result.extend(letters.chars().filter(|letter| matches!(letter, ' '..='~')));
        }
    }
    result.truncate(result.trim_end().len());
    result
}

/// Wraps `text` into lines of at most `cells`, between words where possible.
pub(crate) fn wrap(text: &str, cells: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line) + width(word) < cells => *line += &format!(" {word}"),
            _ => lines.extend(
                word.chars()
                    .collect::<Vec<_>>()
                    .chunks(cells)
                    .map(String::from_iter),
            ),
        }
    }
    lines
}

/// Formats a number that has no channel's format to follow, to at most `digits` significant digits or its whole
/// part.
pub(super) fn number(value: f64, digits: usize) -> Digits {
    const CELLS: usize = LEAST_WIDTH + 1;
    let mut ever_shorter = (1..=digits).rev().map(|digits| rounded(value, digits));
    ever_shorter
        .find(|text| text.len() <= CELLS)
        .and_then(|text| text.parse().ok())
        .unwrap_or_else(|| Format::Fixed(0).write(value, CELLS))
}

/// Formats `count` and `noun`, in the plural unless the count is one.
pub(super) fn counted(count: u64, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", number(count as f64, 1))
}
