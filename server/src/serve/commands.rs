//! The `/api/commands` routes: sending the bench file's commands, and listing their last values and
//! readbacks.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::channels::Channel;
use super::error::{ApiError, JsonBody};
use super::response::Empty;
use super::sources::source_response;
use super::state::SharedState;
use crate::input::Command;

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
}

pub(super) async fn send(
    State(state): SharedState,
    JsonBody(SendRequest { name, value }): JsonBody<SendRequest>,
) -> Result<Json<Empty>, ApiError> {
    let setup = state.setup.get();
    let find = |name: &str| setup.commands.iter().find(|command| command.name == name);
    let command = find(&name)
        .ok_or_else(|| ApiError::not_found(format!("the bench file has no command {name:?}")))?;
    let bytes = command.bytes(value).map_err(ApiError::bad_request)?;
    let to = command.to.clone();
    state.sent.lock().retain(|name, _| find(name).is_some());
    // A separate task is not cancelled if the client disconnects, so a sent command is always
    // logged.
    let sending = tokio::spawn(async move {
        let began = state.live.now();
        state.sources.send_bytes(&to, bytes).await?;
        (state.live).visit(|bench, _| bench.note_command(&name, value, began));
        state.sent.lock().extend(value.map(|value| (name, value)));
        Ok(())
    });
    source_response(sending.await.map_err(ApiError::internal)?)
}
