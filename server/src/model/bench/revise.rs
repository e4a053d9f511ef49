//! What follows when values or limits change without a sample: a reload, a restart, a tare, a forgotten channel.

use super::limit_sets::first_judge;
use super::{Bench, Cause};

impl Bench {
    /// Brings computed values up to date, and then judges every present value.
    pub(super) fn revise(&mut self) {
        self.recompute();
        for id in self.table.ids() {
            self.judge_again(id);
        }
    }

    /// After a restart an alarm can be without its channel. If its limit has gone too, nothing else would end it.
    pub(super) fn end_orphaned_alarms(&mut self, may_end: impl Fn(Cause) -> bool) {
        for alarm in self.alarm_list() {
            let name = &*alarm.channel;
            let standing = self.alarms.standing(name);
            let has_lost_its_limit = || {
                let settings = self.rules.settings_for(name);
                first_judge(&settings, standing).0.tripped().is_none()
            };
            if self.table.find(name).is_none()
                && standing.is_some_and(|standing| may_end(standing.cause))
                && has_lost_its_limit()
            {
                self.report_fault(name, false, self.now);
            }
        }
    }
}
