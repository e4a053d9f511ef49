//! Splits a line into CSV cells, detecting its delimiter, and classifies each cell.

use std::ops::Range;

use super::marks::{self, COMMA, Marks, QUOTE, SEMICOLON, SPACE, TAB};
use super::tags::range_in;
use super::words::is_timestamp;
use super::{Reading, number, units};

/// The separator between cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u16)]
pub enum Delimiter {
    Semicolon = SEMICOLON,
    Tab = TAB,
    Comma = COMMA,
    #[default]
    Spaces = SPACE,
}

impl Delimiter {
    fn of(line: &str, marks: Marks) -> Self {
        let occurs = |kind: u16| {
            let mut unquoted = line.split('"').step_by(2);
            marks.any(kind) && (!marks.any(QUOTE) || unquoted.any(|part| Marks::of(part).any(kind)))
        };
        [Self::Semicolon, Self::Tab, Self::Comma]
            .into_iter()
            .find(|&one| occurs(one as u16))
            .unwrap_or(Self::Spaces)
    }
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    /// A number or a fault word.
    Number(Reading),
    /// A number, and the length of the unit that ends the cell.
    Quantity(Reading, usize),
    Timestamp,
    Text,
}

/// The cells of the last line.
#[derive(Debug, Default)]
pub struct Cells {
    pub delimiter: Delimiter,
    /// The cells, each with its range in the line, excluding any quotes.
    pub list: Vec<(Cell, Range<usize>)>,
    /// How many are numbers.
    pub numbers: usize,
    /// How many are text.
    pub texts: usize,
    /// How many of the numbers have a unit.
    pub quantities: usize,
    /// Whether the line has a number in a bench meter's notation, once that has been looked for.
    is_from_meter: Option<bool>,
}

impl Cells {
    /// Splits `line`, whose marks are given. Returns `None` if its quoting is broken.
    pub fn cut(&mut self, line: &str, marks: Marks) -> Option<()> {
        self.delimiter = Delimiter::of(line, marks);
        self.list.clear();
        (self.numbers, self.texts, self.quantities) = (0, 0, 0);
        self.is_from_meter = None;
        let delimiter = self.delimiter as u16;
        let mut rest = line;
        loop {
            let start = marks::skip(rest, SPACE);
            let (cell, text, after) = match self.number(start) {
                Some((reading, after)) if self.is_cell_end(after) => (
                    Cell::Number(reading),
                    &start[..start.len() - after.len()],
                    after,
                ),
                _ => {
                    let other = self.other(line, start)?;
                    self.texts += usize::from(matches!(other.0, Cell::Text));
                    self.quantities += usize::from(matches!(other.0, Cell::Quantity(..)));
                    other
                }
            };
            self.numbers += usize::from(matches!(cell, Cell::Number(_) | Cell::Quantity(..)));
            self.list.push((cell, range_in(line, text)));
            rest = marks::until(after, delimiter).1;
            if rest.is_empty() {
                return Some(());
            }
            rest = &rest[1..];
        }
    }

    /// Returns the range of widths that the line may have, since empty cells at its end may or may
    /// not count.
    pub fn widths(&self) -> std::ops::RangeInclusive<usize> {
        let filled = self.list.iter().rposition(|(cell, _)| *cell != Cell::Empty);
        filled.map_or(0, |last| last + 1)..=self.list.len()
    }

    /// Whether two cells of `line` could as well be one number with its unit, as `2,45 bar` can.
    pub fn may_split_a_number(&self, line: &str) -> bool {
        matches!(self.delimiter, Delimiter::Comma | Delimiter::Spaces)
            && self.list.windows(2).any(|pair| match pair {
                [(Cell::Number(_), left), (Cell::Quantity(..), right)] => {
                    left.end + 1 == right.start
                        && number::may_be_one(&line[left.clone()], &line[right.clone()])
                }
                _ => false,
            })
    }

