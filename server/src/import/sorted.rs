//! Sorts a long-format table (one row per sample) by time, because databases export one series
//! after another.
//!
//! This is an external sort through a temporary SQLite database, so a log of any size fits.

use std::collections::VecDeque;

use rusqlite::Connection;

use super::block::{BlockSample, BlockSource, RowBlock};
use super::record::OwnedRecord;
use super::table::CsvTable;
use crate::decode::Sample;

const PAGE_ROWS: i64 = 1024;

struct SortedRow {
    /// The row's time and its position in the file.
    key: (i64, i64),
    name: String,
    value: Option<f64>,
    unit: Option<String>,
}

pub(super) struct SortedTable {
    /// The temporary database.
    rows: Connection,
    page: VecDeque<SortedRow>,
    last_key: (i64, i64),
    pub time: i64,
    pub record: OwnedRecord,
    pub is_elapsed: bool,
    pub remarks: Vec<String>,
}

impl SortedTable {
    pub fn of(mut table: CsvTable) -> anyhow::Result<Self> {
        let rows = Connection::open("")?;
        rows.execute_batch("PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE rows (time, number, name, value, unit, PRIMARY KEY (time, number)) WITHOUT ROWID")?;
        let mut insert = rows.prepare("INSERT INTO rows VALUES (?, ?, ?, ?, ?)")?;
        let (mut block, mut number, mut has_more) = (RowBlock::default(), 0_i64, true);
        while has_more {
            block.clear();
            has_more = table.fill(&mut block)?;
            if let Some(error) = block.bad_cell.take() {
                return Err(error);
            }
            for row in 0..block.len() {
                for &sample in block.samples_of(row) {
                    let Sample { name, unit, .. } = block.named(sample);
                    let value = Some(sample.raw).filter(|raw| !raw.is_nan());
                    number += 1;
                    insert.execute((block.time(row), number, name, value, unit))?;
                }
            }
        }
        drop(insert);
        Ok(Self {
            rows,
            page: VecDeque::new(),
            last_key: (i64::MIN, 0),
            time: i64::MIN,
            record: OwnedRecord::default(),
            is_elapsed: table.times.is_elapsed,
            remarks: table.remarks,
        })
    }

    /// Makes a record of the next rows that share a time. Returns `false` at the end.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        self.record.clear();
        let mut names = foldhash::HashSet::default();
        loop {
            if self.page.is_empty() {
                self.read_page()?;
            }
            let belongs = |row: &mut SortedRow| {
                (self.record.is_empty() || row.key.0 == self.time) && names.insert(row.name.clone())
            };
            let Some(row) = self.page.pop_front_if(belongs) else {
                return Ok(!self.record.is_empty());
            };
            self.time = row.key.0;
            let raw = row.value.unwrap_or(f64::NAN);
            let reading = BlockSample { series: 0, raw }.reading();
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
            Ok(SortedRow {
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
