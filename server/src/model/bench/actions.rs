//! Operator actions: acknowledging and shelving alarms, resetting peaks, and taring. Each is passed
//! to the observers, so that a recording can replay it.

use std::time::Duration;

use super::channel::ChannelId;
use super::{Bench, OperatorAction, Quality};
use crate::base::clock::Moment;
use crate::model::config::Rescale;

/// Shelving is capped, because a forgotten shelf would switch a limit off for good.
const MAX_SHELF: Duration = Duration::from_secs(7 * 24 * 3600);

/// Why an action was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ActionError {
    /// The name is unknown.
    #[error("there is no channel {0:?}")]
    NoSuchChannel(String),
    /// The channel does not have `tare = true`.
    #[error("{0:?} cannot be tared: give it `tare = true` in the bench file")]
    NoTare(String),
    /// The channel is stale or faulty.
    #[error("{0:?} has no good value to tare")]
    NoValue(String),
    /// The shelf would last too long.
    #[error("an alarm can be shelved for 7 days at most")]
    ShelfTooLong,
}

impl Bench {
    /// Acknowledges the alarms of `channel`, or of all channels, that tripped no later than event
    /// `up_to`. Returns how many there were.
    pub fn acknowledge(&mut self, channel: Option<&str>, up_to: Option<u64>, now: Moment) -> usize {
        self.advance_to_action(now);
        self.alarms.acknowledge(channel, up_to, self.time(self.now))
    }

    /// Shelves a channel's alarms, which suppresses them for `duration`. Zero ends the shelving.
    pub fn shelve(
        &mut self,
        name: &str,
        duration: Duration,
        now: Moment,
    ) -> Result<(), ActionError> {
        self.advance_to_action(now);
        if self.alarms.get(name).is_none() && self.alarms.shelved_until(name).is_none() {
            self.find(name)?;
        }
        if duration > MAX_SHELF {
            return Err(ActionError::ShelfTooLong);
        }
        if duration.is_zero() {
            self.unshelve(&name.into());
        } else {
            self.notify_action(OperatorAction::Shelve(name, duration));
            let until = self.now + duration;
            self.alarms
                .shelve(&name.into(), self.time(until), self.time(self.now));
            self.next_due = self.next_due.min(until);
        }
        Ok(())
    }

    /// Resets the extremes, the mean, the integrals and the automatic range of `channel`, or of all
    /// channels.
    pub fn reset_peaks(&mut self, channel: Option<&str>, now: Moment) -> Result<(), ActionError> {
        self.advance_to_action(now);
        let ids = match channel {
            Some(name) => vec![self.find(name)?],
            None => self.table.ids(),
        };
        self.notify_action(OperatorAction::ResetPeaks(channel));
        self.zero_integrals(&ids);
        for id in ids {
            self.table[id].reset_extremes(self.now);
        }
        Ok(())
    }

    /// Zeroes a channel by subtracting its mean over the last second. Returns the total offset.
    pub fn tare(&mut self, name: &str, now: Moment) -> Result<f64, ActionError> {
        self.advance(now);
        let channel = &self.table[self.find(name)?];
        let mean = channel
            .statistics
            .last_second_mean(self.now)
            .or(channel.needle.value);
        let offset = mean.map(|mean| mean + channel.tare.unwrap_or(0.0));
        let offset = offset
            .filter(|offset| offset.is_finite() && channel.quality(self.now) == Quality::Good);
        let offset = offset.ok_or_else(|| ActionError::NoValue(name.to_owned()))?;
        self.tare_by(name, Some(offset), now)?;
        Ok(offset)
    }

    /// Sets a channel's tare offset. `None` removes it.
    pub fn tare_by(
        &mut self,
        name: &str,
        offset: Option<f64>,
        now: Moment,
    ) -> Result<(), ActionError> {
        self.advance_to_action(now);
        let id = self.find(name)?;
        if self.table[id].settings.tare != Some(true) {
            return Err(ActionError::NoTare(name.to_owned()));
        }
        self.notify_action(OperatorAction::Tare(name, offset));
        self.set_tare(id, offset);
        self.revise();
        for id in self.computed_from(vec![name.to_owned()]) {
            self.table[id].reset_extremes(self.now);
        }
        Ok(())
    }

    pub(super) fn set_tare(&mut self, id: ChannelId, offset: Option<f64>) {
        let channel = &mut self.table[id];
        channel.tare = offset;
        channel.refresh_value();
        channel.reset_extremes(self.now);
        self.tares.set(&channel.name, offset);
        self.notify_value_info(id, Rescale::Unchanged, self.now);
    }

    /// Returns every channel that is computed from one of `inputs`, directly or indirectly.
    pub(super) fn computed_from(&self, mut inputs: Vec<String>) -> Vec<ChannelId> {
        let mut found = Vec::new();
        for (target, expr) in self.config().computed() {
            if inputs.iter().any(|input| expr.reads(input))
                && let Some(id) = self.table.find(&target)
            {
                found.push(id);
                inputs.push(target);
            }
        }
        found
    }

    /// Advances to the moment of an operator action, and returns it. While recording, that is later
    /// than the last sample, so that a replay applies the two in the same order.
    pub(crate) fn advance_to_action(&mut self, now: Moment) -> Moment {
        let last_sample = self
            .counters
            .last_sample
            .filter(|_| self.observers.need_distinct_times);
        let now = now.max(self.now);
        self.advance(last_sample.map_or(now, |last| now.max(Moment(last.0 + 1))));
        self.now
    }

    pub(super) fn find(&self, name: &str) -> Result<ChannelId, ActionError> {
        self.table
            .find(name)
            .ok_or_else(|| ActionError::NoSuchChannel(name.to_owned()))
    }
}
