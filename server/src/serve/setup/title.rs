//! `/api/title`: sets the bench's title.

use axum::extract::State;
use serde::Deserialize;

use super::editing::{EditResponse, require_arrangeable, submit};
use crate::model::config::{Config, edit};
use crate::serve::error::JsonBody;
use crate::serve::state::SharedState;
use crate::setup::{Edit, EditLabel};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TitleRequest {
    /// Null or an empty text removes it.
    title: Option<String>,
}

pub async fn set(
    State(state): SharedState,
    JsonBody(TitleRequest { title }): JsonBody<TitleRequest>,
) -> EditResponse {
    require_arrangeable(&state)?;
    let title = title.filter(|title| !title.trim().is_empty());
    let change = move |config: &Config| {
        let mut document = edit::document(config);
        match edit::to_toml(&title.as_deref().into()) {
            Some(title) => edit::put(document.as_table_mut(), "title", title),
            None => drop(document.remove("title")),
        }
        Ok(edit::render(&document, &config.text))
    };
    let label = EditLabel {
        words: "changing the title".to_owned(),
        needs_setup: false,
    };
    submit(&state, Edit::Rewrite(label, Box::new(change))).await
}
