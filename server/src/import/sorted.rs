//! A long table in the order of time. Databases export one series after another.

use std::collections::VecDeque;

use rusqlite::Connection;

use super::record::Record;
use super::table::Table;
use crate::decode::{Reading, Sample};

const PAGE_ROWS: i64 = 1024;

struct Row {
    /// Its time and its number in the file.
    key: (i64, i64),
    name: String,
    value: Option<f64>,
    unit: Option<String>,
}

pub(super) struct Sorted {
    /// In a temporary file, so that a log of any size fits.
    rows: Connection,
    page: VecDeque<Row>,
    last_key: (i64, i64),
    pub time: i64,
    pub record: Record,
    pub is_elapsed: bool,
    pub remarks: Vec<String>,
}

impl Sorted {
    pub fn of(mut table: Table) -> anyhow::Result<Self> {
        let rows = Connection::open("")?;
        rows.execute_batch("PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE rows (time, number, name, value, unit, PRIMARY KEY (time, number)) WITHOUT ROWID")?;
        let mut insert = rows.prepare("INSERT INTO rows VALUES (?, ?, ?, ?, ?)")?;
        let mut number = 0_i64;
        while table.advance()? {
            let (time, mut inserted) = (table.time, Ok(0));
            number += 1;
            table.samples(
                |Sample {
                     name,
                     reading,
                     unit,
                 }| {
                    let value = match reading {
                        Reading::Value(value) => Some(value),
                        _ => None,
                    };
                    inserted = insert.execute((time, number, name, value, unit));
                },
            )?;
            inserted?;
        }
        drop(insert);
        Ok(Self {
            rows,
            page: VecDeque::new(),
            last_key: (i64::MIN, 0),
            time: i64::MIN,
            record: Record::default(),
            is_elapsed: table.times.is_elapsed,
            remarks: table.remarks,
        })
    }

    /// Makes a record of the next rows that share a time, and tells whether there were any.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        self.record.clear();
        let mut names = foldhash::HashSet::default();
        loop {
            if self.page.is_empty() {
                self.read_page()?;
            }
            let belongs = |row: &mut Row| {
                (self.record.is_empty() || row.key.0 == self.time) && names.insert(row.name.clone())
            };
            let Some(row) = self.page.pop_front_if(belongs) else {
                return Ok(!self.record.is_empty());
            };
            self.time = row.key.0;
            let reading = row.value.map_or(Reading::Fault, Reading::Value);
            self.record.push(
                Sample {
                    name: &row.name,
                    reading,
                    unit: row.unit.as_deref(),
                },
                None,
            );
        }
    }

    fn read_page(&mut self) -> rusqlite::Result<()> {
        let query =
            "SELECT * FROM rows WHERE (time, number) > (?, ?) ORDER BY time, number LIMIT ?";
        let mut query = self.rows.prepare_cached(query)?;
        let rows = query.query_map((self.last_key.0, self.last_key.1, PAGE_ROWS), |row| {
            Ok(Row {
                key: (row.get(0)?, row.get(1)?),
                name: row.get(2)?,
                value: row.get(3)?,
                unit: row.get(4)?,
            })
        })?;
        self.page = rows.collect::<Result<_, _>>()?;
        self.last_key = self.page.back().map_or(self.last_key, |row| row.key);
        Ok(())
    }
}
