//! The axes of a report's plots: they map values and times to percentages of the plot's size, and choose the
//! ticks.

use std::fmt::{self, Write};

use blockgauge_gauges::widgets::{Scale, readout};

use crate::base::clock::Moment;
use crate::import::Timeline;
use crate::model::config;
use crate::verdict::ChannelVerdict;

/// The number of distinct vertical positions.
const FINE: usize = 10_000;
const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
/// The possible intervals between time ticks, in seconds.
const TIME_STEPS: [i64; 17] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
];

/// The horizontal axis, which spans a period of the run.
#[derive(Clone, Copy)]
pub(super) struct TimeAxis<'a> {
    pub timeline: &'a Timeline,
    pub from: Moment,
    pub to: Moment,
}

impl TimeAxis<'_> {
    pub fn x(&self, moment: Moment) -> f64 {
        let (part, whole) = (moment - self.from, self.to - self.from);
        100.0 * (part.as_secs_f64() / whole.as_secs_f64().max(1e-6)).min(1.0)
    }

    /// Returns at most seven ticks at round times, with their labels.
    pub fn ticks(&self) -> impl Iterator<Item = (Moment, String)> {
        let length = (self.to - self.from).as_micros() as i64;
        let least = length / 6;
        let fractions = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let step = fractions
            .chain(TIME_STEPS.map(|seconds| seconds * SECOND))
            .find(|step| *step > least)
            .unwrap_or((least / DAY + 1) * DAY);
        let format = match step {
            ..SECOND => "%H:%M:%S%.3f",
            SECOND..60_000_000 => "%H:%M:%S",
            _ if length < DAY => "%H:%M",
            _ => "%b %-d %H:%M",
        };
        let local = self.timeline.local_start() + self.from.0 as i64;
        let first = self.from.0 + (-local).rem_euclid(step) as u64;
        let moments = (first..=self.to.0).step_by(step as usize).map(Moment);
        moments.map(move |moment| {
            let micros = self.timeline.micros(moment);
            let mut label = self.timeline.format(micros, format);
            if step < 1000 {
                let beyond = if self.timeline.is_elapsed {
                    micros.abs()
                } else {
                    micros
                };
                label += &format!("{:03}", beyond.rem_euclid(1000));
            }
            (moment, label)
        })
    }
}

/// Returns the values of a channel's own limits and of all its limit sets.
pub(super) fn all_limits(channel: &ChannelVerdict) -> impl Iterator<Item = f64> {
    let stats = &channel.stats;
    let sets = (0..stats.steps.all.len() as u8).map(Some).chain([None]);
    sets.flat_map(|set| stats.limits(set))
        .map(|(.., limit)| limit)
}

/// The vertical axis.
pub(super) struct ValueAxis(Scale);

impl ValueAxis {
    /// Makes an axis that covers the samples, and those limits that are close enough not to flatten the
    /// curve.
    pub fn covering(
        (lowest, highest): (f64, f64),
        limits: impl IntoIterator<Item = f64>,
        is_log: bool,
    ) -> Self {
        let is_log = is_log && lowest > 0.0;
        // Values are halved, since the difference of two large ones could overflow.
        let position = |value: f64| if is_log { value.log10() } else { value / 2.0 };
        let (mut low, mut high) = (position(lowest), position(highest));
        let reach = if low < high {
            3.0 * (high - low)
        } else {
            f64::INFINITY
        };
        let near = low - reach..=high + reach;
        for limit in limits {
            let limit = position(limit);
            if limit.is_finite() && near.contains(&limit) {
                (low, high) = (low.min(limit), high.max(limit));
            }
        }
        let margin = if low < high {
            (high - low) * 0.09
        } else {
            (high.abs() * 0.1).max(0.5)
        };
        let (low, high) = (low - margin, high + margin);
        Self(match is_log {
            true => Scale::log(10_f64.powf(low), 10_f64.powf(high)),
            false => Scale::linear(2.0 * low, 2.0 * high),
        })
    }

    /// Makes the axis of a channel whose values cover `range`.
    pub fn fitting(channel: &ChannelVerdict, range: (f64, f64)) -> Self {
        let is_log = channel.stats.settings.scale == Some(config::Scale::Log);
        Self::covering(range, all_limits(channel), is_log)
    }

    /// Draws at most `most` grid lines, and adds their `labels`.
    pub fn draw_grid(&self, most: usize, out: &mut String, labels: &mut String) -> fmt::Result {
        for (tick, label) in self.ticks(most) {
            let y = self.y(tick);
            write!(out, r#"<path class="grid" d="M0 {y:.2}H100"/>"#)?;
            write!(
                labels,
                r#"<span class="value" style="top:{y:.2}%">{label}</span>"#
            )?;
        }
        Ok(())
    }

    /// Returns the percentage from the top. A value outside the axis is clamped.
    pub fn y(&self, value: f64) -> f64 {
        100.0 * (FINE - self.0.pixel(value, FINE)) as f64 / FINE as f64
    }

    /// Returns an arrow that points towards a value outside the axis.
    pub fn arrow_to(&self, value: f64) -> Option<&'static str> {
        let up = self.0.is_over(value).then_some("↑");
        up.or(self.0.is_under(value).then_some("↓"))
    }

    /// Returns at most `most` ticks, at the same round values as the gauges use.
    pub fn ticks(&self, most: usize) -> impl Iterator<Item = (f64, readout::Digits)> {
        let scale = match self.0.ticks().len() {
            ..2 => Scale::linear(self.0.min(), self.0.max()),
            _ => self.0,
        };
        let ticks = scale.ticks();
        let every = ticks.len().div_ceil(most).max(1);
        let zero = ticks.iter().position(|&tick| tick == 0.0).unwrap_or(0);
        let ticks = ticks.into_iter().skip(zero % every).step_by(every);
        ticks.map(move |tick| (tick, readout::tick(tick, scale)))
    }
}
