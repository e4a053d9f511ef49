//! Turns timed samples into the evenly spaced ones that an FFT needs, or refuses if that would invent a signal.
//!
//! Short gaps are filled first. The rest of the unevenness is treated as a wandering clock: each even time is mapped
//! to a fractional sample number, where the signal is read by Lanczos interpolation. Unlike a polynomial through the
//! samples' times, this cannot overshoot where two of them nearly coincide.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::TimedValue;

const LEAST_SAMPLES: usize = 16;
/// Squares of larger values could overflow.
const LARGEST: f64 = 1e140;
/// Records that arrive together and have no times of their own are at most a microsecond apart.
const LEAST_INTERVAL_MICROS: i64 = 2;
/// An interval of more than this many usual ones is a gap.
const GAP: f64 = 1.5;
/// An interval of less than this share of the usual one is a sample out of its place.
const CROWDED: f64 = 0.25;
/// The largest share of samples that may be missing or out of place, however smooth the signal is.
const MOST_DISTURBED: f64 = 0.05;
/// The largest share of the signal's power that filling the gaps may get wrong. It leaves room for the 0.2 % that
/// the correction of a sender's slow clock can add.
const MOST_ERROR: f64 = 0.005;
/// Times that are within a microsecond and this share of an interval of being even are taken to be so.
const EVEN_ENOUGH: f64 = 0.02;

/// The interpolation's taps on each side, which keep its gain flat up to 0.43 of the sample rate.
const LOBES: usize = 16;
/// The positions between two samples that the taps are tabulated for.
const PHASES: usize = 512;

/// Why samples have no spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("some samples are faults")]
    Faulty,
    #[error("too few samples: a spectrum needs {LEAST_SAMPLES}")]
    TooFew,
    #[error("too many samples: choose a shorter time")]
    TooMany,
    #[error("samples arrive in batches without times of their own: set `time` on their source")]
    Batched,
    #[error("samples are missing, or too unevenly spaced")]
    Missing,
}

impl Flaw {
    /// Returns it in the few words that the status line has room for.
    pub fn brief(self) -> &'static str {
        match self {
            Self::Faulty => "samples are faults",
            Self::TooFew => "window has too few samples",
            Self::TooMany => "window has too many samples",
            Self::Batched => "batched samples need `time`",
            Self::Missing => "samples missing or uneven",
        }
    }
}

/// Evenly spaced values, less a constant.
pub(super) struct Even {
    pub values: Vec<f64>,
    /// Samples a second.
    pub rate: f64,
}

/// Resamples `samples`, which are in the order of their times.
pub(super) fn evenly(samples: &[TimedValue]) -> Result<Even, Flaw> {
    if !samples.iter().all(|sample| sample.1.abs() < LARGEST) {
        return Err(Flaw::Faulty);
    }
    if samples.len() < LEAST_SAMPLES {
        return Err(Flaw::TooFew);
    }
    // Counting from the first sample keeps the precision of a small signal on a large offset, and a flat one at zero.
    let (start, offset) = samples[0];
    let relative = |sample: &TimedValue| (sample.0.abs_diff(start) as f64, sample.1 - offset);
    let (times, values): (Vec<f64>, Vec<f64>) = samples.iter().map(relative).unzip();
    let gaps = find_gaps(&times, &values)?;
    let (times, values) = match gaps.is_empty() {
        true => (times, values),
        false => fill(&times, &values, &gaps),
    };
    let step = times[times.len() - 1] / (times.len() - 1) as f64;
    let is_in_place = |(index, time): (usize, &f64)| {
        (time - index as f64 * step).abs() <= 1.0 + EVEN_ENOUGH * step
    };
    Ok(Even {
        rate: 1e6 / step,
        values: match times.iter().enumerate().all(is_in_place) {
            true => values,
            false => interpolate(&times, &values, step),
        },
    })
}

/// Samples that are missing.
struct Gap {
    /// The index of the sample after them.
    end: usize,
    count: usize,
}

