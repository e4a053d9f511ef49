//! The daemon's counters, and acting on its sources.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::AppState;
use super::Shared;
use super::error::{Failure, Posted};

pub(super) async fn stats(State(state): Shared) -> Json<Value> {
    let (totals, attendance) = (state.sources.summary(), state.hub.attendance());
    let (samples, channels, evicted, conflicts) = state.live.read(|bench, now| {
        (
            bench.samples(),
            bench.channels().count(),
            bench.evicted(),
            bench.conflicts(now),
        )
    });
    Json(json!({
        "samples": samples,
        "rejected": totals.rejected.count,
        "dropped": totals.dropped.count,
        "unwritten": state.runs.recorder.status().unwritten,
        "history": super::history::describe_status(&state),
        "forward": state.forwarders.describe(),
        "viewers": attendance.viewers,
        "games": attendance.games,
        "frames": attendance.frames,
        "channels": channels,
        "evicted": evicted,
        "conflicts": conflicts,
        "refused": state.refusals.counts(),
        "uptime_ms": state.hub.uptime().as_millis(),
        "sources": state.sources.reports(),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Port {
    source: String,
}

impl Port {
    fn of(&self, state: &AppState) -> Result<&str, Failure> {
        let name = state
            .sources
            .has_port(&self.source)
            .then_some(self.source.as_str());
        name.ok_or_else(|| {
            Failure::not_found(format!("there is no serial source {:?}", self.source))
        })
    }
}

pub(super) async fn release(
    State(state): Shared,
    Posted(port): Posted<Port>,
) -> Result<Json<Value>, Failure> {
    went(state.sources.release(port.of(&state)?).await)
}

pub(super) async fn take(
    State(state): Shared,
    Posted(port): Posted<Port>,
) -> Result<Json<Value>, Failure> {
    went(state.sources.take(port.of(&state)?).await)
}

pub(super) fn went(result: Result<(), String>) -> Result<Json<Value>, Failure> {
    result
        .map(|()| Json(json!({})))
        .map_err(|cause| Failure::new(StatusCode::BAD_GATEWAY, cause))
}
