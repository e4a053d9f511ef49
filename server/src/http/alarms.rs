//! Reading, acknowledging and shelving alarms.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::error::{Failure, Posted};
use crate::bench::{Alarm, AlarmEvent};

pub(super) async fn list(State(parts): Shared) -> Json<Vec<Alarm>> {
    let list = parts.live.read(|bench, _| bench.alarms().list());
    parts.state_saved().await;
    Json(list)
}

pub(super) async fn events(State(parts): Shared) -> Json<Vec<AlarmEvent>> {
    Json(
        parts
            .live
            .read(|bench, _| bench.alarms().events().cloned().collect()),
    )
}

/// A misspelt key must not come to mean "all of them".
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Seen {
    channel: Option<String>,
    up_to: Option<u64>,
}

pub(super) async fn acknowledge(State(parts): Shared, Posted(seen): Posted<Seen>) -> Json<Value> {
    let count = parts
        .live
        .update(|bench, now| bench.acknowledge(seen.channel.as_deref(), seen.up_to, now));
    parts.state_saved().await;
    Json(json!({ "acknowledged": count }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shelve {
    channel: String,
    #[serde(with = "humantime_serde")]
    r#for: Duration,
}

pub(super) async fn shelve(
    State(parts): Shared,
    Posted(shelve): Posted<Shelve>,
) -> Result<Json<Value>, Failure> {
    parts
        .live
        .update(|bench, now| bench.shelve(&shelve.channel, shelve.r#for, now))?;
    parts.state_saved().await;
    Ok(Json(json!({})))
}
