//! Replaces a recording's closed CSV files by Parquet files, in the background.
//!
//! `queue` decides what is converted and when, `part` replaces one file safely, and `csv_rows` parses it.

mod csv_rows;
mod part;
mod queue;

pub(super) use queue::Converter;
