//! Teleplot: `[>]name[,widget][:ms]:value[;ms:value…][§unit][|flags]`.

use super::batch::Batch;
use super::marks::{self, BAR, COLON, COMMA, DAMAGE, Marks, SECTION, SPACE};
use super::words::{DAMAGED, has_letter};
use super::{Stamp, number};

/// Stages the points of `record`, if it is valid. Unless the source is set to this format
/// (`is_fixed`), a plain `name:value` is left to the other formats.
#[inline]
pub fn read(record: &str, marks: Marks, is_fixed: bool, batch: &mut Batch) -> Option<()> {
    let (has_arrow, record) = match record.strip_prefix('>') {
        Some(rest) => (true, rest),
        None => (false, record),
    };
    if record.starts_with("3D|") {
        return Some(());
    }
    let (head, rest) = marks::until(record, COLON | BAR);
    let points = rest.strip_prefix(':')?;
    if has_arrow
        && head
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        // A log line, perhaps with its time.
        return Some(());
    }
    let is_sure = has_arrow || is_fixed;
    let is_marked = marks.any(BAR) || (marks.any(SECTION) && points.contains('§'));
    if !(is_sure || is_marked || has_times(head, points)) {
        return None;
    }
    let (points, flags) = if marks.any(BAR) {
        marks::until(points, BAR)
    } else {
        (points, "")
    };
    if !flags.is_empty() && !has_plain_points(&flags[1..])? {
        return Some(());
    }
    let (points, unit) = if marks.any(SECTION | DAMAGE) {
        split_unit(points)?
    } else {
        (points, "")
    };
    let name = if marks.any(COMMA) {
        marks::until(head, COMMA).0
    } else {
        head
    }
    .trim_ascii();
    if name.is_empty() {
        return None;
    }

    let mut rest = marks::skip(points, SPACE);
    let mut is_first = true;
    loop {
        let (mut reading, mut after) = number::leading(rest)?;
        let mut text = rest;
        match after.strip_prefix(':') {
            Some(_) if reading.is_fault() => return None,
            Some(value) => {
                batch.stamp("time", Stamp::read_as(reading));
                batch.found_stamp(rest);
                ((reading, after), text) = (number::leading(value)?, value);
            }
            None if is_first => {}
            None => return None,
        }
        batch.add(name, reading, unit);
        // Without those signs, the digits decide whether this is a time of day, so no template is
        // safe.
        if is_sure || is_marked {
            batch.found_value(text);
        }
        batch.end_record();
        is_first = false;
        rest = match marks::skip(after, SPACE) {
            "" | ";" => return Some(()),
            more => more.strip_prefix(';')?,
        };
    }
}

/// Whether `record` has a `;` between its first colon and its first bar.
pub fn has_several_points(record: &str) -> bool {
    let points = marks::until(marks::until(record, BAR).0, COLON).1;
    points.contains(';')
}

/// Returns whether `flags` describe an ordinary time series, or `None` if they are not Teleplot's.
fn has_plain_points(flags: &str) -> Option<bool> {
    flags
        .split(',')
        .try_fold(true, |is_plain, flag| match flag {
            "t" | "xy" => Some(false),
            // Older clients end each line with `|g`.
            "" | "np" | "clr" | "g" => Some(is_plain),
            _ => None,
        })
}

/// Splits `text` into the points and the unit. Returns `None` if a point is damaged.
fn split_unit(text: &str) -> Option<(&str, &str)> {
    let Some(at) = text.bytes().position(|byte| !byte.is_ascii()) else {
        return Some((text, ""));
    };
    let (points, rest) = text.split_at(at);
    let mut unit = rest.chars();
    let sign = unit.next()?;
    let unit = unit.as_str();
    let is_sign = sign == '§'
        || (sign == DAMAGED && !unit.starts_with(|c: char| c.is_ascii_digit() || c == '.'));
    (is_sign && !unit.contains(':')).then_some((points, unit.trim_ascii()))
}

/// Whether a record without `>`, `|` or `§` is `name:time:value`, and not a sentence that ends in a
/// time of day.
fn has_times(head: &str, points: &str) -> bool {
    let (time, rest) = marks::until(points, COLON | SPACE | COMMA);
    let Some(value) = rest.strip_prefix(':') else {
        return false;
    };
    let seconds = value.split_once('.').map_or(value, |(seconds, _)| seconds);
    let could_be_clock = time.len() <= 2 && seconds.len() <= 2;
    let introduces_clock = || {
        head.ends_with(|c: char| c.is_ascii_digit())
            || time.starts_with('0') && time.len() == 2
            || head
                .as_bytes()
                .last_chunk::<4>()
                .is_some_and(|end| end.eq_ignore_ascii_case(b"time"))
    };
    has_letter(head) && !(could_be_clock && introduces_clock())
}
