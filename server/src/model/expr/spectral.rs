//! `band_rms` and `peak_frequency`: figures of the spectrum of a moving window.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::signal::{Flaw, SampleWindow, TimedValue};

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
    /// Why the result is a fault, if the user can do something about that.
    #[serde(skip)]
    pub problem: Option<&'static str>,
}

impl Spectral {
    pub fn new(figure: SpectralFigure, length: Duration) -> Self {
        Self {
            figure,
            window: SampleWindow::new(length),
            hop: None,
            result: None,
            problem: None,
        }
    }

    pub fn clear(&mut self) {
        self.window.clear();
        (self.hop, self.result, self.problem) = (None, None, None);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.window.copy_from(&other.window);
        (self.hop, self.result) = (other.hop, other.result);
    }

    pub fn bytes(&self) -> usize {
        self.window.bytes()
    }

    pub fn shift(&mut self, offset: f64) {
        self.window.shift(offset);
    }

    pub fn add(&mut self, sample: TimedValue) {
        self.window.add(sample, drop);
        let hop = Some(sample.0.div_euclid(self.window.micros() / HOPS));
        if self.window.has_filled() && std::mem::replace(&mut self.hop, hop) != hop {
            let result = self.compute();
            (self.result, self.problem) = (result.ok().flatten(), result.err());
        }
    }

    /// Returns the figure, or why there is none. A flat signal has no peak, and that is no problem.
    fn compute(&mut self) -> Result<Option<f64>, &'static str> {
        let spectrum = self.window.spectrum().map_err(Flaw::brief)?;
        match self.figure {
            SpectralFigure::BandRms(low, high) => {
                let rms = spectrum.band_rms(low, high);
                rms.map(Some).ok_or("band is over half the rate")
            }
            SpectralFigure::PeakFrequency => {
                Ok(spectrum.peak(0.0, spectrum.nyquist()).map(|peak| peak.hz))
            }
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
