//! The steps that the history routes share: finding the history, the time range and a channel's description.

use std::ops::Range;
use std::sync::Arc;

use super::query::HistoryQuery;
use crate::history::{Description, History, Listed, Micros};
use crate::model::config::ChannelSettings;
use crate::serve::error::ApiError;
use crate::serve::state::AppState;

/// Converts to Unix milliseconds. An `f64` keeps the microseconds exact until the year 2248.
pub(super) fn millis(time: Micros) -> f64 {
    time as f64 / 1000.0
}

/// A parsed request, with the history that it reads.
pub(super) struct HistoryRequest {
    pub history: Arc<History>,
    pub query: HistoryQuery,
    pub now: Micros,
    pub is_replay: bool,
}

impl HistoryRequest {
    /// Fails if the history is switched off or the query is invalid.
    pub fn new(state: &AppState, query: Option<String>) -> Result<Self, ApiError> {
        let off = || {
            ApiError::not_found("history is off: see --history, and `history` in the bench file")
        };
        let history = state.history.clone().ok_or_else(off)?;
        let now = state.live.visit(|bench, now| bench.time(now));
        let now = now.as_microsecond();
        Ok(Self {
            history,
            query: HistoryQuery::parse(query.as_deref(), now)?,
            now,
            is_replay: state.playback.is_some(),
        })
    }

    /// Like [`Self::new`], for a route that needs at least one channel.
    pub fn with_channels(state: &AppState, query: Option<String>) -> Result<Self, ApiError> {
        let request = Self::new(state, query)?;
        request.query.require_channels()?;
        Ok(request)
    }

    /// Returns the requested time range, after moving the newest samples into the history so that it covers the range.
    pub fn range(&self) -> Result<Range<Micros>, ApiError> {
        self.history.gather();
        let all = self.is_replay.then(|| self.history.channels(None));
        let all = all.transpose().map_err(ApiError::internal)?;
        let whole = time_bounds(&all.unwrap_or_default()).map(|(first, last)| first..last + 1);
        self.query.range(self.now, whole)
    }
}

/// Returns the times of the first and the last sample in any of `channels`.
pub(super) fn time_bounds(channels: &[Listed]) -> Option<(Micros, Micros)> {
    let first = channels.iter().map(|channel| channel.first).min();
    first.zip(channels.iter().map(|channel| channel.last).max())
}

/// Returns a channel's label, unit and settings: the live ones if it has had samples since the daemon started, and
/// otherwise those in the history and the bench file. Returns `None` for an unknown channel.
pub(super) fn describe(
    state: &AppState,
    history: &History,
    name: &str,
) -> Result<Option<(Description, Arc<ChannelSettings>)>, ApiError> {
    let gauge = state.live.visit(|bench, now| bench.gauge(name, now));
    if let Some(gauge) = gauge.as_ref().filter(|gauge| gauge.count > 0) {
        return Ok(Some((gauge.into(), gauge.settings.clone())));
    }
    let stored = history.channels(Some(name)).map_err(ApiError::internal)?;
    let stored = stored.into_iter().next().map(|listed| listed.description);
    let stored = stored.or_else(|| gauge.as_ref().map(Description::from));
    let Some(stored) = stored else {
        return Ok(None);
    };
    let settings = state.setup.get().bench.settings_for(name);
    let description = Description {
        label: settings.label.clone().or(stored.label),
        unit: stored.unit,
    };
    Ok(Some((description, Arc::new(settings))))
}

pub(super) fn unknown_channel(name: &str) -> ApiError {
    ApiError::not_found(format!("there is no channel {name:.200?} in the history"))
}
