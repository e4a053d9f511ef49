//! The bench's set-up: describing it, changing a channel, and downloading it.

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Grant;
use super::error::{Failure, Posted};
use super::{Shared, Slow, aside};
use crate::bench::Unable;
use crate::config::{self, Changes};
use crate::hub;

pub(super) async fn describe(
    State(parts): Shared,
    Extension(grant): Extension<Grant>,
) -> Json<Value> {
    let config = parts.config();
    Json(json!({
        "title": config.title,
        "theme": config.theme,
        "file": parts.setup.has_file(),
        "error": parts.hub.consult(|bulletin| bulletin.look.bench_error.clone()),
        "full": parts.hub.attendance().viewers >= hub::MAX_VIEWERS,
        "can_control": grant.can_control,
        "commands": config.commands.iter().map(|command| &command.name).collect::<Vec<_>>(),
        "recording": super::recording::describe_recording(&parts),
        "replay": super::recording::describe_replay(&parts),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Edit {
    channel: String,
    set: Changes,
}

pub(super) async fn edit(
    State(parts): Shared,
    Posted(edit): Posted<Edit>,
) -> Result<Json<Value>, Failure> {
    if parts
        .live
        .read(|bench, now| bench.gauge(&edit.channel, now))
        .is_none()
    {
        return Err(Unable::NoSuchChannel(edit.channel).into());
    }
    let saved = parts.setup.has_file();
    aside(move || parts.edit(&edit.channel, &edit.set))
        .await?
        .map_err(Failure::bad_request)?;
    Ok(Json(json!({ "saved": saved })))
}

pub(super) async fn download(
    workshop: Slow,
    State(parts): Shared,
) -> Result<impl IntoResponse, Failure> {
    if parts.setup.has_file() {
        // It may hold a broker's password or a webhook's secret.
        return Err(Failure::not_found(
            "this daemon has a bench file, which it does not hand out",
        ));
    }
    let text = move || {
        let gauges = parts.live.read(|bench, now| bench.gauges(now));
        Ok(config::starter_file(&parts.config(), &gauges).into())
    };
    Ok((
        super::download("bench.toml"),
        workshop.answer("application/toml", text).await?,
    ))
}
