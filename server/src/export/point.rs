//! What a table is made from: the description of its columns, and its samples.

use std::sync::Arc;

/// A sample in a table.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    /// In microseconds.
    pub time: i64,
    /// NaN is a fault.
    pub value: f64,
    /// An index into [`TableSpec::columns`].
    pub column: u32,
    /// Whether it stands for samples of which only the extremes were kept.
    pub is_thinned: bool,
}

/// A channel's values in one unit.
pub(crate) struct TableColumn {
    pub channel: Arc<str>,
    /// Empty for bare numbers.
    pub unit: String,
    /// Whether a wide table has the unit in its heading.
    pub shows_unit: bool,
    /// Whether its values are calibrated, tared or computed.
    pub is_derived: bool,
}

impl TableColumn {
    pub(super) fn heading(&self) -> String {
        match self.shows_unit && !self.unit.is_empty() {
            true => format!("{} ({})", self.channel, self.unit),
            false => self.channel.to_string(),
        }
    }
}

/// What must be known of a table before its first row.
#[derive(Default)]
pub(crate) struct TableSpec {
    pub columns: Vec<TableColumn>,
    /// Whether it is long unless the user chooses a shape.
    pub is_long_by_default: bool,
    /// Whether the samples' times count from a log's own zero, and not from 1970.
    pub is_elapsed: bool,
    /// The time from which elapsed time counts, if the user chooses it.
    pub start: i64,
    /// How far a sample's time may be behind those before it, in microseconds.
    pub lateness: i64,
    /// Whether it has the column `kept`, which marks the rows of thinned samples.
    pub has_kept: bool,
    /// Whether it has the columns `run` and `run_id`.
    pub has_runs: bool,
}
