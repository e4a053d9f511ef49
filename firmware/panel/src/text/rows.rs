//! Parses rows of plain numbers, such as `230.1,0.5`, with an optional header line.
//!
//! Noise can look like such a row, so rows count only once three in succession have had the same width.

use core::fmt::Write;

use heapless::{String, Vec};

use super::sample::{Sample, Sink};
use super::tokens::{is_name, is_time, number, split_unit};

/// A wider row is dropped.
const MOST_COLUMNS: usize = 32;
const LONGEST_HEADER: usize = 256;
/// How many rows of a new width are held back until the next one confirms them.
const UNCONFIRMED_ROWS: usize = 2;

type Row = Vec<f64, MOST_COLUMNS>;

pub struct RowParser {
    columns: &'static [&'static str],
    /// The confirmed number of values in a row, or 0 before there is one.
    width: usize,
    header: String<LONGEST_HEADER>,
    /// The line before the unconfirmed rows, if it could be their header.
    candidate_header: String<LONGEST_HEADER>,
    unconfirmed: Vec<Row, UNCONFIRMED_ROWS>,
    follows_damage: bool,
}

impl RowParser {
    pub const fn new(columns: &'static [&'static str]) -> Self {
        Self {
            columns,
            width: 0,
            header: String::new(),
            candidate_header: String::new(),
            unconfirmed: Vec::new(),
            follows_damage: false,
        }
    }

    /// Records that input was damaged. The next line may be noise or a fragment, so it is not used as a row.
    pub fn damage(&mut self) {
        self.interrupt();
        self.follows_damage = true;
    }

    /// Discards the unconfirmed rows and their header, because a line of another kind has come.
    pub fn interrupt(&mut self) {
        self.candidate_header.clear();
        self.unconfirmed.clear();
    }

    pub fn read(&mut self, line: &str, sink: &mut impl Sink) {
        let follows_damage = core::mem::take(&mut self.follows_damage);
        let Some(row) = values(line) else {
            self.interrupt();
            if line.contains(SEPARATORS) && fields(line).all(|field| is_name(split_unit(field).0)) {
                _ = self.candidate_header.push_str(line);
            }
            return;
        };
        if follows_damage {
            return;
        }
        if self
            .unconfirmed
            .first()
            .is_some_and(|first| first.len() != row.len())
        {
            self.interrupt();
        }
        let has_new_header = fields(&self.candidate_header).count() == row.len()
            && self.candidate_header != self.header;
        if row.len() != self.width || has_new_header {
            if self.unconfirmed.push(row.clone()).is_ok() {
                return;
            }
            self.width = row.len();
            self.header.clear();
            if fields(&self.candidate_header).count() == row.len() {
                self.header.clone_from(&self.candidate_header);
            }
            self.unconfirmed.iter().for_each(|row| self.emit(row, sink));
        }
        self.interrupt();
        self.emit(&row, sink);
    }

    fn emit(&self, row: &Row, sink: &mut impl Sink) {
        let mut header = fields(&self.header);
        for (index, &value) in row.iter().enumerate() {
            let mut numbered = String::<4>::new();
            let (name, unit) = match (self.columns.get(index), header.next()) {
                (Some(&name), _) => split_unit(name),
                (None, _) if !self.columns.is_empty() => continue,
                (None, Some(field)) => split_unit(field),
                (None, None) => {
                    _ = write!(numbered, "ch{}", index + 1);
                    (numbered.as_str(), "")
                }
            };
            if !name.is_empty() && !is_time(name) {
                sink.take(Sample { name, value, unit });
            }
        }
    }
}

const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// Splits `line` into fields. The separator is a semicolon, a tab, a comma or a blank: the first of these that the line
/// contains.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    let mark = [';', '\t', ',']
        .into_iter()
        .find(|&mark| line.contains(mark));
    let fields = line.split_terminator(mark.unwrap_or(' ')).map(str::trim);
    fields.filter(move |field| mark.is_some() || !field.is_empty())
}

fn values(line: &str) -> Option<Row> {
    let mut row = Row::new();
    for field in fields(line) {
        row.push(number(field)?).ok()?;
    }
    (!row.is_empty()).then_some(row)
}
