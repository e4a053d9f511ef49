//! `/api/history/xy`: channels against another, paired by time as on an XY page.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::Response;
use blockgauge_gauges::page::span;
use foldhash::HashSet;
use serde::Serialize;
use ts_rs::TS;

use super::request::HistoryRequest;
use super::samples::{Chosen, RangeReader};
use crate::model::signal::{Track, pair_by_time};
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

/// A path leaves out the points that are in the same cell as the one before, on a grid of this many cells each way.
const PATH_CELLS: f64 = 2000.0;
/// If more points than this remain, they are given as a scatter plot: one for each cell of a coarser grid.
const MAX_PATH_POINTS: usize = 20_000;
const SCATTER_CELLS: f64 = 200.0;

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryXy {
    /// The label and unit of the x axis.
    label: Option<String>,
    unit: Option<Arc<str>>,
    channels: Vec<ChannelXy>,
}

#[derive(Serialize, TS)]
struct ChannelXy {
    name: String,
    label: Option<String>,
    unit: Option<Arc<str>>,
    /// Oldest first. `null` is a break, at a gap or a fault.
    #[ts(as = "Vec<Option<f64>>")]
    x: Vec<f64>,
    #[ts(as = "Vec<Option<f64>>")]
    y: Vec<f64>,
    /// Whether each point follows from the one before, so that a line may join them.
    joined: bool,
    /// Why there are no points.
    error: Option<String>,
}

/// Reduces `points` to what a plot can show. Returns whether they are still a path.
fn reduce(points: &mut Vec<[f64; 2]>) -> bool {
    let is_break = |point: &[f64; 2]| !point.iter().all(|value| value.is_finite());
    let ends = [0, 1].map(|axis| span(points.iter().filter(|it| !is_break(it)).map(|it| it[axis])));
    let cell = |point: &[f64; 2], cells: f64| {
        let along = |axis: usize| {
            ends[axis].map(|(low, high)| ((point[axis] - low) / (high - low) * cells) as u16)
        };
        (!is_break(point)).then(|| [along(0), along(1)])
    };
    points.dedup_by_key(|point| cell(point, PATH_CELLS));
    let is_path = points.len() <= MAX_PATH_POINTS;
    if !is_path {
        let mut taken = HashSet::default();
        points.retain(|point| cell(point, SCATTER_CELLS).is_some_and(|cell| taken.insert(cell)));
    }
    (points.iter_mut().filter(|point| is_break(point))).for_each(|point| *point = [f64::NAN; 2]);
    is_path
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let mut request = HistoryRequest::with_channels(&state, query)?;
    let x = request.query.x.take();
    let x = x.ok_or_else(|| {
        ApiError::bad_request("name the channel of the x axis, as in &x=throttle")
    })?;
    let answer = move || {
        let (range, history) = (request.range()?, &request.history);
        let (mut reader, mut channels) = (RangeReader::new(history, &range), Vec::new());
        let x = Chosen::find(&state, history, &x)?;
        let across = reader.all(&x.quantity)?;
        let across = across
            .as_ref()
            .map(|samples| Track::new(samples, x.settings.stale_after));
        for name in &request.query.channels {
            let (y, mut points) = (Chosen::find(&state, history, name)?, Vec::new());
            let outcome = match across {
                Ok(across) => reader.all(&y.quantity)?.map(|samples| {
                    let up = Track::new(&samples, y.settings.stale_after);
                    pair_by_time(across, up, |_, point| points.push(point));
                }),
                Err(unread) => Err(*unread),
            };
            channels.push(ChannelXy {
                name: name.clone(),
                label: y.label,
                unit: y.quantity.unit,
                joined: reduce(&mut points),
                x: points.iter().map(|point| point[0]).collect(),
                y: points.iter().map(|point| point[1]).collect(),
                error: outcome.err().map(str::to_owned),
            });
        }
        let (label, unit) = (x.label, x.quantity.unit);
        Ok(HistoryXy {
            label,
            unit,
            channels,
        })
    };
    slow_work.json(answer).await
}
