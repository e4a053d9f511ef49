//! The routes that release a serial port, so that another program can flash the board, and take it again.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;

use super::error::{ApiError, JsonBody};
use super::response::Empty;
use super::state::{AppState, SharedState};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PortRequest {
    source: String,
}

impl PortRequest {
    /// Returns the source's name, or status 404 unless it is a serial port.
    fn serial_source(&self, state: &AppState) -> Result<&str, ApiError> {
        let name = state
            .sources
            .has_port(&self.source)
            .then_some(self.source.as_str());
        name.ok_or_else(|| {
            ApiError::not_found(format!("there is no serial source {:?}", self.source))
        })
    }
}

pub(super) async fn release(
    State(state): SharedState,
    JsonBody(port): JsonBody<PortRequest>,
) -> Result<Json<Empty>, ApiError> {
    source_response(state.sources.release(port.serial_source(&state)?).await)
}

pub(super) async fn take(
    State(state): SharedState,
    JsonBody(port): JsonBody<PortRequest>,
) -> Result<Json<Empty>, ApiError> {
    source_response(state.sources.take(port.serial_source(&state)?).await)
}

/// Converts the outcome of an operation on a source to a response. A failure is status 502.
fn source_response(result: Result<(), String>) -> Result<Json<Empty>, ApiError> {
    result
        .map(|()| Json(Empty {}))
        .map_err(|cause| ApiError::new(StatusCode::BAD_GATEWAY, cause))
}
