//! The bench's set-up: describing it, changing it, undoing a change, and downloading it.

mod channel;
mod pages;
mod preview;
mod tables;

use std::path::Path;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Grant;
use super::error::{Failure, Posted};
use super::slow_work::Slow;
use super::state::{AppState, Shared};
use crate::base::keys::{ConfigError, absolute};
use crate::input::Command;
use crate::screen::hub;
use crate::screen::views;
use crate::setup::tables::needs_setup;
use crate::setup::{Action, ConfigLocation, starter_file};

const CLOSED: &str = "set-up is closed: start Blockgauge with --setup, or put setup = true at the top of its bench file";

/// The routes that change the set-up.
pub(super) fn routes() -> Router<Arc<AppState>> {
    Router::new()
        .route("/api/channels/edit", post(channel::edit))
        .route("/api/channels/reading", post(channel::reading))
        .route("/api/expression", post(channel::check))
        .route("/api/pages", get(pages::list).post(pages::arrange))
        .route("/api/setup", get(tables::list).post(tables::change))
        .route("/api/setup/preview", post(preview::show))
        .route("/api/setup/undo", post(undo))
        .route("/api/setup/afresh", post(start_afresh))
        .route("/api/sources/send", post(tables::send))
        .layer(Extension(preview::Previews::default()))
}

fn require_open(state: &AppState) -> Result<(), Failure> {
    match &state.playback {
        _ if state.setup.is_open() => Ok(()),
        Some(_) => Err(Failure::closed(
            "a replay has no sources and sends no commands",
        )),
        None => Err(Failure::closed(CLOSED)),
    }
}

/// Without a file of the user's, a replay goes by one copy after another from its recording.
fn can_arrange(state: &AppState) -> bool {
    state.playback.is_none() || state.setup.has_file()
}

/// The answer to a change.
fn saved(state: &AppState) -> Json<Value> {
    Json(json!({ "saved": state.setup.terms.home.path().is_some() }))
}

/// The `setup` field of `/api/bench`, which is only for those who may edit.
fn describe_setup(state: &AppState) -> Value {
    let (setup, home) = (&state.setup, &state.setup.terms.home);
    let last = setup.last_change().filter(|_| can_arrange(state));
    json!({
        "open": setup.is_open(),
        "can_arrange": can_arrange(state),
        "path": home.path().map(absolute),
        "own": matches!(home, ConfigLocation::Own(_)),
        "recordings": setup.get().record.as_ref().map(|record| absolute(&record.dir)),
        "undo": last.map(|last| json!({ "change": last.number, "words": last.action.words })),
    })
}

pub(super) async fn describe(
    State(state): Shared,
    Extension(grant): Extension<Grant>,
) -> Json<Value> {
    let setup = state.setup.with_present_bench();
    Json(json!({
        "title": setup.bench.title,
        "theme": setup.bench.theme,
        "file": state.setup.has_file(),
        "error": state.hub.bench_error(),
        "full": state.hub.attendance().viewers >= hub::MAX_VIEWERS,
        "can_control": grant.can_control,
        "setup": grant.can_control.then(|| describe_setup(&state)),
        "commands": setup.commands.iter().map(|command| &command.name).collect::<Vec<_>>(),
        "controls": setup.commands.iter().map(describe_control).collect::<Value>(),
        "recording": super::recording::describe_recording(&state),
        "to_try": state.sources.udp_addresses().first().copied().map(views::lines_to_try).unwrap_or_default(),
        "replay": super::recording::describe_replay(&state),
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
struct Undo {
    change: u64,
}

async fn undo(State(state): Shared, Posted(undo): Posted<Undo>) -> Result<Json<Value>, Failure> {
    let conflict = |cause: String| Failure::new(StatusCode::CONFLICT, cause);
    let last = state.setup.last_change();
    let last = last.filter(|last| last.number == undo.change && can_arrange(&state));
    let last = last.ok_or_else(|| conflict("the set-up has changed again since".to_owned()))?;
    if last.action.needs_setup {
        require_open(&state)?;
    }
    let undone = state.setup.undo(last).await;
    undone.map_err(|error| conflict(error.to_string()))?;
    Ok(saved(&state))
}

async fn start_afresh(State(state): Shared) -> Result<Json<Value>, Failure> {
    if !matches!(state.setup.terms.home, ConfigLocation::Own(_)) {
        return Err(Failure::new(
            StatusCode::CONFLICT,
            "only the daemon's own bench file can be emptied, and it has none",
        ));
    }
    let action = Action {
        words: "starting afresh".to_owned(),
        needs_setup: needs_setup(&state.setup.get().bench.text),
    };
    if action.needs_setup {
        require_open(&state)?;
    }
    // The file may have been saved since it was last read.
    let is_open = state.setup.is_open();
    let may = move |text: &str| match is_open || !needs_setup(text) {
        true => Ok(()),
        false => Err(ConfigError::new(Path::new(""), CLOSED)),
    };
    state
        .setup
        .start_afresh(action, may)
        .await
        .map_err(Failure::bad_request)?;
    Ok(saved(&state))
}

pub(super) async fn download(
    slow_work: Slow,
    State(state): Shared,
) -> Result<impl IntoResponse, Failure> {
    if state.setup.has_file() {
        // It may hold a broker's password or a webhook's secret.
        return Err(Failure::not_found(
            "this daemon has a bench file, which it does not hand out",
        ));
    }
    let text = move || {
        let gauges = state.live.read(|bench, now| bench.gauges(now));
        Ok(starter_file(&state.setup.with_present_bench(), &gauges).into())
    };
    Ok((
        super::response::download("bench.toml"),
        slow_work.answer("application/toml", text).await?,
    ))
}
