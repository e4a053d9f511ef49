//! The routes that start and stop a run, and that control a replay.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::task::JoinError;
use tokio::time::{Instant, timeout_at};
use ts_rs::TS;

use super::error::{ApiError, JsonBody};
use super::runs::RunDetails;
use super::state::{AppState, SharedState};
use crate::base::keys::LONGEST;
use crate::base::view::Audience;
use crate::playback::PlaybackChange;
use crate::recording::format::Ruling;
use crate::runs::{StoppedRun, VerdictKind, parse_name};

/// How long a stop waits for its verdict. It leaves time to respond before the request times out.
const VERDICT_TIMEOUT: Duration = Duration::from_millis(8500);
const MAX_REASON_BYTES: usize = 4096;

/// The `recording` field of `/api/bench`.
#[derive(Serialize, TS)]
pub(super) struct Recording {
    active: bool,
    name: Option<String>,
    written: u64,
    /// The number of samples that were lost because they could not be written.
    unwritten: u64,
    error: Option<String>,
}

impl Recording {
    /// Removes the run's name unless `audience` may see it.
    pub fn shown_to(mut self, audience: Audience) -> Self {
        self.name.take_if(|_| audience == Audience::Public);
        self
    }
}

/// Returns `None` if the bench file names no folder to record to.
pub(super) fn describe_recording(state: &AppState) -> Option<Recording> {
    let recorder = &state.runs.recorder;
    let status = recorder.status();
    state.setup.get().record.is_some().then(|| Recording {
        active: recorder.is_active(),
        name: recorder.name(),
        written: status.written,
        unwritten: status.unwritten,
        error: status.error,
    })
}

/// The `replay` field of `/api/bench`, and the response of `/api/replay`.
#[derive(Serialize, TS)]
pub(super) struct Replay {
    #[ts(type = "string | null")]
    start: Option<Timestamp>,
    paused: bool,
    speed: f64,
    position_ms: u64,
    duration_ms: u64,
}

