//! Checks one channel's samples against its four limits. Each limit is a small state machine with
//! hysteresis (`deadband`) and a debounce (`on_delay`).

use core::time::Duration;

use heapless::Vec;

use super::{Cause, Condition, Level};
use crate::Moment;
use crate::widgets::Marks;

#[derive(Clone, Copy, Debug, PartialEq)]
enum LimitState {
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
    state: LimitState,
    /// The furthest sample beyond it since it was last inside, and when that came.
    extreme: Option<(f64, Moment)>,
}

/// The state of a channel's limits.
#[derive(Clone, Debug)]
pub struct Judge {
    limits: Vec<Limit, 4>,
    on_delay: Duration,
    /// A value from `fast_low` to `fast_high` is finite and changes no state, so it need not be
    /// judged. The range is empty while any limit is pending or tripped.
    fast_low: f64,
    fast_high: f64,
    /// The earliest end of a delay, cached because every record asks for it.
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
        standing: Option<Condition>,
    ) -> Self {
        let mut judge = Self {
            limits: Vec::new(),
            on_delay,
            fast_low: 0.0,
            fast_high: 0.0,
            due: None,
        };
        judge.fill(set, &deadband, &|level, cause| match standing {
            Some(standing) if standing.cause == cause && standing.level >= level => {
                LimitState::Tripped
            }
            _ => LimitState::Inside,
        });
        judge
    }

    /// Switches to other limits. A running delay or an alarm continues if the next sample is beyond
    /// them too.
    pub fn reconfigure(&mut self, set: Marks, deadband: impl Fn(f64) -> f64) {
        let before = self.limits.clone();
        self.fill(set, &deadband, &|level, cause| {
            let same = before
                .iter()
                .find(|it| (it.level, it.cause) == (level, cause));
            match same.map(|limit| limit.state) {
                Some(LimitState::Tripped) => LimitState::Overdue,
                state => state.unwrap_or(LimitState::Inside),
            }
        });
    }

    fn fill(
        &mut self,
        set: Marks,
        deadband: &dyn Fn(f64) -> f64,
        state: &dyn Fn(Level, Cause) -> LimitState,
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
        self.update_cache();
    }

    /// Whether any limit is set.
    pub fn has_limits(&self) -> bool {
        !self.limits.is_empty()
    }

    /// Returns whether the channel is in limits and `value` keeps it so, in which case judging can
    /// be skipped.
    #[inline]
    pub fn stays_in_limits(&self, value: f64) -> bool {
        self.fast_low <= value && value <= self.fast_high
    }

    /// Takes a sample.
    pub fn judge(&mut self, value: f64, now: Moment) {
        for limit in &mut self.limits {
            let outward = limit.sign * value;
            limit.state = match limit.state {
                LimitState::Tripped if outward >= limit.clears_below => LimitState::Tripped,
                _ if outward <= limit.trips_above => LimitState::Inside,
                LimitState::Inside => LimitState::Pending {
                    trips_at: now + self.on_delay,
                },
                LimitState::Overdue => LimitState::Tripped,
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
            LimitState::Pending { trips_at } if trips_at <= now => LimitState::Tripped,
            other => other,
        });
    }

    /// Ends the delays of a stale channel without tripping. Its next sample trips at once if it is
    /// still beyond the limit, so a sender that sleeps between samples can raise an alarm.
    pub fn defer_due(&mut self, now: Moment) {
        self.change(|state| match state {
            LimitState::Pending { trips_at } if trips_at <= now => LimitState::Overdue,
            other => other,
        });
    }

    /// Cancels the running delays, for a channel without a value. Tripped limits stay tripped.
    pub fn cancel_pending(&mut self) {
        self.change(|state| {
            if state == LimitState::Tripped {
                state
            } else {
                LimitState::Inside
            }
        });
    }

    /// Clears every limit.
    pub fn disarm(&mut self) {
        self.change(|_| LimitState::Inside);
    }

    /// When the next pending limit trips.
    #[inline]
    pub fn due(&self) -> Option<Moment> {
        self.due
    }

    /// The worst limit that is tripped.
    pub fn tripped(&self) -> Option<Condition> {
        self.worst()
            .map(|&Limit { level, cause, .. }| Condition { level, cause })
    }

    /// Returns the value of the worst tripped limit.
    pub fn broken(&self) -> Option<f64> {
        self.worst().map(|limit| limit.sign * limit.trips_above)
    }

    /// Returns the furthest sample beyond the worst tripped limit, and its time.
    pub fn extreme(&self) -> Option<(f64, Moment)> {
        self.worst()?.extreme
    }

    fn worst(&self) -> Option<&Limit> {
        self.limits
            .iter()
            .rfind(|limit| limit.state == LimitState::Tripped)
    }

    fn change(&mut self, change: impl Fn(LimitState) -> LimitState) {
        for limit in &mut self.limits {
            limit.state = change(limit.state);
            limit.extreme = limit.extreme.filter(|_| limit.state != LimitState::Inside);
        }
        self.update_cache();
    }

    fn update_cache(&mut self) {
        let due = |limit: &Limit| match limit.state {
            LimitState::Pending { trips_at } => Some(trips_at),
            _ => None,
        };
        self.due = self.limits.iter().filter_map(due).min();
        if self
            .limits
            .iter()
            .any(|limit| limit.state != LimitState::Inside)
        {
            (self.fast_low, self.fast_high) = (f64::INFINITY, f64::NEG_INFINITY);
            return;
        }
        let nearest = |cause| {
            let side = self.limits.iter().filter(|limit| limit.cause == cause);
            side.map(|limit| limit.trips_above).fold(f64::MAX, f64::min)
        };
        (self.fast_low, self.fast_high) = (-nearest(Cause::Low), nearest(Cause::High));
    }
}
