//! A summary of many alarm events in bounded memory, for when they come faster than they can be
//! posted.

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
    /// The worst level.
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
        let active = event.kind == EventKind::Trip;
        let alone = ChannelDigest {
            trips: active.into(),
            clears: (!active).into(),
            level: event.level,
            active,
            first: event.time,
            last: event.time,
            min: event.value,
            max: event.value,
        };
        self.merge(&event.channel, alone);
    }

    /// Adds all the events that `other` holds.
    pub fn absorb(&mut self, other: Self) {
        self.other_events += other.other_events;
        for (name, channel) in other.channels {
            self.merge(&name, channel);
        }
    }

    fn merge(&mut self, name: &Arc<str>, more: ChannelDigest) {
        let has_room = self.channels.len() < MAX_CHANNELS;
        match self.channels.get_mut(name) {
            None if has_room => _ = self.channels.insert(name.clone(), more),
            None => self.other_events += more.trips + more.clears,
            Some(sum) => {
                sum.trips += more.trips;
                sum.clears += more.clears;
                sum.level = sum.level.max(more.level);
                sum.first = sum.first.min(more.first);
                if more.last >= sum.last {
                    (sum.last, sum.active) = (more.last, more.active);
                }
                sum.min = sum.min.into_iter().chain(more.min).reduce(f64::min);
                sum.max = sum.max.into_iter().chain(more.max).reduce(f64::max);
            }
        }
    }
}
