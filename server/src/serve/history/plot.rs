//! `/api/history`: channels reduced to a minimum and a maximum for each pixel column of a plot.

use std::ops::Range;
use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::query;
use super::request::{HistoryRequest, describe, millis, unknown_channel};
use crate::history::{Column, History, Micros, Point, Quantity};
use crate::model::config::{ChannelSettings, Limits, Scale};
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

/// The most quantities that are plotted for one channel. Noise on a line can make up any number of units.
pub(super) const MAX_QUANTITIES: usize = 8;

/// One channel of a plot. A float that is not finite marks a gap or a fault, and is written as `null`.
#[derive(Serialize, TS)]
pub(super) struct ChannelPlot {
    pub name: String,
    pub unit: Option<Arc<str>>,
    pub label: Option<String>,
    pub min: Vec<Option<f64>>,
    pub max: Vec<Option<f64>>,
    pub count: u64,
    pub mean: Option<f64>,
    /// The last sample minus the first. Only a plot of one column has it.
    pub change: Option<f64>,
    pub faults: Vec<usize>,
    pub thinned: Vec<usize>,
    /// The limits at the end of the range.
    pub limits: Limits,
    pub limit_changes: Vec<LimitChange>,
    pub states: Option<Vec<(i64, String)>>,
    pub decimals: Option<u8>,
    pub scale: Scale,
    #[ts(as = "Option<(f64, Option<f64>)>")]
    pub before: Option<(f64, f64)>,
    #[ts(as = "Option<(f64, Option<f64>)>")]
    pub after: Option<(f64, f64)>,
    pub gap_ms: f64,
    pub samples: Option<RawSamples>,
    /// The channel's stretches in units that do not convert to `unit`.
    pub apart: Vec<ChannelPlot>,
}

/// The limits from `time_ms` until the next change.
#[derive(Serialize, TS)]
pub(super) struct LimitChange {
    pub time_ms: f64,
    pub limits: Limits,
}

#[derive(Serialize, TS)]
pub(super) struct RawSamples {
    pub time_ms: Vec<f64>,
    #[ts(as = "Vec<Option<f64>>")]
    pub value: Vec<f64>,
}

impl ChannelPlot {
    /// Plots each quantity of a channel that has samples in `range`. The one in its present unit comes first.
    fn of_channel(
        history: &History,
        quantities: &[Quantity],
        label: Option<String>,
        settings: &ChannelSettings,
        range: &Range<Micros>,
        count: usize,
    ) -> anyhow::Result<Self> {
        let mut present = Self::new(
            history,
            &quantities[0],
            label.clone(),
            settings,
            range,
            count,
        )?;
        // The state names, decimals and scale belong to the present unit.
        let mut plain = settings.clone();
        (plain.states, plain.decimals, plain.scale) = (None, None, None);
        let mut apart = Vec::new();
        let others = quantities[1..].iter().filter(|other| other.overlaps(range));
        for quantity in others.take(MAX_QUANTITIES - 1) {
            let other = Self::new(history, quantity, label.clone(), &plain, range, count)?;
            if other.count > 0 {
                apart.push(other);
            } else {
                present.add_faults(other);
            }
        }
        if present.count == 0 && !apart.is_empty() {
            let faulty = std::mem::replace(&mut present, apart.remove(0));
            present.add_faults(faulty);
        }
        Ok(Self { apart, ..present })
    }

    /// Takes over the faults of a plot that has no values. A fault needs no unit.
    fn add_faults(&mut self, other: Self) {
        if other.faults.is_empty() {
            return;
        }
        self.faults.extend(other.faults);
        self.faults.sort_unstable();
        self.faults.dedup();
        self.samples = self.samples.take().zip(other.samples).map(|(own, other)| {
            let points = |samples: RawSamples| samples.time_ms.into_iter().zip(samples.value);
            let mut all = Vec::from_iter(points(own).chain(points(other)));
            all.sort_by(|one, other| one.0.total_cmp(&other.0));
            let (time_ms, value) = all.into_iter().unzip();
            RawSamples { time_ms, value }
        });
    }

    fn new(
        history: &History,
        quantity: &Quantity,
        label: Option<String>,
        settings: &ChannelSettings,
        range: &Range<Micros>,
        count: usize,
    ) -> anyhow::Result<Self> {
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
        Ok(Self {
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
}

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryPlot {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) from_ms: f64,
    pub(super) to_ms: f64,
    pub(super) now_ms: f64,
    pub(super) channels: Vec<ChannelPlot>,
    /// The requested names that are no channel.
    pub(super) unknown: Vec<String>,
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let mut request = HistoryRequest::new(&state, query)?;
    request.query = request.query.require_channels()?;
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
            channels.push(ChannelPlot::of_channel(
                history,
                &quantities,
                label,
                &settings,
                &range,
                count,
            )?);
        }
        if channels.is_empty() {
            return Err(unknown_channel(&unknown[0]).into());
        }
        Ok(serde_json::to_vec(&HistoryPlot {
            from: query::text(range.start),
            to: query::text(range.end),
            from_ms: millis(range.start),
            to_ms: millis(range.end),
            now_ms: millis(request.now),
            channels,
            unknown,
        })?)
    };
    slow_work.answer("application/json", answer).await
}
