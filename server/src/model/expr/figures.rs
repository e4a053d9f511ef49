//! A mergeable summary of many values, from which `min`, `max`, `sum` and `mean` are computed.

/// A function that reduces many values to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    /// The lowest.
    Min,
    /// The highest.
    Max,
    /// The total.
    Sum,
    /// The arithmetic mean.
    Mean,
}

impl Aggregate {
    /// Reduces `values`. Returns NaN if there are none, or if one is not finite.
    pub fn of(self, values: impl IntoIterator<Item = f64>) -> f64 {
        let figures = values.into_iter().map(Aggregator::of);
        figures.fold(Aggregator::NONE, Aggregator::merged).get(self)
    }
}

/// Scales values down so that no sum of them overflows. A power of two loses no digit.
const SHRINK: f64 = 1.0 / (1_u64 << 32) as f64;

#[derive(Clone, Copy)]
pub struct Aggregator {
    low: f64,
    high: f64,
    sum: f64,
    /// Not finite only if one of the values is not.
    shrunk_sum: f64,
    count: f64,
}

impl Aggregator {
    pub const NONE: Self = Self {
        low: f64::MAX,
        high: f64::MIN,
        sum: 0.0,
        shrunk_sum: 0.0,
        count: 0.0,
    };

    pub fn of(value: f64) -> Self {
        Self {
            low: value,
            high: value,
            sum: value,
            shrunk_sum: value * SHRINK,
            count: 1.0,
        }
    }

    pub fn merged(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            sum: self.sum + other.sum,
            shrunk_sum: self.shrunk_sum + other.shrunk_sum,
            count: self.count + other.count,
        }
    }

    /// NaN if there are no values, or if one of them or the figure is not finite.
    pub fn get(self, aggregate: Aggregate) -> f64 {
        let sum_over = |divisor: f64| {
            let ways = [self.sum / divisor, self.shrunk_sum / divisor / SHRINK];
            let figure = ways.into_iter().find(|figure| figure.is_finite());
            figure.unwrap_or(f64::NAN)
        };
        match aggregate {
            _ if self.count == 0.0 || !self.shrunk_sum.is_finite() => f64::NAN,
            Aggregate::Min => self.low,
            Aggregate::Max => self.high,
            Aggregate::Sum => sum_over(1.0),
            Aggregate::Mean => sum_over(self.count),
        }
    }
}
