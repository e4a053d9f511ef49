//! Converts the bench's gauges to the `Snapshot`s that the gauges crate draws. A snapshot borrows its texts, so it
//! is lent to a closure.

use blockgauge_gauges::page::{Snapshot, span};
use blockgauge_gauges::theme::{GOOD, MUTED, STRONG};
use blockgauge_gauges::widgets::Band;

use super::words::printable;
use crate::model::bench::{Extent, Gauge, Level, ShownBand};
use crate::model::config::Scale;

/// Calls `draw` with a snapshot of each of `gauges`, whose texts are in the font's characters.
pub(super) fn with_snapshots<'a, R>(
    gauges: impl Iterator<Item = &'a Gauge> + Clone,
    draw: impl FnOnce(&[Snapshot]) -> R,
) -> R {
    let texts = Vec::from_iter(gauges.clone().map(GaugeTexts::of));
    let states = Vec::from_iter(texts.iter().map(GaugeTexts::states));
    let snapshots = gauges.zip(&texts).zip(&states);
    draw(&Vec::from_iter(snapshots.map(
        |((gauge, texts), states)| snapshot(gauge, texts, states),
    )))
}

/// Calls `draw` with a snapshot of one gauge.
pub(super) fn with_snapshot<R>(gauge: &Gauge, draw: impl FnOnce(&Snapshot) -> R) -> R {
    let texts = GaugeTexts::of(gauge);
    draw(&snapshot(gauge, &texts, &texts.states()))
}

struct GaugeTexts {
    label: String,
    unit: String,
    states: Vec<(i64, String)>,
}

impl GaugeTexts {
    fn of(gauge: &Gauge) -> Self {
        let labels = [
            gauge.settings.label.as_deref().unwrap_or_default(),
            &gauge.name,
            "?",
        ];
        let label = labels.into_iter().map(printable).find(|it| !it.is_empty());
        let states = gauge.settings.states.iter().flatten();
        Self {
            label: label.unwrap_or_default(),
            unit: printable(gauge.unit.as_deref().unwrap_or_default()),
            states: states
                .map(|(value, name)| (*value, printable(name)))
                .collect(),
        }
    }

    fn states(&self) -> Vec<(i64, &str)> {
        self.states
            .iter()
            .map(|(value, name)| (*value, name.as_str()))
            .collect()
    }
}

fn brackets(band: ShownBand) -> Band {
    let ink = match (band.is_judging, band.is_outside) {
        (false, _) => MUTED,
        (true, false) => GOOD,
        // The bar is red then, and red brackets would vanish on it.
        (true, true) => STRONG,
    };
    Band {
        low: band.low,
        high: band.high,
        ink,
    }
}

fn snapshot<'a>(
    gauge: &Gauge,
    texts: &'a GaugeTexts,
    states: &'a [(i64, &'a str)],
) -> Snapshot<'a> {
    let (settings, alarm) = (&gauge.settings, gauge.alarm.as_ref());
    let ends = |extent: Option<Extent>| extent.map(|it| (it.low, it.high));
    let waiting = alarm.filter(|alarm| alarm.awaits_acknowledgement());

    // The scale has room for the whole envelope, so that it stands still while the band moves.
    let recent = [ends(gauge.recent), gauge.band.map(|band| band.extent)];
    let is_outside = gauge.band.is_some_and(|band| band.is_outside);

    Snapshot {
        label: &texts.label,
        unit: &texts.unit,
        style: settings.style.unwrap_or_default(),
        min: settings.min,
        max: settings.max,
        log: settings.scale == Some(Scale::Log),
        decimals: settings.decimals,
        marks: settings.limits.marks(settings.setpoint_value()),
        band: gauge.band.map(brackets),
        states,
        quality: gauge.quality,
        age: gauge.age,
        value: gauge.value,
        bar: gauge.bar,
        readout: gauge.readout,
        whole_numbers: gauge.whole_numbers,
        peak: ends(gauge.peak),
        recent: span(recent.into_iter().flatten().flat_map(<[f64; 2]>::from)),
        seen: ends(gauge.seen),
        mean: gauge.mean,
        rate: gauge.rate,
        level: gauge.shown_level().max(is_outside.then_some(Level::Alarm)),
        unacknowledged: waiting.map(|alarm| alarm.level),
        latched: alarm.is_some_and(|alarm| alarm.latched),
        shelved_for: gauge.shelved_for,
        disarmed: gauge.disarmed,
        tared: gauge.tare.is_some(),
    }
}
