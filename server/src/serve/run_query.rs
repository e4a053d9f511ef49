//! What the routes for runs share: the query string that selects runs, and finding one run.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::error::ApiError;
use super::state::AppState;
use super::time_parameter::parse_time;
use crate::base::clock::timestamp;
use crate::runs::{RecordedRun, RunFilter, VerdictKind};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RunQuery {
    test: Option<String>,
    search: Option<String>,
    verdict: Option<VerdictKind>,
    from: Option<String>,
    to: Option<String>,
    pub sort: Option<String>,
    pub limit: Option<usize>,
    #[serde(default)]
    pub skip: usize,
    /// Positions in the summary's list of measurements, separated by commas.
    pub measurements: Option<String>,
    #[serde(rename = "token")]
    _token: Option<String>,
}

impl RunQuery {
    pub fn filter(&self, state: &AppState) -> Result<RunFilter, ApiError> {
        let now = state.live.visit(|bench, now| bench.time(now));
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let bound = |key, text| given(text).map(|text| bound(key, &text, now)).transpose();
        Ok(RunFilter {
            test: given(&self.test),
            search: given(&self.search).map(|text| text.trim().to_lowercase()),
            verdict: self.verdict,
            from: bound("from", &self.from)?,
            to: bound("to", &self.to)?,
        })
    }
}

/// The query of a route about one run that is being compared with another.
#[derive(Deserialize)]
pub(super) struct UnitsQuery {
    units_of: Option<String>,
}

impl UnitsQuery {
    /// Returns the ID of the run whose units the run `id` is to be given in, unless they are its own.
    pub fn reference_for(self, id: &str) -> Option<String> {
        self.units_of.filter(|reference| reference != id)
    }
}

/// Parses `from` or `to`. A date alone is a local day, all of which is included.
fn bound(key: &str, text: &str, now: Timestamp) -> Result<Timestamp, ApiError> {
    let Ok(day) = Date::strptime("%Y-%m-%d", text) else {
        return parse_time(key, text, now.as_microsecond()).map(timestamp);
    };
    let day = if key == "to" { day.tomorrow() } else { Ok(day) };
    let midnight = day.and_then(|day| TimeZone::system().to_timestamp(day.at(0, 0, 0, 0)));
    midnight.map_err(|error| ApiError::bad_request(format!("`{key}` cannot be {text}: {error}")))
}

/// Looks `id` up among the runs. It is never used as a path, so it cannot reach other files.
pub(super) fn find(state: &AppState, id: &str) -> Result<RecordedRun, ApiError> {
    let run = state.runs.list(|run| run.id() == id).pop();
    run.ok_or_else(|| ApiError::not_found(format!("there is no run {id:.100?}")))
}
