//! Parses several numbers under one label. They are named by index, like the items of a JSON array.

use crate::decode::batch::Batch;
use crate::decode::headings::split_heading;
use crate::decode::marks::{self, BAR, COMMA, SEMICOLON, SPACE, TAB};
use crate::decode::words::is_sentence;
use crate::decode::{Reading, number, units};

const GAP: u16 = COMMA | SPACE | TAB;

/// A list of numbers, with the same kind of separator throughout.
pub struct List<'a> {
    numbers: &'a str,
    count: usize,
    /// The unit; empty for none.
    unit: &'a str,
    /// What follows the list and its unit.
    pub rest: &'a str,
}

impl<'a> List<'a> {
    /// Reads the two or more numbers that `text` starts with. Unless `is_sure`, it rejects what
    /// could be a byte dump, or one number with a decimal comma or thousands separators.
    pub fn bare(text: &'a str, is_sure: bool) -> Option<Self> {
        let mut list = Self::leading(text).filter(|list| list.count > 1)?;
        let mut items = list.items().map(|(text, _)| text);
        let (first, second) = (items.next()?, items.next()?);
        let gap = &text[first.len()..text.len() - marks::skip(&text[first.len()..], GAP).len()];
        let has_three_digits =
            |(text, _): (&str, Reading)| text.bytes().take_while(u8::is_ascii_digit).count() == 3;
        let is_thousands = number::is_digits(number::unsigned(first))
            && list.items().skip(1).all(has_three_digits);
        let is_doubtful = match gap {
            "," if list.count == 2 => number::may_be_one(first, second),
            "," => is_thousands,
            " " => is_thousands || !list.numbers.contains(['.', '-']),
            _ => false,
        };
        drop(items);
        list.take_unit();
        (is_sure || !is_doubtful).then_some(list)
    }

    /// Reads the numbers in the brackets that `text` starts with.
    pub fn bracketed(text: &'a str) -> Option<Self> {
        let closing = match text.as_bytes().first()? {
            b'[' => ']',
            b'(' => ')',
            _ => return None,
        };
        let mut list = Self::leading(marks::skip(&text[1..], SPACE))?;
        list.rest = marks::skip(list.rest, SPACE).strip_prefix(closing)?;
        list.take_unit();
        Some(list)
    }

    /// Whether it has more than one number.
    pub fn is_several(&self) -> bool {
        self.count > 1
    }

    fn leading(text: &'a str) -> Option<Self> {
        let mut rest = item(text)?.1;
        let (mut count, has_commas) = (1, marks::skip(rest, SPACE).starts_with(','));
        loop {
            let next = marks::skip(rest, GAP);
            let commas = rest[..rest.len() - next.len()].matches(',').count();
            match item(next).filter(|_| next.len() < rest.len()) {
                Some((_, after)) if commas == usize::from(has_commas) => rest = after,
                // `1,5 2,5` has decimal commas.
                Some(_) => return None,
                None => break,
            }
            count += 1;
        }
        Some(Self {
            numbers: &text[..text.len() - rest.len()],
            count,
            unit: "",
            rest,
        })
    }

    fn take_unit(&mut self) {
        let (word, after) = units::split(marks::skip(self.rest, SPACE));
        if units::is_known(word) && super::label::after_sign(after).is_none() {
            (self.unit, self.rest) = (word, after);
        }
    }

    fn items(&self) -> impl Iterator<Item = (&'a str, Reading)> + use<'a> {
        let words = self.numbers.split([',', ' ', '\t']);
        words.filter_map(|word| Some((word, number::whole(word)?)))
    }

    /// Stages each number under `label`, and gives it `unit` if the list has none.
    pub fn stage(&self, label: &str, unit: &str, batch: &mut Batch) {
        let unit = if self.unit.is_empty() {
            unit
        } else {
            self.unit
        };
        let top = batch.path_length();
        batch.push(label);
        let path_length = batch.path_length();
        for (index, (_, reading)) in self.items().enumerate() {
            if self.is_several() {
                batch.push_index(index);
            }
            batch.add("", reading, unit);
            batch.truncate_path(path_length);
        }
        batch.truncate_path(top);
    }
}

/// Reads the number that `text` starts with, if it is a token of its own and not a label.
fn item(text: &str) -> Option<(Reading, &str)> {
    number::leading(text).filter(|(_, rest)| {
        let ends = rest.is_empty()
            || marks::starts(rest, GAP | SEMICOLON | BAR)
            || rest.starts_with([']', ')']);
        ends && super::label::after_sign(rest).is_none()
    })
}

/// Stages a line of names and lists in square brackets: `Acc (mg) [ 1, 2, 3 ], Tmp [ 25.1 ]`.
pub fn read_named(record: &str, batch: &mut Batch) -> Option<()> {
    let (mut rest, mut has_several) = (record, false);
    while !rest.is_empty() {
        let (words, after) = rest.split_at(rest.find('[')?);
        let heading = words.rsplit(". ").next()?.trim_ascii();
        let (name, unit) = split_heading(heading);
        if !name.starts_with(char::is_alphabetic)
            || name.contains([':', '=', ',', '"', '{'])
            || is_sentence(name)
        {
            return None;
        }
        let list = List::bracketed(after)?;
        list.stage(name, unit, batch);
        has_several |= list.is_several();
        rest = marks::skip(list.rest, GAP | SEMICOLON | BAR);
    }
    has_several.then_some(())
}
