//! The response of `/api/history`, which the plot of a run gives too.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use super::query;
use super::request::millis;
use crate::history::Micros;
use crate::model::config::{Limits, Scale};

#[derive(Serialize, TS)]
pub(in crate::serve) struct HistoryPlot {
    from: String,
    to: String,
    from_ms: f64,
    to_ms: f64,
    now_ms: f64,
    channels: Vec<ChannelPlot>,
    /// The requested names that are no channel.
    unknown: Vec<String>,
}

impl HistoryPlot {
    pub(super) fn new(
        range: &Range<Micros>,
        now: Micros,
        channels: Vec<ChannelPlot>,
        unknown: Vec<String>,
    ) -> Self {
        Self {
            from: query::text(range.start),
            to: query::text(range.end),
            from_ms: millis(range.start),
            to_ms: millis(range.end),
            now_ms: millis(now),
            channels,
            unknown,
        }
    }
}

/// One channel of a plot. A float that is not finite marks a gap or a fault, and is written as `null`.
#[derive(Serialize, TS)]
pub(super) struct ChannelPlot {
    pub name: String,
    pub unit: Option<Arc<str>>,
    pub label: Option<String>,
    pub min: Vec<Option<f64>>,
    pub max: Vec<Option<f64>>,
    pub count: u64,
    pub mean: Option<f64>,
    /// The last sample minus the first. Only a plot of one column has it.
    pub change: Option<f64>,
    pub faults: Vec<usize>,
    pub thinned: Vec<usize>,
    /// The limits at the end of the range.
    pub limits: Limits,
    pub limit_changes: Vec<LimitChange>,
    pub states: Option<Vec<(i64, String)>>,
    pub decimals: Option<u8>,
    pub scale: Scale,
    #[ts(as = "Option<(f64, Option<f64>)>")]
    pub before: Option<(f64, f64)>,
    #[ts(as = "Option<(f64, Option<f64>)>")]
    pub after: Option<(f64, f64)>,
    pub gap_ms: f64,
    pub samples: Option<RawSamples>,
    /// The channel's stretches in units that do not convert to `unit`.
    pub apart: Vec<ChannelPlot>,
}

/// The limits from `time_ms` until the next change.
#[derive(Serialize, TS)]
pub(super) struct LimitChange {
    pub time_ms: f64,
    pub limits: Limits,
}

#[derive(Serialize, TS)]
pub(super) struct RawSamples {
    pub time_ms: Vec<f64>,
    #[ts(as = "Vec<Option<f64>>")]
    pub value: Vec<f64>,
}

impl ChannelPlot {
    /// Adds the plots of the channel's `others` units. This one stays in front, unless only others have values.
    pub fn with_apart(mut self, others: Vec<Self>) -> Self {
        let mut apart = Vec::new();
        for other in others {
            if other.count > 0 {
                apart.push(other);
            } else {
                self.add_faults(other);
            }
        }
        if self.count == 0 && !apart.is_empty() {
            let faulty = std::mem::replace(&mut self, apart.remove(0));
            self.add_faults(faulty);
        }
        Self { apart, ..self }
    }

    /// Takes over the faults of a plot that has no values. A fault needs no unit.
    fn add_faults(&mut self, other: Self) {
        if other.faults.is_empty() {
            return;
        }
        self.faults.extend(other.faults);
        self.faults.sort_unstable();
        self.faults.dedup();
        self.samples = self.samples.take().zip(other.samples).map(|(own, other)| {
            let points = |samples: RawSamples| samples.time_ms.into_iter().zip(samples.value);
            let mut all = Vec::from_iter(points(own).chain(points(other)));
            all.sort_by(|one, other| one.0.total_cmp(&other.0));
            let (time_ms, value) = all.into_iter().unzip();
            RawSamples { time_ms, value }
        });
    }
}
