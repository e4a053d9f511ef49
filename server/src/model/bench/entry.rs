//! One channel's entry in the alarm list: the worst that it came to, on each side, and when.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::judge::Condition;
use super::{Alarm, AlarmEvent, Cause, Level};

/// How far a channel went in one way.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Side {
    pub cause: Cause,
    pub level: Level,
    pub extreme: Option<f64>,
    pub extreme_at: Option<Timestamp>,
}

impl Side {
    pub(super) fn condition(self) -> Condition {
        Condition {
            level: self.level,
            cause: self.cause,
        }
    }

    /// The worst of this and what came `later`.
    fn or_worse(self, later: Self) -> Self {
        let (worst, takes_extreme) = if later.cause == self.cause {
            let is_further = match (self.extreme, later.extreme) {
                (Some(own), Some(later)) if self.cause == Cause::Low => later < own,
                (Some(own), Some(later)) => later > own,
                (own, _) => own.is_none(),
            };
            let level = self.level.max(later.level);
            (Self { level, ..self }, is_further)
        } else {
            // At one level the first cause stays, since a spike matters more than the silence after it.
            let gives_way = self.extreme.is_none() || !self.cause.is_limit();
            if (later.level, gives_way) <= (self.level, false) {
                return self;
            }
            (later, later.extreme.is_some())
        };
        let furthest = if takes_extreme { later } else { self };
        Self {
            extreme: furthest.extreme,
            extreme_at: furthest.extreme_at,
            ..worst
        }
    }
}

/// A side, and the number of the trip that took it furthest.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
struct Reached {
    #[serde(flatten)]
    side: Side,
    trip: u64,
}

/// What an entry knows of its past. A state file may lack any of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
struct Course {
    first_trip: u64,
    /// The trip that raised its level and cause.
    level_trip: u64,
    level_since: Option<Timestamp>,
    extreme_at: Option<Timestamp>,
    high: Option<Reached>,
    low: Option<Reached>,
    /// The worst since it last became active.
    stretch: Option<Side>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Entry {
    #[serde(flatten)]
    pub alarm: Alarm,
    /// What is wrong now, which may be less than the worst that was reached.
    pub standing: Option<Condition>,
    pub last_trip: Timestamp,
    #[serde(default)]
    course: Course,
    /// What its extreme is in.
    pub unit: Option<Arc<str>>,
    /// What has failed, in words.
    pub detail: Option<String>,
}

impl Entry {
    /// The entry that `trip` opens. It has yet to [`Self::reach`] anything.
    pub fn new(trip: &AlarmEvent, condition: Condition, first_out: bool) -> Self {
        Self {
            alarm: Alarm {
                channel: trip.channel.clone(),
                level: condition.level,
                cause: condition.cause,
                active: true,
                acknowledged: false,
                latched: false,
                first_out,
                since: trip.time,
                extreme: None,
                event: trip.number,
            },
            standing: None,
            last_trip: trip.time,
            course: Course {
                first_trip: trip.number,
                ..Course::default()
            },
            unit: None,
            detail: None,
        }
    }

    /// Makes it active, and in need of an acknowledgement.
    pub fn trip(&mut self, trip: &AlarmEvent) {
        let alarm = &mut self.alarm;
        self.course.stretch = self.course.stretch.filter(|_| alarm.active);
        (alarm.active, alarm.acknowledged, alarm.latched) = (true, false, false);
        (alarm.event, self.last_trip) = (trip.number, trip.time);
    }

    /// Takes what is wrong now, in `unit`, and tells whether that changed anything.
    pub fn reach(&mut self, now: Side, unit: Option<&str>) -> bool {
        let (before, trip) = ((self.worst(), self.course, self.standing), self.alarm.event);
        self.keep(before.0, self.course.level_trip);
        let side = self.keep(now, trip);
        let worst = before.0.or_worse(side);
        let course = &mut self.course;
        course.stretch = Some(course.stretch.map_or(now, |stretch| stretch.or_worse(now)));
        if worst.condition() != before.0.condition() {
            (course.level_trip, course.level_since) = (trip, Some(self.last_trip));
        }
        (self.alarm.level, self.alarm.cause) = (worst.level, worst.cause);
        (self.alarm.extreme, course.extreme_at) = (worst.extreme, worst.extreme_at);
        self.standing = Some(now.condition());
        if worst.extreme != before.0.extreme && self.unit.as_deref() != unit {
            self.unit = unit.map(Arc::from);
        }
        (worst, self.course, self.standing) != before
    }

    /// Adds `side` to what is known of its side, and gives all of that.
    fn keep(&mut self, side: Side, trip: u64) -> Side {
        let kept = match side.cause {
            Cause::High => &mut self.course.high,
            Cause::Low => &mut self.course.low,
            Cause::Silent | Cause::Fault => return side,
        };
        let side = kept.map_or(side, |kept| kept.side.or_worse(side));
        if kept.is_none_or(|kept| kept.side != side) {
            *kept = Some(Reached { side, trip });
        }
        side
    }

    pub fn worst(&self) -> Side {
        Side {
            cause: self.alarm.cause,
            level: self.alarm.level,
            extreme: self.alarm.extreme,
            extreme_at: self.course.extreme_at,
        }
    }

    /// The worst since it last became active.
    pub fn stretch(&self) -> Side {
        self.course.stretch.unwrap_or_else(|| self.worst())
    }

    /// When its worst level tripped.
    pub fn level_since(&self) -> Timestamp {
        self.course.level_since.unwrap_or(self.alarm.since)
    }

    /// The limit that it broke beside its cause. Of two, the one that its own extreme does not tell.
    pub fn other_side(&self) -> Option<Side> {
        let sides = self.sides().map(|reached| reached.side);
        sides
            .filter(|side| side.cause != self.alarm.cause)
            .max_by_key(|side| side.extreme != self.alarm.extreme)
    }

    /// Whether event `number` is one of the trips that it tells of.
    pub fn tells_of(&self, number: u64) -> bool {
        [self.course.first_trip, self.course.level_trip].contains(&number)
            || self.sides().any(|reached| reached.trip == number)
    }

    fn sides(&self) -> impl Iterator<Item = Reached> {
        self.course.high.into_iter().chain(self.course.low)
    }
}
