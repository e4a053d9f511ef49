//! `/api/stats`: the daemon's counters, and the state of its sources, history and forwarders.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use ts_rs::TS;

use super::access::Grant;
use super::state::SharedState;
use crate::forward::ForwardStatus;
use crate::input::SourceReport;
use crate::model::bench::Conflict;

/// `docs/reference/http.md` describes the fields.
#[derive(Serialize, TS)]
pub(super) struct Stats {
    samples: u64,
    rejected: u64,
    dropped: u64,
    unwritten: u64,
    history: Option<HistoryStats>,
    forward: Vec<ForwardStatus>,
    viewers: usize,
    games: usize,
    frames: u32,
    channels: usize,
    evicted: u64,
    conflicts: Vec<Conflict>,
    refused: BTreeMap<&'static str, u64>,
    uptime_ms: u128,
    sources: Vec<SourceReport>,
}

#[derive(Serialize, TS)]
struct HistoryStats {
    bytes: u64,
    thinned: u64,
    error: Option<String>,
}

pub(super) async fn get(
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
) -> Json<Stats> {
    let sources = state.sources.reports().into_iter();
    let (totals, attendance) = (state.sources.summary(), state.hub.attendance());
    let (samples, channels, evicted, conflicts) = state.live.read(|bench, now| {
        (
            bench.samples(),
            bench.channels().count(),
            bench.evicted(),
            bench.conflicts(now),
        )
    });
    let history = state.history.as_ref().map(|history| history.status());
    Json(Stats {
        samples,
        rejected: totals.rejected.count,
        dropped: totals.dropped.count,
        unwritten: state.runs.recorder.status().unwritten,
        history: history.map(|status| HistoryStats {
            bytes: status.bytes,
            thinned: status.left_out,
            error: status.error,
        }),
        forward: state.forwarders.statuses(),
        viewers: attendance.viewers,
        games: attendance.games,
        frames: attendance.frames,
        channels,
        evicted,
        conflicts,
        refused: state.refusals.counts(),
        uptime_ms: state.hub.uptime().as_millis(),
        sources: sources.map(|it| it.shown_to(grant.audience())).collect(),
    })
}
