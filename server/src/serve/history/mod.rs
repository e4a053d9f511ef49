//! Reading the history.

mod csv;
mod query;

use std::ops::Range;
use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use serde_json::{Value, json};

pub(super) use csv::csv;

use super::error::Failure;
use super::{AppState, Shared, Slow};
use crate::base::clock::Moment;
use crate::history::{Column, Description, History, Listed, Micros, Note, Plot, Point, What};
use crate::model::config::ChannelSettings;
use query::Query;

const JSON: &str = "application/json";
/// Of events, and of alarm stretches.
const MAX_NOTES: usize = 1000;

/// Exact to the microsecond until the year 2248.
fn millis(time: Micros) -> f64 {
    time as f64 / 1000.0
}

/// A request to a history that is on.
struct Asking {
    history: Arc<History>,
    query: Query,
    now: Micros,
    is_replay: bool,
}

impl Asking {
    fn new(state: &AppState, query: Option<String>) -> Result<Self, Failure> {
        let off =
            || Failure::not_found("history is off: see --history, and `history` in the bench file");
        let history = state.history.clone().ok_or_else(off)?;
        let now = state.live.visit(|bench, now| bench.time(now));
        let now = now.as_microsecond();
        Ok(Self {
            history,
            query: Query::parse(query.as_deref(), now)?,
            now,
            is_replay: state.playback.is_some(),
        })
    }

    /// The range that is asked for. From here on the history has all of it.
    fn range(&self) -> Result<Range<Micros>, Failure> {
        self.history.gather();
        let all = self.is_replay.then(|| self.history.channels(None));
        let all = all.transpose().map_err(Failure::internal)?;
        let whole = ends(&all.unwrap_or_default()).map(|(first, last)| first..last + 1);
        self.query.range(self.now, whole)
    }
}

fn ends(channels: &[Listed]) -> Option<(Micros, Micros)> {
    let first = channels.iter().map(|channel| channel.first).min();
    first.zip(channels.iter().map(|channel| channel.last).max())
}

/// What the bench knows of a channel, or else the history and the bench file.
fn describe(
    state: &AppState,
    history: &History,
    name: &str,
) -> Result<(Description, Arc<ChannelSettings>), Failure> {
    let gauge = state.live.visit(|bench, now| bench.gauge(name, now));
    if let Some(gauge) = gauge.as_ref().filter(|gauge| gauge.count > 0) {
        return Ok((gauge.into(), gauge.settings.clone()));
    }
    let kept = history.channels(Some(name)).map_err(Failure::internal)?;
    let kept = kept.into_iter().next().map(|listed| listed.description);
    let kept = kept.or_else(|| gauge.as_ref().map(Description::from));
    let unknown = || Failure::not_found(format!("there is no channel {name:.200?} in the history"));
    let kept = kept.ok_or_else(unknown)?;
    let settings = state.setup.get().bench.settings_for(name);
    let description = Description {
        label: settings.label.clone().or(kept.label),
        unit: kept.unit,
    };
    Ok((description, Arc::new(settings)))
}

/// JSON has null for a float that is not finite, which here is a gap or a fault.
#[derive(Serialize)]
struct Plotted<'a> {
    name: &'a str,
    unit: Option<Arc<str>>,
    label: Option<String>,
    min: Vec<Option<f64>>,
    max: Vec<Option<f64>>,
    count: u64,
    mean: Option<f64>,
    faults: Vec<usize>,
    thinned: Vec<usize>,
    #[serde(flatten)]
    settings: Value,
    before: Option<(f64, f64)>,
    after: Option<(f64, f64)>,
    gap_ms: f64,
    samples: Option<Samples>,
}

#[derive(Serialize)]
struct Samples {
    time_ms: Vec<f64>,
    value: Vec<f64>,
}

impl<'a> Plotted<'a> {
    fn new(
        name: &'a str,
        description: Description,
        settings: &ChannelSettings,
        plot: Plot,
    ) -> Self {
        let columns = &plot.columns.columns;
        let extents = || columns.iter().map(Column::extent);
        let marked = |has: fn(&Column) -> bool| {
            let indexes = 0..columns.len();
            indexes.filter(|&index| has(&columns[index])).collect()
        };
        let point = |(time, value): Point| (millis(time), value);
        let stale_after = settings.stale_after.map(|time| time.as_micros() as Micros);
        Self {
            name,
            unit: description.unit,
            label: description.label,
            min: extents().map(|own| Some(own?.low)).collect(),
            max: extents().map(|own| Some(own?.high)).collect(),
            count: plot.columns.count,
            mean: plot.columns.mean(),
            faults: marked(|column| column.has_fault),
            thinned: marked(|column| column.is_thinned),
            settings: json!({
                "limits": settings.limits,
                "states": settings.states,
                "decimals": settings.decimals,
                "scale": settings.scale.unwrap_or_default(),
            }),
            before: plot.before.map(point),
            after: plot.after.map(point),
            gap_ms: millis(stale_after.unwrap_or(plot.gap)),
            samples: plot.samples.map(|series| Samples {
                time_ms: series.times.into_iter().map(millis).collect(),
                value: series.values,
            }),
        }
    }
}

