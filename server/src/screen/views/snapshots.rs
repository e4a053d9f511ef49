//! The bench's gauges as the gauges crate draws them.

use blockgauge_gauges::page::Snapshot;

use super::words::printable;
use crate::model::bench::{Extent, Gauge};
use crate::model::config::Scale;

/// Calls `draw` with a snapshot of each of `gauges`, whose texts are in the font's characters.
pub(super) fn with_snapshots<'a, R>(
    gauges: impl Iterator<Item = &'a Gauge> + Clone,
    draw: impl FnOnce(&[Snapshot]) -> R,
) -> R {
    let texts = Vec::from_iter(gauges.clone().map(Texts::of));
    let states = Vec::from_iter(texts.iter().map(Texts::states));
    let snapshots = gauges.zip(&texts).zip(&states);
    draw(&Vec::from_iter(snapshots.map(
        |((gauge, texts), states)| snapshot(gauge, texts, states),
    )))
}

/// The same for one gauge.
pub(super) fn with_snapshot<R>(gauge: &Gauge, draw: impl FnOnce(&Snapshot) -> R) -> R {
    let texts = Texts::of(gauge);
    draw(&snapshot(gauge, &texts, &texts.states()))
}

struct Texts {
    label: String,
    unit: String,
    states: Vec<(i64, String)>,
}

impl Texts {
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

fn snapshot<'a>(gauge: &Gauge, texts: &'a Texts, states: &'a [(i64, &'a str)]) -> Snapshot<'a> {
    let (settings, alarm) = (&gauge.settings, gauge.alarm.as_ref());
    let ends = |extent: Option<Extent>| extent.map(|it| (it.low, it.high));
    let standing = alarm.filter(|alarm| alarm.latched || alarm.active);
    let waiting = alarm.filter(|alarm| alarm.awaits_acknowledgement());

    let mut shown = Snapshot::default();
    (shown.label, shown.unit, shown.states) = (&texts.label, &texts.unit, states);
    (shown.min, shown.max, shown.decimals) = (settings.min, settings.max, settings.decimals);
    shown.style = settings.style.unwrap_or_default();
    shown.log = settings.scale == Some(Scale::Log);
    shown.marks = settings.limits.marks(settings.setpoint_value());
    (shown.quality, shown.age) = (gauge.quality, gauge.age);
    (shown.value, shown.bar, shown.readout) = (gauge.value, gauge.bar, gauge.readout);
    (shown.peak, shown.recent, shown.seen) =
        (ends(gauge.peak), ends(gauge.recent), ends(gauge.seen));
    (shown.mean, shown.rate, shown.whole_numbers) = (gauge.mean, gauge.rate, gauge.whole_numbers);
    shown.level = gauge.tripped.or(standing.map(|alarm| alarm.level));
    shown.unacknowledged = waiting.map(|alarm| alarm.level);
    shown.latched = alarm.is_some_and(|alarm| alarm.latched);
    (shown.shelved_for, shown.disarmed) = (gauge.shelved_for, gauge.disarmed);
    shown.tared = gauge.tare.is_some();
    shown
}
