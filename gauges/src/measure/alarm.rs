//! The state machine of one channel's alarm, from its first trip until it has both cleared and
//! been acknowledged.
//!
//! The daemon and a [`Dashboard`](crate::Dashboard) both use it, so they agree on every alarm. It is
//! generic over the time `T`, because the daemon knows the date and a board does not. The daemon
//! stores it in its state file and its recordings, so the serialized field names must not change.

use core::cmp::Reverse;

use super::{Cause, Condition, Level};

/// How far a channel went wrong for one cause.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub struct Excursion<T> {
    /// Which limit was broken, or why there was no value.
    pub cause: Cause,
    /// The worst level reached.
    pub level: Level,
    /// The value furthest beyond the limit.
    pub extreme: Option<f64>,
    /// When that value was measured.
    pub extreme_at: Option<T>,
}

impl<T: Copy> Excursion<T> {
    /// Creates an excursion from a condition and its extreme value with that value's time.
    pub fn new(condition: Condition, extreme: Option<(f64, T)>) -> Self {
        Self {
            cause: condition.cause,
            level: condition.level,
            extreme: extreme.map(|(value, _)| value),
            extreme_at: extreme.map(|(_, time)| time),
        }
    }

    /// Returns its level and cause.
    pub fn condition(self) -> Condition {
        Condition {
            level: self.level,
            cause: self.cause,
        }
    }

    /// Combines this excursion with a `later` one. Silence or a fault has no extreme of its own,
    /// so it keeps the earlier one.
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
            // At equal levels the first cause stays: a spike matters more than the silence after it.
            let is_replaceable = self.extreme.is_none() || !self.cause.is_limit();
            if (later.level, is_replaceable) <= (self.level, false) {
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

/// The worst excursion past the high or the low limits, with the number of the trip that caused it.
/// The fields of [`Excursion`] are repeated because `serde(flatten)` needs an allocator.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
struct SidePeak<T> {
    cause: Cause,
    level: Level,
    extreme: Option<f64>,
    extreme_at: Option<T>,
    trip: u64,
}

impl<T> SidePeak<T> {
    fn new(excursion: Excursion<T>, trip: u64) -> Self {
        let Excursion {
            cause,
            level,
            extreme,
            extreme_at,
        } = excursion;
        Self {
            cause,
            level,
            extreme,
            extreme_at,
            trip,
        }
    }

    fn excursion(self) -> Excursion<T> {
        Excursion {
            cause: self.cause,
            level: self.level,
            extreme: self.extreme,
            extreme_at: self.extreme_at,
        }
    }
}

/// How an alarm developed. An older state file may lack any of these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default)
)]
struct Course<T> {
    first_trip: u64,
    /// The trip that set the worst level and cause, and its time.
    level_trip: u64,
    level_since: Option<T>,
    extreme_at: Option<T>,
    high: Option<SidePeak<T>>,
    low: Option<SidePeak<T>>,
    /// The worst excursion since the alarm last became active.
    stretch: Option<Excursion<T>>,
}

/// One channel's alarm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
pub struct AlarmState<T> {
    /// The worst level reached.
    pub level: Level,
    /// What raised that level.
    pub cause: Cause,
    /// Whether the channel is still in violation, or the alarm is latched.
    pub active: bool,
    /// Whether an operator has acknowledged the last trip.
    pub acknowledged: bool,
    /// Whether the value is back in limits, and only the latch keeps the alarm active.
    pub latched: bool,
    /// When it first tripped.
    pub since: T,
    /// The value furthest beyond the limit.
    pub extreme: Option<f64>,
    /// The number of the last trip.
    pub event: u64,
    /// What is wrong at present, which may be less than the worst that was reached.
    pub standing: Option<Condition>,
    /// When it last tripped.
    pub last_trip: T,
    #[cfg_attr(feature = "serde", serde(default))]
    course: Course<T>,
}

impl<T: Copy + Default + Ord> AlarmState<T> {
    /// Creates the alarm that trip `number` raises at `time`. Follow it with [`Self::update`].
    pub fn new(condition: Condition, number: u64, time: T) -> Self {
        Self {
            level: condition.level,
            cause: condition.cause,
            active: true,
            acknowledged: false,
            latched: false,
            since: time,
            extreme: None,
            event: number,
            standing: None,
            last_trip: time,
            course: Course {
                first_trip: number,
                ..Course::default()
            },
        }
    }

    /// Records a further trip, which makes the alarm active and unacknowledged. Call it when
    /// [`Condition::trips_after`] says so, before [`Self::update`].
    pub fn trip(&mut self, number: u64, time: T) {
        self.course.stretch = self.course.stretch.filter(|_| self.active);
        (self.active, self.acknowledged, self.latched) = (true, false, false);
        (self.event, self.last_trip) = (number, time);
    }