/// Returns the gaps, unless filling them would change the spectrum.
fn find_gaps(times: &[f64], values: &[f64]) -> Result<Vec<Gap>, Flaw> {
    let intervals = || times.windows(2).map(|pair| pair[1] - pair[0]);
    let mut sorted = Vec::from_iter(intervals());
    let middle = sorted.len() / 2;
    let median = *sorted.select_nth_unstable_by(middle, f64::total_cmp).1;
    if median < LEAST_INTERVAL_MICROS as f64 {
        return Err(Flaw::Batched);
    }
    // Times are whole microseconds, so a mean is more exact than the median.
    sorted.retain(|interval| (CROWDED * median..=GAP * median).contains(interval));
    let usual = sorted.iter().sum::<f64>() / sorted.len() as f64;
    let gap = |(end, interval): (usize, f64)| {
        let count = ((interval / usual).round() as usize).saturating_sub(1);
        (interval > GAP * median && count > 0).then_some(Gap { end, count })
    };
    let gaps = Vec::from_iter((1..).zip(intervals()).filter_map(gap));

    let total = times.len() as f64;
    let missing: f64 = gaps.iter().map(|gap| gap.count as f64).sum();
    let crowded = intervals().filter(|&it| it < CROWDED * median).count() as f64;
    if crowded > total / 3.0 || (missing > 2.0 * total && gaps.len() > 3) {
        return Err(Flaw::Batched);
    }
    if missing.max(crowded) > MOST_DISTURBED * total {
        return Err(Flaw::Missing);
    }
    if missing > MOST_ERROR * total && error_of_filling(values, &gaps) > MOST_ERROR {
        return Err(Flaw::Missing);
    }
    Ok(gaps)
}

/// Estimates the share of the signal's power that straight lines across `gaps` get wrong. It is small if the signal
/// changes little within a gap, and is the share of missing samples if it is like noise.
fn error_of_filling(values: &[f64], gaps: &[Gap]) -> f64 {
    let mean = mean(values);
    let power: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2));
    // For a sine wave, this is the square of its phase step in radians.
    let roughness = steps.sum::<f64>() / power.max(f64::MIN_POSITIVE);
    let error = |gap: &Gap| {
        let count = gap.count as f64;
        count * (roughness * (count + 1.0).powi(2) / 8.0).min(1.0)
    };
    gaps.iter().map(error).sum::<f64>() / values.len() as f64
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Fills each gap from the line through the means of as many samples on each side. A line between just the nearest
/// two would turn a fast wave into a slow pulse, and so put power at frequencies that have none.
fn fill(times: &[f64], values: &[f64], gaps: &[Gap]) -> (Vec<f64>, Vec<f64>) {
    let (mut all_times, mut all_values, mut copied) = (Vec::new(), Vec::new(), 0);
    for &Gap { end, count } in gaps {
        all_times.extend_from_slice(&times[copied..end]);
        all_values.extend_from_slice(&values[copied..end]);
        copied = end;
        let sides = [
            end.saturating_sub(count)..end,
            end..times.len().min(end + count),
        ];
        let [left, right] = sides.map(|side| (mean(&times[side.clone()]), mean(&values[side])));
        let slope = (right.1 - left.1) / (right.0 - left.0);
        let step = (times[end] - times[end - 1]) / (count + 1) as f64;
        for time in (1..=count).map(|number| times[end - 1] + number as f64 * step) {
            all_times.push(time);
            all_values.push(left.1 + slope * (time - left.0));
        }
    }
    all_times.extend_from_slice(&times[copied..]);
    all_values.extend_from_slice(&values[copied..]);
    (all_times, all_values)
}

/// The taps for each phase. Tap `LOBES - 1` is that of the sample at or before the position.
static TAPS: LazyLock<Vec<[f64; 2 * LOBES]>> = LazyLock::new(|| {
    let sinc = |x: f64| {
        if x == 0.0 {
            1.0
        } else {
            (PI * x).sin() / (PI * x)
        }
    };
    let taps = |phase: usize| {
        let taps: [f64; 2 * LOBES] = std::array::from_fn(|tap| {
            let distance = tap as f64 - (LOBES - 1) as f64 - phase as f64 / PHASES as f64;
            sinc(distance) * sinc(distance / LOBES as f64)
        });
        let sum: f64 = taps.iter().sum();
        taps.map(|tap| tap / sum)
    };
    (0..=PHASES).map(taps).collect()
});

/// Returns the signal at each multiple of `step`.
fn interpolate(times: &[f64], values: &[f64], step: f64) -> Vec<f64> {
    let (last, taps) = (values.len() - 1, &**TAPS);
    let padded = [&[values[0]; LOBES - 1][..], values, &[values[last]; LOBES]].concat();
    let mut index = 0;
    let value_at = |number: usize| {
        let time = number as f64 * step;
        while index + 1 < last && times[index + 1] <= time {
            index += 1;
        }
        let part = (time - times[index]) / (times[index + 1] - times[index]);
        let taps = &taps[((part * PHASES as f64).round() as usize).min(PHASES)];
        let products = taps
            .iter()
            .zip(&padded[index..])
            .map(|(tap, value)| tap * value);
        products.sum()
    };
    (0..=last).map(value_at).collect()
}
