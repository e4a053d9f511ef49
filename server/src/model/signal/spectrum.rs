//! The periodogram: the mean is removed, a Hann window is applied, and zeros pad the samples to a power of two.
//!
//! It equals `scipy.signal.periodogram(x, rate, "hann", nfft)` for that length, except that the mean is weighted by
//! the window.

use std::cell::RefCell;
use std::f64::consts::TAU;

use realfft::RealFftPlanner;

use super::resample::{Even, evenly};
use super::{Flaw, TimedValue};

/// A measured rate is a little off the nominal one, so a band may end this much above half of it.
const NYQUIST_SLACK: f64 = 1.01;
/// With fewer cycles in the window, a wave cannot be told from a drift.
const LEAST_CYCLES: f64 = 2.0;
/// The equivalent noise bandwidth of the Hann window, in cycles for each window.
const NOISE_BANDWIDTH: f64 = 1.5;
/// Raised to this power, the summit of a wave under a Hann window is a parabola. Its place is then right to a thousandth of
/// a bin and its height to 0.1 %.
const SUMMIT_POWER: f64 = 0.115;
/// Averaging starts at this many samples, which leaves over 1,000 bins. They are `SEGMENTS` segments long.
const LEAST_AVERAGED: usize = 1 << 14;
const SEGMENTS: usize = 8;

thread_local! {
    /// It keeps a plan for each length, which is why lengths are powers of two.
    static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
}

/// How a signal's power is spread over frequency.
#[derive(Clone, Debug)]
pub struct Spectrum {
    /// The one-sided power spectral density, at equal steps from 0 Hz to half the rate.
    density: Vec<f64>,
    rate: f64,
    /// The number of samples, before padding.
    count: usize,
}

/// The strongest frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Peak {
    pub hz: f64,
    /// The RMS of the wave at that frequency.
    pub rms: f64,
}

impl Spectrum {
    /// Transforms `samples`, which are in the order of their times.
    pub fn of(samples: &[TimedValue]) -> Result<Self, Flaw> {
        let Even { values, rate } = evenly(samples)?;
        Ok(Self::periodogram(values, rate))
    }

    /// Like [`Self::of`], but averages overlapping segments if there are many samples (Welch's method). One window
    /// would hide what happens near the ends of a long range, such as a resonance early in a sweep.
    pub fn averaged(samples: &[TimedValue]) -> Result<Self, Flaw> {
        let Even { values, rate } = evenly(samples)?;
        if values.len() < LEAST_AVERAGED {
            return Ok(Self::periodogram(values, rate));
        }
        // The squares of Hann windows that overlap by three quarters add up to a constant.
        let hop = values.len() / (4 * SEGMENTS);
        let mut segments = values.windows(4 * hop).step_by(hop);
        let count = segments.len() as f64;
        let mut next = || Some(Self::periodogram(segments.next()?.to_vec(), rate));
        let mut mean = next().expect("the values are longer than a segment");
        while let Some(other) = next() {
            let pairs = mean.density.iter_mut().zip(other.density);
            pairs.for_each(|(sum, density)| *sum += density);
        }
        mean.density.iter_mut().for_each(|sum| *sum /= count);
        Ok(mean)
    }

