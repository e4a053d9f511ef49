//! `/api/history/channels`: which channels the history holds, and over what time.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::request::{HistoryRequest, millis, time_bounds};
use crate::base::clock::Moment;
use crate::history::Listed;
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryCatalog {
    now_ms: f64,
    first_ms: Option<f64>,
    last_ms: Option<f64>,
    /// In a replay, the time of position 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    start_ms: Option<f64>,
    channels: Vec<CatalogChannel>,
}

#[derive(Serialize, TS)]
struct CatalogChannel {
    name: Arc<str>,
    label: Option<String>,
    unit: Option<Arc<str>>,
    first_ms: f64,
    last_ms: f64,
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::new(&state, None)?;
    let start = state.live.visit(|bench, _| bench.time(Moment::START));
    let answer = move || {
        request.history.gather();
        let channels = request.history.channels(None)?;
        let (first, last) = time_bounds(&channels).unzip();
        let entry = |listed: Listed| CatalogChannel {
            name: listed.name,
            label: listed.description.label,
            unit: listed.description.unit,
            first_ms: millis(listed.first),
            last_ms: millis(listed.last),
        };
        Ok(HistoryCatalog {
            now_ms: millis(request.now),
            first_ms: first.map(millis),
            last_ms: last.map(millis),
            start_ms: request.is_replay.then(|| millis(start.as_microsecond())),
            channels: channels.into_iter().map(entry).collect(),
        })
    };
    slow_work.json(answer).await
}
