//! Encodes the cells of a table as CSV or as Parquet.

use std::io::{self, Write};

use super::options::Format;
use crate::base::columnar::{ColumnType, ParquetWriter};
use crate::base::number::rounded;
use crate::recording::format::{TimeWriter, push_cell, push_value};

/// The significant digits of a derived value: more than any instrument has, and few enough to hide
/// floating-point error.
const DERIVED_DIGITS: usize = 12;
const WRITE_BYTES: usize = 128 << 10;
const POWERS_OF_TEN: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// Takes each row's cells from left to right, beginning with its time. `None` is an empty cell.
pub(super) enum Encoder<W: Write + Send> {
    Csv(CsvWriter<W>),
    Parquet(Box<ParquetWriter<W>>),
}

pub(super) struct CsvWriter<W> {
    out: W,
    rows: String,
    times: TimeWriter,
    /// The registered texts, guarded and quoted.
    cells: Vec<String>,
}

impl<W: Write + Send> Encoder<W> {
    pub fn new(out: W, format: Format, columns: &[(&str, ColumnType)]) -> io::Result<Self> {
        if format == Format::Parquet {
            let names = distinct(columns.iter().map(|column| column.0));
            let types = columns.iter().map(|column| column.1);
            let columns = Vec::from_iter(names.iter().map(String::as_str).zip(types));
            return Ok(Self::Parquet(Box::new(ParquetWriter::new(out, &columns)?)));
        }
        let mut header = String::new();
        for (heading, _) in columns {
            push_cell(&mut header, heading);
            header.push(',');
        }
        header.pop();
        Ok(Self::Csv(CsvWriter {
            out,
            rows: header + "\n",
            times: TimeWriter::default(),
            cells: Vec::new(),
        }))
    }

    /// Registers a text, and returns its number for [`Self::text`].
    pub fn add_text(&mut self, text: &str) -> u32 {
        match self {
            Self::Csv(csv) => {
                push_cell(csv.cells.push_mut(String::new()), text);
                csv.cells.len() as u32 - 1
            }
            Self::Parquet(parquet) => parquet.add_text(text),
        }
    }

    /// Begins a row with a time in microseconds, since 1970 or as elapsed time.
    #[inline]
    pub fn time(&mut self, micros: i64, is_elapsed: bool) {
        let seconds = Some(micros as f64 / 1e6);
        match self {
            Self::Csv(csv) if is_elapsed => push_value(&mut csv.rows, seconds),
            Self::Csv(csv) => csv.times.push(&mut csv.rows, micros),
            Self::Parquet(parquet) if is_elapsed => parquet.number(seconds),
            Self::Parquet(parquet) => parquet.integer(Some(micros)),
        }
    }

    /// Adds a value, or NaN for a fault. One that `is_derived` loses its floating-point noise: it is 31 rather than
    /// 31.000000000000007.
    #[inline]
    pub fn number(&mut self, value: Option<f64>, is_derived: bool) {
        let value = value.map(|value| {
            if is_derived {
                without_noise(value)
            } else {
                value
            }
        });
        match self {
            Self::Csv(csv) => {
                csv.rows.push(',');
                if value.is_some() {
                    push_value(&mut csv.rows, value);
                }
            }
            Self::Parquet(parquet) => parquet.number(value),
        }
    }

    #[inline]
    pub fn text(&mut self, id: Option<u32>) {
        match self {
            Self::Csv(csv) => {
                csv.rows.push(',');
                csv.rows
                    .push_str(id.map_or("", |id| &csv.cells[id as usize]));
            }
            Self::Parquet(parquet) => parquet.text(id),
        }
    }

    #[inline]
    pub fn end_row(&mut self) -> io::Result<()> {
        match self {
            Self::Csv(csv) => {
                csv.rows.push('\n');
                if csv.rows.len() >= WRITE_BYTES {
                    csv.out.write_all(csv.rows.as_bytes())?;
                    csv.rows.clear();
                }
                Ok(())
            }
            Self::Parquet(parquet) => parquet.end_row(),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv(mut csv) => {
                csv.out.write_all(csv.rows.as_bytes())?;
                csv.out.flush()
            }
            Self::Parquet(parquet) => parquet.finish(),
        }
    }
}

/// Adds `.2` and so on to the names that repeat an earlier one, since pyarrow refuses a file that has such columns.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut used = foldhash::HashSet::default();
    let make_distinct = |name: &str| {
        let numbered = (2..).map(|number| format!("{name}.{number}"));
        let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
        candidates
            .find(|it| used.insert(it.clone()))
            .unwrap_or_default()
    };
    names.map(make_distinct).collect()
}

/// Rounds to [`DERIVED_DIGITS`] significant digits.
#[inline]
fn without_noise(value: f64) -> f64 {
    let size = value.abs();
    let scale = POWERS_OF_TEN[POWERS_OF_TEN
        .partition_point(|scale| size * scale < 1e11)
        .min(15)];
    let scaled = size * scale;
    let nearest = (scaled + 0.5) as i64 as f64;
    // Near a tie, the product's own rounding could decide the last digit.
    if (1e11..1e12).contains(&scaled) && (scaled - nearest).abs() < 0.499 {
        (nearest / scale).copysign(value)
    } else if value.is_normal() {
        rounded(value, DERIVED_DIGITS).parse().unwrap_or(value)
    } else {
        value
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(4096))]

        #[test]
        fn noise_is_removed_as_by_rounding_the_decimal_digits(digits in -1e3..1e3_f64, exponent in -9..14) {
            let value = digits * 10_f64.powi(exponent);
            prop_assert_eq!(without_noise(value), rounded(value, DERIVED_DIGITS).parse::<f64>().unwrap());
        }
    }
}
