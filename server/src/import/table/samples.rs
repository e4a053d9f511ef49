//! The samples of a row.

use anyhow::{Context, bail};

use super::Table;
use crate::decode::{MAX_UNIT_BYTES, Reading, Sample, state_named};
use crate::import::columns;
use crate::import::head::Shape;
use crate::import::number::{Cell, unit_in};
use crate::recording::format::unguard;

impl Table {
    /// Hands on the samples of the row that was read last.
    pub fn samples(&mut self, mut take: impl FnMut(Sample<'_>)) -> anyhow::Result<()> {
        if !self.head.has_comments
            && self
                .row
                .iter()
                .skip(self.head.header.len())
                .any(|cell| !cell.trim().is_empty())
        {
            bail!(
                "line {}: the row has {} cells, and the header {}: name each column, and quote a cell that holds the separator",
                self.line(),
                self.row.len(),
                self.head.header.len()
            );
        }
        if let Shape::Long {
            channel,
            value,
            unit,
        } = self.head.shape
        {
            return self.long_sample(channel, value, unit, take);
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
            take(Sample {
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
        mut take: impl FnMut(Sample<'_>),
    ) -> anyhow::Result<()> {
        let is_padded = self.head.header[channel].starts_with(' ');
        let cell = |column| match self.row.get(column).unwrap_or_default() {
            text if is_padded => unguard(text.trim()),
            text => unguard(text),
        };
        let parts = self.head.name_parts.iter().map(|&part| cell(part));
        let joined = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(".");
        let mut name = if joined.is_empty() {
            cell(channel)
        } else {
            &joined
        };
        let reading = match (Cell::of(cell(value)), &self.rules, &self.spellings) {
            (Cell::Text, Some(rules), Some(known)) => {
                let states = rules.settings_for(&known.spell(name)).states;
                match state_named(&states.unwrap_or_default(), cell(value).trim()) {
                    Some(state) => Reading::Value(state),
                    // A database also holds channels of words, and words such as `unavailable`.
                    None if self.head.is_unsorted => Reading::Fault,
                    None => self.reading(Cell::Text, cell(value))?,
                }
            }
            (read, ..) => self.reading(read, cell(value))?,
        };
        columns::check_name(name).with_context(|| format!("line {}", self.line()))?;
        // Half a unit would pass for a change of unit.
        let is_sure =
            |unit: &&str| !self.is_unfinished && (1..=MAX_UNIT_BYTES).contains(&unit.len());
        let unit = unit_in(cell(value)).or(unit.map(cell)).filter(is_sure);
        if let Some(known) = &mut self.spellings {
            name = known.spell_often(name);
        }
        take(Sample {
            name,
            reading,
            unit,
        });
        Ok(())
    }

    #[inline]
    fn reading(&self, cell: Cell, text: &str) -> anyhow::Result<Reading> {
        match (cell, self.decimal) {
            (Cell::Empty | Cell::Fault, _) => Ok(Reading::Fault),
            (Cell::Number(value, _), _) => Ok(Reading::Value(value)),
            (Cell::Either(_, value), _) if self.head.has_no_thousands => Ok(Reading::Value(value)),
            (Cell::Either(mark, value), Some(decimal)) if mark == decimal => {
                Ok(Reading::Value(value))
            }
            (Cell::Either(_, value), Some(_)) => Ok(Reading::Value((value * 1000.0).round())),
            (Cell::Either(..), None) => Err(self.wrong(
                text,
                "may be thousands or a fraction: add --decimal point or --decimal comma",
            )),
            (Cell::Text, _) => Err(self.wrong(
                text,
                "is not a number: write NaN for a fault, or leave the cell empty",
            )),
        }
    }
}
