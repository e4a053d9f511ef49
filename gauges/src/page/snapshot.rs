//! The snapshot: all that is needed to draw one channel at one moment. It separates the drawing code from whoever keeps
//! the channel's state, which is a dashboard or the daemon.

use core::time::Duration;

use crate::theme::{FAINT, INKS};
use crate::widgets::{Band, Inks, Marks, ScaleRequest};
use crate::{Grid, Level, Quality};

/// The fewest rows of a screen that shows vertical bars.
const LEAST_ROWS_FOR_COLUMNS: usize = 14;

/// How a channel is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum Style {
    /// A horizontal bar.
    #[default]
    Bar,
    /// A vertical bar, for many similar channels. On a screen of under 14 rows it is drawn as a horizontal one.
    Column,
    /// The readout alone.
    Number,
    /// On or off.
    Lamp,
}

impl Style {
    pub(super) fn on(self, grid: Grid) -> Self {
        match self {
            Self::Column if grid.rows() < LEAST_ROWS_FOR_COLUMNS => Self::Bar,
            style => style,
        }
    }
}

/// All that a gauge shows. Pairs are a lowest and a highest value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Snapshot<'a> {
    /// The channel's name as it is shown.
    pub label: &'a str,
    /// The unit after the readout.
    pub unit: &'a str,
    /// How it is drawn.
    pub style: Style,
    /// The scale's low end, if that is fixed.
    pub min: Option<f64>,
    /// The scale's high end, if that is fixed.
    pub max: Option<f64>,
    /// Whether the scale is logarithmic.
    pub log: bool,
    /// Digits after the readout's point, if that is fixed.
    pub decimals: Option<u8>,
    /// Limits and the setpoint.
    pub marks: Marks,
    /// A moving range that the value should stay in.
    pub band: Option<Band>,
    /// Names for its values.
    pub states: &'a [(i64, &'a str)],
    /// How far the value can be trusted.
    pub quality: Quality,
    /// The time since the last sample; `None` before the first.
    pub age: Option<Duration>,
    /// The last sample; `None` for a fault or before the first.
    pub value: Option<f64>,
    /// The value that the bar shows, which may be smoothed.
    pub bar: Option<f64>,
    /// The value that the digits show, if it is not the last sample.
    pub readout: Option<f64>,
    /// Whether every value so far was a whole number.
    pub whole_numbers: bool,
    /// Where the peak marks stand.
    pub peak: Option<(f64, f64)>,
    /// The recent extremes, which an automatic range must include.
    pub recent: Option<(f64, f64)>,
    /// The extremes since they were reset.
    pub seen: Option<(f64, f64)>,
    /// The mean over that same time.
    pub mean: Option<f64>,
    /// Samples a second.
    pub rate: Option<f64>,
    /// The level of an active or latched alarm.
    pub level: Option<Level>,
    /// The level of an alarm that waits for an acknowledgement.
    pub unacknowledged: Option<Level>,
    /// Whether the value is back in limits, and only the latch keeps the alarm active.
    pub latched: bool,
    /// How much longer the channel's alarms are shelved.
    pub shelved_for: Option<Duration>,
    /// Whether its limits are switched off.
    pub disarmed: bool,
    /// Whether an offset is subtracted.
    pub tared: bool,
}

impl Snapshot<'_> {
    /// Returns the inputs for choosing the gauge's scale: its fixed ends, and the values that it must include.
    pub fn wanted(&self) -> ScaleRequest {
        let (marks, log) = (&self.marks, self.log);
        let is_percent = self.unit == "%" && !log;
        let values = [
            self.recent.map(|(low, _)| low),
            self.recent.map(|(_, high)| high),
            self.bar,
            is_percent.then_some(0.0),
            is_percent.then_some(100.0),
            marks.alarm_low,
            marks.warn_low,
            marks.warn_high,
            marks.alarm_high,
            marks.setpoint,
        ];
        let states = self.states.iter().map(|&(value, _)| value as f64);
        let held = values.into_iter().flatten().chain(states);
        ScaleRequest {
            min: self.min,
            max: self.max,
            log,
            hold: span(held.filter(|value| !log || *value > 0.0)),
        }
    }

    /// Returns the meter's colours. Limits are faint while the channel is disarmed or shelved.
    pub fn inks(&self) -> Inks {
        if self.disarmed || self.shelved_for.is_some() {
            Inks {
                warning: FAINT,
                alarm: FAINT,
                ..INKS
            }
        } else {
            INKS
        }
    }
}

/// Returns the lowest and highest of `values`.
pub fn span(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values
        .map(|value| (value, value))
        .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}
