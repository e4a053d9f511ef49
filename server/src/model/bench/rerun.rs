//! Operations that only a replay needs: seeking, and restoring the state that a recording began
//! with.

use blockgauge_gauges::measure::Needle;

use super::times::NEVER;
use super::{Alarms, Bench};
use crate::base::clock::Moment;
use crate::model::config::Rescale;

impl Bench {
    /// Takes the state of `other`. The revision counters keep growing, so that caches notice the change.
    pub(crate) fn replace_with(&mut self, other: Self) {
        let before = std::mem::replace(self, other);
        self.table.revision += before.table.revision;
        self.own_revision += before.memory_revision() + 1;
    }

    /// Makes every bar and readout show its channel's last sample. They lag behind it, and cannot
    /// catch up while a replay is paused.
    pub(crate) fn settle_readouts(&mut self) {
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            if let Some((value, times)) = channel.needle.value.zip(channel.pace.times) {
                channel.needle = Needle::default();
                channel
                    .needle
                    .set(value, channel.settings.smooth, times.measured);
            }
        }
    }

    /// Restores a recorded tare, even if its channel does not exist yet.
    pub(crate) fn restore_tare(&mut self, name: &str, offset: Option<f64>, now: Moment) {
        if self.tare_by(name, offset, now).is_err() {
            self.tares.set(name, offset);
        }
    }

    /// Restores a recorded shelf, even if its channel does not exist yet.
    pub(crate) fn restore_shelf(&mut self, name: &str, until: Moment, now: Moment) {
        self.advance(now);
        self.alarms
            .shelve(&name.into(), self.time(until), self.time(self.now));
        self.next_due = self.next_due.min(until);
    }

    /// Restores the alarm list that a recording began with. As after a restart, each channel's next
    /// sample decides whether its alarm stays active.
    pub(crate) fn restore_alarms(&mut self, alarms: Alarms, now: Moment) {
        self.advance(now);
        self.alarms.stand_as(alarms);
        // Makes the timers be recomputed, to include the restored shelves.
        self.next_due = self.now;
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            let was_in_violation = channel.finding().condition.is_some();
            let standing = self.alarms.standing(&channel.name);
            channel.resume(standing);
            if was_in_violation || channel.finding().condition != standing {
                self.report(id);
            }
            self.notify_value_info(id, Rescale::Unchanged, self.now);
        }
    }

    /// Starts or ends a period that was not recorded. Silence during it raises no alarm.
    pub(crate) fn set_unwatched(&mut self, unwatched: bool, now: Moment) {
        self.advance(now);
        self.observers
            .notify(|it| it.unwatched(self.now, unwatched));
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            channel.judge.cancel_pending();
            channel.start_grace(if unwatched { NEVER } else { self.now });
            self.watch(id);
        }
    }
}
