//! Parses the query string of the history routes: channels, a time range and a number of columns.

use std::ops::Range;

use crate::base::clock::timestamp;
use crate::history::Micros;
use crate::serve::error::ApiError;
use crate::serve::time_parameter::parse_time;

pub(super) const MAX_CHANNELS: usize = 64;
const MAX_COLUMNS: usize = 4096;
const DEFAULT_COLUMNS: usize = 1000;
const DEFAULT_SPAN: Micros = 600_000_000;

pub(super) struct HistoryQuery {
    pub channels: Vec<String>,
    pub columns: usize,
    /// Whether a CSV may leave out samples that are damaged.
    pub skips_damage: bool,
    /// The frequencies of a spectrum, from `low` and `high`.
    pub band: (f64, f64),
    /// The channel of an XY plot's x axis.
    pub x: Option<String>,
    /// The expression to search for.
    pub expr: Option<String>,
    from: Option<Micros>,
    to: Option<Micros>,
}

impl HistoryQuery {
    /// Parses a query string. Relative times such as `-10m` count from `now`.
    pub fn parse(text: Option<&str>, now: Micros) -> Result<Self, ApiError> {
        let mut query = Self {
            channels: Vec::new(),
            columns: DEFAULT_COLUMNS,
            skips_damage: false,
            band: (0.0, f64::MAX),
            x: None,
            expr: None,
            from: None,
            to: None,
        };
        for (key, value) in form_urlencoded::parse(text.unwrap_or_default().as_bytes()) {
            match &*key {
                "channel" if query.channels.len() == MAX_CHANNELS => {
                    let cause = format!("a request may name at most {MAX_CHANNELS} channels");
                    return Err(ApiError::bad_request(cause));
                }
                "channel" => query.channels.push(value.into_owned()),
                _ if value.is_empty() => {}
                "from" => query.from = Some(parse_time("from", &value, now)?),
                "to" => query.to = Some(parse_time("to", &value, now)?),
                "low" => query.band.0 = hertz("low", &value)?,
                "high" => query.band.1 = hertz("high", &value)?,
                "x" => query.x = Some(value.into_owned()),
                "expr" => query.expr = Some(value.into_owned()),
                "columns" => query.columns = columns(&value)?,
                "damaged" => query.skips_damage = value == "skip",
                _ => {}
            }
        }
        Ok(query)
    }

    pub fn require_channels(&self) -> Result<(), ApiError> {
        if self.channels.is_empty() {
            return Err(ApiError::bad_request("name a channel, as in ?channel=rpm"));
        }
        Ok(())
    }

    /// Returns the requested range. A missing bound comes from `whole`, a replay's full range, or
    /// else from the last ten minutes.
    pub fn range(
        &self,
        now: Micros,
        whole: Option<Range<Micros>>,
    ) -> Result<Range<Micros>, ApiError> {
        // The end is exclusive, so add a microsecond to include a sample from this very moment.
        let default = whole.unwrap_or(now + 1 - DEFAULT_SPAN..now + 1);
        let range = self.from.unwrap_or(default.start)..self.to.unwrap_or(default.end);
        if range.is_empty() {
            let (from, to) = (text(range.start), text(range.end));
            let cause = format!("`from` must be before `to`, and they are {from} and {to}");
            return Err(ApiError::bad_request(cause));
        }
        Ok(range)
    }
}

/// Formats `time` as RFC 3339, with microseconds.
pub(super) fn text(time: Micros) -> String {
    format!("{:.6}", timestamp(time))
}

fn hertz(key: &str, text: &str) -> Result<f64, ApiError> {
    let hertz = text.parse().ok().filter(|hertz| *hertz >= 0.0);
    hertz.ok_or_else(|| {
        ApiError::bad_request(format!(
            "`{key}` cannot be {text:.40?}: give a frequency in Hz"
        ))
    })
}

fn columns(text: &str) -> Result<usize, ApiError> {
    let count = text.parse().ok();
    let count = count.filter(|count| (1..=MAX_COLUMNS).contains(count));
    count.ok_or_else(|| {
        ApiError::bad_request(format!(
            "`columns` cannot be {text:.40?}: give a whole number from 1 to {MAX_COLUMNS}"
        ))
    })
}