    /// Whether the cells of `line` look like the names of supply rails or ranges, such as
    /// `3.3V,5V,12V`.
    pub fn are_nominal(&self, line: &str) -> bool {
        let mut units = self.list.iter().map(|(cell, range)| match *cell {
            Cell::Quantity(_, length) => &line[range.end - length..range.end],
            _ => "",
        });
        let first = units.next().unwrap_or_default();
        let is_whole = |(_, range): &(Cell, Range<usize>)| !line[range.clone()].contains('.');
        units.all(|unit| unit == first) && !line.contains(' ') && self.list.iter().any(is_whole)
    }

    #[inline]
    fn number<'a>(&self, text: &'a str) -> Option<(Reading, &'a str)> {
        match self.delimiter {
            Delimiter::Semicolon | Delimiter::Tab => number::leading_with_comma(text),
            Delimiter::Comma | Delimiter::Spaces => number::leading(text),
        }
    }

    /// Whether only padding stands between the start of `text` and the next cell.
    #[inline]
    fn is_cell_end(&self, text: &str) -> bool {
        let ends = |text: &str| text.is_empty() || marks::starts(text, self.delimiter as u16);
        // Arduino sketches print a comma and a tab to line their columns up.
        ends(text)
            || ends(marks::skip(text, SPACE))
            || (self.delimiter == Delimiter::Tab && text.strip_prefix(',').is_some_and(ends))
    }

    /// Reads the cell at the start of `text`, which is not a bare number. Returns its kind, its
    /// text and the rest.
    fn other<'a>(&mut self, line: &str, text: &'a str) -> Option<(Cell, &'a str, &'a str)> {
        let (content, rest) = match text.strip_prefix('"') {
            Some(quoted) => split_quoted(quoted).filter(|(_, rest)| self.is_cell_end(rest))?,
            None => self.split_plain(text),
        };
        let content = content.trim_ascii();
        let cell = match self.number(content) {
            Some((reading, "")) => Cell::Number(reading),
            _ if content.is_empty() => Cell::Empty,
            _ if is_timestamp(content) => Cell::Timestamp,
            number => {
                let number = number.or_else(|| number::leading_with_sign_apart(content));
                number
                    .and_then(|(reading, rest)| self.quantity(line, content, reading, rest))
                    .unwrap_or(Cell::Text)
            }
        };
        Some((cell, content, rest))
    }

    /// Classifies a cell of `line` whose `content` is a number and then `rest`.
    fn quantity(
        &mut self,
        line: &str,
        content: &str,
        reading: Reading,
        rest: &str,
    ) -> Option<Cell> {
        let number = &content[..content.len() - rest.len()];
        if rest.is_empty() {
            return (!units::is_list_item(number, "")).then_some(Cell::Number(reading));
        }
        // Elsewhere, `+5VSB` or `12VOUT` is more likely a heading.
        let unit = units::known_after(content, rest.len(), 0).or_else(|| {
            let word = units::meter_word(number, rest)?;
            (*self.is_from_meter.get_or_insert_with(|| has_exponent(line))).then_some(word)
        })?;
        Some(Cell::Quantity(reading, unit.len()))
    }

    fn split_plain<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let (content, rest) = marks::until(text, self.delimiter as u16);
        match self.delimiter {
            // The unit in `Temp (°C)` is part of its cell.
            Delimiter::Spaces if rest.starts_with(" (") || rest.starts_with(" [") => {
                text.split_at(text.len() - marks::until(&rest[1..], SPACE).1.len())
            }
            Delimiter::Tab => (content.strip_suffix(',').unwrap_or(content), rest),
            _ => (content, rest),
        }
    }
}

/// Whether `line` has a number such as `4.5E+00`, as SCPI meters write them.
fn has_exponent(line: &str) -> bool {
    (line.as_bytes().windows(4))
        .any(|it| matches!(it, [b'0'..=b'9', b'E' | b'e', b'+' | b'-', b'0'..=b'9']))
}

/// Splits `text` around its closing quote. A doubled quote is an escaped one.
fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let mut rest = text;
    loop {
        rest = rest.split_once('"')?.1;
        match rest.strip_prefix('"') {
            Some(more) => rest = more,
            None => return Some((&text[..text.len() - rest.len() - 1], rest)),
        }
    }
}
