//! Rows: cells that are named by their place, and the headers that name them.

use super::batch::Batch;
use super::cells::{Cell, Cells, Delimiter};
use super::headings::{names_time, split_heading};
use super::log::Ticket;
use super::marks::{self, COMMA, Marks, SEMICOLON, SPACE, TAB};
use super::tables::{Candidate, Header, Tables};
use super::words::{
    has_letter, is_banner, is_in_sentence_case, is_noise, is_sentence, unbracketed,
};
use super::{Reading, Stamp, number, units};

/// Reads one source's rows.
#[derive(Debug, Default)]
pub struct Rows {
    cells: Cells,
    /// The source's `columns`.
    columns: Option<Header>,
    /// What stands before `ch1`.
    port: String,
    /// `ch1`, `ch2` and so on, as far as they have been needed.
    numbered: Vec<String>,
    /// The rejection of the line that the last row proved to be a header.
    pub confirmed: Option<Ticket>,
}

impl Rows {
    /// Cells will be named by `columns`, if there are any.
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
        let fits = |header: &Header| {
            widths.contains(&header.width()) && header.delimiter.is_none_or(|own| own == delimiter)
        };
        let mut is_header_next = tables
            .candidate
            .as_ref()
            .is_some_and(|candidate| fits(&candidate.header));

        if self.cells.texts > 0 && !is_fixed {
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
            self.confirmed = candidate.ticket;
            tables.set_header(candidate.header);
        }

        let header = tables.header(&widths);
        let width = header.map_or(*widths.start(), Header::width);
        self.stage(width, header, "", batch);
        tables.run(width);
        Some(())
    }

    /// Stages one number with its `unit`, named as a row of one cell is.
    pub fn read_lone(&mut self, reading: Reading, unit: &str, tables: &Tables, batch: &mut Batch) {
        self.cells.list.clear();
        self.cells.list.push((Cell::Number(reading), 0..0));
        self.stage(1, tables.header(&(1..=1)), unit, batch);
    }

    #[inline]
    fn stage(&mut self, width: usize, header: Option<&Header>, sent_unit: &str, batch: &mut Batch) {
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
        for ((cell, _), numbered) in self.cells.list.iter().zip(&self.numbered) {
            let column = columns.as_mut().and_then(Iterator::next);
            let &Cell::Number(reading) = cell else {
                continue;
            };
            match column {
                None if is_named_by_topic => batch.add("", reading, sent_unit),
                None => batch.add(numbered, reading, sent_unit),
                Some(("", _)) => {}
                Some((name, _)) if names_time(name) => batch.stamp(name, Stamp::read_as(reading)),
                Some((name, unit)) => batch.add(
                    name,
                    reading,
                    if sent_unit.is_empty() {
                        unit
                    } else {
                        sent_unit
                    },
                ),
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

    /// The header that `line` is if a row like it follows.
    pub fn candidate(&mut self, line: &str, marks: Marks) -> Option<Candidate> {
        let line = unbracketed(line).map_or(line, str::trim_ascii);
        self.cells.cut(line, marks)?;
        let width = *self.cells.widths().start();
        let cells = &self.cells.list[..width];
        let is_heading = |(cell, place): &(Cell, std::ops::Range<usize>)| {
            let (name, _) = split_heading(&line[place.clone()]);
            let has_value = name.contains(": ") || name.contains('=');
            // A column may be called `ovf`.
            *cell == Cell::Empty
                || (has_letter(name)
                    && !has_value
                    && matches!(cell, Cell::Text | Cell::Number(Reading::Fault)))
        };
        let is_spaced = self.cells.delimiter == Delimiter::Spaces;
        if width < 2
            || self.cells.texts == 0
            || (is_spaced && is_banner(line))
            || !cells.iter().all(is_heading)
        {
            return None;
        }
        let header = Header::new(
            cells.iter().map(|(_, place)| &line[place.clone()]),
            Some(self.cells.delimiter),
        );
        if header.is_noise() {
            return None;
        }
        let is_doubtful = is_spaced && (is_sentence(line) || is_in_sentence_case(line));
        Some(Candidate {
            header,
            is_doubtful,
            ticket: None,
        })
    }
}

/// The header that `line` is if it holds only labels, as in `set: actual:`.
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
