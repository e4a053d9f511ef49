//! What people print for themselves to read: labels and values, with or without units.

mod label;
mod labelled;
mod value;

pub use labelled::read as read_labelled;

use super::batch::Batch;
use super::marks::{self, COMMA, Marks, SEMICOLON, SPACE, TAB};
use super::words::{DAMAGED, is_joining, is_sentence};
use super::{Reading, Stamp, number, units};

/// Stages names and numbers that alternate strictly, as in `sine 0.5 cosine -0.87`.
pub fn read_alternating(record: &str, marks: Marks, batch: &mut Batch) -> Option<()> {
    // Between tabs, a name may have spaces.
    let by_tabs = marks.any(TAB) && alternate(record, TAB, batch).is_some();
    if !by_tabs {
        batch.clear();
        alternate(record, SPACE | TAB | COMMA | SEMICOLON, batch)?;
    }
    Some(())
}

fn alternate(record: &str, separators: u16, batch: &mut Batch) -> Option<()> {
    let is_capitalised = record.starts_with(char::is_uppercase);
    let mut rest = record;
    // In `count,ovf` the fault word is more likely the name of a column.
    let mut may_be_header = true;
    while !rest.is_empty() {
        let (name, after) = marks::until(rest, separators);
        let (value, after) = marks::until(marks::skip(after, separators), separators);
        let reading = number::whole(value.trim_ascii())?;
        let name = name.trim_ascii();
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']' | '%'))
            && !name.contains([':', '=', '"', '{', '|', ',', ';'])
            && number::whole(name).is_none();
        // `Step 1 of 3` is a sentence, while `in 5 out 3` is not.
        let joins =
            rest.len() < record.len() && (name == "of" || (is_capitalised && is_joining(name)));
        if !is_name || joins || is_sentence(name) || value.ends_with('.') {
            return None;
        }
        may_be_header &= value.eq_ignore_ascii_case("ovf");
        if label::is_measured(name) {
            batch.add(name, reading, "");
        } else {
            batch.stamp(name, Stamp::read_as(reading));
        }
        rest = marks::skip(after, separators | SPACE);
    }
    (!batch.is_empty() && !may_be_header).then_some(())
}

/// The one number, and its unit if any, that are all of `record`.
pub fn lone(record: &str) -> Option<(Reading, &str)> {
    let (reading, rest) = number::leading(record)?;
    let (unit, "") = units::split(marks::skip(rest, SPACE | TAB)) else {
        return None;
    };
    let is_unit = if unit.len() == rest.len() {
        units::is_touching_unit(&record[..record.len() - rest.len()], unit)
    } else {
        units::is_unit(unit)
    };
    // With no label to vouch for it, much damage means noise that happens to start with a digit.
    let is_noise = unit.matches(DAMAGED).count() > 1;
    // `Infinity` and `NaN` also begin sentences.
    let is_sure = reading != Reading::Fault || units::is_common(unit);
    (rest.is_empty() || (is_unit && is_sure && !is_noise && !unit.ends_with('.')))
        .then_some((reading, unit))
}