/// Returns `None` unless the daemon is replaying a log.
pub(super) fn describe_replay(state: &AppState) -> Option<Replay> {
    let playback = state.playback.as_ref()?;
    let replay = playback.status();
    let millis = |time: Duration| time.as_micros().div_ceil(1000) as u64;
    Some(Replay {
        start: playback.is_dated.then_some(playback.start),
        paused: replay.paused,
        speed: replay.speed,
        position_ms: millis(replay.position),
        duration_ms: millis(replay.duration),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordingRequest {
    active: bool,
    name: Option<String>,
    /// The test that the caller performs, so that a unit's other tests do not count as its retests.
    test: Option<String>,
    timeout: Option<String>,
    /// Whether a start fails while any run is being recorded, even one of the same name.
    #[serde(default)]
    exclusive: bool,
    /// The ID of the run that the request is meant for.
    run: Option<String>,
    verdict: Option<String>,
    reason: Option<String>,
}

impl RecordingRequest {
    fn timeout(&self) -> Result<Option<Duration>, &'static str> {
        match self.timeout.as_deref().map(humantime::parse_duration) {
            None => Ok(None),
            Some(_) if !self.active => Err("only a start takes a `timeout`"),
            Some(Ok(timeout)) if !timeout.is_zero() && timeout <= LONGEST => Ok(Some(timeout)),
            Some(_) => Err("`timeout` must be a duration above zero, such as \"2m\""),
        }
    }

    fn ruling(&self) -> Result<Option<Ruling>, &'static str> {
        let (verdict, default_reason) = match self.verdict.as_deref() {
            None if self.reason.is_some() => return Err("a `reason` needs a `verdict`"),
            None => return Ok(None),
            Some(_) if self.active => return Err("only a stop takes a `verdict`"),
            Some("fail") => (VerdictKind::Fail, "its caller failed it"),
            Some("incomplete") => (VerdictKind::Incomplete, "its caller ended it as incomplete"),
            Some(_) => {
                return Err(
                    "`verdict` must be \"fail\" or \"incomplete\": only the samples can pass a run",
                );
            }
        };
        let reason = self
            .reason
            .as_deref()
            .map(str::trim)
            .filter(|it| !it.is_empty());
        let reason = reason.unwrap_or(default_reason);
        // A long reason, such as a traceback, is cut. Refusing it would leave the run going.
        let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned();
        Ok(Some(Ruling { verdict, reason }))
    }
}

/// The response of `/api/recording`. After a stop it also describes the run.
#[derive(Serialize, TS)]
pub(super) struct RecordingResponse {
    #[serde(flatten)]
    recording: Recording,
    /// A glob of the recording's files. It is not in `/api/bench`, which may be public.
    files: Option<String>,
    verdict: Option<VerdictKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    reason: Option<String>,
    /// The ID of the run that was started. That of a stopped one is in `run`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    id: Option<String>,
    #[serde(flatten)]
    #[ts(skip)]
    run: Option<RunDetails>,
}

impl RecordingResponse {
    fn new(state: &AppState, id: Option<String>, stopped: Option<StoppedRun>) -> Option<Self> {
        let segment = state.runs.recorder.status().segment;
        let mut response = Self {
            recording: describe_recording(state)?,
            files: segment.map(|it| format!("{}.*", it.folder.join(it.stem).display())),
            verdict: None,
            reason: None,
            id,
            run: None,
        };
        if let Some(stopped) = stopped {
            // Describe the run that was stopped, even if the next one has started meanwhile.
            (response.recording.active, response.recording.name) = (false, stopped.name);
            (response.verdict, response.reason) = (Some(stopped.verdict), Some(stopped.reason));
            response.run = stopped.recorded.as_ref().map(RunDetails::of);
        }
        Some(response)
    }
}

/// Fails if `id` is given, and is not that of the run being recorded.
pub(super) async fn require_active(state: &AppState, id: Option<&str>) -> Result<(), ApiError> {
    match id {
        Some(id) if state.runs.active_id().await.as_deref() != Some(id) => Err(ApiError::new(
            StatusCode::CONFLICT,
            format_args!("the run {id:.60} is not being recorded"),
        )),
        _ => Ok(()),
    }
}

fn given_name(name: Option<&str>) -> Result<Option<String>, ApiError> {
    let name = name.filter(|name| !name.is_empty()).map(parse_name);
    name.transpose().map_err(ApiError::bad_request)
}

pub(super) async fn start_or_stop(
    State(state): SharedState,
    JsonBody(request): JsonBody<RecordingRequest>,
) -> Result<Json<Option<RecordingResponse>>, ApiError> {
    let name = given_name(request.name.as_deref())?;
    let test = given_name(request.test.as_deref())?;
    let timeout = request.timeout().map_err(ApiError::bad_request)?;
    let ruling = request.ruling().map_err(ApiError::bad_request)?;
    let refused = |error: anyhow::Error| match error.downcast::<JoinError>() {
        Ok(panic) => ApiError::internal(panic),
        Err(error) => ApiError::new(StatusCode::CONFLICT, format_args!("{error:#}")),
    };
    let verdict_due = Instant::now() + VERDICT_TIMEOUT;
    if !request.active && ruling.is_none() && !state.tests.is_running() {
        state.runs.await_first_samples().await;
    }
    require_active(&state, request.run.as_deref()).await?;
    let mut id = None;
    let stopped = if request.active {
        let is_new = state
            .runs
            .start(name, test, timeout)
            .await
            .map_err(refused)?;
        id = state.runs.active_id().await;
        if request.exclusive && !is_new {
            let run = state.runs.recorder.name().or(id).unwrap_or_default();
            let message = format!("the run {run:?} is being recorded");
            return Err(ApiError::new(StatusCode::CONFLICT, message));
        }
        None
    } else if state.tests.is_running() {
        (state.runs.recorder.check_name(name.as_deref())).map_err(refused)?;
        state.tests.stop_recording(ruling).await
    } else {
        let judging = state
            .runs
            .stop(name.as_deref(), ruling)
            .await
            .map_err(refused)?;
        let judged = timeout_at(verdict_due, judging).await;
        judged.unwrap_or(Ok(None)).map_err(ApiError::internal)?
    };
    state.state_saved().await;
    Ok(Json(RecordingResponse::new(&state, id, stopped)))
}

pub(super) async fn control_replay(
    State(state): SharedState,
    JsonBody(change): JsonBody<PlaybackChange>,
) -> Result<Json<Option<Replay>>, ApiError> {
    let playback = state.playback.as_ref();
    let playback =
        playback.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, "this is not a replay"))?;
    playback
        .change(change)
        .await
        .map_err(ApiError::bad_request)?;
    Ok(Json(describe_replay(&state)))
}
