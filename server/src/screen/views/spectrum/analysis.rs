//! The spectrum that a page shows, with the frequencies that its axis covers.

use crate::model::config::SpectrumPage;
use crate::model::signal::{Flaw, Peak, SampleWindow, Spectrum};

/// An automatic axis stays as it is while the measured rate changes by less than this share.
const RATE_TOLERANCE: f64 = 0.01;

pub(crate) struct Analysis {
    /// The spectrum, or why there is none. An error of `None` is a window that is still filling.
    pub(super) spectrum: Result<Spectrum, Option<Flaw>>,
    /// The ends of the axis in Hz, once they are known.
    pub(super) band: Option<(f64, f64)>,
    pub(super) peak: Option<Peak>,
}

impl Analysis {
    /// Analyses `window`. `earlier` is the page's last analysis.
    pub fn new(page: &SpectrumPage, mut window: SampleWindow, earlier: Option<&Self>) -> Self {
        let spectrum = window.spectrum().map_err(|flaw| {
            let is_short = matches!(flaw, Flaw::TooFew | Flaw::Missing) && !window.has_filled();
            (!is_short).then_some(flaw)
        });
        let before = earlier.and_then(|earlier| earlier.band);
        let whole = spectrum.as_ref().ok().map(|spectrum| {
            let top = spectrum.nyquist();
            let kept = before.filter(|band| (band.1 / top - 1.0).abs() < RATE_TOLERANCE);
            kept.unwrap_or_else(|| (0.0, round(top)))
        });
        let band = page.band.or(whole).or(before);
        let shown = spectrum.as_ref().ok().zip(band);
        Self {
            peak: shown.and_then(|(spectrum, (low, high))| spectrum.peak(low, high)),
            spectrum,
            band,
        }
    }

    /// Returns the RMS of the strongest wave in each of `count` equal parts of the band. A part that the samples cannot show has none.
    pub(super) fn levels(&self, count: usize) -> Vec<Option<f64>> {
        let (Ok(spectrum), Some((low, high))) = (&self.spectrum, self.band) else {
            return vec![None; count];
        };
        let edge = |index: usize| low + (high - low) * index as f64 / count as f64;
        let level = |index| spectrum.highest(edge(index), edge(index + 1));
        (0..count).map(level).collect()
    }
}

/// Rounds a frequency to two significant digits if that is near enough, and otherwise to three.
fn round(hz: f64) -> f64 {
    let [two, three] =
        [format!("{hz:.1e}"), format!("{hz:.2e}")].map(|text| text.parse::<f64>().unwrap_or(hz));
    let is_near = (two / hz - 1.0).abs() < RATE_TOLERANCE / 2.0;
    if is_near { two } else { three }
}
