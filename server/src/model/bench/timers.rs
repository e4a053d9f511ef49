//! What time alone changes: delays run out, required channels fall silent, and shelves end.

use std::sync::Arc;

use super::channel::Id;
use super::times::NEVER;
use super::{Bench, Quality, Times, Violation};
use crate::base::clock::Moment;

enum Timer {
    Channel(Id),
    Shelf(Arc<str>),
}

impl Bench {
    /// Lets time pass. Each thing happens at its own moment, however late this is called,
    /// so a replay agrees with the live run.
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
                // One that has just run set a timer that is no later, which must get its place in the order.
                return;
            }
            self.now = self.now.max(at);
            match timer {
                Timer::Channel(id) => self.run_timers_of(id),
                Timer::Shelf(channel) => self.unshelve(&channel),
            }
        }
    }

    /// One channel's timers of one moment stay together, so that no order depends on who looked when.
    fn run_timers_of(&mut self, id: Id) {
        while let Some(end) = self.table[id].delay_over(self.now) {
            self.end_delay(id, end, self.now);
        }
        self.table[id].fall_silent(self.now);
        self.report(id);
    }

    /// Lets a delay run out at `end`, which is known by `now`.
    pub(super) fn end_delay(&mut self, id: Id, end: Moment, now: Moment) {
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
        // What makes no event is not recorded, so it must change nothing.
        if self.alarms.shelved_until(channel).is_none() {
            return;
        }
        self.alarms.unshelve(channel, self.time(self.now));
        if let Some(id) = self.table.find(channel) {
            self.report(id);
        }
    }

    /// Judges the present value after its limits, or the value itself, changed without a sample.
    pub(super) fn judge_again(&mut self, id: Id) {
        self.record.times = Times::all(self.now);
        let channel = &self.table[id];
        match channel.quality(self.now) {
            Quality::Stale => self.report(id),
            _ => self.judge(id, channel.needle.value),
        }
    }

    /// Switches a channel to the limit set whose condition holds at `now`.
    pub(super) fn choose_limits(&mut self, id: Id, now: Moment) {
        if self.table[id].has_sets {
            let choice = self
                .formulas
                .choose(id, &self.table, now, &mut self.operands);
            self.table[id].choose_limits(choice);
        }
    }

    /// Tells a tap that has just been added what is wrong already.
    pub(crate) fn report_standing(&mut self) {
        for id in self.table.ids() {
            if self.table[id].finding().condition.is_some() {
                self.report(id);
            }
        }
    }

    /// Tells the alarm list what is wrong with a channel.
    pub(super) fn report(&mut self, id: Id) {
        self.report_at(id, self.now);
    }

    /// The same, for what has been so since `at`.
    pub(super) fn report_at(&mut self, id: Id, at: Moment) {
        let channel = &mut self.table[id];
        let at = at.max(channel.last_wrong);
        if channel.finding().condition.is_some() {
            channel.last_wrong = at;
        }
        let channel = &self.table[id];
        let finding = channel.finding();
        let limit = channel.judge.broken().filter(|_| channel.missing.is_none());
        let violation = finding.condition.map(|condition| Violation {
            level: condition.level,
            cause: condition.cause,
            extreme: finding.extreme.map(|(value, _)| value),
            limit,
            set: limit.and(channel.choice.set),
        });
        self.observers
            .notify(|it| it.finding(at, &channel.name, violation));
        self.alarms.report(&channel.name, finding, self.start, at);
        self.watch(id);
    }

    /// Makes sure that a channel's next timer is not missed.
    pub(super) fn watch(&mut self, id: Id) {
        self.next_due = self.next_due.min(self.table[id].due().unwrap_or(NEVER));
    }
}
