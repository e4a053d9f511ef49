//! Records every sample of a live bench to CSV files, which become Parquet once they are closed, and its events to
//! a JSON Lines file.
//!
//! A *segment* is one uninterrupted period of recording; the user documentation calls it a take. An
//! observer buffers samples under the bench's lock. Ten times a second the [`Recorder`] hands the buffer to
//! a writer thread, unless that is still busy, so a slow disk delays nothing but the recording.

mod alarm_windows;
mod capture;
mod conversion;
pub(crate) mod files;
pub(crate) mod format;
pub(crate) mod gaps;
pub(crate) mod growth;
mod journal;
mod lines;
mod lock;
mod recorder;
mod resume;
mod rows;
mod samples;
mod sources;
#[cfg(test)]
pub(crate) mod tests;
mod threads;
mod writer;

pub(crate) use recorder::{Recorder, RunSpec, StartReason};
