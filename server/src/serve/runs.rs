//! The routes for recorded runs: the list, the tally, and each run's report and CSV.

use std::io::{self, BufWriter};
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use tokio::sync::{Semaphore, mpsc};

use super::error::{ApiError, QueryParams};
use super::response::{Empty, download};
use super::slow_work::{Slow, run_blocking};
use super::state::{AppState, SharedState};
use crate::import::ReadProgress;
use crate::runs::{RecordedRun, VerdictKind};

const DEFAULT_LIMIT: usize = 1000;
const MAX_LIMIT: usize = 10_000;
const PART_BYTES: usize = 64 << 10;
/// How long a download's head waits for the first rows, so that an early error can be its status.
const FIRST_PART_TIMEOUT: Duration = Duration::from_secs(5);
/// The most characters of a run's name in a download's file name.
const NAME_IN_FILE: usize = 60;
/// A report has an inline style sheet, and needs no scripts or external resources.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

/// Limits the CSV downloads, since each occupies a thread until the client has read it.
static DOWNLOADS: Semaphore = Semaphore::const_new(4);

/// An item of `/api/runs`.
#[derive(Serialize, TS)]
#[ts(rename = "Run")]
pub(super) struct RunSummary {
    name: Option<String>,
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
        let plot = outcome.map(|outcome| {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.append_pair("view", "history");
            query.extend_pairs(outcome.channels.iter().map(|name| ("channel", name)));
            let (query, from, to) = (query.finish(), run.started, outcome.ended);
            format!("?{query}&from={from}&to={to}")
        });
        Self {
            id: id.to_owned(),
            started: run.started,
            ended: outcome.map(|it| it.ended),
            samples: outcome.map(|it| it.samples),
            report: format!("api/runs/{id}/report"),
            csv: format!("api/runs/{id}/csv"),
            plot,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RunFilter {
    #[serde(default)]
    search: String,
    verdict: Option<VerdictKind>,
    limit: Option<usize>,
    #[serde(default)]
    skip: usize,
    #[serde(rename = "token")]
    _token: Option<String>,
}

impl RunFilter {
    fn apply(&self, state: &AppState) -> Vec<RecordedRun> {
        let search = self.search.trim().to_lowercase();
        state.runs.list(|run| {
            let outcome = run.outcome.as_deref();
            let name = run.name.as_deref().unwrap_or(run.id());
            let is_found = search.is_empty() || name.to_lowercase().contains(&search);
            is_found
                && self
                    .verdict
                    .is_none_or(|kind| outcome.is_some_and(|it| it.verdict == kind))
        })
    }
}

pub(super) async fn list(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(filter): QueryParams<RunFilter>,
) -> Result<Response, ApiError> {
    let limit = filter.limit.unwrap_or(DEFAULT_LIMIT);
    if limit > MAX_LIMIT {
        return Err(ApiError::bad_request(format_args!(
            "`limit` is {MAX_LIMIT} at most: get the rest with `skip`"
        )));
    }
    let list = move || {
        let runs = filter.apply(&state);
        let listed = Vec::from_iter(
            runs.iter()
                .skip(filter.skip)
                .take(limit)
                .map(RunSummary::of),
        );
        Ok(serde_json::to_vec(&listed)?)
    };
    slow_work.answer("application/json", list).await
}

pub(super) async fn tally(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(filter): QueryParams<RunFilter>,
) -> Result<Response, ApiError> {
    let tally = move || {
        let runs = filter.apply(&state);
        let outcomes = runs.iter().filter_map(|run| run.outcome.as_ref());
        let count = |kind| outcomes.clone().filter(|it| it.verdict == kind).count();
        let tally = RunTally {
            runs: runs.len(),
            passed: count(VerdictKind::Pass),
            failed: count(VerdictKind::Fail),
            incomplete: count(VerdictKind::Incomplete),
            unjudged: count(VerdictKind::Unjudged),
        };
        Ok(serde_json::to_vec(&tally)?)
    };
    slow_work.answer("application/json", tally).await
}

/// Looks `id` up among the runs. It is never used as a path, so it cannot reach other files.
fn find(state: &AppState, id: &str) -> Result<RecordedRun, ApiError> {
    let run = state.runs.list(|run| run.id() == id).pop();
    run.ok_or_else(|| ApiError::not_found(format!("there is no run {id:?}")))
}

pub(super) async fn report(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let report = move || match find(&state, &id)? {
        run if run.outcome.is_some() => run.report(),
        _ => Err(ApiError::new(StatusCode::CONFLICT, "this run has no verdict yet").into()),
    };
    let page = slow_work.answer("text/html; charset=utf-8", report).await?;
    Ok(([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], page))
}

/// A blocking writer that feeds a streamed response body, with backpressure from the client.
struct Pipe(mpsc::Sender<io::Result<Vec<u8>>>);

impl io::Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(bytes.to_vec()));
        sent.map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) async fn csv(
    State(state): SharedState,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let permit = DOWNLOADS.try_acquire().map_err(|_| {
        let cause = "too many downloads of runs are running: try again";
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, cause)
    })?;
    let (run, permit) = run_blocking(move || find(&state, &id).map(|run| (run, permit))).await??;
    let name = run
        .name
        .as_ref()
        .map(|name| format!("-{name:.NAME_IN_FILE$}"));
    let name = format!("{}{}.csv", run.id(), name.unwrap_or_default());
    let (parts, mut arriving) = mpsc::channel(2);
    tokio::task::spawn_blocking(move || {
        let _permit = permit;
        let out = BufWriter::with_capacity(PART_BYTES, Pipe(parts.clone()));
        let table = run.table();
        if let Err(error) = table.and_then(|table| table.write(out, ReadProgress::hidden())) {
            // An error aborts the download, so that a partial table is not mistaken for a complete one.
            let _ = parts.blocking_send(Err(io::Error::other(format!("{error:#}"))));
        }
    });
    let first = match tokio::time::timeout(FIRST_PART_TIMEOUT, arriving.recv()).await {
        Ok(Some(Err(error))) => return Err(ApiError::new(StatusCode::CONFLICT, error)),
        first => first.ok().flatten(),
    };
    let rest = stream::poll_fn(move |context| arriving.poll_recv(context));
    let body = stream::iter(first).chain(rest);
    let kind = [(header::CONTENT_TYPE, "text/csv; charset=utf-8")];
    Ok((download(&name), kind, Body::from_stream(body)))
}

pub(super) async fn dismiss(State(state): SharedState) -> Json<Empty> {
    state.hub.dismiss();
    Json(Empty {})
}
