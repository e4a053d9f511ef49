//! Converts a table's current row to samples.

use anyhow::{Context, bail};

use super::CsvTable;
use crate::decode::{MAX_UNIT_BYTES, Reading, Sample, state_named};
use crate::import::columns;
use crate::import::number::{Cell, unit_in};
use crate::import::table_layout::TableShape;
use crate::recording::format::unguard;

impl CsvTable {
    /// Calls `emit` with each sample of the current row.
    pub fn samples(&mut self, mut emit: impl FnMut(Sample<'_>)) -> anyhow::Result<()> {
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
            return self.long_sample(channel, value, unit, emit);
        }
        for index in 0..self.columns.len() {
            let column = &mut self.columns[index];
            let text = self.row.get(column.index).unwrap_or_default();
            let state = state_named(&column.states, text.trim());
            let cell = state.map_or_else(|| Cell::of(text), |value| Cell::Number(value, None));
            if cell == Cell::Empty || *column.is_text.get_or_insert(cell == Cell::Text) {
                continue;
            }
            let column = &self.columns[index];
            emit(Sample {
                name: &column.name,
                reading: self.reading(cell, text)?,
                unit: unit_in(text)
                    .filter(|_| state.is_none())
                    .or(column.unit.as_deref()),
            });
        }
        Ok(())
    }

    fn long_sample(
        &mut self,
        channel: usize,
        value: usize,
        unit: Option<usize>,
        mut emit: impl FnMut(Sample<'_>),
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
                    Some(state) => Reading::Value(state),
                    // A database export also has text channels, and values such as `unavailable`.
                    None if self.layout.is_unsorted => Reading::Fault,
                    None => self.reading(Cell::Text, cell(value))?,
                }
            }
            (read, ..) => self.reading(read, cell(value))?,
        };
        columns::check_name(name).with_context(|| format!("line {}", self.line()))?;
        // A truncated unit would look like a change of unit.
        let is_sure =
            |unit: &&str| !self.is_unfinished && (1..=MAX_UNIT_BYTES).contains(&unit.len());
        let unit = unit_in(cell(value)).or(unit.map(cell)).filter(is_sure);
        if let Some(known) = &mut self.known_names {
            name = known.canonical_cached(name);
        }
        emit(Sample {
            name,
            reading,
            unit,
        });
        Ok(())
    }

    #[inline]
    fn reading(&self, cell: Cell, text: &str) -> anyhow::Result<Reading> {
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
            (Cell::Ambiguous(..), None) => Err(self.cell_error(
                text,
                "may be thousands or a fraction: add --decimal point or --decimal comma",
            )),
            (Cell::Text, _) => Err(self.cell_error(
                text,
                "is not a number: write NaN for a fault, or leave the cell empty",
            )),
        }
    }
}
