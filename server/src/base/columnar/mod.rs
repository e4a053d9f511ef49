//! Reads and writes flat Parquet tables through the column interface of the `parquet` crate.
//!
//! Both directions are streamed: `reader` holds one batch of rows, and `writer` one row group. `schema` says what
//! each column of a file holds, `cells` decodes it, and `checksum` detects damage to the files that Blockgauge wrote.

mod arrow_schema;
mod cells;
mod checksum;
mod reader;
mod schema;
mod writer;

pub(crate) use cells::Cells;
pub(crate) use reader::{ParquetReader, is_parquet};
pub(crate) use schema::{Field, Kind};
pub(crate) use writer::{ColumnType, ParquetWriter};
