//! Finds text records that have their own delimiters and need no line ending: `/*…*/`, `$…;`, a row
//! that ends in `#`, and STX to ETX.

use memchr::memmem;

use super::clean::{STX, is_padding};

const FRAMES: [(&str, &str); 2] = [("/*", "*/"), ("$", ";")];

const ETX: char = '\x03';

/// A part of a line.
#[derive(Clone, Copy, Debug)]
pub enum LinePart<'a> {
    /// A frame. The delimiters of `/*…*/` and `$…;` are included.
    Frame(&'a str),
    /// Text before a frame, such as the tail of one whose start was missed.
    Stray(&'a str),
}

/// Returns the first complete part of `line` and the rest, if the line has frames. With
/// `is_framed`, the line has already had a frame, so all text outside one is stray.
pub fn split(line: &str, is_framed: bool) -> Option<(LinePart<'_>, &str)> {
    let find = |text: &str, mark: &str| memmem::find(text.as_bytes(), mark.as_bytes());
    let line = line.trim_start_matches(is_padding);
    if let Some((record, rest)) =
        ended_by_hash(line).or_else(|| line.strip_prefix(STX)?.split_once(ETX))
    {
        return Some((LinePart::Frame(record), rest));
    }
    if let Some((opening, closing)) = FRAMES
        .into_iter()
        .find(|(opening, _)| line.starts_with(opening))
    {
        let end = opening.len() + find(&line[opening.len()..], closing)? + closing.len();
        let (frame, rest) = line.split_at(end);
        return Some((LinePart::Frame(frame), rest));
    }
    if line.starts_with(STX) {
        return None;
    }
    let start = if is_framed {
        let mut places = memchr::memchr3_iter(b'/', b'$', STX as u8, line.as_bytes());
        places.find(|&at| {
            line[at..].starts_with(STX)
                || FRAMES
                    .iter()
                    .any(|(opening, _)| line[at..].starts_with(opening))
        })?
    } else {
        let after_first_end = |(opening, closing): (&str, &str)| {
            // The missed part may include the first character of the closing delimiter.
            let end = match line.strip_prefix("//*") {
                Some(_) => 1,
                None => find(line, closing)? + closing.len(),
            };
            line[end..].starts_with(opening).then_some(end)
        };
        // Inside a quoted string, the delimiters are only text.
        FRAMES
            .into_iter()
            .filter_map(after_first_end)
            .min()
            .filter(|&end| !line[..end].contains('"'))?
    };
    let (stray, rest) = line.split_at(start);
    Some((LinePart::Stray(stray), rest))
}

/// Splits `line` around the `#` of `0.31,-0.07#`.
fn ended_by_hash(line: &str) -> Option<(&str, &str)> {
    let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b',' | b'.' | b'-' | b'e' | b'E');
    let (row, rest) = line.split_at(line.bytes().take_while(is_part).count());
    let rest = rest.strip_prefix('#')?;
    (row.contains(',') && row.ends_with(|c: char| c.is_ascii_digit())).then_some((row, rest))
}

/// Whether `record` starts or ends with a frame's delimiter.
pub fn looks_like(record: &str) -> bool {
    record.starts_with("/*") || record.ends_with("*/") || record.starts_with('$')
}

/// Returns the row inside `record`, if that is one whole frame.
pub fn inside(record: &str) -> Option<&str> {
    FRAMES.into_iter().find_map(|(opening, closing)| {
        let row = record.strip_prefix(opening)?.strip_suffix(closing)?;
        (!row.contains(opening)).then_some(row)
    })
}