    /// Records the channel's present violation.
    pub fn update(&mut self, present: Excursion<T>) {
        let before = self.worst();
        // An older state file has no peaks, so they are seeded from the worst excursion.
        self.add_to_side(before, self.course.level_trip);
        let worst = before.or_worse(self.add_to_side(present, self.event));
        let course = &mut self.course;
        course.stretch = Some(course.stretch.map_or(present, |it| it.or_worse(present)));
        if worst.condition() != before.condition() {
            (course.level_trip, course.level_since) = (self.event, Some(self.last_trip));
        }
        (self.level, self.cause) = (worst.level, worst.cause);
        (self.extreme, course.extreme_at) = (worst.extreme, worst.extreme_at);
        self.standing = Some(present.condition());
    }

    /// Merges `excursion` into the peak of its side, and returns the result.
    fn add_to_side(&mut self, excursion: Excursion<T>, trip: u64) -> Excursion<T> {
        let peak = match excursion.cause {
            Cause::High => &mut self.course.high,
            Cause::Low => &mut self.course.low,
            Cause::Silent | Cause::Fault => return excursion,
        };
        let before = peak.map(SidePeak::excursion);
        let merged = before.map_or(excursion, |before| before.or_worse(excursion));
        if before != Some(merged) {
            *peak = Some(SidePeak::new(merged, trip));
        }
        merged
    }

    /// Converts the extreme values to another unit. Those for which `convert` gives `None` are dropped.
    pub fn convert_extremes(&mut self, convert: impl Fn(f64) -> Option<f64>) {
        let change = |extreme: &mut Option<f64>, at: &mut Option<T>| {
            *extreme = extreme.and_then(&convert);
            *at = extreme.and(*at);
        };
        let course = &mut self.course;
        change(&mut self.extreme, &mut course.extreme_at);
        for side in course.high.iter_mut().chain(&mut course.low) {
            change(&mut side.extreme, &mut side.extreme_at);
        }
        if let Some(stretch) = &mut course.stretch {
            change(&mut stretch.extreme, &mut stretch.extreme_at);
        }
    }

    /// Records that the violation has ended. With `latch`, the alarm stays active until it is
    /// acknowledged.
    pub fn return_to_normal(&mut self, latch: bool) {
        (self.standing, self.active, self.latched) = (None, latch, latch);
    }

    /// Acknowledges the alarm, which also releases its latch.
    pub fn acknowledge(&mut self) {
        self.active &= !self.latched;
        (self.acknowledged, self.latched) = (true, false);
    }

    /// Returns whether an acknowledgement would change the alarm.
    pub fn awaits_acknowledgement(&self) -> bool {
        !self.acknowledged || self.latched
    }

    /// Returns whether the alarm belongs in the alarm list. Once it does not, its owner drops it.
    pub fn is_listed(&self) -> bool {
        self.active || !self.acknowledged
    }

    /// Returns a key that sorts the most urgent alarm first: unacknowledged, then worse, then
    /// active, then older.
    pub fn urgency(&self) -> impl Ord + use<T> {
        (
            Reverse((self.awaits_acknowledgement(), self.level, self.active)),
            self.level_since(),
        )
    }

    /// Returns the worst excursion since the first trip.
    pub fn worst(&self) -> Excursion<T> {
        Excursion {
            cause: self.cause,
            level: self.level,
            extreme: self.extreme,
            extreme_at: self.course.extreme_at,
        }
    }

    /// Returns the worst excursion since the alarm last became active.
    pub fn worst_since_active(&self) -> Excursion<T> {
        self.course.stretch.unwrap_or_else(|| self.worst())
    }

    /// Returns when the worst level tripped.
    pub fn level_since(&self) -> T {
        self.course.level_since.unwrap_or(self.since)
    }

    /// Returns an excursion past a limit other than the alarm's cause. If there are two, it is the
    /// one whose extreme the alarm does not already show.
    pub fn other_side(&self) -> Option<Excursion<T>> {
        let sides = self.sides().map(SidePeak::excursion);
        sides
            .filter(|side| side.cause != self.cause)
            .max_by_key(|side| side.extreme != self.extreme)
    }

    /// Returns whether trip `number` opened the alarm, set its level, or caused one of its peaks.
    pub fn refers_to(&self, number: u64) -> bool {
        [self.course.first_trip, self.course.level_trip].contains(&number)
            || self.sides().any(|side| side.trip == number)
    }

    fn sides(&self) -> impl Iterator<Item = SidePeak<T>> {
        self.course.high.into_iter().chain(self.course.low)
    }
}
