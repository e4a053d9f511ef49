//! Test runs: starting, stopping and resuming them, and listing and judging the recorded ones.
//!
//! A run is one recording segment, plus any that continued it after a restart. [`RunController`] is the
//! interface for everything that drives runs.
//!
//! `judging` gives a run an `outcome` with its `results`. `filter` selects runs, and `summary` and `table` bring their
//! results together. `samples` plots a run from its recording, and `notes` keeps what people have written about it.

mod controller;
pub(crate) mod envelope;
mod evidence;
mod filter;
mod follower;
mod index;
mod judging;
mod notes;
mod outcome;
mod results;
mod run;
mod samples;
mod summary;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use crate::model::verdict_kind::VerdictKind;
pub(crate) use controller::{RunController, StoppedRun, parse_name};
pub(crate) use filter::{RunFilter, sort_runs};
pub(crate) use notes::{MAX_NOTE_BYTES, MAX_NOTES, Note, edit_notes, read_notes};
pub(crate) use results::{Failure, Subjects};
pub(crate) use run::RecordedRun;
pub(crate) use samples::{CommandMark, RunSamples, StepMark, Track};
pub(crate) use summary::{MeasurementSummary, Summary, UnitSeries, first_runs, unit_series};
pub(crate) use table::write_table;
