//! The daemon's counters, and acting on its sources.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::error::{Failure, Posted};
use crate::daemon::Parts;

pub(super) async fn stats(State(parts): Shared) -> Json<Value> {
    let (totals, attendance) = (parts.sources.summary(), parts.hub.attendance());
    let (samples, channels, evicted, conflicts) = parts.live.read(|bench, now| {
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
        "unwritten": parts.recorder.progress().unwritten,
        "viewers": attendance.viewers,
        "games": attendance.games,
        "frames": attendance.frames,
        "channels": channels,
        "evicted": evicted,
        "conflicts": conflicts,
        "refused": parts.refusals.counts(),
        "uptime_ms": parts.hub.uptime().as_millis(),
        "sources": parts.sources.reports(),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Named {
    name: String,
}

pub(super) async fn command(
    State(parts): Shared,
    Posted(named): Posted<Named>,
) -> Result<Json<Value>, Failure> {
    let config = parts.config();
    let command = config
        .commands
        .iter()
        .find(|command| command.name == named.name);
    let command = command.ok_or_else(|| {
        Failure::not_found(format!("the bench file has no command {:?}", named.name))
    })?;
    went(parts.sources.send(command).await)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Port {
    source: String,
}

impl Port {
    fn of(&self, parts: &Parts) -> Result<&str, Failure> {
        let name = parts
            .sources
            .has_port(&self.source)
            .then_some(self.source.as_str());
        name.ok_or_else(|| {
            Failure::not_found(format!("there is no serial source {:?}", self.source))
        })
    }
}

pub(super) async fn release(
    State(parts): Shared,
    Posted(port): Posted<Port>,
) -> Result<Json<Value>, Failure> {
    went(parts.sources.release(port.of(&parts)?).await)
}

pub(super) async fn take(
    State(parts): Shared,
    Posted(port): Posted<Port>,
) -> Result<Json<Value>, Failure> {
    went(parts.sources.take(port.of(&parts)?).await)
}

fn went(result: Result<(), String>) -> Result<Json<Value>, Failure> {
    result
        .map(|()| Json(json!({})))
        .map_err(|cause| Failure::new(StatusCode::BAD_GATEWAY, cause))
}
