//! Tracks one sender's CSV headers, which name the cells of its later rows.
//!
//! A sender may mix rows of different widths, so there is a table for each width. A line of text is
//! only a header *candidate* until a matching row follows it.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::time::Duration;

use foldhash::quality::FixedState;

use super::batch::is_damaged;
use super::cells::Delimiter;
use super::headings::split_heading;
use super::log::RejectId;
use super::words::is_noise;
use crate::base::clock::Moment;

/// A pause of this length ends a table, so that a board that restarts can send a new header.
const SILENCE: Duration = Duration::from_secs(2);
/// How many widths of row one sender may mix.
const MAX_TABLES: usize = 4;

/// The names and units of a table's columns.
#[derive(Debug, Default, PartialEq)]
pub struct Header {
    /// Each name and each unit, one after the other.
    text: String,
    /// Where each column's name and unit end.
    ends: Vec<(usize, usize)>,
    /// The delimiter of its rows; `None` accepts any.
    pub delimiter: Option<Delimiter>,
    is_damaged: bool,
    /// A hash of its names and units.
    key: u64,
}

impl Header {
    /// Creates a header from `cells`. A repeated name gets its column number appended.
    pub fn new<'a>(cells: impl Iterator<Item = &'a str>, delimiter: Option<Delimiter>) -> Self {
        let mut header = Self {
            delimiter,
            ..Self::default()
        };
        let mut seen = HashSet::new();
        for (index, cell) in cells.enumerate() {
            // Python quotes the names in a tuple that it prints.
            let unquoted = cell
                .strip_prefix('\'')
                .and_then(|cell| cell.strip_suffix('\''));
            let (name, unit) = split_heading(unquoted.unwrap_or(cell));
            header.text += &name.replace("\"\"", "\"");
            if !name.is_empty() && !seen.insert(name) {
                header.text += &format!(".{}", index + 1);
            }
            let name_end = header.text.len();
            header.text += unit;
            header.ends.push((name_end, header.text.len()));
        }
        header.is_damaged = is_damaged(&header.text);
        header.key = FixedState::default().hash_one((&header.text, &header.ends));
        header
    }

    /// Whether a name or a unit is damaged.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    /// Whether its names are so damaged that it is probably line noise.
    pub fn is_noise(&self) -> bool {
        self.is_damaged && is_noise(&self.columns().map(|(name, _)| name).collect::<String>())
    }

    /// Whether it can name a row with one of `widths`.
    #[inline]
    pub fn fits(&self, widths: &RangeInclusive<usize>, delimiter: Delimiter) -> bool {
        widths.contains(&self.width()) && self.delimiter.is_none_or(|own| own == delimiter)
    }

    /// How many columns it names.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// Returns the name and the unit of each column. Either may be empty.
    #[inline]
    pub fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut start = 0;
        self.ends.iter().map(move |&(name_end, end)| {
            let name = &self.text[std::mem::replace(&mut start, end)..name_end];
            (name, &self.text[name_end..end])
        })
    }

    fn bytes(&self) -> usize {
        self.text.capacity() + self.ends.capacity() * size_of::<(usize, usize)>()
    }
}

/// A line of text that becomes a header if a matching row comes next.
#[derive(Debug)]
pub struct Candidate {
    pub header: Header,
    /// Whether it looks like a message, so that only a row of nothing but numbers confirms it.
    pub is_doubtful: bool,
    /// Whether each heading is a number with a unit, so that it could be a row itself.
    pub is_nominal: bool,
    /// Its rejection in the log, to retract if it is confirmed.
    pub reject_id: Option<RejectId>,
}

#[derive(Debug)]
struct TableState {
    width: usize,
    header: Option<Header>,
    is_running: bool,
}

/// One sender's tables, one for each width, with the most recently used last.
#[derive(Debug, Default)]
pub struct Tables {
    tables: Vec<TableState>,
    pub candidate: Option<Candidate>,
    last_heard: Moment,
}

impl Tables {
    /// Notes that the sender sent something at `now`.
    #[inline]
    pub fn heard(&mut self, now: Moment) {
        if !self.tables.is_empty() && now - self.last_heard >= SILENCE {
            self.tables
                .iter_mut()
                .for_each(|table| table.is_running = false);
        }
        self.last_heard = now;
    }

    /// Returns when the sender last sent something.
    pub fn last_heard(&self) -> Moment {
        self.last_heard
    }

    /// Ends every table, so that a new header can follow. The old names apply until one does.
    pub fn end(&mut self) {
        self.tables
            .iter_mut()
            .for_each(|table| table.is_running = false);
        self.candidate = None;
    }

    /// Whether there has been a row or a header of `width`.
    pub fn has_width(&self, width: usize) -> bool {
        self.tables.iter().any(|table| table.width == width)
    }

    /// Whether rows of `width` are arriving.
    pub fn is_running(&self, width: usize) -> bool {
        self.tables
            .iter()
            .any(|table| table.width == width && table.is_running)
    }

    /// Returns the header for a row with one of `widths`.
    #[inline]
    pub fn header(&self, widths: &RangeInclusive<usize>) -> Option<&Header> {
        let mut fitting = self
            .tables
            .iter()
            .rev()
            .filter(|table| widths.contains(&table.width));
        fitting.find_map(|table| table.header.as_ref())
    }

    /// Returns a hash of the header for rows of `width`.
    #[inline]
    pub fn key(&self, width: usize) -> Option<u64> {
        self.header(&(width..=width)).map(|header| header.key)
    }

    /// Sets the header for rows of its width.
    pub fn set_header(&mut self, header: Header) {
        let width = header.width();
        self.table(width).header = Some(header);
    }

    /// Notes a row of `width`.
    #[inline]
    pub fn run(&mut self, width: usize) {
        self.table(width).is_running = true;
    }

    #[inline]
    fn table(&mut self, width: usize) -> &mut TableState {
        match self.tables.iter().rposition(|table| table.width == width) {
            Some(index) if index + 1 == self.tables.len() => {}
            Some(index) => self.tables[index..].rotate_left(1),
            None => {
                if self.tables.len() == MAX_TABLES {
                    let unnamed = self.tables.iter().position(|table| table.header.is_none());
                    self.tables.remove(unnamed.unwrap_or(0));
                }
                self.tables.push(TableState {
                    width,
                    header: None,
                    is_running: false,
                });
            }
        }
        let last = self.tables.len() - 1;
        &mut self.tables[last]
    }

    /// Whether there is nothing to remember.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.tables.is_empty() && self.candidate.is_none()
    }

    /// Whether any table has a header.
    pub fn has_header(&self) -> bool {
        self.tables.iter().any(|table| table.header.is_some())
    }

    /// Returns the memory that the headers use.
    #[inline]
    pub fn bytes(&self) -> usize {
        let headers = self.tables.iter().filter_map(|table| table.header.as_ref());
        headers
            .chain(self.candidate.iter().map(|candidate| &candidate.header))
            .map(Header::bytes)
            .sum()
    }
}
