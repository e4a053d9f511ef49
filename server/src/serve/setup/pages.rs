//! `/api/pages`: lists the pages with their channels, and adds, renames, moves and removes them.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;

use super::editing::{EditResponse, require_arrangeable, submit};
use crate::model::config::Config;
use crate::model::config::edit::pages::{self, Step};
use crate::model::live::Live;
use crate::serve::error::{ApiError, JsonBody};
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;
use crate::setup::{Edit, EditLabel};

/// Calls `work` with a copy of the channels' names, after releasing the bench's lock.
pub(super) fn with_names<T>(live: &Live, work: impl FnOnce(&[&str]) -> T) -> T {
    let names: Vec<Arc<str>> =
        live.read(|bench, _| bench.channels().map(|(name, _)| name.clone()).collect());
    work(&Vec::from_iter(names.iter().map(|name| &**name)))
}

pub async fn list(slow_work: Slow, State(state): SharedState) -> Result<Response, ApiError> {
    let list = move || {
        let config = state.setup.live_config();
        let groups = with_names(&state.live, |names| pages::groups(&config, names));
        Ok(serde_json::to_vec(&groups)?)
    };
    slow_work.answer("application/json", list).await
}

pub async fn arrange(State(state): SharedState, JsonBody(step): JsonBody<Step>) -> EditResponse {
    require_arrangeable(&state)?;
    let words = match &step {
        Step::Add { page, .. } => format!("adding the page {page}"),
        Step::Change { page, .. } => format!("changing the page {page}"),
        Step::Gather { channels, .. } => match &channels[..] {
            [only] => format!("moving {only}"),
            _ => format!("moving {} channels", channels.len()),
        },
        Step::Rename { page, .. } => format!("renaming the page {page}"),
        Step::Remove { page } => format!("removing the page {page}"),
        Step::MovePage { page, .. } => format!("moving the page {page}"),
        Step::Move { channel, .. } => format!("moving {channel}"),
    };
    let live = state.live.clone();
    let change =
        move |config: &Config| with_names(&live, |names| pages::arrange(config, &step, names));
    let label = EditLabel {
        words,
        needs_setup: false,
    };
    submit(&state, Edit::Rewrite(label, Box::new(change))).await
}
