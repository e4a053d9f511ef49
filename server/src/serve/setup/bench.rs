//! `/api/bench`, which describes the daemon's configuration to a viewer, and `/bench.toml`, which downloads it.

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Serialize;
use ts_rs::TS;

use super::editing::can_arrange;
use super::to_try::commands_to_try;
use crate::base::keys::absolute;
use crate::input::Command;
use crate::input::message::ValueRange;
use crate::model::config::Theme;
use crate::screen::hub;
use crate::serve::access::Grant;
use crate::serve::error::ApiError;
use crate::serve::recording::{Recording, Replay, describe_recording, describe_replay};
use crate::serve::response;
use crate::serve::slow_work::Slow;
use crate::serve::state::{AppState, SharedState};
use crate::setup::{ConfigLocation, Setup, starter_file};

#[derive(Serialize, TS)]
pub struct Bench {
    title: Option<String>,
    #[ts(type = "string")]
    theme: Theme,
    /// Whether the daemon was started with `--config`.
    file: bool,
    /// Why the bench file's last save could not be used.
    error: Option<String>,
    /// Whether there is no room for another viewer.
    full: bool,
    can_control: bool,
    /// Only for a client that may edit.
    setup: Option<Editing>,
    commands: Vec<String>,
    controls: Vec<Control>,
    recording: Option<Recording>,
    /// Shell commands that send a sample, each with its purpose.
    to_try: Vec<(&'static str, String)>,
    replay: Option<Replay>,
}

/// What a viewer may edit, and where its edits go.
#[derive(Serialize, TS)]
struct Editing {
    open: bool,
    can_arrange: bool,
    path: Option<String>,
    /// Whether `path` is the daemon's own bench file.
    own: bool,
    recordings: Option<String>,
    undo: Option<UndoableEdit>,
}

#[derive(Serialize, TS)]
struct UndoableEdit {
    change: u64,
    words: String,
}

/// What the viewer needs to draw a command's button or slider.
#[derive(Serialize, TS)]
struct Control {
    name: String,
    #[ts(type = "{ min: number; max: number; step: number | null } | null")]
    value: Option<ValueRange>,
    readback: Option<String>,
    confirm: bool,
}

pub async fn describe(
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
) -> Json<Bench> {
    let (setup, config) = (state.setup.get(), state.setup.live_config());
    let control = |command: &Command| Control {
        name: command.name.clone(),
        value: command.value,
        readback: command.readback.clone(),
        confirm: command.confirm,
    };
    let udp = state.sources.udp_addresses().first().copied();
    Json(Bench {
        title: config.title.clone(),
        theme: config.theme,
        file: state.setup.has_file(),
        error: state.hub.bench_error(),
        full: state.hub.attendance().viewers >= hub::MAX_VIEWERS,
        can_control: grant.can_control,
        setup: grant.can_control.then(|| describe_editing(&state)),
        commands: setup.commands.iter().map(|it| it.name.clone()).collect(),
        controls: setup.commands.iter().map(control).collect(),
        recording: describe_recording(&state).map(|it| it.shown_to(grant.audience())),
        to_try: udp.map_or_else(Vec::new, |udp| commands_to_try(udp, std::env::consts::OS)),
        replay: describe_replay(&state),
    })
}

fn describe_editing(state: &AppState) -> Editing {
    let (setup, location) = (&state.setup, &state.setup.options.location);
    let last = setup.last_edit().filter(|_| can_arrange(state));
    Editing {
        open: setup.is_open(),
        can_arrange: can_arrange(state),
        path: location.path().map(absolute),
        own: matches!(location, ConfigLocation::Own(_)),
        recordings: setup.get().record.as_ref().map(|it| absolute(&it.dir)),
        undo: last.map(|last| UndoableEdit {
            change: last.number,
            words: last.label.words,
        }),
    }
}

/// Returns a first bench file, made from the present channels and settings.
pub async fn download(
    slow_work: Slow,
    State(state): SharedState,
) -> Result<impl IntoResponse, ApiError> {
    if state.setup.has_file() {
        // The user's file may hold a broker's password or a webhook's secret.
        return Err(ApiError::not_found(
            "this daemon has a bench file, which it does not hand out",
        ));
    }
    let text = move || {
        let gauges = state.live.read(|bench, now| bench.gauges(now));
        let setup = Setup {
            bench: state.setup.live_config(),
            ..Setup::clone(&state.setup.get())
        };
        Ok(starter_file(&setup, &gauges).into())
    };
    Ok((
        response::download("bench.toml"),
        slow_work.answer("application/toml", text).await?,
    ))
}
