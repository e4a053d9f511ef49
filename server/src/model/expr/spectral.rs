//! `band_rms` and `peak_frequency`: figures of the spectrum of a moving window.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::signal::{SampleWindow, TimedValue};

/// The spectrum is computed this many times in the length of a window. Every sample is then near the middle of some
/// window, and the cost for each sample hardly depends on the rate or the length.
const HOPS: i64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SpectralFigure {
    /// The RMS between two frequencies.
    BandRms(f64, f64),
    PeakFrequency,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Spectral {
    figure: SpectralFigure,
    window: SampleWindow,
    /// The hop of the last result, counted from 1970 so that a replay computes at the same samples. `None` until the
    /// window has filled.
    hop: Option<i64>,
    /// `None` is a fault.
    result: Option<f64>,
}

impl Spectral {
    pub fn new(figure: SpectralFigure, length: Duration) -> Self {
        Self {
            figure,
            window: SampleWindow::new(length),
            hop: None,
            result: None,
        }
    }

    pub fn clear(&mut self) {
        self.window.clear();
        (self.hop, self.result) = (None, None);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.window.copy_from(&other.window);
        (self.hop, self.result) = (other.hop, other.result);
    }

    pub fn shift(&mut self, offset: f64) {
        self.window.shift(offset);
    }

    pub fn add(&mut self, sample: TimedValue) {
        self.window.add(sample, drop);
        let hop = Some(sample.0.div_euclid(self.window.micros() / HOPS));
        if self.window.has_filled() && std::mem::replace(&mut self.hop, hop) != hop {
            let spectrum = self.window.spectrum().ok();
            self.result = spectrum.and_then(|spectrum| match self.figure {
                SpectralFigure::BandRms(low, high) => spectrum.band_rms(low, high),
                SpectralFigure::PeakFrequency => Some(spectrum.peak(0.0, spectrum.nyquist())?.hz),
            });
        }
    }

    /// Whether the window has yet to fill.
    pub fn is_waiting(&self) -> bool {
        self.hop.is_none()
    }

    pub fn value(&self) -> f64 {
        self.result.unwrap_or(f64::NAN)
    }
}
