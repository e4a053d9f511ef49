//! Parses text that was written for people to read: labels and values, with or without units.
//!
//! There is no specification, so most of the code is heuristics that keep log messages from
//! becoming channels.

mod label;
mod labelled;
mod leads;
mod list;
mod trailer;
mod value;

pub use labelled::{read as read_labelled, read_any as read_labelled_words};
pub use leads::Leads;
pub use list::read_named as read_lists;

use super::batch::Batch;
use super::marks::{self, COMMA, Marks, SEMICOLON, SPACE, TAB};
use super::words::{DAMAGED, is_among, is_announcing, is_joining, is_sentence};
use super::{Reading, Stamp, TimeUnit, number, units};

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
        // `Step 1 of 3` is a sentence, while `in 5 out 3` is not.
        let joins =
            rest.len() < record.len() && (name == "of" || (is_capitalised && is_joining(name)));
        if !is_name(name) || joins || is_sentence(name) || value.ends_with('.') {
            return None;
        }
        may_be_header &= value.eq_ignore_ascii_case("ovf");
        if label::is_measured(name) && !batch.takes_key(name, || value.trim_ascii()) {
            batch.add(name, reading, "");
        } else {
            batch.stamp(name, Stamp::read_as(reading));
        }
        rest = marks::skip(after, separators | SPACE);
    }
    (!batch.is_empty() && !may_be_header).then_some(())
}

#[inline]
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | ')' | ']' | '%'))
        && !name.contains([':', '=', '"', '{', '|', ',', ';'])
        && number::whole(name).is_none()
}

/// Stages a line made wholly of names, numbers and known units: `VOC 48 ppb, CO2 655 ppm`. A name is one
/// word, or up to three if the line `has_prefix` of a log.
pub fn read_with_units(record: &str, has_prefix: bool, batch: &mut Batch) -> Option<()> {
    let mut rest = record;
    while !rest.is_empty() {
        let (name, after) = split_name(rest, if has_prefix { 3 } else { 1 });
        let text = marks::skip(after, SPACE | TAB);
        let (reading, after) = number::leading_signed(text)?;
        let (unit, next) = units::split(marks::skip(after, SPACE));
        units::known_after(text, after.len(), next.len())?;
        if !is_name(name) || is_message(name, unit) {
            return None;
        }
        if label::is_measured(name) {
            batch.add(name, reading, unit);
        } else {
            batch.stamp(name, Stamp::read_as(reading));
        }
        rest = marks::skip(next, SPACE | label::SEPARATOR);
    }
    (!batch.is_empty()).then_some(())
}

/// Splits `text` after its first word, or after up to `most_words` that start with a letter.
fn split_name(text: &str, most_words: usize) -> (&str, &str) {
    let mut rest = marks::until(text, SPACE | TAB).1;
    for _ in 1..most_words {
        match rest.strip_prefix(' ') {
            Some(next)
                if next.starts_with(char::is_alphabetic)
                    && number::whole(marks::until(next, SPACE | TAB).0).is_none() =>
            {
                rest = marks::until(next, SPACE | TAB).1;
            }
            _ => break,
        }
    }
    text.split_at(text.len() - rest.len())
}

/// Whether `name`, a number and `unit` are a message. In several words, a verb usually comes first as
/// an order or last as a report: `Set speed 100 rpm`, `Motor reached 100 rpm`.
fn is_message(name: &str, unit: &str) -> bool {
    const ORDERS: &[&str] = &[
        "got", "received", "sent", "set", "setting", "use", "using", "wrote",
    ];
    const LINKS: &[&str] = &[
        "above", "below", "beyond", "exceeds", "over", "past", "than", "under", "until", "within",
    ];
    let Some(((first, _), (_, last))) = name.split_once(' ').zip(name.rsplit_once(' ')) else {
        return is_verb(name, unit);
    };
    is_among(first, ORDERS)
        || is_among(last, LINKS)
        || is_inflected(last)
        || (name.split(' ')).any(|word| is_verb(word, unit) || word.ends_with(['.', '!', '?']))
}

/// Whether `word` ends like a form of a verb, and is not a quantity that does.
fn is_inflected(word: &str) -> bool {
    const NOUNS: &[&str] = &[
        "heading", "bearing", "speed", "feed", "bed", "led", "red", "infrared",
    ];
    (word.ends_with("ing") || word.ends_with("ed")) && !is_among(word, NOUNS)
}

/// Whether `word`, a number and `unit` are a message, such as `Sleeping 10 s` or `Place 100 g`.
fn is_verb(word: &str, unit: &str) -> bool {
    const VERBS: &[&str] = &[
        "add", "apply", "delay", "every", "move", "place", "put", "retry", "sleep", "timeout",
        "took", "wait",
    ];
    let is_about_work = unit == "%" || TimeUnit::named(unit).is_some();
    is_among(word, VERBS)
        || is_joining(word)
        || is_announcing(word)
        || (is_inflected(word) && is_about_work)
}

/// Returns the number and its unit, if `record` is nothing else.
pub fn lone(record: &str) -> Option<(Reading, &str)> {
    let (reading, rest) = number::leading_signed(record)?;
    let (unit, "") = units::split(marks::skip(rest, SPACE | TAB)) else {
        return None;
    };
    let is_unit = if unit.len() == rest.len() {
        units::is_touching_unit(&record[..record.len() - rest.len()], unit)
    } else {
        units::is_unit(unit)
    };
    // Without a label, several damaged characters suggest noise that happens to start with a digit.
    let is_noise = unit.matches(DAMAGED).count() > 1;
    // `Infinity` and `NaN` also begin sentences.
    let is_sure = !reading.is_fault() || units::is_common(unit);
    let is_whole = rest.is_empty() || (is_unit && is_sure && !is_noise && !unit.ends_with('.'));
    (is_whole && !units::is_list_item(&record[..record.len() - rest.len()], unit))
        .then_some((reading, unit))
}
