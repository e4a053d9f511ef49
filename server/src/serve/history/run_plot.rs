//! The routes that plot a run from its recording. `/api/runs/ID/plot` takes and gives what `/api/history` does.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use ts_rs::TS;

use super::plot_response::{ChannelPlot, HistoryPlot, LimitChange, RawSamples};
use super::query::HistoryQuery;
use super::request::millis;
use super::samples::MAX_QUANTITIES;
use crate::history::{Micros, Point};
use crate::model::envelope::PlottedBand;
use crate::model::expr::Expr;
use crate::runs::{CommandMark, RunSamples, StepMark, Track};
use crate::serve::error::{ApiError, QueryParams};
use crate::serve::run_query::{UnitsQuery, find};
use crate::serve::slow_work::{Slow, run_blocking};
use crate::serve::state::{AppState, SharedState};

/// Is held while a recording is played into its plot file, so that a second request waits and does not repeat that.
static PLAYING: Mutex<()> = Mutex::const_new(());

/// Returns a run's samples, in the units of the run that it is compared with.
async fn samples_of(
    state: Arc<AppState>,
    id: String,
    units: UnitsQuery,
) -> Result<RunSamples, ApiError> {
    let reference = units.reference_for(&id);
    let mut samples = open_samples(state.clone(), id).await?;
    if let Some(reference) = reference {
        let reference = open_samples(state, reference).await?;
        samples.index.adopt_units_of(&reference.index);
    }
    Ok(samples)
}

/// Opens a run's plot file. If it must be made first, that is finished even if the request times out.
async fn open_samples(state: Arc<AppState>, id: String) -> Result<RunSamples, ApiError> {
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
    QueryParams(units): QueryParams<UnitsQuery>,
) -> Result<Response, ApiError> {
    let index = samples_of(state, id, units).await?.index;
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
    slow_work.json(move || Ok(outline)).await
}

pub(in crate::serve) async fn plot(
    slow_work: Slow,
    State(state): SharedState,
    Path(id): Path<String>,
    QueryParams(units): QueryParams<UnitsQuery>,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let now = state.live.visit(|bench, now| bench.time(now));
    let now = now.as_microsecond();
    let query = HistoryQuery::parse(query.as_deref(), now)?;
    query.require_channels()?;
    let samples = samples_of(state, id, units).await?;
    let answer = move || {
        let index = &samples.index;
        let range = query.range(now, Some(index.start..index.start + index.length + 1))?;
        let (mut channels, mut unknown) = (Vec::new(), Vec::new());
        for name in query.channels {
            let mut tracks = Vec::from_iter(index.tracks.iter().filter(|track| track.name == name));
            tracks.sort_by_key(|track| Reverse(track.end()));
            let mut plots = (tracks.into_iter().take(MAX_QUANTITIES))
                .map(|track| plot_track(&samples, track, &range, query.columns));
            match plots.next().transpose()? {
                Some(latest) => channels.push(latest.with_apart(plots.collect::<Result<_, _>>()?)),
                None => unknown.push(name),
            }
        }
        Ok(HistoryPlot::new(&range, now, channels, unknown))
    };
    slow_work.json(answer).await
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
    let point = |(time, value): Point| (millis(start + time), track.in_unit(value));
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
            .map(|it| (it.count > 0).then(|| track.in_unit(it.low)))
            .collect(),
        max: columns()
            .map(|it| (it.count > 0).then(|| track.in_unit(it.high)))
            .collect(),
        count: totals.count,
        mean: Some(track.in_unit(totals.sum / totals.count as f64)).filter(|mean| mean.is_finite()),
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
    QueryParams(units): QueryParams<UnitsQuery>,
    QueryParams(query): QueryParams<TriggerQuery>,
) -> Result<Response, ApiError> {
    let expr = Expr::parse(&query.when).map_err(ApiError::bad_request)?;
    if !expr.calls().is_empty() {
        return Err(ApiError::bad_request(
            "a function of time, such as `rate`, cannot align runs: compare the channels' values, as in `rpm > 500`",
        ));
    }
    let samples = samples_of(state, id, units).await?;
    let answer = move || {
        let elapsed_ms = samples.turns_true(&expr)?.map(millis);
        Ok(RunTrigger { elapsed_ms })
    };
    slow_work.json(answer).await
}
