//! Starting and stopping the recording, and steering a replay.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Failure, Posted};
use super::{Shared, aside};
use crate::daemon::Parts;
use crate::replay::Steer;

/// The `recording` field of `/api/bench`.
pub(super) fn describe_recording(parts: &Parts) -> Option<Value> {
    let progress = parts.recorder.progress();
    parts.config().record.is_some().then(|| {
        json!({
            "active": parts.recorder.is_active(),
            "written": progress.written,
            "unwritten": progress.unwritten,
            "error": progress.error,
        })
    })
}

/// The `replay` field of `/api/bench`.
pub(super) fn describe_replay(parts: &Parts) -> Option<Value> {
    let replay = parts.replay.as_ref()?.status();
    Some(json!({
        "paused": replay.paused,
        "speed": replay.speed,
        "position_ms": replay.position.as_micros().div_ceil(1000),
        "duration_ms": replay.duration.as_micros().div_ceil(1000),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Switch {
    active: bool,
}

pub(super) async fn switch(
    State(parts): Shared,
    Posted(switch): Posted<Switch>,
) -> Result<Json<Option<Value>>, Failure> {
    if switch.active {
        let own = parts.clone();
        let started = aside(move || own.recorder.start()).await?;
        started.map_err(|error| Failure::new(StatusCode::CONFLICT, format_args!("{error:#}")))?;
    } else {
        parts.recorder.stop().await;
    }
    parts.state_saved().await;
    Ok(Json(describe_recording(&parts)))
}

pub(super) async fn steer(
    State(parts): Shared,
    Posted(steer): Posted<Steer>,
) -> Result<Json<Option<Value>>, Failure> {
    let deck = parts.replay.as_ref();
    let deck = deck.ok_or_else(|| Failure::new(StatusCode::CONFLICT, "this is not a replay"))?;
    deck.steer(steer).await.map_err(Failure::bad_request)?;
    Ok(Json(describe_replay(&parts)))
}
