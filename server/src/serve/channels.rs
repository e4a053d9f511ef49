//! The `/api/channels` routes and `/api/trend.csv`: listing channels, resetting peaks and taring.

use std::fmt::Write;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::error::{ApiError, JsonBody, QueryParams};
use super::response::{Empty, download};
use super::slow_work::Slow;
use super::state::SharedState;
use crate::model::bench::{ActionError, Gauge, Level, Quality, Span, TREND_COLUMNS};
use crate::model::config::Limits;

/// One channel of `/api/channels`.
#[derive(Serialize, TS)]
pub(super) struct Channel {
    name: Arc<str>,
    value: Option<f64>,
    unit: Option<Arc<str>>,
    /// The unit of the last sample, if that is a fault because the unit could not be converted.
    refused_unit: Option<Arc<str>>,
    min: Option<f64>,
    max: Option<f64>,
    count: u64,
    age_ms: Option<u128>,
    #[ts(type = "Quality")]
    quality: Quality,
    label: Option<String>,
    decimals: Option<u8>,
    state: Option<String>,
    #[ts(type = "Level | null")]
    level: Option<Level>,
    tare: Option<f64>,
    can_tare: bool,
    disarmed: bool,
    shelved_ms: Option<u128>,
    #[ts(type = "Record<string, string | number | null>")]
    settings: Map<String, Value>,
    limit_set: Option<ActiveLimitSet>,
    hidden: bool,
    /// The channel's keys in the bench file. They are included only when one channel is requested
    /// by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "Record<string, any>")]
    keys: Option<Map<String, Value>>,
}

/// The limit set that applies to a channel, with the condition that selects it.
#[derive(Serialize, TS)]
struct ActiveLimitSet {
    when: String,
    limits: Limits,
}

impl From<Gauge> for Channel {
    fn from(gauge: Gauge) -> Self {
        let settings = &gauge.settings;
        let state = settings
            .states
            .iter()
            .flatten()
            .find(|(value, _)| Some(*value as f64) == gauge.value);
        Self {
            name: gauge.name,
            value: gauge.value,
            unit: gauge.unit.filter(|unit| !unit.is_empty()),
            refused_unit: gauge.refused_unit,
            min: gauge.seen.map(|seen| seen.low),
            max: gauge.seen.map(|seen| seen.high),
            count: gauge.count,
            age_ms: gauge.age.map(|age| age.as_millis()),
            quality: gauge.quality,
            label: settings.label.clone(),
            decimals: settings.decimals,
            state: state.map(|(_, name)| name.clone()),
            level: gauge.tripped,
            tare: gauge.tare,
            can_tare: settings.tare == Some(true),
            disarmed: gauge.disarmed,
            shelved_ms: gauge.shelved_for.map(|left| left.as_millis()),
            settings: settings.editable(),
            limit_set: None,
            hidden: false,
            keys: None,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct ChannelQuery {
    name: Option<String>,
}

pub(super) async fn list(
    slow_work: Slow,
    State(state): SharedState,
    QueryParams(filter): QueryParams<ChannelQuery>,
) -> Result<Response, ApiError> {
    let list = move || {
        let (sets, gauges) = state.live.read(|bench, now| {
            let gauges = match &filter.name {
                Some(name) => Vec::from_iter(bench.gauge(name, now)),
                None => bench.gauges(now),
            };
            let set_of = |gauge: &Gauge| {
                bench.limit_set(&gauge.name, now).map(|set| ActiveLimitSet {
                    when: set.when.text().into_owned(),
                    limits: set.limits,
                })
            };
            (Vec::from_iter(gauges.iter().map(set_of)), gauges)
        });
        let rules = state.live.read(|bench, _| bench.rules().clone());
        let keys = |name: &String| rules.config().keys_of(name);
        let listed = |(gauge, limit_set): (Gauge, _)| Channel {
            limit_set,
            hidden: rules.hides(&gauge.name),
            keys: filter.name.as_ref().map(keys),
            ..gauge.into()
        };
        // Serialize one channel at a time: building thousands at once would double the daemon's
        // memory.
        let mut json = serde_json::Serializer::new(Vec::new());
        json.collect_seq(gauges.into_iter().zip(sets).map(listed))?;
        Ok(json.into_inner())
    };
    slow_work.answer("application/json", list).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ResetRequest {
    channel: Option<String>,
}

pub(super) async fn reset(
    State(state): SharedState,
    JsonBody(request): JsonBody<ResetRequest>,
) -> Result<Json<Empty>, ApiError> {
    state
        .live
        .update(|bench, now| bench.reset_peaks(request.channel.as_deref(), now))?;
    Ok(Json(Empty {}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TareRequest {
    channel: String,
    #[serde(default)]
    clear: bool,
}

#[derive(Serialize, TS)]
pub(super) struct TareOffset {
    tare: Option<f64>,
}

pub(super) async fn tare(
    State(state): SharedState,
    JsonBody(tare): JsonBody<TareRequest>,
) -> Result<Json<TareOffset>, ApiError> {
    let offset = state.live.update(|bench, now| {
        if tare.clear {
            bench.tare_by(&tare.channel, None, now).map(|()| None)
        } else {
            bench.tare(&tare.channel, now).map(Some)
        }
    })?;
    state.state_saved().await;
    Ok(Json(TareOffset { tare: offset }))
}

#[derive(Deserialize)]
pub(super) struct TrendQuery {
    channel: String,
    #[serde(default)]
    span: Span,
}

/// Returns a trend as CSV, with a row for each of its columns and empty cells for a gap.
pub(super) async fn trend(
    State(state): SharedState,
    QueryParams(query): QueryParams<TrendQuery>,
) -> Result<Response, ApiError> {
    let trend = state
        .live
        .read(|bench, now| bench.trend(&query.channel, query.span, now));
    let trend = trend.ok_or_else(|| ActionError::NoSuchChannel(query.channel.clone()))?;
    let name = format!(
        "{}-{}-{}.csv",
        query.channel,
        humantime::format_duration(trend.span.duration()),
        trend.last_column_start.strftime("%Y%m%dT%H%M%SZ")
    );
    let column_time = trend.span.duration() / TREND_COLUMNS as u32;
    let mut csv = String::from("time,min,max\n");
    for (columns_ago, column) in (0..TREND_COLUMNS as u32).rev().zip(trend.columns) {
        let time = trend
            .last_column_start
            .checked_sub(column_time * columns_ago)
            .map_err(ApiError::internal)?;
        let cells = column.map_or(",".to_owned(), |extent| {
            format!("{:?},{:?}", extent.low, extent.high)
        });
        writeln!(csv, "{time:.3},{cells}").map_err(ApiError::internal)?;
    }
    Ok((download(&name), [(header::CONTENT_TYPE, "text/csv")], csv).into_response())
}