#[derive(Serialize)]
struct Plots<'a> {
    from: String,
    to: String,
    from_ms: f64,
    to_ms: f64,
    now_ms: f64,
    channels: Vec<Plotted<'a>>,
}

pub(super) async fn plot(
    slow_work: Slow,
    State(state): Shared,
    RawQuery(query): RawQuery,
) -> Result<Response, Failure> {
    let mut asking = Asking::new(&state, query)?;
    asking.query = asking.query.require_channels()?;
    let answer = move || {
        let (range, history, query) = (asking.range()?, &asking.history, &asking.query);
        let mut channels = Vec::new();
        for name in &query.channels {
            let (description, mut settings) = describe(&state, history, name)?;
            // Its own limits held for only some of the time, so a line across the plot would mislead.
            if state
                .live
                .visit(|bench, _| bench.rules().limit_sets_for(name).is_some())
            {
                Arc::make_mut(&mut settings).limits = Default::default();
            }
            let plot = history.plot(name, &range, query.columns)?;
            channels.push(Plotted::new(name, description, &settings, plot));
        }
        Ok(serde_json::to_vec(&Plots {
            from: query::text(range.start),
            to: query::text(range.end),
            from_ms: millis(range.start),
            to_ms: millis(range.end),
            now_ms: millis(asking.now),
            channels,
        })?)
    };
    slow_work.answer(JSON, answer).await
}

#[derive(Serialize)]
struct Catalogue {
    now_ms: f64,
    first_ms: Option<f64>,
    last_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_ms: Option<f64>,
    channels: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: Arc<str>,
    label: Option<String>,
    unit: Option<Arc<str>>,
    first_ms: f64,
    last_ms: f64,
}

pub(super) async fn channels(slow_work: Slow, State(state): Shared) -> Result<Response, Failure> {
    let asking = Asking::new(&state, None)?;
    let start = state.live.visit(|bench, _| bench.time(Moment::START));
    let answer = move || {
        asking.history.gather();
        let channels = asking.history.channels(None)?;
        let (first, last) = ends(&channels).unzip();
        let entry = |listed: Listed| Entry {
            name: listed.name,
            label: listed.description.label,
            unit: listed.description.unit,
            first_ms: millis(listed.first),
            last_ms: millis(listed.last),
        };
        Ok(serde_json::to_vec(&Catalogue {
            now_ms: millis(asking.now),
            first_ms: first.map(millis),
            last_ms: last.map(millis),
            start_ms: asking.is_replay.then(|| millis(start.as_microsecond())),
            channels: channels.into_iter().map(entry).collect(),
        })?)
    };
    slow_work.answer(JSON, answer).await
}

fn note(note: Note) -> Value {
    let (from, name) = (millis(note.from), note.name);
    match note.what {
        What::Stretch(level, cause) => json!({
            "channel": name, "level": level, "cause": cause,
            "from_ms": from, "to_ms": note.to.map(millis),
        }),
        What::Event {
            kind,
            level,
            cause,
            value,
        } => json!({
            "time_ms": from, "kind": kind,
            "channel": name, "level": level, "cause": cause, "value": value, "name": null,
        }),
        What::Command(value) => json!({
            "time_ms": from, "kind": "command",
            "channel": null, "level": null, "cause": null, "value": value, "name": name,
        }),
    }
}

pub(super) async fn events(
    slow_work: Slow,
    State(state): Shared,
    RawQuery(query): RawQuery,
) -> Result<Response, Failure> {
    let asking = Asking::new(&state, query)?;
    let answer = move || {
        let range = asking.range()?;
        let (events, has_more_events) = asking.history.notes(false, &range, MAX_NOTES)?;
        let (alarms, has_more_alarms) = asking.history.notes(true, &range, MAX_NOTES)?;
        Ok(serde_json::to_vec(&json!({
            "events": events.into_iter().map(note).collect::<Value>(),
            "alarms": alarms.into_iter().map(note).collect::<Value>(),
            "truncated": has_more_events || has_more_alarms,
        }))?)
    };
    slow_work.answer(JSON, answer).await
}

/// The `history` field of `/api/stats`.
pub(super) fn describe_status(state: &AppState) -> Option<Value> {
    let status = state.history.as_ref()?.status();
    Some(json!({ "bytes": status.bytes, "thinned": status.left_out, "error": status.error }))
}
