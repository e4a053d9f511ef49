//! Writes a Parquet file a row at a time.

use std::io::{self, Write};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::{
    ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer_mut,
};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, ColumnPath, Type};

use super::checksum::{CREATED_BY, Checksummed};
use super::schema::Kind;

/// The cells in a row group, which bound the memory. A recording's file of the default size is one group, since a
/// dictionary of values pays off over many rows.
const GROUP_CELLS: usize = 4 << 20;
const GROUP_ROWS: std::ops::RangeInclusive<usize> = 1 << 10..=1 << 20;
const PAGE_ROWS: usize = 1 << 17;
/// Room in a dictionary for a quarter of a row group's numbers. If more of them differ, it saves nothing.
const DICTIONARY_BYTES_PER_ROW: usize = 2;
/// How many cells of text are handed to the encoder at once.
const TEXT_BATCH: usize = 4096;
/// A recording has no more columns than this, so its conversion leaves the other cores to the bench.
const LEAST_COLUMNS_A_THREAD: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ColumnType {
    /// Microseconds since 1970 in UTC, added as integers.
    Timestamp,
    Integer,
    Number,
    Text,
}

impl ColumnType {
    /// Returns the kind that such a column is read as.
    pub fn kind(self) -> Kind {
        match self {
            Self::Timestamp => Kind::Timestamp { is_utc: true },
            Self::Integer | Self::Number => Kind::Number,
            Self::Text => Kind::Text,
        }
    }
}

/// The cells of one column that are waiting for their row group to fill.
struct Buffer {
    column_type: ColumnType,
    /// For each row 1, or 0 for a null.
    levels: Vec<i16>,
    integers: Vec<i64>,
    numbers: Vec<f64>,
    text_ids: Vec<u32>,
}

