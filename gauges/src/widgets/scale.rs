//! Scales: choosing a gauge's range with round ends, mapping values to pixels, and placing ticks.

use heapless::Vec;
use libm::{ceil, floor, log10, round};

use crate::frame::WIDTH;

/// A scale's ends are clamped to these magnitudes, so that its span and steps stay finite and above zero.
const LARGEST: f64 = 1e300;
const SMALLEST: f64 = 1e-300;
/// The tolerance for floating-point error where a value should equal a round number.
const SLACK: f64 = 1e-9;

/// A value this near an end is not off the scale, so that noise around a tared zero does not flicker.
const HALF_A_PIXEL: f64 = 0.5 / WIDTH as f64;

/// The values of a scale's labelled ticks.
pub type Ticks = Vec<f64, 12>;

/// The inputs for choosing a scale: the ends that are fixed, and the values that the others must include.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScaleRequest {
    /// A fixed low end.
    pub min: Option<f64>,
    /// A fixed high end.
    pub max: Option<f64>,
    /// Whether the scale is logarithmic.
    pub log: bool,
    /// The lowest and highest value that an automatic end must include.
    pub hold: Option<(f64, f64)>,
}

/// A range of values along a track. Its ends are finite, and the low one is below the high one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    min: f64,
    max: f64,
    log: bool,
}

impl Scale {
    /// Creates a linear scale from `min` to `max`. An empty range is widened upward.
    pub fn linear(min: f64, max: f64) -> Self {
        let min = bounded(min, -LARGEST);
        let max = bounded(max, -LARGEST);
        let max = if max - min >= SMALLEST {
            max
        } else {
            min + round_up(min.abs())
        };
        Self {
            min,
            max,
            log: false,
        }
    }

    /// Creates a logarithmic scale from `min` to `max`, which are clamped to above zero.
    pub fn log(min: f64, max: f64) -> Self {
        let (min, max) = (bounded(min, SMALLEST), bounded(max, SMALLEST));
        Self {
            min,
            max: if max > min * (1.0 + SLACK) {
                max
            } else {
                min * 10.0
            },
            log: true,
        }
    }

    /// Chooses a scale. Fixed ends are kept. An automatic end includes zero and is a 1-2-5 number (1, 2 or 5 times a
    /// power of ten), or a power of ten on a logarithmic scale.
    pub fn choose(wanted: ScaleRequest) -> Self {
        let (low, high) = wanted.hold.unwrap_or_default();
        if wanted.log {
            return Self::choose_log(wanted, low, high);
        }
        let beyond_zero = |value: f64| if value > 0.0 { round_up(value) } else { 0.0 };
        // If the fixed end excludes zero, the span is rounded instead of the automatic end.
        let from = |end: f64, value: f64| {
            if end <= 0.0 {
                beyond_zero(value).max(if end == 0.0 && value <= 0.0 { 1.0 } else { 0.0 })
            } else {
                end + round_up(if value > end { value - end } else { end })
            }
        };
        match (wanted.min, wanted.max) {
            (Some(min), Some(max)) => Self::linear(min, max),
            (Some(min), None) => Self::linear(min, from(min, high)),
            (None, Some(max)) => Self::linear(-from(-max, -low), max),
            (None, None) => Self::linear(-beyond_zero(-low), beyond_zero(high)),
        }
    }

    fn choose_log(wanted: ScaleRequest, low: f64, high: f64) -> Self {
        let positive = |value: &f64| *value > 0.0;
        let (min, max) = (wanted.min.filter(positive), wanted.max.filter(positive));
        let high = Some(high).filter(positive).or(max).or(min).unwrap_or(1.0);
        let low = Some(low).filter(positive).unwrap_or(high / 1000.0);
        let top = max.unwrap_or_else(|| power(ceil(log10(high) - SLACK)));
        let bottom = min.unwrap_or_else(|| power(floor(log10(low.min(top / 10.0)) + SLACK)));
        Self::log(bottom, top)
    }

    /// Returns a tight range with round ends around `low` and `high`. It need not include zero.
    pub fn around(low: f64, high: f64) -> Self {
        let (low, high) = (bounded(low, -LARGEST), bounded(high, -LARGEST));
        let step = round_up((high - low).max(high.abs() / 250.0) / 4.0);
        let (min, max) = (
            floor(low / step + SLACK) * step,
            ceil(high / step - SLACK) * step,
        );
        if min < max {
            Self::linear(min, max)
        } else {
            Self::linear(min - step, max + step)
        }
    }

    /// Widens the scale just enough for zero to lie on a cell boundary of a track of `cells` cells.
    pub fn with_zero_on_edge(self, cells: usize) -> Self {
        if self.min >= 0.0 || self.max <= 0.0 || cells < 2 {
            return self;
        }
        let cells = cells as f64;
        let exact = self.fraction(0.0) * cells;
        if (exact - round(exact)).abs() < SLACK && (1.0..cells).contains(&round(exact)) {
            return self;
        }
        let step = |below: f64| (-self.min / below).max(self.max / (cells - below));
        let [fewer, more] = [floor(exact), ceil(exact)].map(|below| below.clamp(1.0, cells - 1.0));
        let below = if step(fewer) <= step(more) {
            fewer
        } else {
            more
        };
        Self {
            min: -step(below) * below,
            max: step(below) * (cells - below),
            log: false,
        }
    }

