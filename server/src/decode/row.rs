//! Parses CSV-like rows, whose cells are named by position, and recognises the headers that name
//! them.

use super::batch::Batch;
use super::cells::{Cell, Cells, Delimiter};
use super::headings::{names_time, split_heading};
use super::log::RejectId;
use super::marks::{self, COMMA, Marks, SEMICOLON, SPACE, TAB};
use super::tables::{Candidate, Header, Tables};
use super::value_words::truth;
use super::words::{
    has_letter, is_banner, is_in_sentence_case, is_noise, is_sentence, unbracketed,
};
use super::{Overload, Reading, Stamp, number, units};

/// Reads one source's rows.
#[derive(Debug, Default)]
pub struct Rows {
    cells: Cells,
    /// The source's `columns`.
    columns: Option<Header>,
    /// The prefix for `ch1`, `ch2` and so on.
    port: String,
    /// `ch1`, `ch2` and so on, as far as they have been needed.
    numbered: Vec<String>,
    /// The rejection to retract, if the last row confirmed a header.
    pub confirmed: Option<RejectId>,
}

impl Rows {
    /// Creates a parser that names cells by `columns`, unless that is empty.
    pub fn new(columns: &[String]) -> Self {
        let columns =
            (!columns.is_empty()).then(|| Header::new(columns.iter().map(String::as_str), None));
        Self {
            columns,
            ..Self::default()
        }
    }

    /// Puts `port` before the names of unnamed columns.
    pub fn name_after(&mut self, port: Option<&str>) {
        self.port = port.map(|port| format!("{port}.")).unwrap_or_default();
        self.numbered.clear();
    }

    /// Stages the cells of `line`, if it is a row. With `is_fixed`, any line with a number is one.
    pub fn read(
        &mut self,
        line: &str,
        marks: Marks,
        is_fixed: bool,
        tables: &mut Tables,
        batch: &mut Batch,
    ) -> Option<()> {
        let line = unbracketed(line).map_or(line, str::trim_ascii);
        self.cells
            .cut(line, marks)
            .filter(|()| self.cells.numbers > 0)?;
        let widths = self.cells.widths();
        let delimiter = self.cells.delimiter;
        let fits = |header: &Header| header.fits(&widths, delimiter);
        let mut is_header_next = tables
            .candidate
            .as_ref()
            .is_some_and(|candidate| fits(&candidate.header));

        let mut needs_header = self.cells.texts > 0;
        if self.cells.quantities > 0 {
            if self.cells.quantities == self.cells.list.len() {
                // After a line such as `5V,12V`, only a row of plain numbers shows that it was a
                // header.
                let is_first = !is_header_next && !tables.has_width(self.cells.list.len());
                let first_cell = &line[self.cells.list[0].1.clone()];
                let header = tables
                    .header(&widths)
                    .and_then(|header| header.columns().next());
                let is_header = header.is_some_and(|(name, _)| name == first_cell);
                let is_lone = self.cells.list.len() == 1;
                if is_lone || is_header || (is_first && self.cells.are_nominal(line)) {
                    return None;
                }
                is_header_next &= !tables
                    .candidate
                    .as_ref()
                    .is_some_and(|candidate| candidate.is_nominal);
            }
            needs_header = (needs_header && !self.is_weighing(line, batch))
                || self.cells.may_split_a_number(line);
        }
        if needs_header && !is_fixed {
            if self.is_prose(line) {
                return None;
            }
            is_header_next &= tables
                .candidate
                .as_ref()
                .is_some_and(|candidate| !candidate.is_doubtful);
            if !(is_header_next || self.columns.iter().chain(tables.header(&widths)).any(fits)) {
                return None;
            }
        }
        if let Some(candidate) = tables.candidate.take_if(|_| is_header_next) {
            self.confirmed = candidate.reject_id;
            tables.set_header(candidate.header);
        }

        let header = tables.header(&widths);
        let width = header.map_or(*widths.start(), Header::width);
        self.stage(line, width, header, batch);
        tables.run(width);
        Some(())
    }

