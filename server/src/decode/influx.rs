//! InfluxDB line protocol: `measurement[,key=value…] field=value[,field=value…] [time]`.

use super::batch::Batch;
use super::marks::{self, BACKSLASH, COMMA, EQUALS, QUOTE, SPACE};
use super::number::{self, is_digits};
use super::tags::Tags;
use super::words::{has_letter, is_stamp};
use super::{Reading, Stamp, units};

/// Stages the fields of `record`, if it is valid. Unless the source is set to this format
/// (`is_fixed`), a line whose first word is a label or a time is left to the pairs parser.
pub fn read(
    record: &str,
    is_fixed: bool,
    tags: &mut Tags,
    scratch: &mut String,
    batch: &mut Batch,
) -> Option<()> {
    let (measurement, mut rest) = name(
        record,
        if is_fixed {
            COMMA | SPACE
        } else {
            COMMA | SPACE | EQUALS
        },
    )?;
    // Home Assistant names a measurement after its unit.
    let is_name =
        || has_letter(measurement) || (rest.starts_with(',') && units::is_known(measurement));
    if !is_fixed && (measurement.ends_with(':') || !is_name() || is_stamp(measurement)) {
        return None;
    }
    tags.clear();
    while let Some(tag) = rest.strip_prefix(',') {
        let (key, after) = name(tag, COMMA | SPACE | EQUALS)?;
        let (value, after) = name(after.strip_prefix('=')?, COMMA | SPACE | EQUALS)?;
        tags.add(record, key, value);
        rest = after;
    }
    rest = marks::skip(rest.strip_prefix(' ')?, SPACE);

    let has_escapes = memchr::memchr(b'\\', record.as_bytes()).is_some();
    for part in std::iter::once(measurement).chain(tags.values(record)) {
        batch.push(if has_escapes {
            unescape(part, scratch)
        } else {
            part
        });
    }
    loop {
        let (key, after) = name(rest, COMMA | SPACE | EQUALS)?;
        let text = after.strip_prefix('=')?;
        let (reading, after) = value(text)?;
        if let Some(reading) = reading {
            let key = if has_escapes {
                unescape(key, scratch)
            } else {
                key
            };
            match text.as_bytes()[0] {
                b't' | b'T' | b'f' | b'F' => batch.booleans(|batch| batch.add(key, reading, "")),
                _ => batch.add(key, reading, ""),
            }
            batch.found_value(text);
        }
        match after.as_bytes().first() {
            None => return Some(()),
            Some(b',') => rest = &after[1..],
            Some(b' ') => {
                let time = marks::skip(after, SPACE);
                batch.stamp("time", Stamp::in_text(time));
                batch.found_stamp(time);
                return is_digits(number::unsigned(time)).then_some(());
            }
            Some(_) => return None,
        }
    }
}

/// Splits `text` before the first unescaped character of `ends`. Returns `None` if nothing comes
/// before it.
#[inline]
fn name(text: &str, ends: u16) -> Option<(&str, &str)> {
    let mut rest = marks::until(text, ends | BACKSLASH).1;
    while let Some(escaped) = rest.strip_prefix('\\') {
        let skipped = usize::from(marks::starts(escaped, ends | BACKSLASH));
        rest = marks::until(&escaped[skipped..], ends | BACKSLASH).1;
    }
    (rest.len() < text.len()).then(|| text.split_at(text.len() - rest.len()))
}

/// Removes escapes. A backslash is literal unless a comma, a space, `=` or a backslash follows.
fn unescape<'a>(text: &str, scratch: &'a mut String) -> &'a str {
    scratch.clear();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| c == '\\' && matches!(next, ',' | ' ' | '=' | '\\'));
        scratch.push(escaped.unwrap_or(c));
    }
    scratch.trim_ascii()
}

/// Returns the field value that `text` starts with (`None` for a string), and the rest.
#[inline]
fn value(text: &str) -> Option<(Option<Reading>, &str)> {
    if let Some((reading, rest)) = number::leading(text) {
        let is_integer = || is_digits(number::unsigned(&text[..text.len() - rest.len()]));
        let typed = rest.strip_prefix(['i', 'u']).filter(|_| is_integer());
        return Some((Some(reading), typed.unwrap_or(rest)));
    }
    if let Some(string) = text.strip_prefix('"') {
        let rest = name(string, QUOTE).map_or(string, |(_, rest)| rest);
        return Some((None, rest.strip_prefix('"')?));
    }
    let (word, rest) = marks::until(text, COMMA | SPACE);
    let value = match word {
        "t" | "T" | "true" | "True" | "TRUE" => 1.0,
        "f" | "F" | "false" | "False" | "FALSE" => 0.0,
        _ => return None,
    };
    Some((Some(Reading::Value(value)), rest))
}
