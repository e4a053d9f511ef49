//! Reads another program's table straight from its columns, if its times and values are not text.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::as_text::push_cell;
use super::batches::{Batches, LongSeries};
use super::times::TypedTimes;
use crate::base::columnar::{Field, Kind, ParquetReader};
use crate::decode::Reading;
use crate::import::block::{BlockSource, Bookmark, RowBlock, raw_of};
use crate::import::columns::{self, Column};
use crate::import::names::KnownNames;
use crate::import::number::DecimalEvidence;
use crate::import::options::FormatOptions;
use crate::import::table::time_column;
use crate::import::table_layout::{TableLayout, TableShape};
use crate::model::config::Config;
use crate::recording::format::LATE_COLUMN;

pub(super) enum TypedShape {
    Wide(Vec<Column>),
    Long {
        channel: usize,
        value: usize,
        unit: Option<usize>,
        names: KnownNames,
    },
}

/// Returns how to read a table by column, or `None` if some of its cells must be read as text.
pub(super) fn shape_of(
    layout: &TableLayout,
    fields: &[Field],
    config: &Config,
) -> Result<Option<TypedShape>> {
    let is_number = |column: usize| matches!(fields[column].kind, Kind::Number | Kind::Duration);
    let is_text = |column: usize| fields[column].kind == Kind::Text;
    let is_timestamp = matches!(fields[layout.time_column].kind, Kind::Timestamp { .. });
    let has_plain_times = (is_timestamp || is_number(layout.time_column))
        && layout.time_columns().count() == 1
        && !layout.is_unsorted
        && !layout.header.iter().any(|heading| heading == LATE_COLUMN);
    Ok(match layout.shape {
        _ if !has_plain_times => None,
        TableShape::Wide => {
            let columns = columns::of(layout, config, &mut DecimalEvidence::default())?;
            let is_plain =
                |column: &Column| is_number(column.index) || column.is_text == Some(true);
            columns
                .iter()
                .all(is_plain)
                .then_some(TypedShape::Wide(columns))
        }
        TableShape::Long {
            channel,
            value,
            unit,
        } => (is_text(channel) && is_number(value) && unit.is_none_or(is_text)).then(|| {
            TypedShape::Long {
                channel,
                value,
                unit,
                names: KnownNames::of(config),
            }
        }),
    })
}

/// The time column, and what has been noticed in it.
#[derive(Clone)]
struct Clock {
    index: usize,
    times: TypedTimes,
    /// The row and the cell of the first time that was raised to the one before it.
    first_raised: Option<String>,
}

impl Clock {
    /// Returns a row's time, or `None` for a row that is empty.
    #[inline]
    fn read(&mut self, file: &ParquetReader, row: usize) -> Result<Option<i64>> {
        let place = |column| {
            let mut cell = String::new();
            push_cell(&mut cell, file, column, row);
            format!("{}: {cell:.60?}", row_name(file, row))
        };
        let has_number = || {
            let mut columns = file.fields.iter().zip(&file.cells);
            columns.any(|(field, cells)| field.kind == Kind::Number && cells.number(row).is_some())
        };
        match self.times.read(&file.cells[self.index], row) {
            Some(Ok(time)) => {
                if self.times.column.raised() > 0 {
                    self.first_raised.get_or_insert_with(|| place(self.index));
                }
                Ok(Some(time))
            }
            Some(Err(why)) => bail!("{} {why}", place(self.index)),
            None if has_number() => bail!("{} has values and no time", row_name(file, row)),
            None => Ok(None),
        }
    }
}

fn row_name(file: &ParquetReader, row: usize) -> String {
    format!("row {}", file.rows_before + row as u64 + 1)
}

pub(super) struct TypedTable {
    batches: Batches,
    shape: TypedShape,
    clock: Clock,
    remarks: Vec<String>,
}

impl TypedTable {
    pub fn new(
        batches: Batches,
        mut shape: TypedShape,
        layout: TableLayout,
        options: &FormatOptions,
        mut remarks: Vec<String>,
    ) -> Self {
        if let TypedShape::Wide(columns) = &mut shape {
            remarks.extend(columns.iter().filter_map(|column| column.warning.clone()));
            let words = columns.extract_if(.., |column| column.is_text == Some(true));
            remarks.extend(words.map(|column| column.words_remark()));
        }
        let kind = batches.file.fields[layout.time_column].kind;
        let clock = Clock {
            index: layout.time_column,
            times: TypedTimes::new(time_column(&layout, options), kind),
            first_raised: None,
        };
        remarks.extend(layout.remark);
        Self {
            batches,
            shape,
            clock,
            remarks,
        }
    }

    fn add_rows(&mut self, block: &mut RowBlock) -> Result<()> {
        let file = &self.batches.file;
        match &mut self.shape {
            TypedShape::Wide(columns) => {
                let columns = Vec::from_iter(columns.iter().map(|column| {
                    let series = block.series_index(&column.name, column.unit.as_deref());
                    (series, &file.cells[column.index])
                }));
                for row in 0..file.rows {
                    let Some(time) = self.clock.read(file, row)? else {
                        continue;
                    };
                    for &(series, cells) in &columns {
                        if let Some(value) = cells.number(row) {
                            block.push(series, raw_of(Reading::of(value)));
                        }
                    }
                    block.end_row(time, None);
                }
            }
            TypedShape::Long {
                channel,
                value,
                unit,
                names,
            } => {
                let mut series =
                    LongSeries::new(&file.cells[*channel], unit.map(|unit| &file.cells[unit]));
                for row in 0..file.rows {
                    let Some(time) = self.clock.read(file, row)? else {
                        continue;
                    };
                    let series = series
                        .of(row, block, Some(names))
                        .with_context(|| row_name(file, row))?;
                    let reading = file.cells[*value]
                        .number(row)
                        .map_or(Reading::Fault, Reading::of);
                    block.push(series, raw_of(reading));
                    block.end_row(time, None);
                }
            }
        }
        Ok(())
    }
}

impl BlockSource for TypedTable {
    fn fill(&mut self, block: &mut RowBlock) -> Result<bool> {
        let has_more = self.batches.advance()?;
        let added = self.add_rows(block);
        let times = &mut self.clock.times.column;
        block.is_wide = matches!(self.shape, TypedShape::Wide(_));
        block.is_elapsed = times.is_elapsed;
        if !has_more {
            times.rounds |= self.batches.file.cells[self.clock.index].is_rounded;
            self.remarks.extend(times.assumptions());
            let raised = self.clock.first_raised.as_ref();
            self.remarks
                .extend(raised.map(|first| times.raised_remark(first)));
        }
        added.map(|()| has_more)
    }

    fn remarks(&self) -> &[String] {
        &self.remarks
    }

    fn bookmark(&self) -> Option<Bookmark> {
        Some(Arc::new((self.batches.next_row(), self.clock.clone())))
    }

    fn seek(&mut self, row: u64, bookmark: Option<&Bookmark>) -> Result<u64> {
        // Empty rows are skipped, so the row's number in the file may be higher.
        let Some((in_file, clock)) = bookmark.and_then(|it| it.downcast_ref::<(u64, Clock)>())
        else {
            return Ok(0);
        };
        self.clock = clock.clone();
        self.batches.seek(*in_file).map(|()| row)
    }
}
