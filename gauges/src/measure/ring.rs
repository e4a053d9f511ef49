//! Ring buffers that summarize a channel's recent samples in fixed space. Time is counted in ticks
//! of a tenth of a second.

use crate::Moment;

/// The finest grain of history. Every bucket is a whole number of these.
pub const TICK_MICROS: u64 = 100_000;

/// The tick that `moment` lies in.
#[inline]
pub fn tick_of(moment: Moment) -> u64 {
    moment.0 / TICK_MICROS
}

/// A mergeable summary of some samples.
pub trait Bucket: Copy {
    /// The summary of no samples.
    const EMPTY: Self;

    /// Returns the summary of the samples of both.
    fn merged(self, other: Self) -> Self;
}

/// The lowest and highest of some samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The lowest value.
    pub low: f64,
    /// The highest value.
    pub high: f64,
}

impl Bucket for Extent {
    const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
    };

    /// No value here is NaN, and `f64::min` takes five instructions to allow for one.
    #[inline]
    fn merged(self, other: Self) -> Self {
        Self {
            low: if other.low < self.low {
                other.low
            } else {
                self.low
            },
            high: if other.high > self.high {
                other.high
            } else {
                self.high
            },
        }
    }
}

impl Extent {
    /// Returns the extent of one value, or the empty extent.
    #[inline]
    pub fn of(value: Option<f64>) -> Self {
        value.map_or(Self::EMPTY, |value| Self {
            low: value,
            high: value,
        })
    }

    /// Takes a value.
    #[inline]
    pub fn add(&mut self, value: f64) {
        *self = self.merged(Self::of(Some(value)));
    }

    /// Returns this extent, or `None` if it covers no samples.
    #[inline]
    pub fn non_empty(self) -> Option<Self> {
        (self.low <= self.high).then_some(self)
    }

    /// Converts both ends to another unit. `convert` must be an increasing function.
    pub fn converted(self, convert: impl Fn(f64) -> f64) -> Self {
        self.ends().map_or(self, |(low, high)| Self {
            low: convert(low),
            high: convert(high),
        })
    }

    /// The lowest and the highest, if there was a sample.
    #[inline]
    pub fn ends(self) -> Option<(f64, f64)> {
        (self.low <= self.high).then_some((self.low, self.high))
    }
}

/// The sum and the count of some samples.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    sum: f64,
    count: u64,
}

impl Bucket for Total {
    const EMPTY: Self = Self { sum: 0.0, count: 0 };

    #[inline]
    fn merged(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            count: self.count + other.count,
        }
    }
}

impl Total {
    /// Takes a value.
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.sum += value;
        self.count += 1;
    }

    /// Converts the samples to another unit. `convert` must be linear.
    pub fn converted(self, convert: impl Fn(f64) -> f64) -> Self {
        self.mean().map_or(self, |mean| Self {
            sum: convert(mean) * self.count as f64,
            ..self
        })
    }

    /// Their mean, if it is a number.
    pub fn mean(self) -> Option<f64> {
        Some(self.sum / self.count as f64).filter(|mean| mean.is_finite())
    }
}

/// The last `N` buckets of `width` ticks each.
#[derive(Clone, Debug)]
pub struct Ring<B, const N: usize> {
    width: u64,
    newest: u64,
    buckets: [B; N],
}

impl<B: Bucket, const N: usize> Ring<B, N> {
    /// Creates an empty ring. `width` must not be zero.
    pub fn new(width: u64) -> Self {
        Self {
            width,
            newest: 0,
            buckets: [B::EMPTY; N],
        }
    }

    /// Forgets every sample.
    pub fn clear(&mut self) {
        self.buckets.fill(B::EMPTY);
    }

    /// Replaces each bucket by `change` of it.
    pub fn map(&mut self, change: impl Fn(B) -> B) {
        self.buckets = self.buckets.map(change);
    }

    /// When the bucket that `now` lies in began.
    pub fn start_of(&self, now: Moment) -> Moment {
        Moment(tick_of(now) / self.width * self.width * TICK_MICROS)
    }

    /// Takes the samples of `tick`, which is no earlier than the last.
    pub fn add(&mut self, tick: u64, bucket: B) {
        let number = tick / self.width;
        for passed in (self.newest + 1..=number).take(N) {
            self.buckets[(passed % N as u64) as usize] = B::EMPTY;
        }
        self.newest = number;
        let slot = &mut self.buckets[(number % N as u64) as usize];
        *slot = slot.merged(bucket);
    }

    /// The buckets up to `now`, oldest first, with the tick that is still `open` counted in.
    pub fn up_to(&self, now: Moment, open: (u64, B)) -> [B; N] {
        let last = tick_of(now) / self.width;
        let mut buckets = [B::EMPTY; N];
        // Gives the position in `buckets`, counted from 1, of a bucket that is no later than the
        // last.
        let place = |number: u64| (N as u64).saturating_sub(last - number) as usize;
        let newest = self.newest.min(last);
        let kept = (N as u64)
            .saturating_sub(self.newest - newest)
            .min(newest + 1);
        let mut slot = (newest % N as u64) as usize;
        for bucket in buckets[..place(newest)]
            .iter_mut()
            .rev()
            .take(kept as usize)
        {
            *bucket = self.buckets[slot];
            slot = slot.checked_sub(1).unwrap_or(N - 1);
        }
        let number = open.0 / self.width;
        if number <= last
            && let Some(bucket) = buckets[..place(number)].last_mut()
        {
            *bucket = bucket.merged(open.1);
        }
        buckets
    }

    /// Merges all the buckets that [`Self::up_to`] returns.
    pub fn merged_up_to(&self, now: Moment, open: (u64, B)) -> B {
        self.up_to(now, open)
            .iter()
            .copied()
            .fold(B::EMPTY, B::merged)
    }
}
