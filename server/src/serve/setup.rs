//! The bench's set-up: describing it, changing a channel, and downloading it.

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Grant;
use super::error::{Failure, Posted};
use super::{Shared, Slow};
use crate::input::Command;
use crate::model::bench::Unable;
use crate::model::config::Changes;
use crate::screen::hub;
use crate::screen::views;
use crate::setup::starter_file;

pub(super) async fn describe(
    State(served): Shared,
    Extension(grant): Extension<Grant>,
) -> Json<Value> {
    let setup = served.setup.with_present_bench();
    Json(json!({
        "title": setup.bench.title,
        "theme": setup.bench.theme,
        "file": served.setup.has_file(),
        "error": served.hub.consult(|bulletin| bulletin.look.bench_error.clone()),
        "full": served.hub.attendance().viewers >= hub::MAX_VIEWERS,
        "can_control": grant.can_control,
        "commands": setup.commands.iter().map(|command| &command.name).collect::<Vec<_>>(),
        "controls": setup.commands.iter().map(describe_control).collect::<Value>(),
        "recording": super::recording::describe_recording(&served),
        "to_try": served.sources.udp_addresses().first().copied().map(views::lines_to_try).unwrap_or_default(),
        "replay": super::recording::describe_replay(&served),
    }))
}

fn describe_control(command: &Command) -> Value {
    json!({
        "name": command.name,
        "value": command.value,
        "readback": command.readback,
        "confirm": command.confirm,
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Edit {
    channel: String,
    set: Changes,
}

pub(super) async fn edit(
    State(served): Shared,
    Posted(edit): Posted<Edit>,
) -> Result<Json<Value>, Failure> {
    if served
        .live
        .read(|bench, now| bench.gauge(&edit.channel, now))
        .is_none()
    {
        return Err(Unable::NoSuchChannel(edit.channel).into());
    }
    let saved = served.setup.has_file();
    let edited = served.setup.edit(edit.channel.clone(), edit.set.clone());
    edited.await.map_err(Failure::bad_request)?;
    if let Some(playback) = served.playback.as_ref().filter(|_| !saved) {
        playback.edits.lock().add(edit.channel, edit.set);
    }
    if !saved {
        // No reload follows, which would bring the screen its labels.
        let labels = views::Look::labels_of(&served.setup.get().bench);
        served.hub.post(|bulletin| bulletin.look.labels = labels);
    }
    Ok(Json(json!({ "saved": saved })))
}

pub(super) async fn download(
    slow_work: Slow,
    State(served): Shared,
) -> Result<impl IntoResponse, Failure> {
    if served.setup.has_file() {
        // It may hold a broker's password or a webhook's secret.
        return Err(Failure::not_found(
            "this daemon has a bench file, which it does not hand out",
        ));
    }
    let text = move || {
        let gauges = served.live.read(|bench, now| bench.gauges(now));
        Ok(starter_file(&served.setup.with_present_bench(), &gauges).into())
    };
    Ok((
        super::download("bench.toml"),
        slow_work.answer("application/toml", text).await?,
    ))
}
