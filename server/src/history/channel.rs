//! What the history knows about a channel besides its samples.

use std::sync::Arc;

use super::series::Micros;
use crate::model::bench::Gauge;

/// A channel's label and unit, kept so that it can be shown after the bench has forgotten it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Description {
    pub label: Option<String>,
    pub unit: Option<Arc<str>>,
}

impl From<&Gauge> for Description {
    fn from(gauge: &Gauge) -> Self {
        Self {
            label: gauge.settings.label.clone(),
            unit: gauge.unit.clone().filter(|unit| !unit.is_empty()),
        }
    }
}

/// A channel in the history, with the times of its first and last sample.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub name: Arc<str>,
    pub description: Description,
    pub first: Micros,
    pub last: Micros,
}
