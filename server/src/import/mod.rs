//! Feeds a bench from files: Blockgauge's recordings and other programs' logs. Files are streamed, so they
//! can be of any size.
//!
//! A [`LogPlayer`] plays the sections of a [`LogSource`] in turn. A section is either one segment of a
//! recording, whose rows and events are merged by time, or one standalone file.
//!
//! A `section` takes its events from the `journal`, and its rows from a `file_reader`. That reads a CSV `table` or a
//! `parquet` file into a `block` at a time, or else decodes a port's `capture`. For another program's table, `detect`
//! finds the `table_layout`, `columns` the channels, and `time_column` the times. What is missing or doubtful goes to
//! the `findings`.

mod block;
mod block_rows;
mod bound;
mod can_log;
mod capture;
mod columns;
mod damage;
mod detect;
mod diagnosis;
mod envelope_file;
mod file_reader;
mod files_read;
mod findings;
mod following;
mod journal;
mod minute;
mod names;
mod nmea_clock;
mod number;
mod options;
mod parquet;
mod player;
mod progress;
mod record;
mod repair;
mod run_grouping;
mod section;
mod section_files;
mod sorted;
mod source;
mod special_layouts;
mod steady;
mod table;
mod table_layout;
#[cfg(test)]
mod tests;
mod text;
mod time_cell;
mod time_choice;
mod time_column;
mod timeline;

pub(crate) use columns::{KEPT_COLUMN, KEPT_WORDS, RUN_COLUMNS};
pub(crate) use envelope_file::{MAX_BANDS, MAX_ENVELOPE_ROWS, read_envelope, write_envelope};
pub(crate) use files_read::FilesRead;
pub(crate) use findings::Findings;
pub(crate) use following::{Following, LateEvent};
pub(crate) use player::{LogPlayer, PlayerCheckpoint};
pub(crate) use progress::ReadProgress;
pub(crate) use run_grouping::RunGrouping;
pub(crate) use source::{LogFlags, LogSource};
pub(crate) use timeline::{Timeline, format_duration};
