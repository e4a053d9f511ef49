//! Decodes one column of a batch of rows.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};

use super::schema::{Field, Kind};

/// A dictionary lets a small file repeat a text in every row, so its length is limited.
const MAX_TEXT_BYTES: usize = 64 << 10;

/// The cells of one column in a batch. Only the accessor for the column's [`Kind`] may be used, and it gives `None`
/// for a null.
#[derive(Default)]
pub(crate) struct Cells {
    /// Whether each cell is null. It is empty if none is.
    nulls: Vec<bool>,
    numbers: Vec<f64>,
    micros: Vec<i64>,
    text_ids: Vec<u32>,
    /// The batch's texts. One that is in the file's dictionary is listed once.
    pub texts: Vec<String>,
    /// Whether a time so far had digits finer than a microsecond.
    pub is_rounded: bool,
}

impl Cells {
    #[inline(always)]
    pub fn number(&self, row: usize) -> Option<f64> {
        self.is_filled(row).then(|| self.numbers[row])
    }

    #[inline(always)]
    pub fn micros(&self, row: usize) -> Option<i64> {
        self.is_filled(row).then(|| self.micros[row])
    }

    /// Returns an index into [`Self::texts`].
    #[inline(always)]
    pub fn text_id(&self, row: usize) -> Option<usize> {
        self.is_filled(row).then(|| self.text_ids[row] as usize)
    }

    #[inline]
    pub fn text(&self, row: usize) -> Option<&str> {
        Some(&self.texts[self.text_id(row)?])
    }

    #[inline(always)]
    fn is_filled(&self, row: usize) -> bool {
        self.nulls.get(row) != Some(&true)
    }

    /// Replaces the cells with the next `rows` of `reader`.
    pub(super) fn read(
        &mut self,
        reader: &mut ColumnReader,
        field: &Field,
        rows: usize,
    ) -> Result<()> {
        self.numbers.clear();
        self.micros.clear();
        self.text_ids.clear();
        self.texts.clear();
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                let values = self.values(reader, field, rows)?;
                self.numbers.extend(values.into_iter().map(f64::from));
            }
            ColumnReader::Int32ColumnReader(reader) => {
                let widen = |value: i32| match field.is_unsigned {
                    true => i64::from(value.cast_unsigned()),
                    false => i64::from(value),
                };
                let values = self.values(reader, field, rows)?;
                self.add_integers(values.into_iter().map(widen), field);
            }
            ColumnReader::Int64ColumnReader(reader) => {
                let values = self.values(reader, field, rows)?;
                self.add_integers(values.into_iter(), field);
            }
            ColumnReader::Int96ColumnReader(reader) => {
                let values = self.values(reader, field, rows)?;
                self.micros
                    .extend(values.iter().map(|time| time.to_micros()));
            }
            ColumnReader::FloatColumnReader(reader) => {
                let values = self.values(reader, field, rows)?;
                self.numbers
                    .extend(values.into_iter().map(shortest_decimal));
            }
            ColumnReader::DoubleColumnReader(reader) => {
                self.numbers = self.values(reader, field, rows)?
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                let values = self.values(reader, field, rows)?;
                ensure!(
                    values.iter().all(|it| it.len() <= MAX_TEXT_BYTES),
                    "the column {:.60?} has a cell of over {MAX_TEXT_BYTES} bytes: leave it out",
                    field.name
                );
                match field.kind {
                    Kind::Text => self.add_texts(&values),
                    _ => self
                        .numbers
                        .extend(values.iter().map(|it| decimal(it, field))),
                }
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                let values = self.values(reader, field, rows)?;
                self.numbers
                    .extend(values.iter().map(|it| decimal(it, field)));
            }
        }
        match field.kind {
            Kind::Number | Kind::Duration => spread(&mut self.numbers, &self.nulls),
            Kind::Text => spread(&mut self.text_ids, &self.nulls),
            _ => spread(&mut self.micros, &self.nulls),
        }
        Ok(())
    }

    /// Reads `rows` cells, notes which are null, and returns the values of the others.
    fn values<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        field: &Field,
        rows: usize,
    ) -> Result<Vec<T::T>> {
        let (mut levels, mut values) = (Vec::new(), Vec::with_capacity(rows));
        let (read, ..) = reader.read_records(rows, Some(&mut levels), None, &mut values)?;
        ensure!(read == rows, "the column {:.60?} ends early", field.name);
        self.nulls.clear();
        if values.len() < rows {
            self.nulls
                .extend(levels.iter().map(|&level| level != field.full_level));
        }
        Ok(values)
    }

    fn add_integers(&mut self, values: impl Iterator<Item = i64>, field: &Field) {
        match field.kind {
            Kind::Number if field.is_unsigned => {
                self.numbers
                    .extend(values.map(|value| value.cast_unsigned() as f64));
            }
            Kind::Number if field.scale == 1.0 => {
                self.numbers.extend(values.map(|value| value as f64))
            }
            Kind::Number | Kind::Duration => {
                self.numbers
                    .extend(values.map(|value| scaled(value.into(), field)));
            }
            _ if field.scale > 1e6 => self.micros.extend(values.map(|nanos| {
                self.is_rounded |= nanos % 1000 != 0;
                nanos.div_euclid(1000)
            })),
            _ => {
                let tick = (1e6 / field.scale).round() as i64;
                self.micros
                    .extend(values.map(|ticks| ticks.saturating_mul(tick)));
            }
        }
    }

    fn add_texts(&mut self, values: &[ByteArray]) {
        // The cells that come from one entry of a dictionary share its memory.
        let mut ids = HashMap::default();
        self.text_ids.extend(values.iter().map(|value| {
            let bytes = value.data();
            *ids.entry((bytes.as_ptr(), bytes.len())).or_insert_with(|| {
                self.texts.push(String::from_utf8_lossy(bytes).into());
                self.texts.len() as u32 - 1
            })
        }));
    }
}

