//! A chunk of samples in a compact form that queries read without expanding it: evenly spaced times as runs, and
//! decimal values as bit-packed integers.

use std::ops::Range;

use super::blocks::Blocks;
use super::even_times::EvenTimes;
use super::extremes::extremes;
use super::scaled::{Scaled, power};
use super::series::{Micros, Series};

pub(super) struct Chunk {
    pub times: Times,
    pub values: Values,
    /// The time ranges that were thinned, as in a [`Series`].
    pub thinned: Vec<(Micros, Micros)>,
}

impl From<Series> for Chunk {
    fn from(series: Series) -> Self {
        Self {
            times: Times::Listed(series.times),
            values: Values::Floats(series.values),
            thinned: series.thinned,
        }
    }
}

impl Chunk {
    /// Converts a series to the smallest form that needs no pco decompression.
    pub fn narrowest(
        Series {
            times,
            values,
            thinned,
        }: Series,
    ) -> Self {
        let whole = Scaled::of(&values).and_then(|scaled| {
            Some(Values::Whole {
                numbers: scaled.blocks()?,
                power: power(scaled.decimals).ok()?,
            })
        });
        Self {
            times: EvenTimes::of(&times).map_or(Times::Listed(times), Times::Even),
            values: whole.unwrap_or(Values::Floats(values)),
            thinned,
        }
    }

    /// Returns about how much memory it takes.
    pub fn bytes(&self) -> usize {
        let times = match &self.times {
            Times::Listed(times) => size_of_val(&**times),
            Times::Even(even) => even.bytes(),
        };
        let values = match &self.values {
            Values::Floats(values) => size_of_val(&**values),
            Values::Whole { numbers, .. } => numbers.bytes(),
        };
        size_of::<Self>() + times + values
    }

    /// Appends the samples at `indexes` to `series`, without the thinned ranges.
    pub fn append_to(&self, series: &mut Series, indexes: Range<usize>) {
        match &self.times {
            Times::Listed(times) => series.times.extend(&times[indexes.clone()]),
            Times::Even(even) => even.append_to(&mut series.times, indexes.clone()),
        }
        self.values.append_to(&mut series.values, indexes);
    }
}

impl From<Chunk> for Series {
    fn from(chunk: Chunk) -> Self {
        let mut series = Self::default();
        chunk.append_to(&mut series, 0..chunk.times.len());
        series.thinned = chunk.thinned;
        series
    }
}

pub(super) enum Times {
    Listed(Vec<Micros>),
    Even(EvenTimes),
}

impl Times {
    pub fn len(&self) -> usize {
        match self {
            Self::Listed(times) => times.len(),
            Self::Even(even) => even.len(),
        }
    }

    pub fn at(&self, index: usize) -> Micros {
        match self {
            Self::Listed(times) => times[index],
            Self::Even(even) => even.at(index),
        }
    }

    /// Returns the indices of the times in `range`, which must not be empty.
    pub fn within(&self, range: &Range<Micros>) -> Range<usize> {
        self.count_before(range.start)..self.count_before(range.end)
    }

    /// Returns how many times are earlier than `time`.
    pub fn count_before(&self, time: Micros) -> usize {
        match self {
            Self::Listed(times) => times.partition_point(|&other| other < time),
            Self::Even(even) => even.count_before(time),
        }
    }
}

pub(super) enum Values {
    /// NaN is a fault.
    Floats(Vec<f64>),
    /// Each value is its number divided by `power`.
    Whole { numbers: Blocks, power: f64 },
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(values) => values.len(),
            Self::Whole { numbers, .. } => numbers.len(),
        }
    }

    fn append_to(&self, all: &mut Vec<f64>, indexes: Range<usize>) {
        match self {
            Self::Floats(values) => all.extend(&values[indexes]),
            Self::Whole { numbers, power } => numbers.reader().append_to(all, indexes, *power),
        }
    }

    /// Returns the count and the sum of the values at `indexes`, without faults.
    pub fn totals(&self, indexes: Range<usize>) -> (u64, f64) {
        let mut values = Vec::new();
        self.append_to(&mut values, indexes);
        let good = values.iter().filter(|value| !value.is_nan());
        (good.clone().count() as u64, good.sum())
    }

    /// Calls `take` for each share (a column and its range of indices) with the lowest and highest value, and
    /// whether there is a fault. The extremes are infinite if all are faults. Shares must be consecutive and not
    /// empty.
    pub fn extremes(
        &self,
        shares: Vec<(usize, Range<usize>)>,
        mut take: impl FnMut(usize, (f64, f64), bool),
    ) {
        match self {
            Self::Floats(values) => shares.into_iter().for_each(|(column, indexes)| {
                let values = &values[indexes];
                let has_fault = values.iter().fold(false, |any, value| any | value.is_nan());
                take(column, extremes(values), has_fault);
            }),
            Self::Whole { numbers, power } => {
                let mut reader = numbers.reader();
                for (column, indexes) in shares {
                    let (low, high) = reader.extremes(indexes);
                    take(column, (low as f64 / power, high as f64 / power), false);
                }
            }
        }
    }
}
