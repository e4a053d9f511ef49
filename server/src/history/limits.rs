//! The limits that each channel had over time, as a list of changes.

use std::cmp::Ordering;
use std::sync::Arc;

use super::channel::Unit;
use super::notes::{CHANGES_A_WINDOW, WINDOW};
use super::quantity::conversion;
use super::series::Micros;
use crate::model::config::Limits;

/// The limits of a channel from `time` until its next change.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct LimitChange {
    pub name: Arc<str>,
    pub time: Micros,
    pub unit: Unit,
    pub limits: Limits,
}

impl LimitChange {
    /// Returns the limits in `unit`. They are empty if they measure something else.
    pub fn limits_in(&self, unit: &Unit) -> Limits {
        conversion(&self.unit, unit).map_or_else(Limits::default, |it| self.limits.converted(it))
    }
}

/// A channel's present unit and limits, with a rate limit on recording their changes.
pub(super) struct Present {
    pub latest: LimitChange,
    window_end: Micros,
    changes: u32,
}

impl Present {
    pub fn new(latest: LimitChange) -> Self {
        Self {
            window_end: latest.time + WINDOW,
            latest,
            changes: 0,
        }
    }

    /// Applies `change`, and returns what to record. Limits that chatter are recorded as none until the window ends.
    pub fn change(&mut self, change: LimitChange) -> Option<LimitChange> {
        if change.time >= self.window_end {
            (self.window_end, self.changes) = (change.time + WINDOW, 0);
        }
        self.changes = self.changes.saturating_add(1);
        self.latest = change;
        match self.changes.cmp(&CHANGES_A_WINDOW) {
            Ordering::Less => Some(self.latest.clone()),
            Ordering::Equal => Some(LimitChange {
                limits: Limits::default(),
                ..self.latest.clone()
            }),
            Ordering::Greater => None,
        }
    }

    pub fn is_chattering(&self) -> bool {
        self.changes >= CHANGES_A_WINDOW
    }

    /// Returns the limits to record once a window of chatter is over.
    pub fn settle(&mut self, now: Micros) -> Option<LimitChange> {
        (self.is_chattering() && now >= self.window_end).then(|| {
            self.changes = 0;
            self.latest.clone()
        })
    }

    /// Starts again at `now`, and returns the limits to record from then on.
    pub fn restart(&mut self, now: Micros) -> LimitChange {
        *self = Self::new(LimitChange {
            time: now,
            ..self.latest.clone()
        });
        self.latest.clone()
    }
}
