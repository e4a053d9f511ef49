//! `/api/channels/forget`: drops a measured channel, or removes a computed one from the bench file.

use std::path::Path;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use toml_edit::Item;

use super::editing::{require_open, submit};
use crate::base::keys::ConfigError;
use crate::model::config::{Config, edit};
use crate::model::expr::Operand;
use crate::serve::error::{ApiError, JsonBody};
use crate::serve::response::Empty;
use crate::serve::seen;
use crate::serve::state::SharedState;
use crate::setup::{Edit, EditLabel};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ForgetRequest {
    channel: String,
    up_to: Option<u64>,
}

pub(super) async fn forget(
    State(state): SharedState,
    JsonBody(ForgetRequest { channel, up_to }): JsonBody<ForgetRequest>,
) -> Result<Json<Empty>, ApiError> {
    let settings = state.setup.live_config().settings_for(&channel);
    // In a replay, the recording's bench file would bring a computed channel back.
    if settings.expr.is_none() || state.playback.is_some() {
        state.live.update(|bench, now| {
            seen::require_seen(bench, &channel, up_to)?;
            bench.forget(&channel, now).map_err(ApiError::from)
        })?;
        return Ok(Json(Empty {}));
    }
    let label = EditLabel {
        words: format!("removing {channel}"),
        needs_setup: settings.on_alarm.is_some(),
    };
    if label.needs_setup {
        require_open(&state)?;
    }
    (state.live).read(|bench, _| seen::require_seen(bench, &channel, up_to))?;
    let name = channel.clone();
    let remove = move |config: &Config| remove_computed(config, &name);
    let _saved = submit(&state, Edit::Rewrite(label, Box::new(remove))).await?;
    // One that never had a value has gone with its table.
    (state.live).update(|bench, now| bench.forget(&channel, now).ok());
    Ok(Json(Empty {}))
}

/// Returns the text of `config` without the tables of a computed channel.
fn remove_computed(config: &Config, channel: &str) -> Result<String, ConfigError> {
    let refuse = |message: String| Err(ConfigError::new(Path::new(""), message));
    let mut document = edit::document(config);
    while let Some(index) = (edit::tables(&mut document, "channel").iter())
        .position(|table| table.get("name").and_then(Item::as_str).map(str::trim) == Some(channel))
    {
        edit::remove(&mut document, "channel", index);
    }
    let text = edit::render(&document, &config.text);
    let rest = config.with_channels_of(&text)?;
    if rest.settings_for(channel).expr.is_some() {
        return refuse(format!(
            "{channel:?} shares its table with other channels: clear its expression instead"
        ));
    }
    let reader = rest.channels.iter().find(|rule| {
        let mut operands =
            (rule.conditions().chain(&rule.settings.expr)).flat_map(|expr| expr.operands());
        operands.any(|operand| matches!(operand, Operand::Channel(name) if name == channel))
    });
    match reader {
        Some(rule) => refuse(format!(
            "an expression of {} reads {channel:?}: change that first",
            rule.name
        )),
        None => Ok(text),
    }
}
