//! What a gauge shows, wherever and however large it is drawn.

use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::readout::{Format, LEAST_WIDTH};
use blockgauge_gauges::widgets::{Inks, Marks, Meter, Scale, Wanted};

use super::badges::{self, Badge};
use super::theme::{self, BAR, FAINT, FAULT, GOOD, INKS, STALE, STRONG};
use super::words::{clip, printable};
use crate::model::bench::{Gauge, Quality};
use crate::model::config::{self, Style};

/// The most cells that a number, a state's name and a unit are given.
const MOST_DIGITS: usize = 12;
const MOST_STATE: usize = 12;
const MOST_UNIT: usize = 10;

pub(super) struct Dial<'a> {
    pub gauge: &'a Gauge,
    pub style: Style,
    /// Printable, and as long as the user made it.
    pub label: String,
    pub unit: String,
    pub format: Format,
    pub meter: Meter,
    /// The colour of the readout.
    pub color: u8,
    pub badges: Vec<Badge>,
    /// The cells that the readout needs anywhere in the range, so that a layout need not follow the value.
    pub widest: usize,
}

/// A readout without its unit.
pub(super) enum Reading {
    Number(String),
    /// A state's name, or why there is no number.
    Word(String),
}

impl Reading {
    pub fn text(&self) -> &str {
        let (Self::Number(text) | Self::Word(text)) = self;
        text
    }
}

/// What decides the range of `gauge`.
pub(super) fn wanted(gauge: &Gauge) -> Wanted {
    let settings = &gauge.settings;
    let log = settings.scale == Some(config::Scale::Log);
    let percent = (gauge.unit.as_deref() == Some("%") && !log).then_some([0.0, 100.0]);
    let limits = settings.limits;
    let marks = [
        limits.alarm_low,
        limits.warn_low,
        limits.warn_high,
        limits.alarm_high,
        settings.setpoint,
    ];
    let states = settings
        .states
        .iter()
        .flatten()
        .map(|&(value, _)| value as f64);
    let held = gauge
        .recent
        .iter()
        .flat_map(|recent| [recent.low, recent.high]);
    let held = held
        .chain(gauge.bar)
        .chain(percent.into_iter().flatten())
        .chain(marks.into_iter().flatten())
        .chain(states);
    Wanted {
        min: settings.min,
        max: settings.max,
        log,
        hold: span(held.filter(|value| !log || *value > 0.0)),
    }
}

/// The lowest and highest of `values`.
pub(super) fn span(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values
        .map(|value| (value, value))
        .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

impl<'a> Dial<'a> {
    pub fn new(gauge: &'a Gauge, wanted: Wanted, blink: bool) -> Self {
        let settings = &gauge.settings;
        let style = settings.style.unwrap_or_default();
        let scale = Scale::choose(wanted);
        let is_stale = gauge.quality == Quality::Stale;
        let state_color = match gauge.quality {
            Quality::Stale => Some(STALE),
            Quality::Fault => Some(FAULT),
            Quality::Good => badges::standing_level(gauge).map(theme::of_level),
        };
        let limits = settings.limits;
        let limits_apply = !gauge.disarmed && gauge.shelved_for.is_none();
        let inks = if limits_apply {
            INKS
        } else {
            Inks {
                warning: FAINT,
                alarm: FAINT,
                ..INKS
            }
        };
        let meter = Meter {
            value: gauge.bar,
            peak: gauge
                .peak
                .filter(|_| gauge.quality == Quality::Good)
                .map(|peak| (peak.low, peak.high)),
            marks: Marks {
                alarm_low: limits.alarm_low,
                warn_low: limits.warn_low,
                warn_high: limits.warn_high,
                alarm_high: limits.alarm_high,
                setpoint: settings.setpoint,
            },
            hatched: is_stale,
            inks: Inks {
                bar: state_color.unwrap_or(if style == Style::Lamp { GOOD } else { BAR }),
                ..inks
            },
            ..Meter::new(scale)
        };
        let format = Format::choose(scale, settings.decimals, gauge.whole_numbers);
        let numbers = [scale.min(), scale.max()].map(|end| format.write(end, MOST_DIGITS).len());
        let states = settings
            .states
            .iter()
            .flatten()
            .map(|(_, name)| width(&printable(name)).min(MOST_STATE));
        let label = [settings.label.as_deref().unwrap_or_default(), &gauge.name]
            .map(printable)
            .into_iter()
            .find(|label| !label.is_empty());
        Self {
            gauge,
            style,
            label: label.unwrap_or_else(|| "?".to_owned()),
            unit: clip(
                &printable(gauge.unit.as_deref().unwrap_or_default()),
                MOST_UNIT,
            ),
            format,
            meter,
            color: state_color.unwrap_or(STRONG),
            badges: badges::of(gauge, (style != Style::Lamp).then_some(scale), blink),
            widest: states.chain(numbers).fold(3, usize::max),
        }
    }

    /// The readout in at most `cells`, which are taken to be at least [`LEAST_WIDTH`].
    pub fn reading(&self, cells: usize) -> Reading {
        let cells = cells.max(LEAST_WIDTH);
        // A state is never smoothed or held back: between two states lies no third.
        let named = |value: f64| {
            self.gauge
                .settings
                .states
                .iter()
                .flatten()
                .find(|(state, _)| *state as f64 == value)
        };
        match (self.gauge.value, self.gauge.readout) {
            _ if self.gauge.quality == Quality::Fault => Reading::Word("FAULT".to_owned()),
            (Some(value), _) if let Some((_, name)) = named(value) => {
                Reading::Word(clip(&printable(name), cells.min(MOST_STATE)))
            }
            (Some(_), _) if self.style == Style::Lamp => {
                Reading::Word(if self.is_lit() { "ON" } else { "OFF" }.to_owned())
            }
            (Some(value), readout) => Reading::Number(
                self.format
                    .write(readout.unwrap_or(value), cells.min(MOST_DIGITS))
                    .to_string(),
            ),
            (None, _) => Reading::Word("--".to_owned()),
        }
    }

    /// Whether its lamp is on.
    pub fn is_lit(&self) -> bool {
        self.gauge.value.is_some_and(|value| value != 0.0)
    }

    /// The colour of its lamp.
    pub fn lamp_color(&self) -> u8 {
        if self.is_lit() || self.color != STRONG {
            self.meter.inks.bar
        } else {
            theme::MUTED
        }
    }
}

/// The cells that a unit takes, with the space before it.
pub(super) fn unit_cells(unit: &str) -> usize {
    if unit.is_empty() { 0 } else { width(unit) + 1 }
}
