//! Assigns a channel's values to the columns of a table, so that each column has one unit.
//!
//! Values in units that convert to one another share a column, in the last of those units. A unit
//! that does not convert gets a column of its own.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::bench::Observer;
use crate::model::config::{Config, Rescale, ValueInfo};

#[derive(Clone)]
pub(super) struct Column {
    pub channel: Arc<str>,
    /// Empty for bare numbers.
    pub unit: String,
}

/// The present unit of a channel, and its columns.
#[derive(Default)]
struct Tracked {
    unit: String,
    is_tared: bool,
    /// The column of its present unit and the conversion to it, once it has had a value in that unit.
    present: Option<(usize, Conversion)>,
    columns: Vec<usize>,
}

/// Finds the columns of a log. Each pass over the same log numbers them in the same way.
#[derive(Default)]
pub(super) struct Columns {
    /// In the order of their first values.
    pub list: Vec<Column>,
    /// The columns that an earlier pass ended with, whose units the values are converted to.
    settled: Vec<Column>,
    channels: HashMap<Arc<str>, Tracked>,
}

impl Columns {
    /// Prepares the second pass.
    pub fn again(self) -> Self {
        Self {
            settled: self.list,
            ..Self::default()
        }
    }

    /// Returns the column for the present values of `channel`, and their conversion to its unit.
    pub fn find(&mut self, channel: &Arc<str>) -> (usize, Conversion) {
        if let Some(present) = self.channels.get(channel).and_then(|it| it.present) {
            return present;
        }
        let tracked = self.channels.entry(channel.clone()).or_default();
        let fits =
            |&index: &usize| Conversion::between(&tracked.unit, &self.list[index].unit).is_some();
        let index = tracked
            .columns
            .iter()
            .copied()
            .find(fits)
            .unwrap_or(self.list.len());
        let column = Column {
            channel: channel.clone(),
            unit: tracked.unit.clone(),
        };
        match self.list.get_mut(index) {
            Some(earlier) => *earlier = column,
            None => {
                tracked.columns.push(index);
                self.list.push(column);
            }
        }
        let conversion = (self.settled.get(index))
            .and_then(|settled| Conversion::between(&tracked.unit, &settled.unit))
            .map(|it| {
                if tracked.is_tared {
                    it.of_differences()
                } else {
                    it
                }
            });
        *tracked
            .present
            .insert((index, conversion.unwrap_or(Conversion::IDENTITY)))
    }

    /// Whether the values of `channel` are spread over several columns.
    pub fn is_split(&self, channel: &str) -> bool {
        self.channels
            .get(channel)
            .is_some_and(|it| it.columns.len() > 1)
    }

    /// Adds an empty column for a channel that had no value.
    pub fn include(&mut self, channel: &Arc<str>) {
        if self
            .channels
            .get(channel)
            .is_none_or(|it| it.columns.is_empty())
        {
            self.find(channel);
        }
    }

    /// Returns the columns in an order that does not depend on which channel came first: that of the
    /// bench file, and then by name.
    pub fn in_fixed_order(&self, config: &Config) -> Vec<usize> {
        let mut places = HashMap::default();
        for (place, name) in config.exact_names().enumerate() {
            places.entry(name).or_insert(place);
        }
        let mut order = Vec::from_iter(0..self.list.len());
        order.sort_by_cached_key(|&index| {
            let name = &*self.list[index].channel;
            (
                places.get(name).copied().unwrap_or(usize::MAX),
                natural_key(name),
            )
        });
        order
    }
}

/// Returns a key that sorts `cell.2` before `cell.10`.
fn natural_key(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        (
            if run[0].is_ascii_digit() {
                run.len()
            } else {
                0
            },
            run,
        )
    })
    .collect()
}

impl Observer for Columns {
    fn value(&mut self, _: Moment, channel: &Arc<str>, _: Option<f64>) {
        self.find(channel);
    }

    fn value_info(&mut self, _: Moment, channel: &Arc<str>, info: ValueInfo<'_>) {
        let tracked = self.channels.entry(channel.clone()).or_default();
        let unit = info.unit.unwrap_or_default();
        // Naming the unit of bare numbers says what they were all along.
        let is_named = tracked.unit.is_empty() && info.rescale == Rescale::Unchanged;
        let last = tracked.columns.last().map(|&index| &mut self.list[index]);
        if let Some(column) = last.filter(|column| is_named && column.unit.is_empty()) {
            unit.clone_into(&mut column.unit);
        }
        unit.clone_into(&mut tracked.unit);
        (tracked.is_tared, tracked.present) = (info.is_tared, None);
    }
}
