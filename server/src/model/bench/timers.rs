//! The bench's timers (the end of an `on_delay`, a required channel's silence, the end of a shelf),
//! and the reporting of a channel's condition to the observers and the alarm list.

use std::sync::Arc;

use super::channel::ChannelId;
use super::times::NEVER;
use super::{Bench, Quality, Times, Violation};
use crate::base::clock::Moment;
use crate::model::config::Rescale;

enum Timer {
    Channel(ChannelId),
    Shelf(Arc<str>),
}

impl Bench {
    /// Advances the time to `now`. Each timer takes effect at its own moment, however late this is
    /// called, so a replay agrees with the live run.
    #[inline]
    pub fn advance(&mut self, now: Moment) {
        while self.next_due <= now {
            self.run_timers(now);
        }
        self.now = self.now.max(now);
    }

    fn run_timers(&mut self, now: Moment) {
        let channels = self
            .table
            .iter()
            .filter_map(|(id, channel)| Some((channel.due()?, Timer::Channel(id))));
        let shelves = self
            .alarms
            .shelves()
            .map(|shelf| (self.moment(shelf.until), Timer::Shelf(shelf.channel)));
        let (mut due, later): (Vec<_>, Vec<_>) =
            channels.chain(shelves).partition(|(at, _)| *at <= now);
        self.next_due = later.iter().map(|(at, _)| *at).min().unwrap_or(NEVER);
        due.sort_by_key(|(at, _)| *at);
        for (at, timer) in due {
            if at >= self.next_due {
                // A timer that just ran has set an earlier one. `advance` calls again, to keep the
                // order.
                return;
            }
            self.now = self.now.max(at);
            match timer {
                Timer::Channel(id) => self.run_timers_of(id),
                Timer::Shelf(channel) => self.unshelve(&channel),
            }
        }
    }

    /// Runs all of a channel's expired timers together, so that the order of events does not depend
    /// on when `advance` was called.
    fn run_timers_of(&mut self, id: ChannelId) {
        while let Some(end) = self.table[id].delay_over(self.now) {
            self.end_delay(id, end, self.now);
        }
        self.table[id].fall_silent(self.now);
        self.report(id);
    }

    /// Ends an `on_delay` at `end`. `now` is when it became certain that no sample cancels it.
    pub(super) fn end_delay(&mut self, id: ChannelId, end: Moment, now: Moment) {
        if self
            .formulas
            .disarms(id, &self.table, now, &mut self.operands)
        {
            self.table[id].judge.cancel_pending();
        }
        self.table[id].end_delay(end);
        self.report_at(id, end);
    }

    pub(super) fn unshelve(&mut self, channel: &Arc<str>) {
        // Without a shelf there is no event to record, so nothing may change, or a replay would
        // differ.
        if self.alarms.shelved_until(channel).is_none() {
            return;
        }
        self.alarms.unshelve(channel, self.time(self.now));
        if let Some(id) = self.table.find(channel) {
            self.report(id);
        }
    }

    /// Judges the present value after its limits, or the value itself, changed without a sample.
    pub(super) fn judge_again(&mut self, id: ChannelId) {
        self.record.times = Times::all(self.now);
        let channel = &self.table[id];
        match channel.quality(self.now) {
            Quality::Stale => self.report(id),
            _ => self.judge(id, channel.needle.value.or(channel.overload)),
        }
    }

    /// Switches a channel to the limit set whose condition holds for a sample with `times`.
    pub(super) fn choose_limits(&mut self, id: ChannelId, times: Times) {
        if self.table[id].has_sets {
            let held = self
                .measurer
                .as_ref()
                .and_then(|it| it.step_held_at(times.measured));
            let choice =
                self.formulas
                    .choose(id, &self.table, times.arrived, held, &mut self.operands);
            let is_new = choice.set != self.table[id].choice.set;
            self.table[id].choose_limits(choice);
            if is_new {
                self.notify_value_info(id, Rescale::Unchanged, times.measured);
            }
        }
    }

    /// Reports every present violation again, for an observer that has just been added.
    pub(crate) fn report_standing(&mut self) {
        for id in self.table.ids() {
            if self.table[id].finding().condition.is_some() {
                self.report(id);
            }
        }
    }

    /// Reports a channel's present condition to the observers and the alarm list.
    pub(super) fn report(&mut self, id: ChannelId) {
        self.report_at(id, self.now);
    }

    /// Like [`Self::report`], for a condition that has held since `at`.
    pub(super) fn report_at(&mut self, id: ChannelId, at: Moment) {
        let channel = &mut self.table[id];
        let at = at.max(channel.last_violation);
        if channel.finding().condition.is_some() {
            channel.last_violation = at;
        }
        let channel = &self.table[id];
        let finding = channel.finding();
        let limit = channel.judge.broken().filter(|_| channel.missing.is_none());
        let violation = finding.condition.map(|condition| Violation {
            level: condition.level,
            cause: condition.cause,
            extreme: limit.and(channel.judge.extreme()).map(|(value, _)| value),
            limit,
            set: limit.and(channel.choice.set),
        });
        self.observers
            .notify(|it| it.finding(at, &channel.name, violation));
        self.alarms.report(&channel.name, finding, self.start, at);
        self.watch(id);
    }

    /// Schedules a channel's next timer.
    pub(super) fn watch(&mut self, id: ChannelId) {
        self.next_due = self.next_due.min(self.table[id].due().unwrap_or(NEVER));
    }
}