    /// The low end.
    pub fn min(self) -> f64 {
        self.min
    }

    /// The high end.
    pub fn max(self) -> f64 {
        self.max
    }

    /// Whether the scale is logarithmic.
    pub fn is_log(self) -> bool {
        self.log
    }

    /// Whether `value` is off the low end.
    pub fn is_under(self, value: f64) -> bool {
        self.fraction(value) < -HALF_A_PIXEL
    }

    /// Whether `value` is off the high end.
    pub fn is_over(self, value: f64) -> bool {
        self.fraction(value) > 1.0 + HALF_A_PIXEL
    }

    /// Returns the pixel nearest to `value` on a track of `pixels`, clamped to the track's ends.
    #[inline]
    pub fn pixel(self, value: f64, pixels: usize) -> usize {
        // This rounds as `round` does, but that is a library call on most processors.
        let nearest = (self.fraction(value) * pixels as f64 + 0.5_f64.next_down()) as u32;
        (nearest as usize).min(pixels)
    }

    /// Returns the pixel at which bars start: zero, or the low end of a range that excludes zero.
    pub fn origin(self, pixels: usize) -> usize {
        if self.max < 0.0 {
            0
        } else {
            self.pixel(0.0, pixels)
        }
    }

    /// Returns how far `value` is along the scale: 0 at the low end, and 1 at the high end.
    #[inline]
    pub fn fraction(self, value: f64) -> f64 {
        if self.log {
            log_fraction(value, self.min, self.max)
        } else {
            (value - self.min) / (self.max - self.min)
        }
    }

    /// Returns the round values between the ends, in rising order: powers of ten, or equal steps.
    pub fn ticks(self) -> Ticks {
        let (from, to, step) = if self.log {
            let (from, to) = (log10(self.min), log10(self.max));
            (from, to, ceil((to - from) / 12.0))
        } else {
            (self.min, self.max, self.step())
        };
        let first = floor(from / step + SLACK) + 1.0;
        (0..12)
            .map(|count| (first + f64::from(count)) * step)
            .take_while(|tick| *tick < to - step * SLACK)
            .map(|tick| if self.log { power(tick) } else { tick })
            .collect()
    }

    /// Chooses the tick step. It prefers a 1-2-5 number that divides both ends, then a one-digit number that does, and
    /// falls back on any 1-2-5 number.
    fn step(self) -> f64 {
        let span = self.max - self.min;
        let is_whole = |value: f64| (value - round(value)).abs() < 1e-6;
        let steps = [4.0, 5.0, 6.0, 3.0, 7.0]
            .into_iter()
            .map(|parts| span / parts)
            .filter(|step| is_whole(self.min / step));
        let digit = |step: f64| step / power(floor(log10(step) + SLACK));
        let is_round = |step: &f64| {
            [1.0, 2.0, 5.0]
                .iter()
                .any(|round| (digit(*step) - round).abs() < 1e-6)
        };
        (steps.clone().find(is_round))
            .or_else(|| steps.clone().find(|&step| is_whole(digit(step))))
            .unwrap_or_else(|| round_up(span / 7.5))
    }
}

fn log_fraction(value: f64, min: f64, max: f64) -> f64 {
    if value <= 0.0 {
        return f64::NEG_INFINITY;
    }
    (log10(value) - log10(min)) / (log10(max) - log10(min))
}

fn bounded(value: f64, lowest: f64) -> f64 {
    if value.is_nan() {
        lowest.max(0.0)
    } else {
        value.clamp(lowest, LARGEST)
    }
}

/// Returns ten to a whole power. Up to 1e±22 the result equals the literal exactly.
pub(super) fn power(exponent: f64) -> f64 {
    let magnitude = match exponent.abs() as u8 {
        zeros @ ..=22 if !exponent.is_nan() => (0..zeros).fold(1.0, |power, _| power * 10.0),
        _ => libm::pow(10.0, exponent.abs()),
    };
    if exponent < 0.0 {
        1.0 / magnitude
    } else {
        magnitude
    }
}

/// Returns the least 1-2-5 number that is not below `value`, or 1 for zero.
fn round_up(value: f64) -> f64 {
    if value <= 0.0 {
        return 1.0;
    }
    let value = bounded(value, SMALLEST);
    let decade = power(floor(log10(value)));
    let holds = |end: &f64| *end >= value * (1.0 - 1e-12);
    [decade, 2.0 * decade, 5.0 * decade]
        .into_iter()
        .find(holds)
        .unwrap_or(10.0 * decade)
}
