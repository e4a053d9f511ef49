//! What only a bench that is fed from a file needs.

use std::sync::Arc;

use super::times::NEVER;
use super::{Alarms, Bench, Memory};
use crate::base::clock::Moment;
use crate::model::config::Config;

impl Bench {
    /// Forgets everything. Its revisions go on growing, so that those who follow them look again.
    pub(crate) fn start_over(&mut self, config: Arc<Config>) {
        let before = std::mem::replace(self, Self::new(config, self.start, Memory::default()));
        self.table.revision += before.table.revision;
        self.own_revision += before.memory_revision() + 1;
    }

    /// Sets a recorded tare, also of a channel that has yet to come.
    pub(crate) fn restore_tare(&mut self, name: &str, offset: Option<f64>, now: Moment) {
        if self.tare_by(name, offset, now).is_err() {
            self.tares.set(name, offset);
        }
    }

    /// Sets a recorded shelf, likewise.
    pub(crate) fn restore_shelf(&mut self, name: &str, until: Moment, now: Moment) {
        self.advance(now);
        self.alarms
            .shelve(&name.into(), self.time(until), self.time(self.now));
        self.next_due = self.next_due.min(until);
    }

    /// Sets the alarm list that a take began with. As after a restart, the next sample of each
    /// channel decides whether its alarm still stands.
    pub(crate) fn restore_alarms(&mut self, alarms: Alarms, now: Moment) {
        self.advance(now);
        self.alarms.stand_as(alarms);
        // The shelves are timers.
        self.next_due = self.now;
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            let was_in_violation = channel.finding().condition.is_some();
            let standing = self.alarms.standing(&channel.name);
            channel.resume(standing);
            if was_in_violation || channel.finding().condition != standing {
                self.report(id);
            }
        }
    }

    /// Begins or ends a stretch that was not recorded. Its silence is no channel's fault.
    pub(crate) fn set_unwatched(&mut self, unwatched: bool, now: Moment) {
        self.advance(now);
        self.observers
            .notify(|it| it.unwatched(self.now, unwatched));
        for id in self.table.ids() {
            let channel = &mut self.table[id];
            channel.judge.cancel_pending();
            channel.excuse_from(if unwatched { NEVER } else { self.now });
            self.watch(id);
        }
    }
}
