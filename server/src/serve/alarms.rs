//! Reading, acknowledging and shelving alarms.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::error::{Failure, Posted};
use crate::model::bench::{AlarmEvent, Listing, Shelf};

pub(super) async fn list(State(served): Shared) -> Json<Vec<Listing>> {
    let list = served.live.read(|bench, _| bench.listings());
    served.state_saved().await;
    Json(list)
}

pub(super) async fn events(State(served): Shared) -> Json<Vec<AlarmEvent>> {
    Json(
        served
            .live
            .read(|bench, _| bench.alarms().events().cloned().collect()),
    )
}

pub(super) async fn shelves(State(served): Shared) -> Json<Vec<Value>> {
    Json(served.live.read(|bench, _| {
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

pub(super) async fn acknowledge(State(served): Shared, Posted(seen): Posted<Seen>) -> Json<Value> {
    let count = served
        .live
        .update(|bench, now| bench.acknowledge(seen.channel.as_deref(), seen.up_to, now));
    served.state_saved().await;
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
    State(served): Shared,
    Posted(shelve): Posted<Shelve>,
) -> Result<Json<Value>, Failure> {
    served.live.update(|bench, now| {
        super::seen::all_of(bench, &shelve.channel, shelve.up_to)?;
        bench
            .shelve(&shelve.channel, shelve.r#for, now)
            .map_err(Failure::from)
    })?;
    served.state_saved().await;
    Ok(Json(json!({})))
}
