//! Judges each sample of a hold by an envelope's band, and says where the band is for the screen.

use std::sync::Arc;
use std::time::Duration;

use super::judging::beside;
use crate::base::number::rounded;
use crate::model::envelope::Band;

/// How long the marks take to travel from one step's band to the next's.
const TRAVEL: Duration = Duration::from_millis(300);

/// A sample outside its band.
#[derive(Clone, Copy)]
struct Excursion {
    seconds: f64,
    value: f64,
    limit: f64,
}

impl Excursion {
    fn distance(self) -> f64 {
        (self.value - self.limit).abs()
    }
}

/// One channel's band in one hold, and how the samples have kept to it.
#[derive(Clone)]
pub(super) struct BandCheck {
    pub band: Arc<Band>,
    /// When a sample was first outside, and the one that was furthest outside.
    left: Option<(f64, Excursion)>,
    /// Whether the last sample was outside.
    pub is_outside: bool,
}

impl BandCheck {
    pub fn new(band: Arc<Band>) -> Self {
        Self {
            band,
            left: None,
            is_outside: false,
        }
    }

    pub fn add(&mut self, seconds: f64, value: f64) {
        let (low, high) = self.band.limits_at(seconds);
        let broken = low
            .filter(|&low| value < low)
            .or(high.filter(|&high| value > high));
        self.is_outside = broken.is_some();
        if let Some(limit) = broken {
            let excursion = Excursion {
                seconds,
                value,
                limit,
            };
            let (_, furthest) = self.left.get_or_insert((seconds, excursion));
            if excursion.distance() > furthest.distance() {
                *furthest = excursion;
            }
        }
    }

    /// Describes the furthest excursion, if there was one.
    pub fn failure(&self, unit: Option<&str>) -> Option<String> {
        let (first, furthest) = self.left?;
        let side = if furthest.value < furthest.limit {
            "below"
        } else {
            "above"
        };
        let distance = format!(
            "{} {}",
            rounded(furthest.distance(), 3),
            unit.unwrap_or_default()
        );
        let [first, at] = [first, furthest.seconds].map(|it| rounded((it * 1e3).round() / 1e3, 7));
        let since = (first != at).then(|| format!(", and first outside at {first} s"));
        Some(format!(
            "{} {side} the band at {at} s ({}){}",
            distance.trim_end(),
            beside(furthest.value, furthest.limit, unit),
            since.unwrap_or_default(),
        ))
    }
}

/// A channel's band at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShownBand {
    /// Its low end, if it has one.
    pub low: Option<f64>,
    /// Its high end, if it has one.
    pub high: Option<f64>,
    /// Whether it applies. Around a hold it only shows where that starts or ended.
    pub is_judging: bool,
    /// Whether the last sample was outside it.
    pub is_outside: bool,
    /// The lowest and highest limit of the whole test, which an automatic scale must include.
    pub extent: (f64, f64),
}

/// Returns the limits on the way from the end of `before` to the start of `next`, `elapsed` into a step.
pub(super) fn approach(
    before: Option<&Band>,
    next: &Band,
    elapsed: Duration,
) -> (Option<f64>, Option<f64>) {
    let to = next.limits_at(0.0);
    let from = before.map_or(to, |band| band.limits_at(f64::INFINITY));
    let rest = (1.0 - elapsed.div_duration_f64(TRAVEL)).max(0.0).powi(3);
    let eased =
        |from: Option<f64>, to: Option<f64>| to.map(|to| to + (from.unwrap_or(to) - to) * rest);
    (eased(from.0, to.0), eased(from.1, to.1))
}
