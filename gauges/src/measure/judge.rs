//! Judges one channel's samples against its four limits.

use core::time::Duration;

use heapless::Vec;

use super::{Cause, Level};
use crate::Moment;
use crate::widgets::Marks;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Inside,
    /// Beyond the limit, waiting out `on_delay`.
    Pending {
        trips_at: Moment,
    },
    /// The delay ran out while the channel was stale, or under other limits, so the next sample decides.
    Overdue,
    Tripped,
}

#[derive(Clone, Debug)]
struct Limit {
    level: Level,
    cause: Cause,
    /// -1 for a low limit, so that "beyond" is always "greater".
    sign: f64,
    trips_above: f64,
    clears_below: f64,
    state: State,
    /// The furthest sample beyond it since it was last inside, and when that came.
    extreme: Option<(f64, Moment)>,
}

/// The state of a channel's limits.
#[derive(Clone, Debug)]
pub struct Judge {
    limits: Vec<Limit, 4>,
    on_delay: Duration,
    /// A value from `calm_low` to `calm_high` changes nothing, and is finite. Empty while any limit is not inside.
    calm_low: f64,
    calm_high: f64,
    /// Kept, since it is asked for with every record.
    due: Option<Moment>,
}

impl Judge {
    /// Starts with the limits up to `standing` tripped, so that a reload or restart raises nothing twice.
    ///
    /// `deadband` gives how far back inside a limit a value must come to clear it.
    pub fn new(
        set: Marks,
        deadband: impl Fn(f64) -> f64,
        on_delay: Duration,
        standing: Option<(Level, Cause)>,
    ) -> Self {
        let mut judge = Self {
            limits: Vec::new(),
            on_delay,
            calm_low: 0.0,
            calm_high: 0.0,
            due: None,
        };
        judge.fill(set, &deadband, &|level, cause| match standing {
            Some(standing) if standing.1 == cause && standing.0 >= level => State::Tripped,
            _ => State::Inside,
        });
        judge
    }

    /// Changes to other limits for the next sample. If that is beyond these too, a delay or an alarm goes on.
    pub fn reconfigure(&mut self, set: Marks, deadband: impl Fn(f64) -> f64) {
        let before = self.limits.clone();
        self.fill(set, &deadband, &|level, cause| {
            let same = before
                .iter()
                .find(|it| (it.level, it.cause) == (level, cause));
            match same.map(|limit| limit.state) {
                Some(State::Tripped) => State::Overdue,
                state => state.unwrap_or(State::Inside),
            }
        });
    }

    fn fill(
        &mut self,
        set: Marks,
        deadband: &dyn Fn(f64) -> f64,
        state: &dyn Fn(Level, Cause) -> State,
    ) {
        let limits = [
            (set.warn_low, Level::Warning, Cause::Low),
            (set.warn_high, Level::Warning, Cause::High),
            (set.alarm_low, Level::Alarm, Cause::Low),
            (set.alarm_high, Level::Alarm, Cause::High),
        ];
        let limits = limits.into_iter().filter_map(|(limit, level, cause)| {
            let limit = limit?;
            let sign = if cause == Cause::Low { -1.0 } else { 1.0 };
            let trips_above = sign * limit;
            let clears_below = match deadband(limit) {
                width if width > 0.0 => trips_above - width,
                // A value on the limit is not beyond it: a switch with `alarm_high = 0` clears at 0.
                _ => trips_above.next_up(),
            };
            Some(Limit {
                level,
                cause,
                sign,
                trips_above,
                clears_below,
                state: state(level, cause),
                extreme: None,
            })
        });

        self.limits = limits.collect();
        self.find_calm();
    }

    /// Whether any limit is set.
    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// Whether judging `value` would change nothing.
    #[inline]
    pub fn is_calm(&self, value: f64) -> bool {
        self.calm_low <= value && value <= self.calm_high
    }

    /// Takes a sample.
    pub fn judge(&mut self, value: f64, now: Moment) {
        for limit in &mut self.limits {
            let outward = limit.sign * value;
            limit.state = match limit.state {
                State::Tripped if outward >= limit.clears_below => State::Tripped,
                _ if outward <= limit.trips_above => State::Inside,
                State::Inside => State::Pending {
                    trips_at: now + self.on_delay,
                },
                State::Overdue => State::Tripped,
                pending => pending,
            };
            let furthest = limit.extreme.map(|(extreme, _)| limit.sign * extreme);
            if outward > furthest.unwrap_or(limit.trips_above) {
                limit.extreme = Some((value, now));
            }
        }
        self.trip_due(now);
    }

    /// Trips the limits that have been broken for `on_delay`.
    pub fn trip_due(&mut self, now: Moment) {
        self.change(|state| match state {
            State::Pending { trips_at } if trips_at <= now => State::Tripped,
            other => other,
        });
    }

    /// An old value trips nothing, but a sender that sleeps between samples must still be able to.
    pub fn defer_due(&mut self, now: Moment) {
        self.change(|state| match state {
            State::Pending { trips_at } if trips_at <= now => State::Overdue,
            other => other,
        });
    }

    /// Without a value nothing new can trip, and what has tripped stays.
    pub fn cancel_pending(&mut self) {
        self.change(|state| {
            if state == State::Tripped {
                state
            } else {
                State::Inside
            }
        });
    }

    /// Clears every limit.
    pub fn disarm(&mut self) {
        self.change(|_| State::Inside);
    }

    /// When the next pending limit trips.
    #[inline]
    pub fn due(&self) -> Option<Moment> {
        self.due
    }

    /// The worst limit that is tripped.
    pub fn tripped(&self) -> Option<(Level, Cause)> {
        self.worst().map(|limit| (limit.level, limit.cause))
    }

    /// The value of that limit.
    pub fn broken(&self) -> Option<f64> {
        self.worst().map(|limit| limit.sign * limit.trips_above)
    }

    /// The furthest sample beyond that limit, and when it came.
    pub fn extreme(&self) -> Option<(f64, Moment)> {
        self.worst()?.extreme
    }

    fn worst(&self) -> Option<&Limit> {
        self.limits
            .iter()
            .rfind(|limit| limit.state == State::Tripped)
    }

    fn change(&mut self, change: impl Fn(State) -> State) {
        for limit in &mut self.limits {
            limit.state = change(limit.state);
            limit.extreme = limit.extreme.filter(|_| limit.state != State::Inside);
        }
        self.find_calm();
    }

    fn find_calm(&mut self) {
        let due = |limit: &Limit| match limit.state {
            State::Pending { trips_at } => Some(trips_at),
            _ => None,
        };
        self.due = self.limits.iter().filter_map(due).min();
        if self.limits.iter().any(|limit| limit.state != State::Inside) {
            (self.calm_low, self.calm_high) = (f64::INFINITY, f64::NEG_INFINITY);
            return;
        }
        let nearest = |cause| {
            let side = self.limits.iter().filter(|limit| limit.cause == cause);
            side.map(|limit| limit.trips_above).fold(f64::MAX, f64::min)
        };
        (self.calm_low, self.calm_high) = (-nearest(Cause::Low), nearest(Cause::High));
    }
}