    fn periodogram(mut values: Vec<f64>, rate: f64) -> Self {
        let count = values.len();
        let hann = |index: usize| 0.5 - 0.5 * (TAU * index as f64 / count as f64).cos();
        let weights = Vec::from_iter((0..count).map(hann));
        // A plain mean would include the unfinished cycle of each wave, and show that as a line at 0 Hz.
        let weighted = values
            .iter()
            .zip(&weights)
            .map(|(value, weight)| value * weight);
        let mean = weighted.sum::<f64>() / (0.5 * count as f64);
        for (value, weight) in values.iter_mut().zip(weights) {
            *value = (*value - mean) * weight;
        }
        values.resize(count.next_power_of_two(), 0.0);
        let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(values.len()));
        let mut bins = fft.make_output_vec();
        (fft.process(&mut values, &mut bins)).expect("the buffers have the plan's lengths");
        // The squares of the window add up to three eighths of its length.
        let scale = 2.0 / (rate * 0.375 * count as f64);
        Self {
            density: bins.iter().map(|bin| bin.norm_sqr() * scale).collect(),
            rate,
            count,
        }
    }

    /// Returns the samples a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Returns the highest frequency that the samples can show.
    pub fn nyquist(&self) -> f64 {
        self.rate / 2.0
    }

    /// Returns the time that the samples cover.
    pub fn seconds(&self) -> f64 {
        self.count as f64 / self.rate
    }

    /// Returns the distance of two bins, in Hz.
    pub fn step(&self) -> f64 {
        self.nyquist() / (self.density.len() - 1) as f64
    }

    /// Returns, for each bin, the RMS of a wave at its frequency.
    pub fn amplitudes(&self) -> impl ExactSizeIterator<Item = f64> {
        self.density.iter().map(|&density| self.rms_of(density))
    }

    fn rms_of(&self, density: f64) -> f64 {
        (density * NOISE_BANDWIDTH / self.seconds()).sqrt()
    }

    fn reaches(&self, hz: f64) -> bool {
        hz <= self.nyquist() * NYQUIST_SLACK
    }

    /// Returns the RMS of the strongest wave from `low` up to `high`, as a spectrum analyser's peak detector does, or
    /// `None` if the samples cannot show `high`. A band between two bins has the level of the nearer.
    pub fn highest(&self, low: f64, high: f64) -> Option<f64> {
        let (step, last) = (self.step(), self.density.len() - 1);
        let [first, end] = [low, high].map(|hz| ((hz / step).ceil() as usize).min(last + 1));
        let nearest = ((low.midpoint(high) / step).round() as usize).min(last);
        let bins = if first < end {
            first..end
        } else {
            nearest..nearest + 1
        };
        let density = bins.map(|bin| self.vertex(bin).1).fold(0.0, f64::max);
        self.reaches(high).then(|| self.rms_of(density))
    }

    /// Returns the RMS of all that lies between two frequencies, or `None` if the samples cannot show `high`.
    pub fn band_rms(&self, low: f64, high: f64) -> Option<f64> {
        if !self.reaches(high) {
            return None;
        }
        // A bin reaches half a step to each side, and counts with the part of it that is in the band.
        let [low, high] = [low, high].map(|hz| hz.min(self.nyquist()) / self.step());
        let bins = low.round() as usize..=(high.round() as usize).min(self.density.len() - 1);
        let power = bins.map(|bin| {
            let part = high.min(bin as f64 + 0.5) - low.max(bin as f64 - 0.5);
            self.density[bin] * part
        });
        Some((power.sum::<f64>() * self.step()).sqrt())
    }

    /// Returns the strongest frequency from `low` to `high`. There is none if the signal is flat, if it mostly
    /// drifts, or if the band has only the flank of something beside it.
    pub fn peak(&self, low: f64, high: f64) -> Option<Peak> {
        let last = self.density.len() - 1;
        let bins = (low / self.step()).round() as usize
            ..=((high / self.step()).round() as usize).min(last);
        let strongest = bins.map(|bin| self.vertex(bin));
        let (place, density) = strongest.max_by(|one, other| one.1.total_cmp(&other.1))?;
        let hz = place? * self.step();
        (hz * self.seconds() >= LEAST_CYCLES * 0.95).then(|| Peak {
            hz,
            rms: self.rms_of(density),
        })
    }

    /// Returns the place and the height of the summit at `bin`, from a parabola through it and its
    /// neighbours. If it is no summit, it has no place and its own height.
    fn vertex(&self, bin: usize) -> (Option<f64>, f64) {
        let (density, last) = (&self.density, self.density.len() - 1);
        // The spectrum is mirrored at both ends.
        let [left, right] = [bin.abs_diff(1), last - last.abs_diff(bin + 1)].map(|at| density[at]);
        let own = density[bin];
        if own <= left || own < right {
            return (None, own);
        }
        // The neighbours of a wave's summit have at least a thirtieth of its power. Noise can have less.
        let [left, right] = [left, right].map(|side| (side / own).max(0.03).powf(SUMMIT_POWER));
        let offset = 0.5 * (left - right) / (left + right - 2.0);
        let height = own * (1.0 - 0.25 * (left - right) * offset).powf(SUMMIT_POWER.recip());
        (Some(bin as f64 + offset), height)
    }
}
