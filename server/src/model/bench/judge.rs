//! Judges one channel's samples against its four limits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Cause, Level};
use crate::base::clock::Moment;
use crate::model::config::{ChannelSettings, Limits};

/// What is wrong with a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Condition {
    pub level: Level,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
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

struct Limit {
    condition: Condition,
    /// -1 for a low limit, so that "beyond" is always "greater".
    sign: f64,
    trips_above: f64,
    clears_below: f64,
    state: State,
    /// The furthest sample beyond it since it was last inside, and when that came.
    extreme: Option<(f64, Moment)>,
}

/// The state of a channel's limits.
pub(super) struct Judge {
    limits: Vec<Limit>,
    on_delay: Duration,
    /// A value from `calm_low` to `calm_high` changes nothing. Empty while any limit is not inside.
    calm_low: f64,
    calm_high: f64,
}

impl Judge {
    /// Starts with the limits up to `standing` tripped, so that a reload or restart raises nothing twice.
    pub fn new(settings: &ChannelSettings, limits: Limits, standing: Option<Condition>) -> Self {
        let mut judge = Self {
            limits: Vec::new(),
            on_delay: settings.on_delay.unwrap_or_default(),
            calm_low: 0.0,
            calm_high: 0.0,
        };
        judge.fill(
            settings,
            limits,
            |Condition { level, cause }| match standing {
                Some(standing) if standing.cause == cause && standing.level >= level => {
                    State::Tripped
                }
                _ => State::Inside,
            },
        );
        judge
    }

    /// Changes to other limits for the next sample. If that is beyond these too, a delay or an alarm goes on.
    pub fn go_by(&mut self, settings: &ChannelSettings, limits: Limits) {
        let mut before = [None; 4];
        for (place, limit) in before.iter_mut().zip(&self.limits) {
            *place = Some((limit.condition, limit.state));
        }
        self.fill(settings, limits, |condition| {
            match before.iter().flatten().find(|(own, _)| *own == condition) {
                Some((_, State::Tripped)) => State::Overdue,
                Some(&(_, state)) => state,
                None => State::Inside,
            }
        });
    }

    fn fill(
        &mut self,
        settings: &ChannelSettings,
        set: Limits,
        state: impl Fn(Condition) -> State,
    ) {
        let limits = [
            (set.warn_low, Level::Warning, Cause::Low),
            (set.warn_high, Level::Warning, Cause::High),
            (set.alarm_low, Level::Alarm, Cause::Low),
            (set.alarm_high, Level::Alarm, Cause::High),
        ];
        let limits = limits.into_iter().filter_map(|(limit, level, cause)| {
            let (limit, condition) = (limit?, Condition { level, cause });
            let sign = if cause == Cause::Low { -1.0 } else { 1.0 };
            let trips_above = sign * limit;
            let clears_below = match settings.deadband.map(|deadband| deadband.at(limit)) {
                Some(width) if width > 0.0 => trips_above - width,
                // A value on the limit is not beyond it: a switch with `alarm_high = 0` clears at 0.
                _ => trips_above.next_up(),
            };
            Some(Limit {
                condition,
                sign,
                trips_above,
                clears_below,
                state: state(condition),
                extreme: None,
            })
        });
        self.limits.clear();
        self.limits.extend(limits);
        self.find_calm();
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// Whether judging `value` would change nothing.
    #[inline]
    pub fn is_calm(&self, value: f64) -> bool {
        self.calm_low <= value && value <= self.calm_high
    }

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

    pub fn disarm(&mut self) {
        self.change(|_| State::Inside);
    }

    /// When the next pending limit trips.
    pub fn due(&self) -> Option<Moment> {
        let due = |limit: &Limit| match limit.state {
            State::Pending { trips_at } => Some(trips_at),
            _ => None,
        };
        self.limits.iter().filter_map(due).min()
    }

    /// The worst limit that is tripped.
    pub fn tripped(&self) -> Option<Condition> {
        Some(self.worst()?.condition)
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
        if self.limits.iter().any(|limit| limit.state != State::Inside) {
            (self.calm_low, self.calm_high) = (f64::INFINITY, f64::NEG_INFINITY);
            return;
        }
        let nearest = |cause| {
            let side = self
                .limits
                .iter()
                .filter(|limit| limit.condition.cause == cause);
            side.map(|limit| limit.trips_above)
                .fold(f64::INFINITY, f64::min)
        };
        (self.calm_low, self.calm_high) = (-nearest(Cause::Low), nearest(Cause::High));
    }
}
