//! The alarm list with each channel's label, unit and number format, as screens and the API show
//! it. An alarm can be listed while its channel is not in the table.

use std::sync::Arc;

use blockgauge_gauges::measure::Excursion;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::{Alarm, Bench};
use crate::model::config::Scale;

/// An alarm with everything that is needed to display it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "ListedAlarm")]
pub(crate) struct Listing {
    #[serde(flatten)]
    pub alarm: Alarm,
    /// When its worst level tripped.
    #[ts(type = "string")]
    pub level_since: Timestamp,
    #[ts(type = "string | null")]
    pub extreme_at: Option<Timestamp>,
    /// An excursion past a limit other than the alarm's cause.
    #[ts(
        type = "{ cause: Cause; level: Level; extreme: number | null; extreme_at: string | null } | null"
    )]
    pub other_side: Option<Excursion<Timestamp>>,
    pub unit: Option<Arc<str>>,
    pub decimals: Option<u8>,
    #[serde(skip)]
    pub scale: Scale,
    pub label: Option<String>,
    /// The error message, if this is the alarm of a part of the daemon.
    pub detail: Option<String>,
}

impl From<Alarm> for Listing {
    fn from(alarm: Alarm) -> Self {
        Self {
            level_since: alarm.since,
            alarm,
            extreme_at: None,
            other_side: None,
            unit: None,
            decimals: None,
            scale: Scale::default(),
            label: None,
            detail: None,
        }
    }
}

impl Bench {
    /// The listed alarms, in the order in which they tripped.
    pub(crate) fn listings(&self) -> Vec<Listing> {
        let entries = self.alarms.entries().into_iter();
        let listings = entries.map(|entry| {
            let settings = self.settings_of(&entry.channel);
            let unit = entry.unit.as_deref().or(settings.unit.as_deref());
            Listing {
                alarm: entry.snapshot(),
                level_since: entry.state.level_since(),
                extreme_at: entry.state.worst().extreme_at,
                other_side: entry.state.other_side(),
                unit: unit.filter(|unit| !unit.is_empty()).map(Arc::from),
                decimals: settings.decimals,
                scale: settings.scale.unwrap_or_default(),
                label: settings.label.clone(),
                detail: entry.detail.clone(),
            }
        });
        listings.collect()
    }
}
