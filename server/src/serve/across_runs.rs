//! The routes that look at many runs together: the summary, the values for its charts, and the table.

use std::collections::BTreeSet;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

use super::error::{ApiError, QueryParams};
use super::response::download;
use super::run_query::RunQuery;
use super::slow_work::Slow;
use super::state::SharedState;
use crate::runs::{
    MeasurementSummary, RecordedRun, Summary, UnitSeries, first_runs, unit_series, write_table,
};

/// How long a summary waits for runs whose results are still being read. It then says how many are left.
const SUMMARY_PATIENCE: Duration = Duration::from_secs(2);
/// How long the table waits for them. It leaves time to respond before the request times out.
const TABLE_PATIENCE: Duration = Duration::from_secs(7);
const MAX_CHARTS: usize = 96;

/// The response of `/api/runs/summary`.
#[derive(Serialize, TS)]
pub(super) struct RunsSummary {
    #[serde(flatten)]
    summary: Summary,
    /// The tests of all runs, whatever the filters.
    tests: BTreeSet<String>,
}

pub(super) async fn summary(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(query): QueryParams<RunQuery>,
) -> Result<Response, ApiError> {
    let filter = query.filter(&state)?;
    let answer = move || {
        let tests = Mutex::new(BTreeSet::new());
        let runs = state.runs.list_patiently(SUMMARY_PATIENCE, |run| {
            let mut tests = tests.lock();
            if let Some(test) = run.test().filter(|&test| !tests.contains(test)) {
                tests.insert(test.to_owned());
            }
            filter.selects(run)
        });
        Ok(RunsSummary {
            summary: Summary::of(runs),
            tests: tests.into_inner(),
        })
    };
    slow_work.json(answer).await
}

/// The response of `/api/runs/values`.
#[derive(Serialize, TS)]
pub(super) struct UnitValues {
    /// Each unit's first run, oldest first.
    runs: Vec<UnitRun>,
    measurements: Vec<MeasurementValues>,
}

#[derive(Serialize, TS)]
struct UnitRun {
    id: String,
    name: Option<String>,
    #[ts(type = "string")]
    started: Timestamp,
}

#[derive(Serialize, TS)]
struct MeasurementValues {
    #[serde(flatten)]
    summary: MeasurementSummary,
    values: Vec<f64>,
    /// Each value's position in [`UnitValues::runs`].
    runs: Vec<usize>,
    limits: Vec<LimitsFrom>,
}

/// The limits from the value with the index `from` until the next change.
#[derive(Serialize, TS)]
struct LimitsFrom {
    from: usize,
    low: Option<f64>,
    high: Option<f64>,
}

impl MeasurementValues {
    fn of(series: &UnitSeries<'_>) -> Self {
        let points = &series.points;
        let changes =
            (0..points.len()).filter(|&it| it == 0 || points[it].limits != points[it - 1].limits);
        let limits = changes.map(|from| {
            let [low, high] = points[from].limits;
            LimitsFrom { from, low, high }
        });
        Self {
            summary: series.summary(),
            values: points.iter().map(|point| point.value).collect(),
            runs: points.iter().map(|point| point.run).collect(),
            limits: limits.collect(),
        }
    }
}

pub(super) async fn values(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(query): QueryParams<RunQuery>,
) -> Result<Response, ApiError> {
    let filter = query.filter(&state)?;
    let positions = query.measurements.as_deref().unwrap_or_default().split(',');
    let positions: Option<Vec<usize>> = positions.map(|text| text.parse().ok()).collect();
    let positions = positions.filter(|it| it.len() <= MAX_CHARTS).ok_or_else(|| {
        ApiError::bad_request(format!(
            "`measurements` must be 1 to {MAX_CHARTS} positions in the summary's list, such as 0,1,5"
        ))
    })?;
    let answer = move || {
        let runs = state.runs.list(|run| filter.selects(run));
        let first = first_runs(&runs);
        let series = unit_series(&first);
        let wanted = positions
            .iter()
            .filter_map(|&position| series.get(position));
        let unit_run = |run: &&RecordedRun| UnitRun {
            id: run.id().to_owned(),
            name: run.name.clone(),
            started: run.started,
        };
        Ok(UnitValues {
            runs: first.iter().map(unit_run).collect(),
            measurements: wanted.map(MeasurementValues::of).collect(),
        })
    };
    slow_work.json(answer).await
}

pub(super) async fn table(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(query): QueryParams<RunQuery>,
) -> Result<impl IntoResponse, ApiError> {
    let filter = query.filter(&state)?;
    let answer = move || {
        let runs = state
            .runs
            .list_patiently(TABLE_PATIENCE, |run| filter.selects(run));
        if let pending @ 1.. = runs.iter().filter(|run| run.is_pending()).count() {
            let cause =
                format!("{pending} runs are still being read from their recordings: try again");
            return Err(ApiError::new(StatusCode::CONFLICT, cause).into());
        }
        let mut table = Vec::new();
        write_table(&runs, &mut table)?;
        Ok(table)
    };
    let table = slow_work.answer("text/csv; charset=utf-8", answer).await?;
    Ok((download("runs.csv"), table))
}
