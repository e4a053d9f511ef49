//! Past runs: their list, and each one's report and table.

use std::io::{self, BufWriter};

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::{Semaphore, mpsc};

use super::error::{Asked, Failure};
use super::response::download;
use super::slow_work::{Slow, run_blocking};
use super::state::{AppState, Shared};
use crate::export::Table;
use crate::import::Progress;
use crate::runs::{Run, Word};

const USUALLY_LISTED: usize = 1000;
const MOST_LISTED: usize = 10_000;
const PART_BYTES: usize = 64 << 10;
/// The letters of a run's name that go into a file's.
const NAME_IN_FILE: usize = 60;
/// A report has its style in it, and neither a script nor anything to fetch.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

/// Each has a thread until it has been read.
static DOWNLOADS: Semaphore = Semaphore::const_new(4);

pub(super) fn describe(run: &Run) -> Map<String, Value> {
    let (id, outcome) = (run.id(), run.outcome.as_deref());
    let plot = outcome.map(|outcome| {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("view", "history");
        query.extend_pairs(outcome.channels.iter().map(|name| ("channel", name)));
        format!(
            "?{}&from={}&to={}",
            query.finish(),
            run.started,
            outcome.ended
        )
    });
    let fields = [
        ("id", json!(id)),
        ("name", json!(run.name)),
        ("started", json!(run.started)),
        ("active", json!(run.is_recording)),
        ("ended", json!(outcome.map(|it| it.ended))),
        ("verdict", json!(outcome.map(|it| it.verdict))),
        ("reason", json!(outcome.map(|it| &it.reason))),
        ("samples", json!(outcome.map(|it| it.samples))),
        ("report", json!(format!("api/runs/{id}/report"))),
        ("csv", json!(format!("api/runs/{id}/csv"))),
        ("plot", json!(plot)),
    ];
    fields
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}

/// It waits for the disk.
fn runs_where(state: &AppState, wanted: impl Fn(&Run) -> bool) -> Vec<Run> {
    let setup = state.setup.get();
    let record = setup.record.as_ref();
    record.map_or(Vec::new(), |it| {
        state.runs.list(&it.dir, &state.recorder, wanted)
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Filter {
    #[serde(default)]
    search: String,
    verdict: Option<Word>,
    limit: Option<usize>,
    #[serde(default)]
    skip: usize,
    #[serde(rename = "token")]
    _token: Option<String>,
}

impl Filter {
    fn apply(&self, state: &AppState) -> Vec<Run> {
        let search = self.search.trim().to_lowercase();
        runs_where(state, |run| {
            let outcome = run.outcome.as_deref();
            let name = run.name.as_deref().unwrap_or(run.id());
            let is_found = search.is_empty() || name.to_lowercase().contains(&search);
            is_found
                && self
                    .verdict
                    .is_none_or(|word| outcome.is_some_and(|it| it.verdict == word))
        })
    }
}

pub(super) async fn list(
    slow_work: Slow,
    State(state): Shared,
    Asked(filter): Asked<Filter>,
) -> Result<Response, Failure> {
    let limit = filter.limit.unwrap_or(USUALLY_LISTED);
    if limit > MOST_LISTED {
        return Err(Failure::bad_request(format_args!(
            "`limit` is {MOST_LISTED} at most: get the rest with `skip`"
        )));
    }
    let list = move || {
        let runs = filter.apply(&state);
        let listed = Vec::from_iter(runs.iter().skip(filter.skip).take(limit).map(describe));
        Ok(serde_json::to_vec(&listed)?)
    };
    slow_work.answer("application/json", list).await
}

pub(super) async fn tally(
    slow_work: Slow,
    State(state): Shared,
    Asked(filter): Asked<Filter>,
) -> Result<Response, Failure> {
    let tally = move || {
        let runs = filter.apply(&state);
        let outcomes = runs.iter().filter_map(|run| run.outcome.as_ref());
        let count = |word| outcomes.clone().filter(|it| it.verdict == word).count();
        let tally =
            json!({ "runs": runs.len(), "passed": count(Word::Pass), "failed": count(Word::Fail) });
        Ok(serde_json::to_vec(&tally)?)
    };
    slow_work.answer("application/json", tally).await
}

/// An id is looked up among the runs, and never becomes a path.
fn find(state: &AppState, id: &str) -> Result<Run, Failure> {
    let run = runs_where(state, |run| run.id() == id).pop();
    run.ok_or_else(|| Failure::not_found(format!("there is no run {id:?}")))
}

pub(super) async fn report(
    slow_work: Slow,
    State(state): Shared,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Failure> {
    let report = move || match find(&state, &id)? {
        run if run.outcome.is_some() => run.report(),
        _ => Err(Failure::new(StatusCode::CONFLICT, "this run has no verdict yet").into()),
    };
    let page = slow_work.answer("text/html; charset=utf-8", report).await?;
    Ok(([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], page))
}

/// Hands what is written to it to a response, and waits while that is not read.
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
    State(state): Shared,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Failure> {
    let turn = DOWNLOADS.try_acquire().map_err(|_| {
        let cause = "too many downloads of runs are running: try again";
        Failure::new(StatusCode::TOO_MANY_REQUESTS, cause)
    })?;
    let (run, turn) = run_blocking(move || find(&state, &id).map(|run| (run, turn))).await??;
    let name = run
        .name
        .as_ref()
        .map(|name| format!("-{name:.NAME_IN_FILE$}"));
    let name = format!("{}{}.csv", run.id(), name.unwrap_or_default());
    let (parts, mut arriving) = mpsc::channel(2);
    tokio::task::spawn_blocking(move || {
        let (out, _turn) = (
            BufWriter::with_capacity(PART_BYTES, Pipe(parts.clone())),
            turn,
        );
        let table = Table::survey(run.log(), true, Progress::hidden());
        if let Err(error) = table.and_then(|table| table.write(out, Progress::hidden())) {
            // This breaks the download off, so that half a table is not taken for the whole.
            let _ = parts.blocking_send(Err(io::Error::other(error)));
        }
    });
    let body = futures_util::stream::poll_fn(move |context| arriving.poll_recv(context));
    let kind = [(header::CONTENT_TYPE, "text/csv; charset=utf-8")];
    Ok((download(&name), kind, Body::from_stream(body)))
}

pub(super) async fn dismiss(State(state): Shared) -> Json<Value> {
    state.hub.dismiss();
    Json(json!({}))
}
