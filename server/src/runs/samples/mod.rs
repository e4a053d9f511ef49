//! A run's calibrated values in a form that is quick to plot.
//!
//! Playing a recording takes too long for every step of a zoom. So it is played once, when its plot is first asked
//! for, into a file of compressed chunks with an index (`collector`, `file`). A plot decodes only the chunks that
//! cross the edge of a column (`columns`). The file is a cache: it is made again if it is missing, damaged or older
//! than the recording.

mod collector;
mod columns;
mod file;
mod index;
mod trigger;
mod units;

pub(super) use collector::write_samples;
pub(crate) use file::RunSamples;
pub(crate) use index::{CommandMark, StepMark, Track};
