//! `/api/history`: channels reduced to a minimum and a maximum for each pixel column of a plot.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::query;
use super::request::{HistoryRequest, describe, millis};
use crate::history::{Column, Description, Micros, Plot, Point};
use crate::model::config::{ChannelSettings, Limits, Scale};
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

/// One channel of a plot. A float that is not finite marks a gap or a fault, and is written as `null`.
#[derive(Serialize, TS)]
struct ChannelPlot {
    name: String,
    unit: Option<Arc<str>>,
    label: Option<String>,
    min: Vec<Option<f64>>,
    max: Vec<Option<f64>>,
    count: u64,
    mean: Option<f64>,
    faults: Vec<usize>,
    thinned: Vec<usize>,
    limits: Limits,
    states: Option<Vec<(i64, String)>>,
    decimals: Option<u8>,
    scale: Scale,
    #[ts(as = "Option<(f64, Option<f64>)>")]
    before: Option<(f64, f64)>,
    #[ts(as = "Option<(f64, Option<f64>)>")]
    after: Option<(f64, f64)>,
    gap_ms: f64,
    samples: Option<RawSamples>,
}

#[derive(Serialize, TS)]
struct RawSamples {
    time_ms: Vec<f64>,
    #[ts(as = "Vec<Option<f64>>")]
    value: Vec<f64>,
}

impl ChannelPlot {
    fn new(name: &str, description: Description, settings: &ChannelSettings, plot: Plot) -> Self {
        let columns = &plot.columns.columns;
        let extents = || columns.iter().map(Column::extent);
        let marked = |has: fn(&Column) -> bool| {
            let indexes = 0..columns.len();
            indexes.filter(|&index| has(&columns[index])).collect()
        };
        let point = |(time, value): Point| (millis(time), value);
        let stale_after = settings.stale_after.map(|time| time.as_micros() as Micros);
        Self {
            name: name.to_owned(),
            unit: description.unit,
            label: description.label,
            min: extents().map(|own| Some(own?.low)).collect(),
            max: extents().map(|own| Some(own?.high)).collect(),
            count: plot.columns.count,
            mean: plot.columns.mean(),
            faults: marked(|column| column.has_fault),
            thinned: marked(|column| column.is_thinned),
            limits: settings.limits,
            states: settings.states.clone(),
            decimals: settings.decimals,
            scale: settings.scale.unwrap_or_default(),
            before: plot.before.map(point),
            after: plot.after.map(point),
            gap_ms: millis(stale_after.unwrap_or(plot.gap)),
            samples: plot.samples.map(|series| RawSamples {
                time_ms: series.times.into_iter().map(millis).collect(),
                value: series.values,
            }),
        }
    }
}

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryPlot {
    from: String,
    to: String,
    from_ms: f64,
    to_ms: f64,
    now_ms: f64,
    channels: Vec<ChannelPlot>,
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let mut request = HistoryRequest::new(&state, query)?;
    request.query = request.query.require_channels()?;
    let answer = move || {
        let (range, history, query) = (request.range()?, &request.history, &request.query);
        let mut channels = Vec::new();
        for name in &query.channels {
            let (description, mut settings) = describe(&state, history, name)?;
            // With limit sets the limits vary over time, so a line across the whole plot would mislead.
            if state
                .live
                .visit(|bench, _| bench.rules().limit_sets_for(name).is_some())
            {
                Arc::make_mut(&mut settings).limits = Default::default();
            }
            let plot = history.plot(name, &range, query.columns)?;
            channels.push(ChannelPlot::new(name, description, &settings, plot));
        }
        Ok(serde_json::to_vec(&HistoryPlot {
            from: query::text(range.start),
            to: query::text(range.end),
            from_ms: millis(range.start),
            to_ms: millis(range.end),
            now_ms: millis(request.now),
            channels,
        })?)
    };
    slow_work.answer("application/json", answer).await
}
