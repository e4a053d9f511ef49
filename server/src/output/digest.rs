//! Many alarm events summed up in bounded room.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use crate::model::bench::{AlarmEvent, EventKind, Level};

/// The most channels that a summary names.
const MAX_CHANNELS: usize = 100;

/// Trips and clears, by channel.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(super) struct Digest {
    pub channels: BTreeMap<Arc<str>, ChannelDigest>,
    /// The events of further channels, and those that came too fast to be read.
    pub other_events: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct ChannelDigest {
    pub trips: u64,
    pub clears: u64,
    /// The worst.
    pub level: Option<Level>,
    /// Whether the last event was a trip.
    pub active: bool,
    pub first: Timestamp,
    pub last: Timestamp,
    /// The extremes of the events' values.
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Digest {
    pub fn is_empty(&self) -> bool {
        self.channels.is_empty() && self.other_events == 0
    }

    /// Adds a trip or a clear.
    pub fn add(&mut self, event: &AlarmEvent) {
        if self.channels.len() == MAX_CHANNELS && !self.channels.contains_key(&event.channel) {
            self.other_events += 1;
            return;
        }
        let channel = self
            .channels
            .entry(event.channel.clone())
            .or_insert(ChannelDigest {
                trips: 0,
                clears: 0,
                level: None,
                active: false,
                first: event.time,
                last: event.time,
                min: None,
                max: None,
            });
        channel.active = event.kind == EventKind::Trip;
        channel.trips += u64::from(channel.active);
        channel.clears += u64::from(!channel.active);
        channel.level = channel.level.max(event.level);
        channel.last = event.time;
        channel.min = channel.min.into_iter().chain(event.value).reduce(f64::min);
        channel.max = channel.max.into_iter().chain(event.value).reduce(f64::max);
    }
}
