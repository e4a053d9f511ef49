//! What the history knows about a channel besides its samples.

use std::sync::Arc;

use super::series::Micros;
use crate::base::conversion::Conversion;
use crate::model::bench::Gauge;

/// The unit of a track, or `None` for plain numbers.
pub(crate) type Unit = Option<Arc<str>>;

/// Marks a unit as that of differences. A tared 0 °C is 0 °F, and not 32.
pub(super) const DIFFERENCE: char = 'Δ';

/// Returns the unit under which a channel's values are stored.
pub(super) fn stored_unit(unit: Option<&str>, is_tared: bool) -> Unit {
    let unit = unit.filter(|unit| !unit.is_empty())?;
    let is_temperature = || Conversion::between(unit, "°C").is_some();
    Some(match is_tared && is_temperature() {
        true => format!("{DIFFERENCE}{unit}").into(),
        false => unit.into(),
    })
}

/// A channel's label and unit, kept so that it can be shown after the bench has forgotten it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Description {
    pub label: Option<String>,
    pub unit: Unit,
}

impl From<&Gauge> for Description {
    fn from(gauge: &Gauge) -> Self {
        Self {
            label: gauge.settings.label.clone(),
            unit: stored_unit(gauge.unit.as_deref(), gauge.tare.is_some()),
        }
    }
}

/// A track, or a whole channel, with the times of its first and last sample.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub name: Arc<str>,
    pub description: Description,
    pub first: Micros,
    pub last: Micros,
}
