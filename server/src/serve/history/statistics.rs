//! `/api/history/statistics`: the standard deviation and the RMS of a range.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::request::HistoryRequest;
use super::samples::{Chosen, MAX_QUANTITIES, RangeReader};
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryStatistics {
    /// One for each channel, and for each of its stretches in a unit that does not convert.
    channels: Vec<ChannelStatistics>,
}

#[derive(Serialize, TS)]
struct ChannelStatistics {
    name: String,
    unit: Option<Arc<str>>,
    /// The sample standard deviation, which divides by one less than the count.
    std: Option<f64>,
    rms: Option<f64>,
    /// Why the samples could not be read.
    error: Option<String>,
}

/// Welford's running mean and sum of squared deviations, which keep their precision under a large offset.
#[derive(Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: f64) {
        let deviation = value - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.squares += deviation * (value - self.mean);
    }

    fn std(&self) -> Option<f64> {
        (self.count > 1.0).then(|| (self.squares / (self.count - 1.0)).sqrt())
    }

    fn rms(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.mean.hypot((self.squares / self.count).sqrt()))
    }
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::with_channels(&state, query)?;
    let answer = move || {
        let (range, history) = (request.range()?, &request.history);
        let (mut reader, mut channels) = (RangeReader::new(history, &range), Vec::new());
        for name in &request.query.channels {
            let Chosen {
                quantity, apart, ..
            } = Chosen::find(&state, history, name)?;
            let apart = apart.into_iter().filter(|other| other.overlaps(&range));
            for quantity in [quantity].into_iter().chain(apart).take(MAX_QUANTITIES) {
                let mut moments = Moments::default();
                let outcome = reader.each_page(&quantity, usize::MAX, |page| {
                    let values = page.values.iter().filter(|value| value.is_finite());
                    values.for_each(|&value| moments.add(value));
                })?;
                channels.push(ChannelStatistics {
                    name: name.clone(),
                    unit: quantity.unit,
                    std: outcome.ok().and(moments.std()),
                    rms: outcome.ok().and(moments.rms()),
                    error: outcome.err().map(str::to_owned),
                });
            }
        }
        Ok(HistoryStatistics { channels })
    };
    slow_work.json(answer).await
}
