//! Test runs: starting, stopping and resuming them, and listing and judging the recorded ones.
//!
//! A run is one recording segment, plus any that continued it after a restart. [`RunController`] is the
//! interface for everything that drives runs.

mod controller;
mod evidence;
mod index;
mod outcome;
mod run;
#[cfg(test)]
mod tests;

pub(crate) use crate::model::verdict_kind::VerdictKind;
pub(crate) use controller::{RunController, StoppedRun, parse_name};
pub(crate) use run::RecordedRun;
