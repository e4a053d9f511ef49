//! The bands of an envelope, and their limits at any time of a hold.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::base::clock::Moment;
use crate::base::conversion::Conversion;

/// The most channels that one envelope has bands for.
pub(crate) const MAX_BANDED_CHANNELS: usize = 256;

/// The seconds since the hold began, and the low and the high limit then. A side may have no limit.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, TS)]
pub(crate) struct BandPoint(pub f64, pub Option<f64>, pub Option<f64>);

/// The limits of one channel through one hold.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, TS)]
pub(crate) struct Band {
    pub channel: Arc<str>,
    pub step: String,
    /// The value of the step's sweep. A band without one applies to those that have none of their own.
    pub at: Option<f64>,
    /// The unit of its limits. Without one they are taken to be in the channel's.
    pub unit: Option<Arc<str>>,
    /// In the order of time. The limits run straight from each to the next, and level beyond the ends.
    pub points: Vec<BandPoint>,
}

/// The bands of one hold, by channel.
pub(crate) type Bands = HashMap<Arc<str>, Arc<Band>>;

/// One hold that an envelope judged.
#[derive(Clone, Debug)]
pub(crate) struct BandedHold {
    pub from: Moment,
    pub until: Moment,
    /// The bands' seconds at `from`.
    pub skipped: f64,
    pub bands: Bands,
}

/// The contents of an envelope's file.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Envelope {
    /// The file, as the bench file spells it.
    pub file: String,
    pub bands: Vec<Arc<Band>>,
}

/// Whether two values of a sweep are the same. A spreadsheet keeps only 15 digits.
pub(super) fn is_same_point(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-12 * one.abs().max(other.abs())
}

impl Band {
    /// Fails with the reason if its limits do not apply to a channel in `unit`.
    pub fn check_unit(&self, unit: Option<&str>) -> Result<(), String> {
        match self.unit.as_deref().zip(unit) {
            Some((own, unit)) if Conversion::between(own, unit) != Some(Conversion::IDENTITY) => {
                Err(format!(
                    "{} is in {unit}, and its band is in {own}: change the unit back, or remove any envelope and make one from new runs",
                    self.channel
                ))
            }
            _ => Ok(()),
        }
    }

    /// Returns the low and the high limit at `seconds`.
    pub fn limits_at(&self, seconds: f64) -> (Option<f64>, Option<f64>) {
        let next = self.points.partition_point(|point| point.0 <= seconds);
        match (self.points[..next].last(), self.points.get(next)) {
            (Some(before), Some(after)) if before.0 < seconds => {
                let part = (seconds - before.0) / (after.0 - before.0);
                // Rounding must not carry a limit past both of its points.
                let between = |(from, to): (f64, f64)| {
                    (from + (to - from) * part)
                        .max(from.min(to))
                        .min(from.max(to))
                };
                (
                    before.1.zip(after.1).map(between),
                    before.2.zip(after.2).map(between),
                )
            }
            (Some(point), _) | (_, Some(point)) => (point.1, point.2),
            (None, None) => (None, None),
        }
    }

    /// Returns the lowest low limit and the highest high limit between two times.
    pub fn limits_over(&self, from: f64, to: f64) -> (Option<f64>, Option<f64>) {
        let first = self.points.partition_point(|point| point.0 <= from);
        let inner = self.points[first..].iter().take_while(|point| point.0 < to);
        let all = inner
            .map(|point| (point.1, point.2))
            .chain([self.limits_at(to)]);
        all.fold(self.limits_at(from), |(low, high), other| {
            (
                low.zip(other.0).map(|(a, b)| a.min(b)),
                high.zip(other.1).map(|(a, b)| a.max(b)),
            )
        })
    }
}

impl Envelope {
    /// Returns the bands of a step, at one value of its sweep.
    pub fn bands_of(&self, step: &str, at: Option<f64>) -> Bands {
        let of_step = self.bands.iter().filter(|band| band.step == step);
        let general = of_step.clone().filter(|band| band.at.is_none());
        let own = of_step.filter(|band| band.at.zip(at).is_some_and(|(a, b)| is_same_point(a, b)));
        Bands::from_iter(
            general
                .chain(own)
                .map(|band| (band.channel.clone(), band.clone())),
        )
    }

    /// Returns each channel's lowest and highest limit anywhere in the test.
    pub fn extents(&self) -> HashMap<Arc<str>, (f64, f64)> {
        let mut extents = HashMap::<Arc<str>, (f64, f64)>::default();
        for band in &self.bands {
            let extent = extents.entry(band.channel.clone());
            let extent = extent.or_insert((f64::INFINITY, f64::NEG_INFINITY));
            for limit in band.points.iter().flat_map(|it| [it.1, it.2]).flatten() {
                *extent = (extent.0.min(limit), extent.1.max(limit));
            }
        }
        extents.retain(|_, (low, high)| low <= high);
        extents
    }
}
