//! The `/metrics` route, in Prometheus's text exposition format.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use axum::extract::State;
use axum::response::IntoResponse;

use super::error::ApiError;
use super::slow_work::Slow;
use super::state::{AppState, SharedState};
use crate::input::SourceState;
use crate::model::bench::{Level, Quality};

pub(super) async fn expose(
    slow_work: Slow,
    State(state): SharedState,
) -> Result<impl IntoResponse, ApiError> {
    let text = move || {
        let mut metrics = Vec::from(channel_metrics(&state));
        metrics.extend(daemon_metrics(&state));
        metrics.retain(|metric| !metric.series.is_empty());
        metrics.sort_by_key(|metric| metric.name);
        let text: String = metrics.iter().map(Metric::to_string).collect();
        Ok(text.into())
    };
    slow_work
        .answer("text/plain; version=0.0.4; charset=utf-8", text)
        .await
}

/// A metric family. It is a counter if its name ends in `_total`, and otherwise a gauge.
struct Metric {
    name: &'static str,
    help: &'static str,
    series: BTreeMap<Vec<(&'static str, String)>, f64>,
}

impl Metric {
    fn new(name: &'static str, help: &'static str) -> Self {
        let series = BTreeMap::new();
        Self { name, help, series }
    }

    fn single(name: &'static str, help: &'static str, value: f64) -> Self {
        let series = BTreeMap::from([(Vec::new(), value)]);
        Self { name, help, series }
    }

    fn set(&mut self, labels: &[(&'static str, &str)], value: impl Into<f64>) {
        let labels = labels.iter().map(|&(key, text)| (key, text.to_owned()));
        self.series.insert(labels.collect(), value.into());
    }
}

impl Display for Metric {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, help, series } = self;
        let is_counter = name.ends_with("_total");
        let kind = if is_counter { "counter" } else { "gauge" };
        writeln!(out, "# HELP blockgauge_{name} {help}")?;
        writeln!(out, "# TYPE blockgauge_{name} {kind}")?;
        for (labels, value) in series {
            let pair = |(key, text): &(_, String)| {
                let text = text.replace('\\', r"\\").replace('\n', r"\n");
                format!("{key}=\"{}\"", text.replace('"', "\\\""))
            };
            match Vec::from_iter(labels.iter().map(pair)).join(",") {
                none if none.is_empty() => writeln!(out, "blockgauge_{name} {value}")?,
                pairs => writeln!(out, "blockgauge_{name}{{{pairs}}} {value}")?,
            }
        }
        Ok(())
    }
}

fn channel_metrics(state: &AppState) -> [Metric; 4] {
    let mut value = Metric::new(
        "channel_value",
        "The last value, absent while it is stale or a fault.",
    );
    let mut quality = Metric::new("channel_quality", "0 good, 1 stale, 2 fault.");
    let mut level = Metric::new(
        "channel_alarm_level",
        "The listed alarm: 0 none, 1 warning, 2 alarm.",
    );
    let mut samples = Metric::new("channel_samples_total", "Samples of the channel.");
    for gauge in state.live.read(|bench, now| bench.gauges(now)) {
        let channel = ("channel", &*gauge.name);
        if let Some(good) = gauge.value.filter(|_| gauge.quality == Quality::Good) {
            let unit = ("unit", gauge.unit.as_deref().unwrap_or_default());
            value.set(&[channel, unit], good);
        }
        let quality_code = match gauge.quality {
            Quality::Good => 0,
            Quality::Stale => 1,
            Quality::Fault => 2,
        };
        let level_code = match gauge.alarm.map(|alarm| alarm.level) {
            None => 0,
            Some(Level::Warning) => 1,
            Some(Level::Alarm) => 2,
        };
        quality.set(&[channel], quality_code);
        level.set(&[channel], level_code);
        samples.set(&[channel], gauge.count as f64);
    }
    [value, quality, level, samples]
}

fn daemon_metrics(state: &AppState) -> Vec<Metric> {
    let (totals, attendance) = (state.sources.summary(), state.hub.attendance());
    let (samples, alarms) = state
        .live
        .read(|bench, _| (bench.samples(), bench.alarms().iter().count()));
    let mut up = Metric::new("source_up", "1 while the source is open.");
    for source in state.sources.reports() {
        let is_open = matches!(source.state, SourceState::Waiting | SourceState::Receiving);
        up.set(&[("source", &source.name)], is_open);
    }
    let mut refused = Metric::new("refused_total", "What a guard has turned away.");
    for (guard, count) in state.refusals.counts() {
        refused.set(&[("guard", guard)], count as f64);
    }
    vec![
        Metric::single("samples_total", "Samples taken.", samples as f64),
        Metric::single(
            "rejected_records_total",
            "Records that could not be read.",
            // Report the highest count so far, because Prometheus treats a falling counter as a
            // restart.
            totals.most_rejected as f64,
        ),
        Metric::single(
            "dropped_datagrams_total",
            "Datagrams that the kernel lost.",
            totals.dropped.count as f64,
        ),
        Metric::single(
            "frames_total",
            "Frames published.",
            attendance.frames.into(),
        ),
        Metric::single(
            "viewers",
            "Browsers and boards that are watching.",
            attendance.viewers as f64,
        ),
        Metric::single("alarms", "Entries in the alarm list.", alarms as f64),
        up,
        refused,
    ]
}
