//! The index of a run's plot file: its channels, where their chunks are, and the run's steps and commands.
//!
//! Times are microseconds from the start of the run.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::base::conversion::Conversion;
use crate::history::{Micros, Point};
use crate::model::config::{Limits, Scale};
use crate::model::envelope::PlottedBand;

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct SampleIndex {
    /// The size of the run's events files when it was played. A larger size outdates the file.
    pub(super) events_bytes: u64,
    /// The start of the run, in microseconds since 1970.
    pub start: Micros,
    pub length: Micros,
    pub tracks: Vec<Track>,
    pub steps: Vec<StepMark>,
    pub commands: Vec<CommandMark>,
    pub bands: Vec<PlottedBand>,
}

/// The samples of one channel in one unit. Those that came in a unit that converts to it are stored in it.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Track {
    pub name: String,
    pub unit: Option<String>,
    /// Whether its last values were differences from a tare.
    pub(super) is_tared: bool,
    /// Turns the stored values into `unit`, if that has been changed to another run's.
    #[serde(skip)]
    pub(super) conversion: Option<Conversion>,
    pub label: Option<String>,
    pub states: Option<Vec<(i64, String)>>,
    pub decimals: Option<u8>,
    pub scale: Scale,
    /// Samples further apart than this are not joined by a line.
    pub gap: Micros,
    /// Each change of the limits in force.
    pub limits: Vec<(Micros, Limits)>,
    pub(super) chunks: Vec<ChunkEntry>,
}

impl Track {
    /// Converts a stored value to the track's unit.
    pub fn in_unit(&self, stored: f64) -> f64 {
        self.conversion.map_or(stored, |it| it.apply(stored))
    }

    /// Returns the time of the last sample.
    pub fn end(&self) -> Option<Micros> {
        Some(self.chunks.last()?.last.0)
    }
}

/// Where a chunk is in the file, and a summary of its samples. A fault is a NaN.
#[derive(Deserialize, Serialize)]
pub(super) struct ChunkEntry {
    pub offset: u64,
    pub times_bytes: u32,
    pub values_bytes: u32,
    pub checksum: u32,
    pub samples: u32,
    pub first: Point,
    pub last: Point,
    pub totals: Totals,
}

/// The extremes and the sum of some samples.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Totals {
    pub low: f64,
    pub high: f64,
    pub sum: f64,
    /// The number of values, without the faults.
    pub count: u64,
    pub has_fault: bool,
}

impl Totals {
    pub const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        sum: 0.0,
        count: 0,
        has_fault: false,
    };

    pub(super) fn of(values: &[f64]) -> Self {
        let mut totals = Self::EMPTY;
        for &value in values.iter().filter(|value| !value.is_nan()) {
            totals.low = if value < totals.low {
                value
            } else {
                totals.low
            };
            totals.high = if value > totals.high {
                value
            } else {
                totals.high
            };
            totals.sum += value;
            totals.count += 1;
        }
        totals.has_fault = totals.count < values.len() as u64;
        totals
    }

    pub fn merged(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            sum: self.sum + other.sum,
            count: self.count + other.count,
            has_fault: self.has_fault || other.has_fault,
        }
    }
}

/// The beginning of a test's step, or of one value of its sweep.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct StepMark {
    pub name: String,
    pub at: Option<f64>,
    pub elapsed_ms: f64,
}

/// A command that was sent.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct CommandMark {
    pub name: String,
    pub value: Option<f64>,
    pub elapsed_ms: f64,
}
