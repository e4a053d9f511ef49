//! The `/api/tests` routes: listing the bench file's tests, and starting, answering and aborting one.

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use ts_rs::TS;

use super::access::Grant;
use super::error::{ApiError, JsonBody};
use super::response::Empty;
use super::state::{AppState, SharedState};
use crate::base::clock::Moment;
use crate::model::measuring::{Fields, Measurement, TestRecord};
use crate::runs::VerdictKind;
use crate::sequencer::{Phase, Question, StartError, StartRequest, Status, TestRun};

/// The most measurements that the status has. The run has all of them.
const MAX_MEASUREMENTS: usize = 1000;

pub(super) fn routes() -> Router<Arc<AppState>> {
    Router::new()
        .route("/api/tests", get(list))
        .route("/api/tests/start", post(start))
        .route("/api/tests/abort", post(abort))
        .route("/api/tests/answer", post(answer))
}

#[derive(Serialize, TS)]
pub(super) struct Tests {
    tests: Vec<TestSummary>,
    /// The remembered value of each field.
    fields: Fields,
    running: Option<TestState>,
    /// The last test as it ended, until the next attempt to start one.
    last: Option<TestState>,
    /// Why the latest start was refused, until a test starts.
    refusal: Option<String>,
    /// Whether a `finally` has failed and is being retried.
    finally_pending: bool,
}

#[derive(Serialize, TS)]
struct TestSummary {
    name: String,
    fields: Vec<String>,
    steps: Vec<String>,
    envelope: Option<String>,
}

#[derive(Serialize, TS)]
struct TestState {
    id: String,
    test: String,
    /// The run's name, unless the viewer may not see it.
    name: Option<String>,
    fields: Fields,
    step: String,
    /// The step's index in `steps`.
    index: usize,
    at: Option<f64>,
    /// Counts from 1.
    cycle: u32,
    cycles: u32,
    phase: Phase,
    progress: f64,
    question: Option<Question>,
    steps: Vec<TestStep>,
    /// The latest of the present cycle.
    measurements: Vec<Measurement>,
    /// The latest of its questions, time-outs and envelopes that did not pass.
    problems: Vec<Measurement>,
    /// Why it ended early.
    reason: Option<String>,
}

#[derive(Serialize, TS)]
struct TestStep {
    name: String,
    state: TestStepState,
}

/// How a step stands in the present cycle.
#[derive(Serialize, TS)]
#[serde(rename_all = "lowercase")]
enum TestStepState {
    Waiting,
    Running,
    Done,
    Failed,
    /// It was cut short, or lacks a measurement.
    Incomplete,
    /// The test ended before it.
    Skipped,
}

impl TestState {
    fn of(run: TestRun, record: Option<&TestRecord>, now: Moment, grant: &Grant) -> Self {
        let position = run.progress.position;
        let measured = record.map_or(&[][..], |it| &it.measurements.cycle);
        let mut worst = std::collections::HashMap::new();
        for found in measured
            .iter()
            .chain(record.iter().flat_map(|it| &it.checks.cycle))
        {
            let result = worst.entry(&found.step).or_insert(found.result);
            *result = found.result.max(*result);
        }
        let state = |index: usize, name: &String| match worst.get(name) {
            _ if index > position.step && run.has_ended() => TestStepState::Skipped,
            _ if index > position.step => TestStepState::Waiting,
            _ if index == position.step && !run.has_ended() => TestStepState::Running,
            Some(VerdictKind::Fail) => TestStepState::Failed,
            Some(VerdictKind::Incomplete) => TestStepState::Incomplete,
            _ if index == position.step && run.reason.is_some() => TestStepState::Incomplete,
            _ => TestStepState::Done,
        };
        let steps = run.test.steps.iter().enumerate();
        let steps = steps.map(|(index, step)| TestStep {
            name: step.name.clone(),
            state: state(index, &step.name),
        });
        let checks = record.iter().flat_map(|it| &it.checks.cycle);
        let problems = checks.filter(|it| it.reason.is_some()).rev();
        let mut problems = Vec::from_iter(problems.take(MAX_MEASUREMENTS).cloned());
        problems.reverse();
        Self {
            problems,
            steps: steps.collect(),
            measurements: measured[measured.len().saturating_sub(MAX_MEASUREMENTS)..].to_vec(),
            test: run.test.name.clone(),
            step: run.step().name.clone(),
            index: position.step,
            at: run.at(),
            cycle: position.cycle + 1,
            cycles: run.test.repeat,
            phase: run.progress.phase,
            progress: run.fraction(now),
            question: run.progress.question,
            id: run.id,
            name: grant.can_control.then_some(run.name),
            fields: match grant.can_control {
                true => run.fields,
                false => Default::default(),
            },
            // It may quote what somebody typed to a port.
            reason: run.reason.map(|it| {
                if grant.can_control {
                    it
                } else {
                    "it ended early".to_owned()
                }
            }),
        }
    }
}

