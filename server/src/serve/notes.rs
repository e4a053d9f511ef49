//! The routes for notes on a run or a moment, and the marks that the History tab draws for runs and notes.

use std::path::PathBuf;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::error::{ApiError, JsonBody, QueryParams};
use super::response::Empty;
use super::run_query::{RunQuery, find};
use super::slow_work::{Slow, run_blocking};
use super::state::{AppState, SharedState};
use super::time_parameter::parse_time;
use crate::base::clock::timestamp;
use crate::runs::{MAX_NOTE_BYTES, MAX_NOTES, Note, VerdictKind, edit_notes, read_notes};

/// The most runs, and the most notes, that are marked on one plot.
const MAX_MARKS: usize = 500;

fn folder(state: &AppState) -> Result<PathBuf, ApiError> {
    let record = state.setup.get().record.clone();
    let cause =
        "notes are kept with the recordings, and there is no folder for those: set `record`";
    let folder = record.map(|record| record.dir);
    folder.ok_or_else(|| ApiError::new(StatusCode::CONFLICT, cause))
}

/// Returns every note, oldest first.
fn all_notes(state: &AppState) -> anyhow::Result<Vec<Note>> {
    folder(state).map_or(Ok(Vec::new()), |folder| read_notes(&folder))
}

/// Returns the notes for a response that must not fail for their sake. `/api/notes` gives the error.
pub(super) fn readable_notes(state: &AppState) -> Vec<Note> {
    all_notes(state).unwrap_or_default()
}

pub(super) async fn list(slow_work: Slow, State(state): SharedState) -> Result<Response, ApiError> {
    slow_work.json(move || all_notes(&state)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewNote {
    text: String,
    run: Option<String>,
    time: Option<String>,
}

pub(super) async fn add(
    State(state): SharedState,
    JsonBody(NewNote { text, run, time }): JsonBody<NewNote>,
) -> Result<Json<Note>, ApiError> {
    let text = text.trim().to_owned();
    if text.is_empty() || text.len() > MAX_NOTE_BYTES {
        return Err(ApiError::bad_request(format!(
            "a note's `text` must have 1 to {MAX_NOTE_BYTES} bytes"
        )));
    }
    let written = state.live.visit(|bench, now| bench.time(now));
    let time = time.map(|time| parse_time("time", &time, written.as_microsecond()));
    let time = time.transpose()?.map(timestamp);
    let note = Note {
        id: format!("{:016x}", fastrand::u64(..)),
        text,
        time: time.or(run.is_none().then_some(written)),
        run,
        written,
    };
    let save = move || {
        note.run.as_ref().map(|id| find(&state, id)).transpose()?;
        edit(&state, |notes| {
            if notes.len() >= MAX_NOTES {
                let cause = format!("there are {MAX_NOTES} notes, which is the limit: delete some");
                return Err(ApiError::new(StatusCode::CONFLICT, cause));
            }
            notes.push(note.clone());
            Ok(())
        })?;
        Ok(Json(note))
    };
    run_blocking(save).await?
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NoteId {
    id: String,
}

pub(super) async fn delete(
    State(state): SharedState,
    JsonBody(NoteId { id }): JsonBody<NoteId>,
) -> Result<Json<Empty>, ApiError> {
    let remove = move |notes: &mut Vec<Note>| {
        let position = notes.iter().position(|note| note.id == id);
        let missing = || ApiError::not_found(format!("there is no note {id:.100?}"));
        notes.remove(position.ok_or_else(missing)?);
        Ok(())
    };
    run_blocking(move || edit(&state, remove)).await??;
    Ok(Json(Empty {}))
}

fn edit(
    state: &AppState,
    change: impl FnOnce(&mut Vec<Note>) -> Result<(), ApiError>,
) -> Result<(), ApiError> {
    let edited = edit_notes(&folder(state)?, |notes| Ok(change(notes)?));
    let internal = |error: anyhow::Error| ApiError::internal(format!("{error:#}"));
    edited.map_err(|error| error.downcast().unwrap_or_else(internal))
}

/// The response of `/api/runs/marks`.
#[derive(Serialize, TS)]
pub(super) struct RunMarks {
    runs: Vec<RunMark>,
    /// A note on a whole run has the run's start as its `time`.
    notes: Vec<Note>,
}

#[derive(Serialize, TS)]
struct RunMark {
    id: String,
    name: Option<String>,
    verdict: Option<VerdictKind>,
    #[ts(type = "string")]
    started: Timestamp,
    #[ts(type = "string | null")]
    ended: Option<Timestamp>,
    active: bool,
}

/// Gives the newest runs that overlap a time range, and the notes in it.
pub(super) async fn marks(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(query): QueryParams<RunQuery>,
) -> Result<Response, ApiError> {
    let filter = query.filter(&state)?;
    let range = filter.from.unwrap_or(Timestamp::MIN)..filter.to.unwrap_or(Timestamp::MAX);
    let answer = move || {
        let runs = state.runs.list(|run| {
            let end = run.ended().unwrap_or(run.started);
            run.started < range.end && (run.is_recording || end >= range.start)
        });
        let starts = foldhash::HashMap::from_iter(runs.iter().map(|run| (run.id(), run.started)));
        let placed = readable_notes(&state).into_iter().rev().filter_map(|note| {
            let time = match note.time {
                Some(time) => range.contains(&time).then_some(time),
                None => starts.get(note.run.as_deref()?).copied(),
            };
            time.is_some().then_some(Note { time, ..note })
        });
        let marks = runs.iter().take(MAX_MARKS).map(|run| RunMark {
            id: run.id().to_owned(),
            name: run.name.clone(),
            verdict: run.verdict_kind(),
            started: run.started,
            ended: run.ended(),
            active: run.is_recording,
        });
        Ok(RunMarks {
            runs: marks.collect(),
            notes: placed.take(MAX_MARKS).collect(),
        })
    };
    slow_work.json(answer).await
}
