//! Writes text into a frame, one character a cell, and measures, clips and formats it without an allocator.

use core::fmt::{Arguments, Write};
use core::time::Duration;

use heapless::String;

use crate::font::{self, ELLIPSIS};
use crate::frame::{COLUMNS, Frame};

/// A fixed-capacity string that holds a row of text, with room for multi-byte characters.
pub type Line = String<128>;

/// Writes `text` from `column` on, cut off at the screen's edge, and returns the column after it.
///
/// A character that the scene's character set lacks becomes `?`.
pub fn write(frame: &mut Frame, column: usize, row: usize, text: &str, color: u8) -> usize {
    let mut next = column;
    for character in text.chars().take(COLUMNS.saturating_sub(column)) {
        let is_installed = |&code: &u8| font::character(&frame.charset, code).is_some();
        let code = match character {
            ' '..='~' => Some(character as u8),
            _ => font::code(character).filter(is_installed),
        };
        frame.put(next, row, code.unwrap_or(b'?'), color);
        next += 1;
    }
    next
}

/// Writes `text` so that it ends just before the column `end`, and returns its first column.
pub fn write_right(frame: &mut Frame, end: usize, row: usize, text: &str, color: u8) -> usize {
    let column = end.saturating_sub(width(text));
    write(frame, column, row, text, color);
    column
}

/// Writes `text` in the middle of `row`.
pub fn write_centered(frame: &mut Frame, row: usize, text: &str, color: u8) {
    write(
        frame,
        COLUMNS.saturating_sub(width(text)) / 2,
        row,
        text,
        color,
    );
}

/// Returns the cells that `text` takes.
#[inline(never)] // Its copies would take a kilobyte of flash.
pub fn width(text: &str) -> usize {
    // `chars().count()` is optimised for long texts, and these are short.
    let starts_character = |byte: &u8| byte & 0xc0 != 0x80;
    text.bytes().filter(starts_character).count()
}

/// Returns the longest prefix of `text` that fits in `cells`.
pub(crate) fn head(text: &str, cells: usize) -> &str {
    if text.len() <= cells {
        return text;
    }
    let end = text.char_indices().nth(cells);
    end.map_or(text, |(end, _)| &text[..end])
}

/// Shortens `text` to at most `cells`, ending it in `…` if it was longer.
pub fn clip(text: &str, cells: usize) -> Line {
    if text.len() <= cells || width(text) <= cells {
        return text.try_into().unwrap_or_else(|_| collect(text.chars()));
    }
    let kept = text.chars().take(cells.saturating_sub(1));
    collect(kept.chain([ELLIPSIS]).take(cells))
}

/// Formats a duration briefly, as whole seconds, minutes, hours or days, such as `45s` or `12m`.
pub fn age(time: Duration) -> String<16> {
    let (count, unit) = match time.as_secs() {
        seconds @ ..100 => (seconds, 's'),
        seconds @ ..6000 => (seconds / 60, 'm'),
        seconds @ ..172_800 => (seconds / 3600, 'h'),
        seconds => (seconds / 86_400, 'd'),
    };
    format(format_args!("{count}{unit}"))
}

/// Formats into a fixed-capacity string. What does not fit is dropped.
pub(crate) fn format<const N: usize>(arguments: Arguments) -> String<N> {
    let mut text = String::new();
    let _ = text.write_fmt(arguments);
    text
}

/// Collects characters into a [`Line`]. Those that do not fit are dropped.
pub(crate) fn collect(mut characters: impl Iterator<Item = char>) -> Line {
    let mut line = Line::new();
    let _ = characters.try_for_each(|character| line.push(character));
    line
}

/// Returns the capital of `letter`, if the font has it. Unicode's own tables would take 12 kB of flash.
pub(crate) fn capital(letter: char) -> char {
    match letter {
        'a'..='z' | 'à'..='þ' => Some(char::from(letter as u8 - 0x20)),
        _ => None,
    }
    .filter(|&capital| font::code(capital).is_some())
    .unwrap_or(letter)
}

/// Whether `text` matches the glob `pattern`, in which `*` stands for any characters and `?` for one.
pub fn matches(mut pattern: impl Iterator<Item = char> + Clone, text: &str) -> bool {
    let (mut text, mut last_star) = (text.chars(), None);
    loop {
        let wanted = pattern.next();
        if wanted == Some('*') {
            last_star = Some((pattern.clone(), text.clone()));
            continue;
        }
        match (wanted, text.next(), &mut last_star) {
            (_, None, _) => return wanted.is_none(),
            (Some(wanted), Some(found), _) if wanted == '?' || wanted == found => {}
            (.., None) => return false,
            (.., Some((after_star, from))) => {
                from.next();
                (pattern, text) = (after_star.clone(), from.clone());
            }
        }
    }
}