/// Takes each row's cells from left to right. `None` is a null.
pub(crate) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<Checksummed<W>>,
    buffers: Vec<Buffer>,
    texts: Vec<ByteArray>,
    next_column: usize,
    rows: usize,
    group_rows: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// Begins a file with these columns, of which there must be at least one.
    pub fn new(out: W, columns: &[(&str, ColumnType)]) -> io::Result<Self> {
        let group_rows =
            (GROUP_CELLS / columns.len()).clamp(*GROUP_ROWS.start(), *GROUP_ROWS.end());
        let mut properties = WriterProperties::builder()
            .set_created_by(CREATED_BY.to_owned())
            .set_compression(Compression::ZSTD(Default::default()))
            .set_statistics_enabled(EnabledStatistics::None)
            .set_data_page_row_count_limit(PAGE_ROWS)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES_PER_ROW * group_rows);
        let mut fields = Vec::new();
        for &(name, column_type) in columns {
            fields.push(Arc::new(field(name, column_type).map_err(io_error)?));
            let path = || ColumnPath::new(vec![name.to_owned()]);
            if column_type == ColumnType::Timestamp {
                properties = properties
                    .set_column_dictionary_enabled(path(), false)
                    .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED)
                    .set_column_statistics_enabled(path(), EnabledStatistics::Chunk);
            }
        }
        let schema = Type::group_type_builder("schema").with_fields(fields);
        let (schema, properties) = (schema.build().map_err(io_error)?, properties.build());
        let file =
            SerializedFileWriter::new(Checksummed::new(out), schema.into(), properties.into());
        let buffer = |&(_, column_type): &(&str, ColumnType)| Buffer {
            column_type,
            levels: Vec::new(),
            integers: Vec::new(),
            numbers: Vec::new(),
            text_ids: Vec::new(),
        };
        Ok(Self {
            file: file.map_err(io_error)?,
            buffers: columns.iter().map(buffer).collect(),
            texts: Vec::new(),
            next_column: 0,
            rows: 0,
            group_rows,
        })
    }

    /// Registers a text for [`Self::text`]. Texts are numbered from 0, in the order of these calls.
    pub fn add_text(&mut self, text: &str) -> u32 {
        self.texts.push(text.into());
        self.texts.len() as u32 - 1
    }

    #[inline]
    pub fn integer(&mut self, value: Option<i64>) {
        self.next_cell(value.is_some()).integers.extend(value);
    }

    #[inline]
    pub fn number(&mut self, value: Option<f64>) {
        self.next_cell(value.is_some()).numbers.extend(value);
    }

    #[inline]
    pub fn text(&mut self, id: Option<u32>) {
        self.next_cell(id.is_some()).text_ids.extend(id);
    }

    #[inline]
    fn next_cell(&mut self, is_filled: bool) -> &mut Buffer {
        let buffer = &mut self.buffers[self.next_column];
        self.next_column += 1;
        buffer.levels.push(is_filled.into());
        buffer
    }

    #[inline]
    pub fn end_row(&mut self) -> io::Result<()> {
        (self.next_column, self.rows) = (0, self.rows + 1);
        if self.rows == self.group_rows {
            self.write_group().map_err(io_error)?;
        }
        Ok(())
    }

    /// Writes the last rows and the footer.
    pub fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.write_group().map_err(io_error)?;
        }
        self.file.flush()?;
        let checksum = self.file.inner().entry();
        self.file.append_key_value_metadata(checksum);
        self.file.finish().map_err(io_error)?;
        self.file.flush()
    }

    /// Encodes the columns on several threads, and writes them in their order.
    fn write_group(&mut self) -> Result<(), ParquetError> {
        let (properties, texts) = (self.file.properties(), &self.texts);
        let columns = self.file.schema_descr().columns();
        let mut jobs = Vec::from_iter(self.buffers.iter_mut().zip(columns));
        let encode_all = |jobs: &mut [(&mut Buffer, &ColumnDescPtr)]| {
            let jobs = jobs.iter_mut();
            Vec::from_iter(jobs.map(|(buffer, column)| buffer.encode(column, properties, texts)))
        };
        let threads = thread::available_parallelism().map_or(1, usize::from);
        let each = jobs.len().div_ceil(threads).max(LEAST_COLUMNS_A_THREAD);
        let chunks = thread::scope(|scope| {
            let mut shares = jobs.chunks_mut(each);
            let own = shares.next().unwrap_or_default();
            let others = Vec::from_iter(shares.map(|jobs| scope.spawn(|| encode_all(jobs))));
            let mut chunks = encode_all(own);
            for other in others {
                chunks.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            chunks
        });
        let mut group = self.file.next_row_group()?;
        for chunk in chunks {
            let (pages, closed) = chunk?;
            group.append_column(&pages, closed)?;
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

impl Buffer {
    /// Empties the buffer, and returns the pages of its column chunk.
    fn encode(
        &mut self,
        column: &ColumnDescPtr,
        properties: &WriterPropertiesPtr,
        texts: &[ByteArray],
    ) -> Result<(Bytes, ColumnCloseResult), ParquetError> {
        let mut pages = TrackedWrite::new(Vec::new());
        let page_writer = Box::new(SerializedPageWriter::new(&mut pages));
        let mut writer = get_column_writer(column.clone(), properties.clone(), page_writer);
        self.drain_into(&mut writer, texts)?;
        let closed = writer.close()?;
        Ok((pages.into_inner()?.into(), closed))
    }

    fn drain_into(
        &mut self,
        column: &mut ColumnWriter<'_>,
        texts: &[ByteArray],
    ) -> Result<(), ParquetError> {
        let levels = Some(&self.levels[..]);
        match self.column_type {
            ColumnType::Timestamp | ColumnType::Integer => {
                get_typed_column_writer_mut::<Int64Type>(column).write_batch(
                    &self.integers,
                    levels,
                    None,
                )?;
            }
            ColumnType::Number => {
                get_typed_column_writer_mut::<DoubleType>(column).write_batch(
                    &self.numbers,
                    levels,
                    None,
                )?;
            }
            ColumnType::Text => {
                let mut cells = self.text_ids.iter().map(|&id| texts[id as usize].clone());
                for levels in self.levels.chunks(TEXT_BATCH) {
                    let filled = levels.iter().filter(|&&level| level == 1).count();
                    let batch = Vec::from_iter(cells.by_ref().take(filled));
                    get_typed_column_writer_mut::<ByteArrayType>(column).write_batch(
                        &batch,
                        Some(levels),
                        None,
                    )?;
                }
            }
        }
        self.levels.clear();
        self.integers.clear();
        self.numbers.clear();
        self.text_ids.clear();
        Ok(())
    }
}

fn field(name: &str, column_type: ColumnType) -> Result<Type, ParquetError> {
    let (physical, logical) = match column_type {
        ColumnType::Timestamp => (
            Physical::INT64,
            Some(LogicalType::timestamp(true, TimeUnit::MICROS)),
        ),
        ColumnType::Integer => (Physical::INT64, None),
        ColumnType::Number => (Physical::DOUBLE, None),
        ColumnType::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical)
        .build()
}

/// Unwraps an error of the output, so that a full disk or a closed pipe is reported as that.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause
            .downcast()
            .map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
