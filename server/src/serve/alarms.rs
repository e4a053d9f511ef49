//! Reading, acknowledging and shelving alarms.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::error::{Failure, Posted};
use crate::model::bench::{AlarmEvent, Listing, Shelf};

pub(super) async fn list(State(state): Shared) -> Json<Vec<Listing>> {
    let list = state.live.read(|bench, _| bench.listings());
    state.state_saved().await;
    Json(list)
}

pub(super) async fn events(State(state): Shared) -> Json<Vec<AlarmEvent>> {
    Json(
        state
            .live
            .read(|bench, _| bench.alarms().events().cloned().collect()),
    )
}

pub(super) async fn shelves(State(state): Shared) -> Json<Vec<Value>> {
    Json(state.live.read(|bench, _| {
        let shelves = bench.alarms().shelves().map(|Shelf { channel, until }| {
            let label = &bench.settings_of(&channel).label;
            json!({ "channel": channel, "label": label, "until": until })
        });
        shelves.collect()
    }))
}

/// A misspelt key must not come to mean "all of them".
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Seen {
    channel: Option<String>,
    up_to: Option<u64>,
}

pub(super) async fn acknowledge(State(state): Shared, Posted(seen): Posted<Seen>) -> Json<Value> {
    let count = state
        .live
        .update(|bench, now| bench.acknowledge(seen.channel.as_deref(), seen.up_to, now));
    state.state_saved().await;
    Json(json!({ "acknowledged": count }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shelve {
    channel: String,
    #[serde(with = "humantime_serde")]
    r#for: Duration,
    up_to: Option<u64>,
}

pub(super) async fn shelve(
    State(state): Shared,
    Posted(shelve): Posted<Shelve>,
) -> Result<Json<Value>, Failure> {
    state.live.update(|bench, now| {
        super::seen::all_of(bench, &shelve.channel, shelve.up_to)?;
        bench
            .shelve(&shelve.channel, shelve.r#for, now)
            .map_err(Failure::from)
    })?;
    state.state_saved().await;
    Ok(Json(json!({})))
}
