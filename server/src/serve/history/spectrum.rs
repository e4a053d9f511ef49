//! `/api/history/spectrum`: the spectrum of a range, by the same code as a spectrum page.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::request::HistoryRequest;
use super::samples::{Chosen, RangeReader};
use crate::model::signal::Spectrum;
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistorySpectrum {
    channels: Vec<ChannelSpectrum>,
}

#[derive(Default, Serialize, TS)]
struct ChannelSpectrum {
    name: String,
    label: Option<String>,
    unit: Option<Arc<str>>,
    /// Samples a second.
    rate: Option<f64>,
    /// Frequencies, and the RMS of a wave at each. Where there are more than `columns`, each is the highest of several.
    hz: Vec<f64>,
    rms: Vec<f64>,
    peak_hz: Option<f64>,
    peak_rms: Option<f64>,
    /// Why there is no spectrum.
    error: Option<String>,
}

impl ChannelSpectrum {
    fn of(spectrum: &Spectrum, (low, high): (f64, f64), columns: usize) -> Self {
        let bins = spectrum.amplitudes().enumerate();
        let bins = bins.map(|(bin, rms)| (bin as f64 * spectrum.step(), rms));
        let bins = Vec::from_iter(bins.filter(|(hz, _)| (low..=high).contains(hz)));
        let highest = |column: &[(f64, f64)]| {
            column
                .iter()
                .copied()
                .max_by(|one, other| one.1.total_cmp(&other.1))
        };
        let (hz, rms) = bins
            .chunks(bins.len().div_ceil(columns).max(1))
            .filter_map(highest)
            .unzip();
        let peak = spectrum.peak(low, high);
        Self {
            rate: Some(spectrum.rate()),
            hz,
            rms,
            peak_hz: peak.map(|peak| peak.hz),
            peak_rms: peak.map(|peak| peak.rms),
            ..Self::default()
        }
    }
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::with_channels(&state, query)?;
    let answer = move || {
        let (range, history, query) = (request.range()?, &request.history, &request.query);
        let (mut reader, mut channels) = (RangeReader::new(history, &range), Vec::new());
        for name in &query.channels {
            let Chosen {
                quantity, label, ..
            } = Chosen::find(&state, history, name)?;
            let samples = reader.all(&quantity)?.map_err(str::to_owned);
            let spectrum = samples
                .and_then(|samples| Spectrum::averaged(&samples).map_err(|flaw| flaw.to_string()));
            let shown = spectrum
                .as_ref()
                .map(|it| ChannelSpectrum::of(it, query.band, query.columns));
            let shown = shown.unwrap_or_default();
            channels.push(ChannelSpectrum {
                name: name.clone(),
                label,
                unit: quantity.unit,
                error: spectrum.err(),
                ..shown
            });
        }
        Ok(HistorySpectrum { channels })
    };
    slow_work.json(answer).await
}
