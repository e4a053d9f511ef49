//! The stretches in which one channel was wrong. All are counted, and the first and the worst are kept.

use std::time::Duration;

use crate::base::clock::Moment;
use crate::model::bench::{Cause, Level, Violation};

/// Of each level and cause.
const MAX_LISTED: usize = 20;
const FIRST_LISTED: usize = 5;

/// A stretch beyond one limit, or without a required value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Episode {
    /// With the furthest value of the whole stretch.
    pub wrong: Violation,
    pub from: Moment,
    pub to: Moment,
    /// Whether it was the end of the run that ended it.
    pub is_open: bool,
}

impl Episode {
    pub fn length(&self) -> Duration {
        self.to - self.from
    }

    /// The limit that it broke, with its key.
    pub fn limit(&self) -> Option<(&'static str, f64)> {
        let key = match (self.wrong.level, self.wrong.cause) {
            (Level::Alarm, Cause::Low) => "alarm_low",
            (Level::Warning, Cause::Low) => "warn_low",
            (Level::Warning, _) => "warn_high",
            (Level::Alarm, _) => "alarm_high",
        };
        Some((key, self.wrong.limit?))
    }

    /// Orders those of one cause: by how far they went, or without a value by how long they lasted.
    pub fn severity(&self) -> f64 {
        let limit = self.wrong.limit.unwrap_or_default();
        match self.wrong.extreme {
            Some(extreme) if self.wrong.cause == Cause::Low => limit - extreme,
            Some(extreme) => extreme - limit,
            None => self.length().as_secs_f64(),
        }
    }

    fn extend(&mut self, wrong: Violation) {
        let further = match wrong.cause {
            Cause::Low => f64::min,
            _ => f64::max,
        };
        let extremes = [self.wrong.extreme, wrong.extreme];
        self.wrong.extreme = extremes.into_iter().flatten().reduce(further);
    }
}

#[derive(Default)]
pub(crate) struct Violations {
    /// Once closed, in the order of their beginnings.
    pub listed: Vec<Episode>,
    pub warnings: u64,
    pub alarms: u64,
    /// It goes on through the alarms on its side.
    warning: Option<Episode>,
    pub(super) alarm: Option<Episode>,
    /// When the channel went wrong in the way that it is now.
    since: Moment,
}

impl Violations {
    /// How many are counted and not listed.
    pub fn unlisted(&self) -> u64 {
        self.warnings + self.alarms - self.listed.len() as u64
    }

    /// Takes what is wrong now.
    pub(super) fn find(&mut self, now: Moment, wrong: Option<Violation>) {
        let kind = |wrong: Violation| (wrong.cause, wrong.set);
        if self.warning.or(self.alarm).map(|open| kind(open.wrong)) != wrong.map(kind) {
            self.end_both(now, false);
            self.since = now;
        }
        let Some(wrong) = wrong else {
            return;
        };
        let begun = |from| Episode {
            wrong,
            from,
            to: now,
            is_open: true,
        };
        if wrong.level == Level::Alarm {
            self.alarm.get_or_insert(begun(now));
        } else {
            self.warning.get_or_insert(begun(self.since));
            let alarm = self.alarm.take();
            self.end(alarm, now, false);
        }
        for open in self.warning.iter_mut().chain(&mut self.alarm) {
            open.extend(wrong);
        }
    }

    /// Ends what still stands at the end of the run.
    pub(super) fn close(&mut self, end: Moment) {
        self.end_both(end, true);
        self.listed
            .sort_by_key(|violation| (violation.from, violation.wrong.level));
    }

    fn end_both(&mut self, to: Moment, is_open: bool) {
        for violation in [self.warning.take(), self.alarm.take()] {
            self.end(violation, to, is_open);
        }
    }

    fn end(&mut self, violation: Option<Episode>, to: Moment, is_open: bool) {
        let Some(violation) = violation else {
            return;
        };
        let Violation { level, cause, .. } = violation.wrong;
        match level {
            Level::Warning => self.warnings += 1,
            Level::Alarm => self.alarms += 1,
        }
        self.listed.push(Episode {
            to,
            is_open,
            ..violation
        });
        let listed = self.listed.iter().enumerate();
        let alike = listed.filter(|(_, it)| (it.wrong.level, it.wrong.cause) == (level, cause));
        if alike.clone().count() <= MAX_LISTED {
            return;
        }
        let longest = alike.clone().rev().max_by_key(|(_, it)| it.length());
        let spare = alike.skip(FIRST_LISTED).filter(|&it| Some(it) != longest);
        // Of equals the latest goes.
        let mildest = spare.max_by(|(_, a), (_, b)| b.severity().total_cmp(&a.severity()));
        if let Some((index, _)) = mildest {
            self.listed.remove(index);
        }
    }
}
