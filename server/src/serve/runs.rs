//! The routes for recorded runs: the list, the tally, and each run's report.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::error::{ApiError, QueryParams};
use super::notes::readable_notes;
use super::response::Empty;
use super::run_query::{RunQuery, UnitsQuery, find};
use super::slow_work::Slow;
use super::state::{AppState, SharedState};
use crate::model::measuring::{Fields, Measurement};
use crate::report::with_notes;
use crate::runs::{Failure, Note, RecordedRun, Subjects, VerdictKind, sort_runs};

const DEFAULT_LIMIT: usize = 1000;
const MAX_LIMIT: usize = 10_000;
/// A report has an inline style sheet, and needs no scripts or external resources.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

/// An item of `/api/runs`.
#[derive(Serialize, TS)]
#[ts(rename = "Run")]
pub(super) struct RunSummary {
    name: Option<String>,
    test: Option<String>,
    fields: Fields,
    active: bool,
    verdict: Option<VerdictKind>,
    reason: Option<String>,
    #[serde(flatten)]
    details: RunDetails,
}

impl RunSummary {
    fn of(run: &RecordedRun) -> Self {
        let outcome = run.outcome.as_deref();
        Self {
            name: run.name.clone(),
            test: run.test().map(str::to_owned),
            fields: run
                .results()
                .map(|it| it.fields.clone())
                .unwrap_or_default(),
            active: run.is_recording,
            verdict: outcome.map(|it| it.verdict),
            reason: outcome.map(|it| it.reason.clone()),
            details: RunDetails::of(run),
        }
    }
}

/// The fields of a run that come from its files. The response to a stop has them too.
#[derive(Serialize, TS)]
pub(super) struct RunDetails {
    id: String,
    #[ts(type = "string")]
    started: Timestamp,
    #[ts(type = "string | null")]
    ended: Option<Timestamp>,
    samples: Option<u64>,
    report: String,
    csv: String,
    plot: Option<String>,
}

impl RunDetails {
    pub fn of(run: &RecordedRun) -> Self {
        let (id, outcome) = (run.id(), run.outcome.as_deref());
        Self {
            id: id.to_owned(),
            started: run.started,
            ended: outcome.map(|it| it.ended),
            samples: outcome.map(|it| it.samples),
            report: format!("api/runs/{id}/report"),
            csv: format!("api/runs/{id}/csv"),
            plot: outcome.map(|_| format!("?view=runs&run={id}")),
        }
    }
}

/// The response of `/api/runs/tally`.
#[derive(Serialize, TS)]
pub(super) struct RunTally {
    runs: usize,
    passed: usize,
    failed: usize,
    incomplete: usize,
    unjudged: usize,
}

pub(super) async fn list(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(query): QueryParams<RunQuery>,
) -> Result<Response, ApiError> {
    let filter = query.filter(&state)?;
    let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
    if limit > MAX_LIMIT {
        return Err(ApiError::bad_request(format_args!(
            "`limit` is {MAX_LIMIT} at most: get the rest with `skip`"
        )));
    }
    let list = move || {
        let mut runs = state.runs.list(|run| filter.selects(run));
        if let Some(key) = &query.sort {
            sort_runs(&mut runs, key).map_err(ApiError::bad_request)?;
        }
        let listed = runs.iter().skip(query.skip).take(limit);
        Ok(Vec::from_iter(listed.map(RunSummary::of)))
    };
    slow_work.json(list).await
}

pub(super) async fn tally(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(query): QueryParams<RunQuery>,
) -> Result<Response, ApiError> {
    let filter = query.filter(&state)?;
    let tally = move || {
        let runs = state.runs.list(|run| filter.selects(run));
        let outcomes = runs.iter().filter_map(|run| run.outcome.as_ref());
        let count = |kind| outcomes.clone().filter(|it| it.verdict == kind).count();
        Ok(RunTally {
            runs: runs.len(),
            passed: count(VerdictKind::Pass),
            failed: count(VerdictKind::Fail),
            incomplete: count(VerdictKind::Incomplete),
            unjudged: count(VerdictKind::Unjudged),
        })
    };
    slow_work.json(tally).await
}

/// The response of `/api/runs/ID`.
#[derive(Serialize, TS)]
pub(super) struct RunRecord {
    #[serde(flatten)]
    run: RunSummary,
    measurements: Vec<Measurement>,
    checks: Vec<Measurement>,
    failures: Vec<Failure>,
    subjects: Subjects,
    notes: Vec<Note>,
    /// The channels that are most worth plotting, worst first.
    channels: Vec<String>,
    /// The relative address of its time in the History tab.
    history: Option<String>,
}

fn notes_about(state: &AppState, run: &RecordedRun) -> Vec<Note> {
    let mut notes = readable_notes(state);
    notes.retain(|note| note.is_about(run));
    notes.sort_by_key(|note| note.time);
    notes
}

pub(super) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
    QueryParams(units): QueryParams<UnitsQuery>,
) -> Result<Response, ApiError> {
    let answer = move || {
        let run = state.runs.with_results(find(&state, &id)?);
        let mut results = run.results().cloned().unwrap_or_default();
        if let Some(reference) = units.reference_for(&id) {
            let reference = state.runs.with_results(find(&state, &reference)?);
            if let Some(reference) = reference.results() {
                results.adopt_units_of(reference);
            }
        }
        let channels = run
            .outcome
            .as_ref()
            .map(|it| it.channels.clone())
            .unwrap_or_default();
        let history = run.ended().map(|to| {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.append_pair("view", "history");
            query.extend_pairs(channels.iter().map(|name| ("channel", name)));
            format!("?{}&from={}&to={to}", query.finish(), run.started)
        });
        Ok(RunRecord {
            run: RunSummary::of(&run),
            measurements: results.measurements,
            checks: results.checks,
            failures: results.failures,
            subjects: results.subjects,
            notes: notes_about(&state, &run),
            channels,
            history,
        })
    };
    slow_work.json(answer).await
}

pub(super) async fn report(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let report = move || match find(&state, &id)? {
        run if run.outcome.is_some() => {
            let notes = notes_about(&state, &run);
            Ok(with_notes(
                run.report()?,
                notes.iter().map(|note| (&*note.text, note.time)),
            ))
        }
        _ => Err(ApiError::new(StatusCode::CONFLICT, "this run has no verdict yet").into()),
    };
    let page = slow_work.answer("text/html; charset=utf-8", report).await?;
    Ok(([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], page))
}

pub(super) async fn dismiss(State(state): SharedState) -> Json<Empty> {
    state.hub.dismiss();
    Json(Empty {})
}
