//! Starting and stopping the recording, and steering a replay.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Served;
use super::error::{Failure, Posted};
use super::{Shared, aside};
use crate::store::playback::Steer;

/// The `recording` field of `/api/bench`.
pub(super) fn describe_recording(served: &Served) -> Option<Value> {
    let progress = served.recorder.progress();
    served.setup.get().record.is_some().then(|| {
        json!({
            "active": served.recorder.is_active(),
            "written": progress.written,
            "unwritten": progress.unwritten,
            "error": progress.error,
        })
    })
}

/// The `replay` field of `/api/bench`.
pub(super) fn describe_replay(served: &Served) -> Option<Value> {
    let playback = served.playback.as_ref()?;
    let replay = playback.status();
    Some(json!({
        "start": playback.is_dated.then_some(playback.start),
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
    State(served): Shared,
    Posted(switch): Posted<Switch>,
) -> Result<Json<Option<Value>>, Failure> {
    if switch.active {
        let own = served.clone();
        let started = aside(move || own.recorder.start()).await?;
        started.map_err(|error| Failure::new(StatusCode::CONFLICT, format_args!("{error:#}")))?;
    } else {
        served.recorder.stop().await;
    }
    served.state_saved().await;
    let mut recording = describe_recording(&served);
    // Only here, since the public may read `/api/bench`.
    if let Some(recording) = &mut recording {
        recording["files"] = served.recorder.progress().files.into();
    }
    Ok(Json(recording))
}

pub(super) async fn steer(
    State(served): Shared,
    Posted(steer): Posted<Steer>,
) -> Result<Json<Option<Value>>, Failure> {
    let playback = served.playback.as_ref();
    let playback =
        playback.ok_or_else(|| Failure::new(StatusCode::CONFLICT, "this is not a replay"))?;
    playback.steer(steer).await.map_err(Failure::bad_request)?;
    Ok(Json(describe_replay(&served)))
}
