//! The routes that plot a run from its recording. `/api/runs/ID/plot` takes and gives what `/api/history` does.

use std::ops::Range;
use std::sync::Arc;

use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use ts_rs::TS;

use super::plot::{ChannelPlot, HistoryPlot, LimitChange, MAX_QUANTITIES, RawSamples};
use super::query::{self, HistoryQuery};
use super::request::millis;
use crate::history::{Micros, Point};
use crate::model::envelope::PlottedBand;
use crate::model::expr::Expr;
use crate::runs::{CommandMark, RunSamples, StepMark, Track};
use crate::serve::error::{ApiError, QueryParams};
use crate::serve::run_query::find;
use crate::serve::slow_work::{Slow, run_blocking};
use crate::serve::state::{AppState, SharedState};

/// Is held while a recording is played into its plot file, so that a second request waits and does not repeat that.
static PLAYING: Mutex<()> = Mutex::const_new(());

/// Opens a run's plot file. If it must be made first, that is finished even if the request times out.
async fn samples_of(state: Arc<AppState>, id: String) -> Result<RunSamples, ApiError> {
    let open = move || find(&state, &id).map(|run| (run.saved_samples(), run));
    let run = match run_blocking(open).await?? {
        (Ok(samples), _) => return Ok(samples),
        (_, run) if run.outcome.is_none() => {
            return Err(ApiError::new(
                StatusCode::CONFLICT,
                "this run has no verdict yet",
            ));
        }
        (_, run) => run,
    };
    let playing = PLAYING.lock().await;
    let samples = run_blocking(move || (run.samples(), playing).0).await?;
    samples.map_err(|error| {
        let cause = format!("the run cannot be plotted: {}", error.root_cause());
        ApiError::new(StatusCode::CONFLICT, cause)
    })
}

/// What a run's plot can show, and the moments at which it can be aligned with another.
#[derive(Serialize, TS)]
pub(in crate::serve) struct RunOutline {
    start_ms: f64,
    length_ms: f64,
    channels: Vec<RunChannel>,
    steps: Vec<StepMark>,
    commands: Vec<CommandMark>,
    /// The envelope that it was judged by.
    bands: Vec<PlottedBand>,
}

#[derive(Serialize, TS)]
struct RunChannel {
    name: String,
    label: Option<String>,
    unit: Option<String>,
}

pub(in crate::serve) async fn outline(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
) -> Result<Response, ApiError> {
    let index = samples_of(state, id).await?.index;
    let channel = |Track {
                       name, label, unit, ..
                   }| RunChannel { name, label, unit };
    let outline = RunOutline {
        start_ms: millis(index.start),
        length_ms: millis(index.length),
        channels: index.tracks.into_iter().map(channel).collect(),
        steps: index.steps,
        commands: index.commands,
        bands: index.bands,
    };
    let answer = move || Ok(serde_json::to_vec(&outline)?);
    slow_work.answer("application/json", answer).await
}

pub(in crate::serve) async fn plot(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let now = state.live.visit(|bench, now| bench.time(now));
    let now = now.as_microsecond();
    let query = HistoryQuery::parse(query.as_deref(), now)?.require_channels()?;
    let samples = samples_of(state, id).await?;
    let answer = move || {
        let index = &samples.index;
        let range = query.range(now, Some(index.start..index.start + index.length + 1))?;
        let (mut channels, mut unknown) = (Vec::new(), Vec::new());
        for name in query.channels {
            let tracks = index.tracks.iter().rev().filter(|track| track.name == name);
            let mut plots = (tracks.take(MAX_QUANTITIES))
                .map(|track| plot_track(&samples, track, &range, query.columns));
            match plots.next().transpose()? {
                Some(latest) => channels.push(ChannelPlot {
                    apart: plots.collect::<Result<_, _>>()?,
                    ..latest
                }),
                None => unknown.push(name),
            }
        }
        Ok(serde_json::to_vec(&HistoryPlot {
            from: query::text(range.start),
            to: query::text(range.end),
            from_ms: millis(range.start),
            to_ms: millis(range.end),
            now_ms: millis(now),
            channels,
            unknown,
        })?)
    };
    slow_work.answer("application/json", answer).await
}

fn plot_track(
    samples: &RunSamples,
    track: &Track,
    range: &Range<Micros>,
    count: usize,
) -> anyhow::Result<ChannelPlot> {
    let (start, length) = (samples.index.start, samples.index.length);
    let range = range.start - start..range.end - start;
    let plot = samples.plot(track, &range, count)?;
    let (totals, columns) = (plot.totals(), || plot.columns.iter());
    let point = |(time, value): Point| (millis(start + time), value);
    // No limit applies after the run's end.
    let changes = Vec::from_iter(
        track
            .limits
            .iter()
            .copied()
            .chain([(length + 1, Default::default())]),
    );
    let count_before = |end: Micros| changes.partition_point(|change| change.0 < end);
    let changes =
        &changes[count_before(range.start + 1).saturating_sub(1)..count_before(range.end)];
    let limit_change = |&(time, limits): &(Micros, _)| LimitChange {
        time_ms: millis(start + time.max(range.start)),
        limits,
    };
    Ok(ChannelPlot {
        name: track.name.clone(),
        unit: track.unit.as_deref().map(Arc::from),
        label: track.label.clone(),
        min: columns()
            .map(|it| (it.count > 0).then_some(it.low))
            .collect(),
        max: columns()
            .map(|it| (it.count > 0).then_some(it.high))
            .collect(),
        count: totals.count,
        mean: Some(totals.sum / totals.count as f64).filter(|mean| mean.is_finite()),
        change: None,
        faults: (0..count)
            .filter(|&it| plot.columns[it].has_fault)
            .collect(),
        thinned: Vec::new(),
        limits: changes.last().map(|last| last.1).unwrap_or_default(),
        limit_changes: changes.iter().map(limit_change).collect(),
        states: track.states.clone(),
        decimals: track.decimals,
        scale: track.scale,
        before: plot.before.map(point),
        after: plot.after.map(point),
        gap_ms: millis(track.gap),
        samples: plot.samples.as_ref().map(|points| {
            let (time_ms, value) = points.iter().copied().map(point).unzip();
            RawSamples { time_ms, value }
        }),
        apart: Vec::new(),
    })
}

#[derive(Deserialize)]
pub(in crate::serve) struct TriggerQuery {
    when: String,
}

#[derive(Serialize, TS)]
pub(in crate::serve) struct RunTrigger {
    /// The time from the start of the run, or `None` if the expression was never true.
    elapsed_ms: Option<f64>,
}

pub(in crate::serve) async fn trigger(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
    QueryParams(query): QueryParams<TriggerQuery>,
) -> Result<Response, ApiError> {
    let expr = Expr::parse(&query.when).map_err(ApiError::bad_request)?;
    if !expr.calls().is_empty() {
        return Err(ApiError::bad_request(
            "a function of time, such as `rate`, cannot align runs: compare the channels' values, as in `rpm > 500`",
        ));
    }
    let samples = samples_of(state, id).await?;
    let answer = move || {
        let elapsed_ms = samples.turns_true(&expr)?.map(millis);
        Ok(serde_json::to_vec(&RunTrigger { elapsed_ms })?)
    };
    slow_work.answer("application/json", answer).await
}
