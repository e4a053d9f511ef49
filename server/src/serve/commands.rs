//! The `/api/commands` routes: sending the bench file's commands, and listing their last values and
//! readbacks.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::channels::Channel;
use super::error::{ApiError, JsonBody};
use super::response::Empty;
use super::state::{AppState, SharedState};
use crate::input::{Command, Issued, SendError};

#[derive(Serialize, TS)]
pub(super) struct CommandStatus {
    name: String,
    /// The value that the command was last sent with.
    sent: Option<f64>,
    /// The command's `readback` channel.
    reading: Option<Channel>,
}

pub(super) async fn list(State(state): SharedState) -> Json<Vec<CommandStatus>> {
    let (setup, sent) = (state.setup.get(), state.sent.lock().clone());
    let describe = |command: &Command| {
        let readback = command.readback.as_ref();
        let gauge = readback.and_then(|name| state.live.read(|bench, now| bench.gauge(name, now)));
        CommandStatus {
            name: command.name.clone(),
            sent: sent.get(&command.name).copied(),
            reading: gauge.map(Channel::from),
        }
    };
    Json(setup.commands.iter().map(describe).collect())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SendRequest {
    name: String,
    value: Option<f64>,
    issued_ms: Option<u64>,
}

pub(super) async fn send(
    State(state): SharedState,
    JsonBody(SendRequest {
        name,
        value,
        issued_ms,
    }): JsonBody<SendRequest>,
) -> Result<Json<Empty>, ApiError> {
    let setup = state.setup.get();
    let find = |name: &str| setup.commands.iter().find(|command| command.name == name);
    let command = find(&name)
        .ok_or_else(|| ApiError::not_found(format!("the bench file has no command {name:?}")))?;
    let bytes = command.bytes(value).map_err(ApiError::bad_request)?;
    let (to, issued) = (
        command.to.clone(),
        issued(&state, issued_ms, value.is_some()),
    );
    state.sent.lock().retain(|name, _| find(name).is_some());
    // A separate task is not cancelled if the client disconnects, so a sent command is always
    // logged.
    let sending = tokio::spawn(async move {
        let began = state.live.now();
        state.sources.send_bytes(&name, &to, bytes, issued).await?;
        (state.live).visit(|bench, _| bench.note_command(&name, value, began));
        state.sent.lock().extend(value.map(|value| (name, value)));
        Ok(Json(Empty {}))
    });
    sending.await.map_err(ApiError::internal)?.map_err(refusal)
}

/// Dates a command. `issued_ms` is on the clock of the heartbeats, and counts as the present at the
/// latest. Without it, the command dates from its arrival.
pub(super) fn issued(state: &AppState, issued_ms: Option<u64>, has_value: bool) -> Issued {
    let (uptime, now) = (state.hub.uptime(), Instant::now());
    let age = issued_ms.map(|ms| uptime.saturating_sub(Duration::from_millis(ms)));
    Issued {
        at: now - age.unwrap_or_default(),
        is_dated: issued_ms.is_some(),
        has_value,
    }
}

pub(super) fn refusal(error: SendError) -> ApiError {
    match error {
        SendError::Overtaken => ApiError::new(StatusCode::CONFLICT, error),
        SendError::Failed(cause) => ApiError::new(StatusCode::BAD_GATEWAY, cause),
    }
}
