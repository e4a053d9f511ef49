//! `/api/history`: channels reduced to a minimum and a maximum for each pixel column of a plot.

use std::ops::Range;

use anyhow::Result;
use axum::extract::{RawQuery, State};
use axum::response::Response;

use super::plot_response::{ChannelPlot, HistoryPlot, LimitChange, RawSamples};
use super::request::{HistoryRequest, describe, millis, unknown_channel};
use super::samples::MAX_QUANTITIES;
use crate::history::{Column, History, Micros, Point, Quantity};
use crate::model::config::ChannelSettings;
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

/// Plots each quantity of a channel that has samples in `range`. The first of `quantities` is in its present unit.
fn plot_channel(
    history: &History,
    quantities: &[Quantity],
    label: Option<String>,
    settings: &ChannelSettings,
    range: &Range<Micros>,
    count: usize,
) -> Result<ChannelPlot> {
    let plot = |quantity, settings| {
        plot_quantity(history, quantity, label.clone(), settings, range, count)
    };
    // The state names, decimals and scale belong to the present unit.
    let mut plain = settings.clone();
    (plain.states, plain.decimals, plain.scale) = (None, None, None);
    let others = quantities[1..].iter().filter(|other| other.overlaps(range));
    let others = others
        .take(MAX_QUANTITIES - 1)
        .map(|other| plot(other, &plain));
    Ok(plot(&quantities[0], settings)?.with_apart(others.collect::<Result<_>>()?))
}

fn plot_quantity(
    history: &History,
    quantity: &Quantity,
    label: Option<String>,
    settings: &ChannelSettings,
    range: &Range<Micros>,
    count: usize,
) -> Result<ChannelPlot> {
    let plot = history.plot(quantity, range, count)?;
    let limits = history.limits(quantity, range)?;
    let change = (count == 1).then(|| history.change(quantity, range));
    let limit_change = |(time, limits)| LimitChange {
        time_ms: millis(time),
        limits,
    };
    let columns = &plot.columns.columns;
    let extents = || columns.iter().map(Column::extent);
    let marked = |has: fn(&Column) -> bool| {
        let indexes = 0..columns.len();
        indexes.filter(|&index| has(&columns[index])).collect()
    };
    let point = |(time, value): Point| (millis(time), value);
    let stale_after = settings.stale_after.map(|time| time.as_micros() as Micros);
    Ok(ChannelPlot {
        name: quantity.name.to_string(),
        unit: quantity.unit.clone(),
        label,
        min: extents().map(|own| Some(own?.low)).collect(),
        max: extents().map(|own| Some(own?.high)).collect(),
        count: plot.columns.count,
        mean: plot.columns.mean(),
        change: change.transpose()?.flatten(),
        faults: marked(|column| column.has_fault),
        thinned: marked(|column| column.is_thinned),
        limits: limits.last().map(|last| last.1).unwrap_or_default(),
        limit_changes: limits.into_iter().map(limit_change).collect(),
        states: settings.states.clone(),
        decimals: settings.decimals,
        scale: settings.scale.unwrap_or_default(),
        before: plot.before.map(point),
        after: plot.after.map(point),
        gap_ms: millis(stale_after.unwrap_or(plot.gap)),
        samples: plot.samples.map(|series| RawSamples {
            time_ms: series.times.into_iter().map(millis).collect(),
            value: series.values,
        }),
        apart: Vec::new(),
    })
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::with_channels(&state, query)?;
    let answer = move || {
        let (range, history, query) = (request.range()?, &request.history, &request.query);
        let (mut channels, mut unknown) = (Vec::new(), Vec::new());
        for name in &query.channels {
            let Some((description, settings)) = describe(&state, history, name)? else {
                unknown.push(name.clone());
                continue;
            };
            let quantities = history.quantities(name, description.unit)?;
            let (label, count) = (description.label, query.columns);
            let plot = plot_channel(history, &quantities, label, &settings, &range, count)?;
            channels.push(plot);
        }
        if channels.is_empty() {
            return Err(unknown_channel(&unknown[0]).into());
        }
        Ok(HistoryPlot::new(&range, request.now, channels, unknown))
    };
    slow_work.json(answer).await
}