    /// Whether the cells are a scale's status and weight: `ST,GS,+  7.480kg`.
    fn is_weighing(&mut self, line: &str, batch: &mut Batch) -> bool {
        let [status @ .., (Cell::Quantity(reading, _), _)] = &mut self.cells.list[..] else {
            return false;
        };
        let mut codes = status.iter().map(|(_, range)| &line[range.clone()]);
        let (Some(state @ ("ST" | "US" | "OL")), mode @ (None | Some("GS" | "NT")), None) =
            (codes.next(), codes.next(), codes.next())
        else {
            return false;
        };
        if let ("OL", Reading::Value(weight)) = (state, *reading) {
            *reading = Reading::Overload(Overload::beyond(weight));
        }
        if mode.is_none() {
            batch.mark_ambiguous();
        }
        true
    }

    /// Stages one number with its `unit`, and names it like a row of one cell.
    pub fn read_lone(&mut self, reading: Reading, unit: &str, tables: &Tables, batch: &mut Batch) {
        self.stage_lone(Cell::Quantity(reading, unit.len()), unit, tables, batch);
    }

    /// Stages the words of a `line` that has no number, and returns their count. Without a header,
    /// the whole line is one word.
    pub fn read_words(
        &mut self,
        line: &str,
        marks: Marks,
        tables: &Tables,
        batch: &mut Batch,
    ) -> usize {
        let header = self.cells.cut(line, marks).and_then(|()| {
            let (widths, delimiter) = (self.cells.widths(), self.cells.delimiter);
            let mut headers = self.columns.iter().chain(tables.header(&widths));
            headers.find(|header| header.width() > 1 && header.fits(&widths, delimiter))
        });
        match header.map(Header::width) {
            Some(width) if self.cells.numbers == 0 => {
                self.stage(line, width, tables.header(&(width..=width)), batch);
                self.cells.texts
            }
            _ => {
                self.stage_lone(Cell::Text, line.trim_matches('"'), tables, batch);
                1
            }
        }
    }

    fn stage_lone(&mut self, cell: Cell, text: &str, tables: &Tables, batch: &mut Batch) {
        self.cells.list.clear();
        self.cells.list.push((cell, 0..text.len()));
        self.stage(text, 1, tables.header(&(1..=1)), batch);
    }

    #[inline]
    fn stage(&mut self, line: &str, width: usize, header: Option<&Header>, batch: &mut Batch) {
        while self.numbered.len() < width {
            self.numbered
                .push(format!("{}ch{}", self.port, self.numbered.len() + 1));
        }
        let header = self.columns.as_ref().or(header);
        if header.is_some_and(Header::is_damaged) {
            batch.expect_damage();
        }
        let is_named_by_topic = width == 1 && batch.has_topic();
        let mut columns = header.map(Header::columns);
        for ((cell, range), numbered) in self.cells.list.iter().zip(&self.numbered) {
            let (name, unit) = match columns.as_mut().and_then(Iterator::next) {
                Some((name, _)) if name.is_empty() || names_time(name) => {
                    if let Cell::Number(reading) | Cell::Quantity(reading, _) = *cell {
                        batch.stamp(name, Stamp::read_as(reading));
                        batch.found_stamp(&line[range.start..]);
                    }
                    continue;
                }
                Some(column) => column,
                None if is_named_by_topic => ("", ""),
                None => (numbered.as_str(), ""),
            };
            if batch.takes_key(name, || &line[range.clone()]) {
                continue;
            }
            match *cell {
                Cell::Number(reading) | Cell::Quantity(reading, 0) => {
                    batch.add(name, reading, unit);
                    batch.found_value(&line[range.start..]);
                }
                Cell::Quantity(reading, length) => {
                    batch.add(name, reading, &line[range.end - length..range.end]);
                }
                Cell::Text => batch.add_word(name, &line[range.clone()]),
                Cell::Empty | Cell::Timestamp => {}
            }
        }
    }

