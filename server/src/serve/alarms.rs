//! The `/api/alarms` routes: listing, acknowledging and shelving alarms.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::error::{ApiError, JsonBody};
use super::response::Empty;
use super::state::SharedState;
use crate::model::bench::{Alarm, AlarmEvent, Shelf};

pub(super) async fn list(State(state): SharedState) -> Json<Vec<Alarm>> {
    let list = state.live.read(|bench, _| bench.alarm_list());
    state.state_saved().await;
    Json(list)
}

pub(super) async fn events(State(state): SharedState) -> Json<Vec<AlarmEvent>> {
    Json(
        state
            .live
            .read(|bench, _| bench.alarms().events().cloned().collect()),
    )
}

#[derive(Serialize, TS)]
pub(super) struct ShelvedChannel {
    channel: Arc<str>,
    label: Option<String>,
    #[ts(type = "string")]
    until: Timestamp,
}

pub(super) async fn shelves(State(state): SharedState) -> Json<Vec<ShelvedChannel>> {
    Json(state.live.read(|bench, _| {
        let shelves = bench.alarms().shelves().map(|Shelf { channel, until }| {
            let label = bench.settings_of(&channel).label.clone();
            ShelvedChannel {
                channel,
                label,
                until,
            }
        });
        shelves.collect()
    }))
}

/// Unknown keys are refused, because a misspelt `channel` would otherwise acknowledge every alarm.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AcknowledgeRequest {
    channel: Option<String>,
    up_to: Option<u64>,
}

#[derive(Serialize, TS)]
pub(super) struct Acknowledged {
    acknowledged: usize,
}

pub(super) async fn acknowledge(
    State(state): SharedState,
    JsonBody(request): JsonBody<AcknowledgeRequest>,
) -> Json<Acknowledged> {
    let acknowledged = state
        .live
        .update(|bench, now| bench.acknowledge(request.channel.as_deref(), request.up_to, now));
    state.state_saved().await;
    Json(Acknowledged { acknowledged })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ShelveRequest {
    channel: String,
    #[serde(with = "humantime_serde")]
    r#for: Duration,
    up_to: Option<u64>,
}

pub(super) async fn shelve(
    State(state): SharedState,
    JsonBody(shelve): JsonBody<ShelveRequest>,
) -> Result<Json<Empty>, ApiError> {
    state.live.update(|bench, now| {
        super::seen::require_seen(bench, &shelve.channel, shelve.up_to)?;
        bench
            .shelve(&shelve.channel, shelve.r#for, now)
            .map_err(ApiError::from)
    })?;
    state.state_saved().await;
    Ok(Json(Empty {}))
}
