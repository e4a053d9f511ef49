//! The `up_to` check for shelving and forgetting. Both end a channel's alarm, so a client can
//! restrict them to the alarm events that its user has seen.

use axum::http::StatusCode;

use super::error::ApiError;
use crate::model::bench::Bench;

/// Fails if `channel` has tripped since the event `up_to`.
pub(super) fn require_seen(
    bench: &Bench,
    channel: &str,
    up_to: Option<u64>,
) -> Result<(), ApiError> {
    let alarm = bench.alarms().get(channel);
    let is_unseen = |up_to| alarm.is_some_and(|alarm| alarm.event > up_to);
    if up_to.is_some_and(is_unseen) {
        let message = format!("{channel} has tripped in the meantime: look at its alarm first");
        return Err(ApiError::new(StatusCode::CONFLICT, message));
    }
    Ok(())
}
