//! Starting and stopping the recording, and steering a replay.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Served;
use super::error::{Failure, Posted};
use super::{Shared, aside};
use crate::screen::views::Announcement;
use crate::store::playback::Steer;
use crate::store::recording::Progress;
use crate::store::runs::{Word, parse_name};

/// What is left of a request's time.
const VERDICT_WAITS: Duration = Duration::from_millis(8500);

/// The `recording` field of `/api/bench`.
pub(super) fn describe_recording(served: &Served) -> Option<Value> {
    let progress = served.recorder.progress();
    served.setup.get().record.is_some().then(|| {
        json!({
            "active": served.recorder.is_active(),
            "name": served.recorder.name(),
            "written": progress.written,
            "unwritten": progress.unwritten,
            "error": progress.error,
        })
    })
}

/// The `replay` field of `/api/bench`.
pub(super) fn describe_replay(served: &Served) -> Option<Value> {
    let playback = served.playback.as_ref()?;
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
    State(served): Shared,
    Posted(switch): Posted<Switch>,
) -> Result<Json<Option<Value>>, Failure> {
    let name = switch.name.as_deref().filter(|name| !name.is_empty());
    let name = name
        .map(parse_name)
        .transpose()
        .map_err(Failure::bad_request)?;
    let conflict = |error| Failure::new(StatusCode::CONFLICT, format_args!("{error:#}"));
    // A spike that was sent before this request belongs to the run before it.
    served.live.backlogs.caught_up(served.live.now()).await;
    let mut stopped = None;
    if switch.active {
        // Also if it cannot start, since the last PASS would be taken for this unit's.
        served.hub.announce(None);
        let own = served.clone();
        aside(move || own.recorder.start(name))
            .await?
            .map_err(conflict)?;
    } else {
        served
            .recorder
            .check_name(name.as_deref())
            .map_err(conflict)?;
        // It goes on if the answer cannot wait.
        let stopping = tokio::time::timeout(VERDICT_WAITS, tokio::spawn(stop(served.clone())));
        stopped = stopping
            .await
            .ok()
            .transpose()
            .map_err(Failure::internal)?
            .flatten();
    }
    served.state_saved().await;
    let mut recording = describe_recording(&served);
    if let Some(recording) = recording.as_mut().and_then(Value::as_object_mut) {
        // Only here, since the public may read `/api/bench`.
        let take = served.recorder.progress().take;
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
async fn stop(served: Arc<Served>) -> Option<Map<String, Value>> {
    let _stopping = served.runs.stopping();
    let (name, announcements) = (served.recorder.name(), served.hub.announcements());
    let Progress { take, error, .. } = served.recorder.stop().await?;
    let (runs, time) = (
        served.runs.clone(),
        served.live.visit(|bench, now| bench.time(now)),
    );
    let run = aside(move || runs.conclude(&take?)).await.ok().flatten();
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
    if let Some(name) = name.filter(|_| served.hub.announcements() == announcements) {
        let has_passed = verdict == Word::Pass;
        served.hub.announce(Some(Announcement {
            has_passed,
            name,
            reason,
            time,
        }));
    }
    Some(answer)
}

pub(super) async fn steer(
    State(served): Shared,
    Posted(steer): Posted<Steer>,
) -> Result<Json<Option<Value>>, Failure> {
    let playback = served.playback.as_ref();
    let playback =
        playback.ok_or_else(|| Failure::new(StatusCode::CONFLICT, "this is not a replay"))?;
    playback.steer(steer).await.map_err(Failure::bad_request)?;
    Ok(Json(describe_replay(&served)))
}
