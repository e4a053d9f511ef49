//! One channel's uncompressed samples, and thinning, which keeps only the extremes of a run of samples.

use std::ops::Range;

/// Microseconds since 1970.
pub(crate) type Micros = i64;

/// A time and a value, which is NaN for a fault.
pub(crate) type Point = (Micros, f64);

/// Only gaps between samples in different ticks count towards the usual interval, so that a burst counts as one
/// sample.
const TICK: Micros = 100_000;

/// Samples in the order of their times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    pub times: Vec<Micros>,
    /// NaN is a fault.
    pub values: Vec<f64>,
    /// The first and last time of each range in which only the extremes were kept.
    pub thinned: Vec<(Micros, Micros)>,
}

impl Series {
    pub(super) fn with_capacity(count: usize) -> Self {
        Self {
            times: Vec::with_capacity(count),
            values: Vec::with_capacity(count),
            thinned: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.times.len()
    }

    pub fn point(&self, index: usize) -> Option<Point> {
        Some((*self.times.get(index)?, self.values[index]))
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.times.iter().copied().zip(self.values.iter().copied())
    }

    /// Returns the first and the last time.
    pub fn ends(&self) -> Option<(Micros, Micros)> {
        Some((*self.times.first()?, *self.times.last()?))
    }

    /// Returns how many samples are earlier than `time`.
    pub fn count_before(&self, time: Micros) -> usize {
        self.times.partition_point(|&other| other < time)
    }

    /// Returns the indices of the samples in `range`.
    pub fn within(&self, range: &Range<Micros>) -> Range<usize> {
        self.count_before(range.start)..self.count_before(range.end.max(range.start))
    }

    /// Returns for each sample whether it lies in a range of which only the extremes were kept.
    pub fn thinned_flags(&self) -> Vec<bool> {
        let mut flags = vec![false; self.len()];
        for &(from, to) in &self.thinned {
            flags[self.within(&(from..to.saturating_add(1)))].fill(true);
        }
        flags
    }

    #[inline]
    pub(super) fn push(&mut self, (time, value): Point) {
        let last = self.times.last();
        self.times.push(last.map_or(time, |&last| time.max(last)));
        self.values.push(value);
    }

    pub(super) fn slice(&self, indexes: Range<usize>) -> Self {
        let mut slice = Self::default();
        slice.append(self, indexes);
        slice
    }

    /// Removes the first `count` samples, and shrinks the capacity to `room`. The thinned ranges stay.
    pub(super) fn drop_first(&mut self, count: usize, room: usize) {
        self.times.drain(..count);
        self.values.drain(..count);
        self.times.shrink_to(room);
        self.values.shrink_to(room);
    }

    pub(super) fn append(&mut self, other: &Self, indexes: Range<usize>) {
        let times = &other.times[indexes.clone()];
        self.times.extend_from_slice(times);
        self.values.extend_from_slice(&other.values[indexes]);
        self.thinned.extend(thinned_over(times, &other.thinned));
    }

    /// Sorts by time, which is needed after appending runs of the daemon whose clocks overlapped.
    pub(super) fn sort(&mut self) {
        if !self.times.is_sorted() {
            let mut points: Vec<_> = self.points().collect();
            points.sort_by_key(|point| point.0);
            (self.times, self.values) = points.into_iter().unzip();
        }
    }

    /// Appends the samples kept in `extremes`, and returns the number that were dropped.
    pub(super) fn push_extremes(&mut self, extremes: &Extremes) -> u64 {
        let mut kept = extremes.kept();
        kept.sort_by_key(|kept| kept.map(|(number, _)| number));
        let (before, mut last) = (self.len(), None);
        for (number, point) in kept.into_iter().flatten() {
            if last.replace(number) != Some(number) {
                self.push(point);
            }
        }
        let left_out = extremes.count - (self.len() - before) as u64;
        if left_out > 0 {
            self.mark_thinned(self.times[before], self.times[self.len() - 1]);
        }
        left_out
    }

    fn mark_thinned(&mut self, from: Micros, to: Micros) {
        match self.thinned.last_mut() {
            Some(last) if from - last.1 < TICK => *last = (last.0.min(from), last.1.max(to)),
            _ => self.thinned.push((from, to)),
        }
    }

    /// Keeps only the extremes of every `stretch` samples, and returns the number that were dropped.
    pub(super) fn thin(&mut self, stretch: usize) -> u64 {
        let whole = std::mem::take(self);
        let (mut extremes, mut left_out) = (Extremes::default(), 0);
        for (number, point) in (1..).zip(whole.points()) {
            extremes.add(point);
            if number % stretch == 0 || number == whole.len() {
                left_out += self.push_extremes(&std::mem::take(&mut extremes));
            }
        }
        let mut marks = std::mem::take(&mut self.thinned);
        marks.extend(whole.thinned);
        marks.sort_unstable();
        for (from, to) in marks {
            self.mark_thinned(from, to);
        }
        left_out
    }

    /// Returns the usual time between samples. It is a median, so that an outage does not distort it.
    pub(super) fn interval(&self) -> Option<Micros> {
        let (mut gaps, mut rest) = (Vec::new(), &self.times[..]);
        while let Some(first) = rest.first() {
            let next_tick = (first.div_euclid(TICK) + 1) * TICK;
            let (tick, later) = rest.split_at(rest.partition_point(|&time| time < next_tick));
            gaps.extend(later.first().zip(tick.last()).map(|(to, from)| to - from));
            rest = later;
        }
        let middle = gaps.len().checked_sub(1)? / 2;
        Some(*gaps.select_nth_unstable(middle).1)
    }
}

/// Returns `stretches` clipped to the range from the first to the last of `times`.
pub(super) fn thinned_over(
    times: &[Micros],
    stretches: &[(Micros, Micros)],
) -> Vec<(Micros, Micros)> {
    let (Some(&first), Some(&last)) = (times.first(), times.last()) else {
        return Vec::new();
    };
    let cut = stretches
        .iter()
        .map(|&(from, to)| (from.max(first), to.min(last)));
    cut.filter(|(from, to)| from <= to).collect()
}

/// The first, lowest, highest and last of a run of samples, and its first fault.
#[derive(Clone, Copy)]
pub(super) struct Extremes {
    pub count: u64,
    last: Point,
    /// These two are infinite until there is a value. Each has its position in the run.
    low: (u64, Point),
    high: (u64, Point),
    first: Point,
    fault: Option<(u64, Point)>,
}

impl Default for Extremes {
    fn default() -> Self {
        Self {
            count: 0,
            last: (0, 0.0),
            low: (0, (0, f64::INFINITY)),
            high: (0, (0, f64::NEG_INFINITY)),
            first: (0, 0.0),
            fault: None,
        }
    }
}

impl Extremes {
    #[inline]
    pub fn add(&mut self, point: Point) {
        if !(self.low.1.1..=self.high.1.1).contains(&point.1) {
            self.widen(point);
        }
        self.last = point;
        self.count += 1;
    }

    fn widen(&mut self, point: Point) {
        let (value, new) = (point.1, (self.count, point));
        if self.count == 0 {
            self.first = point;
        }
        if value.is_nan() {
            self.fault.get_or_insert(new);
        }
        if value < self.low.1.1 {
            self.low = new;
        }
        if value > self.high.1.1 {
            self.high = new;
        }
    }

    /// Returns the samples to keep, each with its position in the run.
    fn kept(&self) -> [Option<(u64, Point)>; 5] {
        let last = self.count.checked_sub(1);
        let has_value = self.low.1.1 <= self.high.1.1;
        [
            last.map(|_| (0, self.first)),
            has_value.then_some(self.low),
            has_value.then_some(self.high),
            self.fault,
            last.map(|last| (last, self.last)),
        ]
    }
}
