//! Groups one channel's violations into episodes.
//!
//! Every episode is counted. To bound memory, only the first few, the longest and the most severe are kept.

use std::time::Duration;

use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::bench::{Cause, Level, Violation};

/// The most episodes that are kept for each level and cause.
const MAX_LISTED: usize = 20;
/// How many of the earliest episodes are always kept.
const FIRST_LISTED: usize = 5;

/// A continuous period beyond one limit, or without a required value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Episode {
    /// The violation, with the most extreme value of the whole episode.
    pub violation: Violation,
    pub from: Moment,
    pub to: Moment,
    /// Whether the episode was still going on when the run ended.
    pub is_open: bool,
    /// The number of the channel's stretch that it is in, which gives its unit.
    pub stretch: usize,
}

impl Episode {
    pub fn length(&self) -> Duration {
        self.to - self.from
    }

    /// Returns the key and the value of the limit that was broken.
    pub fn limit(&self) -> Option<(&'static str, f64)> {
        let key = match (self.violation.level, self.violation.cause) {
            (Level::Alarm, Cause::Low) => "alarm_low",
            (Level::Warning, Cause::Low) => "warn_low",
            (Level::Warning, _) => "warn_high",
            (Level::Alarm, _) => "alarm_high",
        };
        Some((key, self.violation.limit?))
    }

    /// Ranks episodes of the same cause: by the distance beyond the limit, or by duration if there is no
    /// value.
    pub fn severity(&self) -> f64 {
        let limit = self.violation.limit.unwrap_or_default();
        match self.violation.extreme {
            Some(extreme) if self.violation.cause == Cause::Low => limit - extreme,
            Some(extreme) => extreme - limit,
            None => self.length().as_secs_f64(),
        }
    }

    pub(super) fn convert(&mut self, conversion: Conversion) {
        let Violation { extreme, limit, .. } = &mut self.violation;
        for value in extreme.iter_mut().chain(limit) {
            *value = conversion.apply(*value);
        }
    }

    fn extend(&mut self, violation: Violation) {
        let further = match violation.cause {
            Cause::Low => f64::min,
            _ => f64::max,
        };
        let extremes = [self.violation.extreme, violation.extreme];
        self.violation.extreme = extremes.into_iter().flatten().reduce(further);
    }
}

#[derive(Default)]
pub(crate) struct Violations {
    /// The episodes that are kept. [`Self::close`] sorts them by start time.
    pub listed: Vec<Episode>,
    pub warnings: u64,
    pub alarms: u64,
    /// The current warning episode. It continues through any alarms on the same side.
    warning: Option<Episode>,
    pub(super) alarm: Option<Episode>,
    /// When the current cause and limit set began to be violated.
    since: Moment,
    /// Counts the changes of unit or calibration that could not be converted.
    pub(super) stretch: usize,
}

impl Violations {
    /// Returns the number of episodes that were counted but not kept.
    pub fn unlisted(&self) -> u64 {
        self.warnings + self.alarms - self.listed.len() as u64
    }

    /// Starts, extends or ends episodes according to the channel's current violation.
    pub(super) fn update(&mut self, now: Moment, violation: Option<Violation>) {
        let kind = |violation: Violation| (violation.cause, violation.set);
        if self.warning.or(self.alarm).map(|open| kind(open.violation)) != violation.map(kind) {
            self.end_both(now, false);
            self.since = now;
        }
        let Some(violation) = violation else {
            return;
        };
        let stretch = self.stretch;
        let begun = |from| Episode {
            violation,
            from,
            to: now,
            is_open: true,
            stretch,
        };
        if violation.level == Level::Alarm {
            self.alarm.get_or_insert(begun(now));
        } else {
            self.warning.get_or_insert(begun(self.since));
            let alarm = self.alarm.take();
            self.end(alarm, now, false);
        }
        for open in self.warning.iter_mut().chain(&mut self.alarm) {
            open.extend(violation);
        }
    }

    /// Converts the episodes of the present stretch to another unit.
    pub(super) fn convert(&mut self, conversion: Conversion) {
        let all = self
            .listed
            .iter_mut()
            .chain(&mut self.warning)
            .chain(&mut self.alarm);
        for episode in all.filter(|it| it.stretch == self.stretch) {
            episode.convert(conversion);
        }
    }

    /// Ends the active episodes, whose values cannot be compared with those that follow.
    pub(super) fn end_stretch(&mut self, now: Moment) {
        self.end_both(now, false);
        self.stretch += 1;
    }

    /// Ends the episodes that are still active at the end of the run.
    pub(super) fn close(&mut self, end: Moment) {
        self.end_both(end, true);
        self.listed
            .sort_by_key(|episode| (episode.from, episode.violation.level));
    }

    /// Withdraws the alarm for the silence that began at `from`, if it ended within `allowed`.
    pub(super) fn excuse_silence(&mut self, from: Moment, allowed: Duration) {
        let is_excused = |it: &mut Episode| {
            (it.violation.cause, it.from) == (Cause::Silent, from)
                && !it.is_open
                && it.length() <= allowed
        };
        self.alarms -= self.listed.extract_if(.., is_excused).count() as u64;
    }

    fn end_both(&mut self, to: Moment, is_open: bool) {
        for episode in [self.warning.take(), self.alarm.take()] {
            self.end(episode, to, is_open);
        }
    }

    fn end(&mut self, episode: Option<Episode>, to: Moment, is_open: bool) {
        let Some(episode) = episode else {
            return;
        };
        let Violation { level, cause, .. } = episode.violation;
        match level {
            Level::Warning => self.warnings += 1,
            Level::Alarm => self.alarms += 1,
        }
        self.listed.push(Episode {
            to,
            is_open,
            ..episode
        });
        let listed = self.listed.iter().enumerate();
        let alike =
            listed.filter(|(_, it)| (it.violation.level, it.violation.cause) == (level, cause));
        if alike.clone().count() <= MAX_LISTED {
            return;
        }
        let longest = alike.clone().rev().max_by_key(|(_, it)| it.length());
        let spare = alike.skip(FIRST_LISTED).filter(|&it| Some(it) != longest);
        // Of equally mild episodes, the latest is dropped.
        let mildest = spare.max_by(|(_, a), (_, b)| b.severity().total_cmp(&a.severity()));
        if let Some((index, _)) = mildest {
            self.listed.remove(index);
        }
    }
}
