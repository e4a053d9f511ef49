//! What every editing route shares: the permission checks and submitting the edit. Also undo and starting afresh.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::serve::error::{ApiError, JsonBody};
use crate::serve::state::{AppState, SharedState};
use crate::setup::tables::{TableChange, needs_setup};
use crate::setup::{CLOSED, ConfigLocation, Edit, EditLabel, STALE_UNDO};

/// The response to a successful edit.
#[derive(Serialize, TS)]
pub struct EditOutcome {
    /// Whether the edit went into a file. Otherwise it lasts until the daemon stops.
    saved: bool,
}

pub(super) type EditResponse = Result<Json<EditOutcome>, ApiError>;

/// Submits `edit`, and responds once it has been applied.
pub(super) async fn submit(state: &AppState, edit: Edit) -> EditResponse {
    let refusal = match edit {
        Edit::Undo(_) => StatusCode::CONFLICT,
        _ => StatusCode::BAD_REQUEST,
    };
    let outcome = state.setup.submit(edit).await;
    outcome.map_err(|error| ApiError::new(refusal, error))?;
    let saved = state.setup.options.location.path().is_some();
    Ok(Json(EditOutcome { saved }))
}

/// Fails unless set-up is open: by `--setup`, by `setup = true`, or on a daemon with neither a token nor `--config`.
pub(super) fn require_open(state: &AppState) -> Result<(), ApiError> {
    match &state.playback {
        _ if state.setup.is_open() => Ok(()),
        Some(_) => Err(ApiError::closed(
            "a replay has no sources and sends no commands",
        )),
        None => Err(ApiError::closed(CLOSED)),
    }
}

/// Returns whether pages can be arranged and edits undone.
///
/// A replay without `--config` cannot, because each copy of the bench file in its recording replaces the last.
pub(super) fn can_arrange(state: &AppState) -> bool {
    !matches!(state.setup.options.location, ConfigLocation::Recording)
}

/// Fails unless the pages and the title can be changed.
pub(super) fn require_arrangeable(state: &AppState) -> Result<(), ApiError> {
    let cause = "a replay has the pages and the title of its recording: replay it with --config to change them";
    match can_arrange(state) {
        true => Ok(()),
        false => Err(ApiError::new(StatusCode::CONFLICT, cause)),
    }
}

/// Refuses a change to a source or a command that this daemon's viewers may not make. It blocks.
pub(super) fn authorize(state: &AppState, change: &TableChange) -> Result<(), ApiError> {
    require_open(state)?;
    change
        .authorize(|port| state.sources.has_port(port))
        .map_err(ApiError::bad_request)?;
    if change.table == "udp" && state.setup.options.overrides_udp {
        return Err(ApiError::new(
            StatusCode::CONFLICT,
            "--udp overrides the bench file's UDP sources: start without it",
        ));
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UndoRequest {
    /// The number of the edit, from `/api/bench`.
    change: u64,
}

pub(super) async fn undo(
    State(state): SharedState,
    JsonBody(undo): JsonBody<UndoRequest>,
) -> EditResponse {
    let last = state.setup.last_edit();
    let last = last.filter(|last| last.number == undo.change && can_arrange(&state));
    let last = last.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, STALE_UNDO))?;
    if last.label.needs_setup {
        require_open(&state)?;
    }
    submit(&state, Edit::Undo(last.number)).await
}

/// Empties the daemon's own bench file.
pub(super) async fn start_afresh(State(state): SharedState) -> EditResponse {
    if !matches!(state.setup.options.location, ConfigLocation::Own(_)) {
        return Err(ApiError::new(
            StatusCode::CONFLICT,
            "only the daemon's own bench file can be emptied, and it has none",
        ));
    }
    let label = EditLabel {
        words: "starting afresh".to_owned(),
        needs_setup: needs_setup(&state.setup.get().bench.text),
    };
    // The store checks this again on the file itself, which an editor may have saved since.
    if label.needs_setup {
        require_open(&state)?;
    }
    submit(&state, Edit::Clear(label)).await
}
