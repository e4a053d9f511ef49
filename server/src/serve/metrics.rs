//! Prometheus's text format, for whoever keeps the long-term history.

use axum::extract::State;
use axum::response::IntoResponse;
use prometheus::core::Collector;
use prometheus::{GaugeVec, IntCounterVec, Opts, Registry, TextEncoder};

use super::Served;
use super::error::Failure;
use super::{Shared, Slow};
use crate::input::SourceState;
use crate::model::bench::{Level, Quality};

pub(super) async fn expose(
    slow_work: Slow,
    State(served): Shared,
) -> Result<impl IntoResponse, Failure> {
    let text = move || {
        let metrics = Metrics(Registry::new_custom(Some("blockgauge".to_owned()), None)?);
        metrics.add_channels(&served)?;
        metrics.add_daemon(&served)?;
        Ok(TextEncoder::new()
            .encode_to_string(&metrics.0.gather())?
            .into())
    };
    slow_work
        .answer("text/plain; version=0.0.4; charset=utf-8", text)
        .await
}

struct Metrics(Registry);

impl Metrics {
    fn add<M: Collector + Clone + 'static>(&self, metric: M) -> prometheus::Result<M> {
        self.0.register(Box::new(metric.clone())).map(|()| metric)
    }

    fn gauge(&self, name: &str, help: &str, labels: &[&str]) -> prometheus::Result<GaugeVec> {
        self.add(GaugeVec::new(Opts::new(name, help), labels)?)
    }

    fn counter(
        &self,
        name: &str,
        help: &str,
        labels: &[&str],
    ) -> prometheus::Result<IntCounterVec> {
        self.add(IntCounterVec::new(Opts::new(name, help), labels)?)
    }

    fn add_channels(&self, served: &Served) -> prometheus::Result<()> {
        let value = self.gauge(
            "channel_value",
            "The last value, absent while it is stale or a fault.",
            &["channel", "unit"],
        )?;
        let quality = self.gauge("channel_quality", "0 good, 1 stale, 2 fault.", &["channel"])?;
        let level = self.gauge(
            "channel_alarm_level",
            "The listed alarm: 0 none, 1 warning, 2 alarm.",
            &["channel"],
        )?;
        let samples = self.counter(
            "channel_samples_total",
            "Samples of the channel.",
            &["channel"],
        )?;
        for gauge in served.live.read(|bench, now| bench.gauges(now)) {
            let name = [&*gauge.name];
            if let Some(good) = gauge.value.filter(|_| gauge.quality == Quality::Good) {
                value
                    .with_label_values(&[name[0], gauge.unit.as_deref().unwrap_or_default()])
                    .set(good);
            }
            quality.with_label_values(&name).set(match gauge.quality {
                Quality::Good => 0.0,
                Quality::Stale => 1.0,
                Quality::Fault => 2.0,
            });
            level
                .with_label_values(&name)
                .set(match gauge.alarm.map(|alarm| alarm.level) {
                    None => 0.0,
                    Some(Level::Warning) => 1.0,
                    Some(Level::Alarm) => 2.0,
                });
            samples.with_label_values(&name).inc_by(gauge.count);
        }
        Ok(())
    }

    fn add_daemon(&self, served: &Served) -> prometheus::Result<()> {
        const UNLABELLED: &[&str] = &[];
        let (totals, attendance) = (served.sources.summary(), served.hub.attendance());
        let (samples, alarms) = served
            .live
            .read(|bench, _| (bench.samples(), bench.alarms().iter().count()));
        for (name, help, count) in [
            ("samples_total", "Samples taken.", samples),
            (
                "rejected_records_total",
                "Records that could not be read.",
                // Prometheus takes a counter that falls for a restart.
                totals.most_rejected,
            ),
            (
                "dropped_datagrams_total",
                "Datagrams that the kernel lost.",
                totals.dropped.count,
            ),
            (
                "frames_total",
                "Frames published.",
                attendance.frames.into(),
            ),
        ] {
            self.counter(name, help, &[])?
                .with_label_values(UNLABELLED)
                .inc_by(count);
        }
        for (name, help, count) in [
            (
                "viewers",
                "Browsers and boards that are watching.",
                attendance.viewers,
            ),
            ("alarms", "Entries in the alarm list.", alarms),
        ] {
            self.gauge(name, help, &[])?
                .with_label_values(UNLABELLED)
                .set(count as f64);
        }
        let up = self.gauge("source_up", "1 while the source is open.", &["source"])?;
        for source in served.sources.reports() {
            let is_open = matches!(source.state, SourceState::Waiting | SourceState::Receiving);
            up.with_label_values(&[&*source.name]).set(is_open.into());
        }
        let refused = self.counter("refused_total", "What a guard has turned away.", &["guard"])?;
        for (guard, count) in served.refusals.counts() {
            refused.with_label_values(&[guard]).inc_by(count);
        }
        Ok(())
    }
}
