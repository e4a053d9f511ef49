//! Shelving and forgetting end an alarm too, so they can be held to what their sender has seen.

use axum::http::StatusCode;

use super::error::Failure;
use crate::model::bench::Bench;

/// Fails if `channel` has tripped since the event `up_to`.
pub(super) fn all_of(bench: &Bench, channel: &str, up_to: Option<u64>) -> Result<(), Failure> {
    let is_unseen = |up_to| {
        let mut listed = bench.alarms().list().into_iter();
        listed.any(|alarm| *alarm.channel == *channel && alarm.event > up_to)
    };
    if up_to.is_some_and(is_unseen) {
        let message = format!("{channel} has tripped in the meantime: look at its alarm first");
        return Err(Failure::new(StatusCode::CONFLICT, message));
    }
    Ok(())
}