    /// Whether a line of words and numbers is a sentence, or a number with its unit.
    fn is_prose(&self, line: &str) -> bool {
        match &self.cells.list[..] {
            _ if self.cells.delimiter != Delimiter::Spaces => false,
            [(Cell::Number(_), _), (Cell::Text, unit)] if units::is_common(&line[unit.clone()]) => {
                true
            }
            _ => is_sentence(line),
        }
    }

    /// Returns `line` as a header candidate, if it could be a header.
    pub fn candidate(&mut self, line: &str, marks: Marks) -> Option<Candidate> {
        let line = unbracketed(line).map_or(line, str::trim_ascii);
        self.cells.cut(line, marks)?;
        let width = *self.cells.widths().start();
        let cells = &self.cells.list[..width];
        let is_heading = |(cell, range): &(Cell, std::ops::Range<usize>)| {
            let (name, _) = split_heading(&line[range.clone()]);
            let has_value = name.contains(": ") || name.contains('=');
            // A column may be called `ovf`.
            *cell == Cell::Empty
                || (has_letter(name)
                    && !has_value
                    && matches!(
                        cell,
                        Cell::Text
                            | Cell::Quantity(..)
                            | Cell::Number(Reading::Fault | Reading::Overload(_))
                    ))
        };
        let is_spaced = self.cells.delimiter == Delimiter::Spaces;
        if width < 2
            || self.cells.texts + self.cells.quantities == 0
            || (is_spaced && is_banner(line))
            || !cells.iter().all(is_heading)
        {
            return None;
        }
        let header = Header::new(
            cells.iter().map(|(_, range)| &line[range.clone()]),
            Some(self.cells.delimiter),
        );
        if header.is_noise() {
            return None;
        }
        let is_message = is_sentence(line) || is_in_sentence_case(line) || line.contains(": ");
        let is_pair = matches!(cells, [(_, name), (_, value)]
            if is_text_value(&line[name.clone()], &line[value.clone()]));
        let is_doubtful = (is_spaced && is_message)
            || (is_pair && (is_spaced || self.cells.delimiter == Delimiter::Tab));
        Some(Candidate {
            header,
            is_doubtful,
            is_nominal: self.cells.quantities == width,
            reject_id: None,
        })
    }
}

/// Whether `second` is more likely the value of `first` than a second heading: `Mode AUTO`, `PID 0xB123`.
fn is_text_value(first: &str, second: &str) -> bool {
    let digits = second.bytes().filter(u8::is_ascii_digit).count();
    let is_code = digits >= 4 || second.starts_with("0x");
    let is_capitalised =
        first.starts_with(char::is_uppercase) && first.ends_with(char::is_lowercase);
    let is_in_one_case =
        second.chars().all(char::is_uppercase) || second.chars().all(char::is_lowercase);
    is_code
        || truth(second).is_some()
        || (is_capitalised && is_in_one_case && second.len() > 3 && !units::is_known(second))
}

/// Returns `line` as a header if it consists only of labels, as in `set: actual:`.
#[inline]
pub fn labels(line: &str) -> Option<Header> {
    let labels = line
        .trim_end_matches([',', ';', ' ', '\t'])
        .strip_suffix(':')?;
    let names = labels
        .split(':')
        .map(|label| marks::skip(label, COMMA | SEMICOLON | SPACE | TAB).trim_ascii_end());
    let is_name = |name: &str| {
        let (first_word, rest) = marks::until(name, SPACE | TAB | COMMA | SEMICOLON);
        let starts_with_value = number::whole(first_word).is_some()
            || (!rest.is_empty() && first_word.starts_with(|c: char| c.is_ascii_digit()));
        has_letter(name) && !starts_with_value && !name.contains(['"', '{', '=', ',', ';', '\t'])
    };
    (names.clone().all(is_name) && !is_noise(line)).then(|| Header::new(names, None))
}
