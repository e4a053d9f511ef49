//! Writes samples as a table: CSV or Parquet, wide or long, every sample or one in each interval.
//!
//! [`TableWriter`] passes [`Point`]s through `resample` or `reorder`, `rows` and `encoder`, as the [`ExportOptions`] say. The
//! history's download feeds it directly. [`LogExport`] feeds it from a log, with the help of `values`, `columns`,
//! `spool` and `runs`.

mod columns;
mod encoder;
mod log;
mod options;
mod point;
mod reorder;
mod resample;
mod rows;
mod runs;
mod spool;
mod table;
mod values;

pub(crate) use log::LogExport;
pub(crate) use options::{ExportOptions, Format, Shape};
pub(crate) use point::{Point, TableColumn, TableSpec};
pub(crate) use table::TableWriter;