async fn list(State(state): SharedState, Extension(grant): Extension<Grant>) -> Json<Tests> {
    let Status {
        running,
        last,
        refusal,
        unsent,
        ..
    } = state.tests.status().borrow().clone();
    let setup = state.setup.get();
    // A replay's tests cannot be started.
    let tests = setup
        .bench
        .tests
        .iter()
        .filter(|_| state.playback.is_none());
    let tests = tests.map(|test| TestSummary {
        name: test.name.clone(),
        fields: test.fields.clone(),
        steps: test.steps.iter().map(|step| step.name.clone()).collect(),
        envelope: test.envelope.clone(),
    });
    let describe = |run: TestRun| {
        state.live.visit(|bench, now| {
            let record = run.record(bench);
            TestState::of(run, record, now, &grant)
        })
    };
    let fields = grant.can_control.then(|| state.tests.remembered_fields());
    Json(Tests {
        tests: tests.collect(),
        fields: fields.unwrap_or_default(),
        running: running.map(describe),
        last: last.map(describe),
        // It may name a run or a file.
        refusal: refusal.filter(|_| grant.can_control),
        finally_pending: unsent.is_some(),
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StartBody {
    test: String,
    name: Option<String>,
    fields: Option<Fields>,
}

#[derive(Serialize, TS)]
pub(super) struct StartedTest {
    id: String,
}

async fn start(
    State(state): SharedState,
    JsonBody(body): JsonBody<StartBody>,
) -> Result<Json<StartedTest>, ApiError> {
    if state.playback.is_some() {
        return Err(ApiError::new(
            StatusCode::CONFLICT,
            "a replay sends nothing, so it runs no test",
        ));
    }
    let request = StartRequest {
        test: body.test,
        name: body.name,
        fields: body.fields.unwrap_or_default(),
    };
    let id = state
        .tests
        .start(request)
        .await
        .map_err(|error| match error {
            StartError::NoSuchTest(_) => ApiError::not_found(error),
            StartError::Invalid(_) => ApiError::bad_request(error),
            StartError::Refused(_) => ApiError::new(StatusCode::CONFLICT, error),
        })?;
    state.state_saved().await;
    Ok(Json(StartedTest { id }))
}

/// Takes no body, so that no mistake in one can get an abort refused.
async fn abort(State(state): SharedState) -> Json<Empty> {
    state.tests.abort();
    state.tests.ended().await;
    Json(Empty {})
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    yes: bool,
    question: u64,
}

async fn answer(
    State(state): SharedState,
    JsonBody(answer): JsonBody<Answer>,
) -> Result<Json<Empty>, ApiError> {
    match state.tests.answer(answer.question, answer.yes) {
        true => Ok(Json(Empty {})),
        false => Err(ApiError::new(
            StatusCode::CONFLICT,
            "that question is not waiting for an answer",
        )),
    }
}
