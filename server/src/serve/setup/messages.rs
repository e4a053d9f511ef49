//! `/api/channels/messages`: the channels of each CAN message, so that a viewer can select a message as a whole.

use axum::extract::State;
use axum::response::Response;
use foldhash::HashSet;
use serde::Serialize;
use ts_rs::TS;

use super::pages::with_names;
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

/// A message of a DBC, with those of its signals that are channels of the bench.
#[derive(Serialize, TS)]
pub struct CanMessage {
    source: String,
    name: String,
    channels: Vec<String>,
}

pub async fn list(slow_work: Slow, State(state): SharedState) -> Result<Response, ApiError> {
    let list = move || {
        let (setup, mut messages) = (state.setup.get(), Vec::new());
        with_names(&state.live, |names| {
            let names = HashSet::from_iter(names.iter().copied());
            for source in &setup.sources {
                for (name, mut channels) in source.decoding.messages() {
                    channels.retain(|channel| names.contains(&**channel));
                    messages.extend((!channels.is_empty()).then(|| CanMessage {
                        source: source.shown_name(),
                        name: name.to_owned(),
                        channels,
                    }));
                }
            }
        });
        messages.sort_by(|a, b| (&a.source, &a.name).cmp(&(&b.source, &b.name)));
        Ok(serde_json::to_vec(&messages)?)
    };
    slow_work.answer("application/json", list).await
}
