//! Reads Parquet files: the sample files of a recording (`recorded`), and other programs' tables.
//!
//! A table follows the rules of a CSV log, because its first rows are written out as text and go through the same
//! detection. The usual table, of numbers under one time column, is then read by column (`typed`). One whose cells need
//! parsing, joining or sorting is streamed as CSV (`as_text`).

mod as_text;
mod batches;
mod recorded;
mod times;
mod typed;

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use indicatif::ProgressBar;

use super::block::BlockSource;
use super::source::LogSource;
use super::table::{CsvTable, TableText};
use super::table_layout::TableLayout;
use super::{special_layouts, time_choice};
use crate::base::columnar::Kind;
use crate::decode::TimeUnit;
use crate::model::config::Config;
use as_text::{CsvText, first_records};
use batches::Batches;
use recorded::RecordedRows;
use typed::TypedTable;

const SEPARATOR: u8 = b',';

pub(super) enum ParquetLog {
    Typed(Box<dyn BlockSource>),
    Text(Box<CsvTable>),
}

/// Opens a file. `config` is given unless it belongs to a recording.
pub(super) fn open(
    path: &Path,
    log: &LogSource,
    config: Option<&Arc<Config>>,
    progress: &ProgressBar,
) -> anyhow::Result<ParquetLog> {
    let mut batches = Batches::open(path, progress)?;
    let Some(config) = config else {
        return Ok(ParquetLog::Typed(Box::new(RecordedRows::new(batches)?)));
    };
    let unreadable = batches.file.unreadable.iter();
    let remarks = Vec::from_iter(unreadable.map(|name| {
        format!("the column {name:.60?} holds lists or another type that cannot be read, and was left out")
    }));
    if batches.file.fields.len() < 2 {
        let causes = String::from_iter(remarks.iter().map(|remark| format!("; {remark}")));
        bail!("a table needs a column of times and a column of values{causes}");
    }
    if !batches.peek()? {
        bail!("the table has no rows");
    }
    let (records, mut options) = (first_records(&batches.file), log.flags.options);
    let long = special_layouts::recording(&records, SEPARATOR)
        .or_else(|| special_layouts::long(&records, SEPARATOR));
    let layout = match long.filter(|layout| layout.preamble == 1) {
        Some(layout) => layout,
        None => {
            let mut layout = TableLayout::plain(SEPARATOR, &records[0], &records, 1);
            time_choice::choose(&mut layout, log.flags.time_column.as_deref(), &options)?;
            layout
        }
    };
    if batches.file.fields[layout.time_column].kind == Kind::Duration {
        options.time_unit = Some(TimeUnit::S);
    }
    if let Some(shape) = typed::shape_of(&layout, &batches.file.fields, config)? {
        let table = TypedTable::new(batches, shape, layout, &options, remarks);
        return Ok(ParquetLog::Typed(Box::new(table)));
    }
    let text = TableText {
        start: Vec::new(),
        rest: Box::new(CsvText::new(batches)),
        offset: None,
    };
    let mut table = CsvTable::new(path, layout, text, &options, Some(config))?;
    table.remarks.extend(remarks);
    Ok(ParquetLog::Text(Box::new(table)))
}
