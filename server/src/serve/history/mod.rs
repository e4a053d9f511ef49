//! The `/api/history` routes, which `docs/history.md` describes. Times in responses are Unix milliseconds.

pub(super) mod catalog;
pub(super) mod csv;
pub(super) mod events;
pub(super) mod plot;
mod query;
mod request;

use serde_json::{Value, json};

use super::state::AppState;

/// The `history` field of `/api/stats`.
pub(super) fn describe_status(state: &AppState) -> Option<Value> {
    let status = state.history.as_ref()?.status();
    Some(json!({ "bytes": status.bytes, "thinned": status.left_out, "error": status.error }))
}
