//! The daemon's counters, and acting on its sources.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Served;
use super::Shared;
use super::error::{Failure, Posted};
use crate::input::Status;

pub(super) async fn stats(State(served): Shared) -> Json<Value> {
    let (totals, attendance) = (served.sources.summary(), served.hub.attendance());
    let (samples, channels, evicted, conflicts) = served.live.read(|bench, now| {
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
        "unwritten": served.recorder.progress().unwritten,
        "history": super::history::describe_status(&served),
        "forward": served.forwarders.describe(),
        "viewers": attendance.viewers,
        "games": attendance.games,
        "frames": attendance.frames,
        "channels": channels,
        "evicted": evicted,
        "conflicts": conflicts,
        "refused": served.refusals.counts(),
        "uptime_ms": served.hub.uptime().as_millis(),
        "sources": served.sources.statuses().iter().map(Status::to_json).collect::<Value>(),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Port {
    source: String,
}

impl Port {
    fn of(&self, served: &Served) -> Result<&str, Failure> {
        let name = served
            .sources
            .has_port(&self.source)
            .then_some(self.source.as_str());
        name.ok_or_else(|| {
            Failure::not_found(format!("there is no serial source {:?}", self.source))
        })
    }
}

pub(super) async fn release(
    State(served): Shared,
    Posted(port): Posted<Port>,
) -> Result<Json<Value>, Failure> {
    went(served.sources.release(port.of(&served)?).await)
}

pub(super) async fn take(
    State(served): Shared,
    Posted(port): Posted<Port>,
) -> Result<Json<Value>, Failure> {
    went(served.sources.take(port.of(&served)?).await)
}

pub(super) fn went(result: Result<(), String>) -> Result<Json<Value>, Failure> {
    result
        .map(|()| Json(json!({})))
        .map_err(|cause| Failure::new(StatusCode::BAD_GATEWAY, cause))
}
