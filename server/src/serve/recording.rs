//! Starting and stopping the recording, and steering a replay.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::error::{Failure, Posted};
use super::slow_work::run_blocking;
use super::state::{AppState, Shared};
use crate::playback::Steer;
use crate::recording::Progress;
use crate::runs::{Word, parse_name};
use crate::screen::views::Announcement;

/// What is left of a request's time.
const VERDICT_WAITS: Duration = Duration::from_millis(8500);

/// The `recording` field of `/api/bench`.
pub(super) fn describe_recording(state: &AppState) -> Option<Value> {
    let progress = state.recorder.progress();
    state.setup.get().record.is_some().then(|| {
        json!({
            "active": state.recorder.is_active(),
            "name": state.recorder.name(),
            "written": progress.written,
            "unwritten": progress.unwritten,
            "error": progress.error,
        })
    })
}

/// The `replay` field of `/api/bench`.
pub(super) fn describe_replay(state: &AppState) -> Option<Value> {
    let playback = state.playback.as_ref()?;
    let replay = playback.status();
    Some(json!({
        "start": playback.is_dated.then_some(playback.start),
        "paused": replay.paused,
        "speed": replay.speed,
        "position_ms": replay.position.as_micros().div_ceil(1000),
        "duration_ms": replay.duration.as_micros().div_ceil(1000),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Switch {
    active: bool,
    name: Option<String>,
}

pub(super) async fn switch(
    State(state): Shared,
    Posted(switch): Posted<Switch>,
) -> Result<Json<Option<Value>>, Failure> {
    let name = switch.name.as_deref().filter(|name| !name.is_empty());
    let name = name
        .map(parse_name)
        .transpose()
        .map_err(Failure::bad_request)?;
    let conflict = |error| Failure::new(StatusCode::CONFLICT, format_args!("{error:#}"));
    // A spike that was sent before this request belongs to the run before it.
    state.live.backlogs.caught_up(state.live.now()).await;
    let mut stopped = None;
    if switch.active {
        // Also if it cannot start, since the last PASS would be taken for this unit's.
        state.hub.announce(None);
        let own = state.clone();
        run_blocking(move || own.recorder.start(name))
            .await?
            .map_err(conflict)?;
    } else {
        state
            .recorder
            .check_name(name.as_deref())
            .map_err(conflict)?;
        // It goes on if the answer cannot wait.
        let stopping = tokio::time::timeout(VERDICT_WAITS, tokio::spawn(stop(state.clone())));
        stopped = stopping
            .await
            .ok()
            .transpose()
            .map_err(Failure::internal)?
            .flatten();
    }
    state.state_saved().await;
    let mut recording = describe_recording(&state);
    if let Some(recording) = recording.as_mut().and_then(Value::as_object_mut) {
        // Only here, since the public may read `/api/bench`.
        let take = state.recorder.progress().take;
        let files = take.map(|take| format!("{}.*", take.folder.join(take.stem).display()));
        recording.extend([
            ("files".into(), files.into()),
            ("verdict".into(), Value::Null),
        ]);
        recording.extend(stopped.unwrap_or_default());
    }
    Ok(Json(recording))
}

/// Ends the run, judges it and puts its verdict on the screen.
async fn stop(state: Arc<AppState>) -> Option<Map<String, Value>> {
    let _stopping = state.runs.stopping();
    let (name, announcements) = (state.recorder.name(), state.hub.announcements());
    let Progress { take, error, .. } = state.recorder.stop().await?;
    let (runs, time) = (
        state.runs.clone(),
        state.live.visit(|bench, now| bench.time(now)),
    );
    let run = run_blocking(move || runs.conclude(&take?))
        .await
        .ok()
        .flatten();
    let (verdict, reason) = match run.as_ref().and_then(|run| run.outcome.as_ref()) {
        Some(outcome) => (outcome.verdict, outcome.reason.clone()),
        None => {
            let cause = error.as_deref().unwrap_or("its files are gone");
            (Word::Fail, format!("it was not recorded: {cause}"))
        }
    };
    let mut answer = run.as_ref().map(super::runs::describe).unwrap_or_default();
    answer.extend([
        ("name".into(), json!(name)),
        ("verdict".into(), json!(verdict)),
        ("reason".into(), json!(reason)),
    ]);
    // The next unit must not be shown this one's verdict.
    if let Some(name) = name.filter(|_| state.hub.announcements() == announcements) {
        let has_passed = verdict == Word::Pass;
        state.hub.announce(Some(Announcement {
            has_passed,
            name,
            reason,
            time,
        }));
    }
    Some(answer)
}

pub(super) async fn steer(
    State(state): Shared,
    Posted(steer): Posted<Steer>,
) -> Result<Json<Option<Value>>, Failure> {
    let playback = state.playback.as_ref();
    let playback =
        playback.ok_or_else(|| Failure::new(StatusCode::CONFLICT, "this is not a replay"))?;
    playback.steer(steer).await.map_err(Failure::bad_request)?;
    Ok(Json(describe_replay(&state)))
}
