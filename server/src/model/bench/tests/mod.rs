//! The bench on virtual time.

mod alarms;
mod computed;
mod limit_sets;
mod listing;
mod membership;
mod memory;
mod revise;
mod text;
mod traces;
mod units;
mod values;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::*;
use crate::base::clock::Moment;
use crate::decode::{Reading, Refusal, Sample, Sink};
use crate::model::config::Config;

fn config(text: &str) -> Arc<Config> {
    Arc::new(crate::testing::parse_config(text, Path::new("bench.toml")).unwrap())
}

impl Feed<'_> {
    /// Feeds `values` as one record.
    pub(crate) fn record<'a>(
        &mut self,
        values: impl IntoIterator<Item = (&'a str, f64)>,
        unit: Option<&str>,
    ) {
        for (name, value) in values {
            let reading = Reading::of(value);
            self.sample(Sample {
                name,
                reading,
                unit,
            })
            .unwrap();
        }
        self.end_record();
    }
}

struct Rig {
    bench: Bench,
    now: Moment,
}

impl Rig {
    fn new(text: &str) -> Self {
        Self::remembering(text, Memory::default())
    }

    /// A bench whose channel `a` has `keys`.
    fn with(keys: &str) -> Self {
        Self::new(&format!("[[channel]]\nname = 'a'\n{keys}"))
    }

    fn remembering(text: &str, memory: Memory) -> Self {
        Self {
            bench: Bench::new(config(text), Timestamp::UNIX_EPOCH, memory),
            now: Moment::START,
        }
    }

    fn wait(&mut self, millis: u64) -> &mut Self {
        self.now = self.now + Duration::from_millis(millis);
        self.bench.advance(self.now);
        self
    }

    fn try_record(&mut self, source: &str, samples: &[Sample<'_>]) -> Result<(), Refusal> {
        let mut feed = self.bench.feed(
            self.now,
            Origin {
                source: source.into(),
                peer: None,
            },
        );
        let result = samples.iter().try_for_each(|&sample| feed.sample(sample));
        feed.end_record();
        result
    }

    /// One record; NaN is a fault.
    fn row(&mut self, values: &[(&str, f64)]) -> &mut Self {
        let samples: Vec<_> = values
            .iter()
            .map(|&(name, value)| sample(name, value))
            .collect();
        self.try_record("test", &samples).unwrap();
        self
    }

    fn send(&mut self, value: f64) -> &mut Self {
        self.row(&[("a", value)])
    }

    fn ack(&mut self) -> &mut Self {
        self.bench.acknowledge(None, None, self.now);
        self
    }

    fn gauge(&self, name: &str) -> Gauge {
        self.bench.gauge(name, self.now).unwrap()
    }

    fn a(&self) -> Gauge {
        self.gauge("a")
    }

    fn trend_of_a(&self) -> Vec<Option<Extent>> {
        let trend = self.bench.trend("a", Span::default(), self.now).unwrap();
        trend.columns.into_iter().filter(Option::is_some).collect()
    }

    fn names(&self) -> Vec<String> {
        self.bench
            .channels()
            .map(|(name, _)| name.to_string())
            .collect()
    }

    /// The entry of `a` in words.
    fn alarm(&self) -> String {
        let Some(alarm) = self.bench.alarms().get("a") else {
            return "none".into();
        };
        let active = if alarm.active { "active" } else { "over" };
        let seen = if alarm.acknowledged { "seen" } else { "unseen" };
        format!("{:?} {:?} {active} {seen}", alarm.level, alarm.cause)
    }
}

fn sample(name: &str, value: f64) -> Sample<'_> {
    let reading = if value.is_nan() {
        Reading::Fault
    } else {
        Reading::Value(value)
    };
    Sample {
        name,
        reading,
        unit: None,
    }
}

fn extent(low: f64, high: f64) -> Option<Extent> {
    Some(Extent { low, high })
}
