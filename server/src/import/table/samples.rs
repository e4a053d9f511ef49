//! Converts a table's current row to samples.

use anyhow::{Context, bail};

use super::CsvTable;
use crate::decode::{Reading, state_named};
use crate::import::block::{RowBlock, raw_of};
use crate::import::columns::{self, Column};
use crate::import::number::{Cell, unit_in};
use crate::import::table_layout::TableShape;
use crate::recording::format::unguard;

impl CsvTable {
    /// Adds the samples of the current row to `block`.
    pub(super) fn samples(&mut self, block: &mut RowBlock) -> anyhow::Result<()> {
        let mut extra = self.row.iter().skip(self.layout.header.len());
        if !self.layout.has_comments && extra.any(|cell| !cell.trim().is_empty()) {
            bail!(
                "line {}: the row has {} cells, and the header {}: name each column, and quote a cell that holds the separator",
                self.line(),
                self.row.len(),
                self.layout.header.len()
            );
        }
        if let TableShape::Long {
            channel,
            value,
            unit,
        } = self.layout.shape
        {
            return self.long_sample(channel, value, unit, block);
        }
        for index in 0..self.columns.len() {
            let column = &mut self.columns[index];
            let text = self.row.get(column.index).unwrap_or_default();
            let cell = column.cell(text);
            if cell != Cell::Empty && !*column.is_text.get_or_insert(cell == Cell::Text) {
                self.wide_sample(&self.columns[index], cell, text, block)?;
            }
        }
        Ok(())
    }

    /// Adds a cell of a column of numbers to `block`.
    pub(super) fn wide_sample(
        &self,
        column: &Column,
        cell: Cell,
        text: &str,
        block: &mut RowBlock,
    ) -> anyhow::Result<()> {
        let raw = raw_of(
            self.reading(cell)
                .map_err(|why| self.value_error(text, &column.name, why))?,
        );
        let unit = unit_in(text).filter(|_| state_named(&column.states, text.trim()).is_none());
        let series = match (unit, column.series) {
            (None, Some(series)) => series,
            _ => block.series_index(&column.name, unit.or(column.unit.as_deref())),
        };
        block.push(series, raw);
        Ok(())
    }

    fn long_sample(
        &mut self,
        channel: usize,
        value: usize,
        unit: Option<usize>,
        block: &mut RowBlock,
    ) -> anyhow::Result<()> {
        let is_padded = self.layout.header[channel].starts_with(' ');
        let cell = |column| match self.row.get(column).unwrap_or_default() {
            text if is_padded => unguard(text.trim()),
            text => unguard(text),
        };
        let parts = self.layout.name_parts.iter().map(|&part| cell(part));
        let joined = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(".");
        let mut name = if joined.is_empty() {
            cell(channel)
        } else {
            &joined
        };
        let reading = match (Cell::of(cell(value)), &self.rules, &self.known_names) {
            (Cell::Text, Some(rules), Some(known)) => {
                let states = rules.settings_for(&known.canonical(name)).states;
                match state_named(&states.unwrap_or_default(), cell(value).trim()) {
                    Some(state) => Ok(Reading::Value(state)),
                    // A database export also has text channels, and values such as `unavailable`.
                    None if self.layout.is_unsorted => Ok(Reading::Fault),
                    None => self.reading(Cell::Text),
                }
            }
            (read, ..) => self.reading(read),
        };
        let reading = reading.map_err(|why| self.value_error(cell(value), name, why))?;
        columns::check_name(name).with_context(|| format!("line {}", self.line()))?;
        // A truncated unit would look like a change of unit.
        let is_sure = |unit: &&str| !self.is_unfinished && columns::is_valid_unit(unit);
        let unit = unit_in(cell(value)).or(unit.map(cell)).filter(is_sure);
        if let Some(known) = &mut self.known_names {
            name = known.canonical_cached(name);
        }
        let series = block.series_index(name, unit);
        block.push(series, raw_of(reading));
        Ok(())
    }

    #[cold]
    fn value_error(&self, cell: &str, channel: &str, why: &str) -> anyhow::Error {
        self.cell_error(cell, &format!("in {channel:.60?} {why}"))
    }

    /// Returns a cell's reading, or why it has none.
    #[inline]
    pub(super) fn reading(&self, cell: Cell) -> Result<Reading, &'static str> {
        match (cell, self.decimal) {
            (Cell::Empty, _) => Ok(Reading::Fault),
            (Cell::Fault(fault), _) => Ok(fault),
            (Cell::Number(value, _), _) => Ok(Reading::Value(value)),
            (Cell::Ambiguous(_, value), _) if self.layout.has_no_thousands => {
                Ok(Reading::Value(value))
            }
            (Cell::Ambiguous(mark, value), Some(decimal)) if mark == decimal => {
                Ok(Reading::Value(value))
            }
            (Cell::Ambiguous(_, value), Some(_)) => Ok(Reading::Value((value * 1000.0).round())),
            (Cell::Ambiguous(..), None) => {
                Err("may be thousands or a fraction: add --decimal point or --decimal comma")
            }
            (Cell::Text, _) => {
                Err("is not a number: write NaN for a fault, or leave the cell empty")
            }
        }
    }
}