/// Moves `values` apart, so that each is at the index of its row.
fn spread<T: Copy + Default>(values: &mut Vec<T>, nulls: &[bool]) {
    let mut left = values.len();
    values.resize(left.max(nulls.len()), T::default());
    for row in (0..nulls.len()).rev().filter(|&row| !nulls[row]) {
        left -= 1;
        values[row] = values[left];
    }
}

/// Widens a float to the number that it prints as, so that 0.1 does not exceed a limit of 0.1.
fn shortest_decimal(value: f32) -> f64 {
    fast_float2::parse(zmij::Buffer::new().format(value)).unwrap_or(f64::NAN)
}

/// Converts a decimal that is stored as a big-endian integer in two's complement.
fn decimal(value: &ByteArray, field: &Field) -> f64 {
    let bytes = value.data();
    let sign = -i128::from(bytes.first().is_some_and(|first| *first >= 0x80));
    let add_byte = |sum: i128, &byte: &u8| sum.checked_mul(256)?.checked_add(byte.into());
    let unscaled = bytes.iter().try_fold(sign, add_byte);
    unscaled.map_or(f64::NAN, |unscaled| scaled(unscaled, field))
}

/// Divides a stored integer by its column's scale, and rounds only once.
#[inline]
fn scaled(unscaled: i128, field: &Field) -> f64 {
    // Both numbers are exact as floats.
    if unscaled.unsigned_abs() < 1 << 53 && field.scale <= 1e22 {
        return unscaled as i64 as f64 / field.scale;
    }
    let text = format!("{unscaled}e-{}", field.scale.log10().round());
    text.parse().unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::super::{ColumnType, ParquetReader, ParquetWriter};
    use super::MAX_TEXT_BYTES;

    #[test]
    fn a_text_past_the_limit_is_refused_with_its_column() {
        let read = |length| {
            let file = tempfile::NamedTempFile::new().unwrap();
            let columns = [("remark", ColumnType::Text)];
            let mut writer = ParquetWriter::new(file.as_file(), &columns).unwrap();
            let text = writer.add_text(&"x".repeat(length));
            writer.text(Some(text));
            writer.end_row().unwrap();
            writer.finish().unwrap();
            ParquetReader::open(file.path()).unwrap().advance()
        };
        assert!(read(MAX_TEXT_BYTES).unwrap());
        let error = format!("{:#}", read(MAX_TEXT_BYTES + 1).unwrap_err());
        assert!(error.contains("\"remark\" has a cell of over 65536 bytes"));
    }
}
