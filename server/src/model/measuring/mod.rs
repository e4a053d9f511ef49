//! Turns a test's events and the bench's samples into measurements.
//!
//! The sequencer only tells the bench what it does, as [`TestEvent`]s. The bench's [`Measurer`] does the rest, and a
//! replay gives it the same events and samples, so the screen, the verdict and `check` cannot differ.
//!
//! `measurer` follows the steps and cycles, and `step` one step. A `probe` follows one channel or expression, and
//! keeps the `figures` of a hold. `judging` compares them with limits, `banding` the samples with an envelope,
//! and `record` lists the results.

mod banding;
mod event;
mod figures;
mod judging;
mod measurer;
mod probe;
mod probes;
mod record;
mod step;
mod units;

pub use banding::ShownBand;
pub(crate) use event::{Fields, TestEvent};
pub(crate) use measurer::Measurer;
pub(crate) use probe::{ChannelFacts, Channels, ProbeSample, Probed};
pub(crate) use record::{Measurement, TestRecord};
pub(crate) use step::ENVELOPE_CHECK;
