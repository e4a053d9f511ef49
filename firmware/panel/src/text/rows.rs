//! Lines such as `230.1,0.5`. Noise spells those too, so they count only once their width has come three times running.

use core::fmt::Write;

use heapless::{String, Vec};

use super::{Sample, Sink, is_name, is_time, number, split_unit};

/// A wider row is dropped.
const MOST_COLUMNS: usize = 32;
const LONGEST_HEADER: usize = 256;
/// The rows that are kept until the next proves them.
const ON_TRIAL: usize = 2;

type Row = Vec<f64, MOST_COLUMNS>;

pub struct Rows {
    columns: &'static [&'static str],
    /// Of the rows that count, or 0.
    width: usize,
    header: String<LONGEST_HEADER>,
    /// The line before the rows on trial, if it can be their header.
    offered: String<LONGEST_HEADER>,
    trial: Vec<Row, ON_TRIAL>,
    follows_damage: bool,
}

impl Rows {
    pub const fn new(columns: &'static [&'static str]) -> Self {
        Self {
            columns,
            width: 0,
            header: String::new(),
            offered: String::new(),
            trial: Vec::new(),
            follows_damage: false,
        }
    }

    /// The next line may be a piece of noise, or of a line.
    pub fn damage(&mut self) {
        self.interrupt();
        self.follows_damage = true;
    }

    /// A line came that is no row.
    pub fn interrupt(&mut self) {
        self.offered.clear();
        self.trial.clear();
    }

    pub fn read(&mut self, line: &str, sink: &mut impl Sink) {
        let follows_damage = core::mem::take(&mut self.follows_damage);
        let Some(row) = values(line) else {
            self.interrupt();
            if line.contains(MARKS) && fields(line).all(|field| is_name(split_unit(field).0)) {
                _ = self.offered.push_str(line);
            }
            return;
        };
        if follows_damage {
            return;
        }
        if self
            .trial
            .first()
            .is_some_and(|first| first.len() != row.len())
        {
            self.interrupt();
        }
        let is_named_anew =
            fields(&self.offered).count() == row.len() && self.offered != self.header;
        if row.len() != self.width || is_named_anew {
            if self.trial.push(row.clone()).is_ok() {
                return;
            }
            self.width = row.len();
            self.header.clear();
            if fields(&self.offered).count() == row.len() {
                self.header.clone_from(&self.offered);
            }
            self.trial.iter().for_each(|row| self.give(row, sink));
        }
        self.interrupt();
        self.give(&row, sink);
    }

    fn give(&self, row: &Row, sink: &mut impl Sink) {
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

const MARKS: [char; 3] = [',', ';', '\t'];

/// Parted by the first of semicolons, tabs, commas and blanks that the line has.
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
