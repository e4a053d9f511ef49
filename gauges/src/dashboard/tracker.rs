//! One channel of a dashboard: what its samples have come to.

use core::time::Duration;

use super::Channel;
use crate::measure::{
    AlarmState, Bucket, Cadence, Cause, Condition, Excursion, Extent, Judge, Needle, Peaks, Total,
    tick_of,
};
use crate::page::Snapshot;
use crate::{Level, Moment, Quality};

#[derive(Clone, Debug)]
pub(super) struct Tracker {
    pub channel: Channel,
    pub alarm: Option<AlarmState<Moment>>,
    /// Counts its alarm's trips.
    pub trips: u32,
    pub needle: Needle,
    pub last: Option<Moment>,
    /// `None` until it has been told a time.
    stale_at: Option<Moment>,
    /// Why a required channel has no value.
    missing: Option<Cause>,
    judge: Judge,
    cadence: Cadence,
    peaks: Peaks,
    /// The tick of the last sample, and the extremes in it.
    open: (u64, Extent),
    seen: Extent,
    total: Total,
    whole_numbers: bool,
    rate: Option<f64>,
    /// A moment, and the samples since.
    rate_mark: (Moment, u32),
}

impl Tracker {
    pub fn new(channel: Channel) -> Self {
        Self {
            judge: channel.judge(),
            channel,
            alarm: None,
            trips: 0,
            needle: Needle::default(),
            last: None,
            stale_at: None,
            missing: None,
            cadence: Cadence::default(),
            peaks: Peaks::default(),
            open: (0, Extent::EMPTY),
            seen: Extent::EMPTY,
            total: Total::EMPTY,
            whole_numbers: true,
            rate: None,
            rate_mark: (Moment::START, 0),
        }
    }

    /// Takes a sample. `now` is no earlier than any time before.
    pub fn take(&mut self, raw: f64, now: Moment) {
        self.advance(now);
        self.arrive(now);
        let value = self.channel.value_of(raw);
        self.missing = (value.is_none() && self.channel.required).then_some(Cause::Fault);
        match value {
            Some(value) => {
                self.whole_numbers = self.whole_numbers && libm::trunc(value) == value;
                self.open.1.add(value);
                self.total.add(value);
                self.needle.set(value, self.channel.smooth, now);
                if !self.judge.stays_in_limits(value) {
                    self.judge.judge(value, now);
                }
            }
            None => {
                self.needle.value = None;
                self.judge.cancel_pending();
            }
        }
        self.report(now);
    }

    fn arrive(&mut self, now: Moment) {
        match self.last.replace(now) {
            Some(last) if last < now => self.cadence.note(last, now),
            Some(_) => {}
            None => self.rate_mark = (now, 0),
        }
        self.stale_at = Some(now + self.fresh_for());
        if tick_of(now) != self.open.0 {
            self.peaks.add(self.open.0, self.open.1);
            self.seen = self.seen.merged(self.open.1);
            self.open = (tick_of(now), Extent::EMPTY);
            let elapsed = now - self.rate_mark.0;
            if elapsed >= Duration::from_secs(1) {
                self.rate = Some(f64::from(self.rate_mark.1) / elapsed.as_secs_f64());
                self.rate_mark = (now, 0);
            }
        }
        self.rate_mark.1 = self.rate_mark.1.saturating_add(1);
    }

    fn fresh_for(&self) -> Duration {
        self.channel.stale_after.unwrap_or(self.cadence.fresh_for())
    }

    /// Lets delays run out, and finds a required channel silent.
    pub fn advance(&mut self, now: Moment) {
        let stale_at = self.stale_at.unwrap_or_else(|| now + self.fresh_for());
        self.stale_at = Some(stale_at);
        while let Some(end) = self.judge.due().filter(|&end| end <= now) {
            if end < stale_at {
                self.judge.trip_due(end);
            } else {
                self.judge.defer_due(end);
            }
            self.report(end);
        }
        if self.channel.required && self.missing.is_none() && stale_at <= now {
            self.missing = Some(Cause::Silent);
            self.report(stale_at);
        }
    }

    /// Updates the alarm from the channel's present condition.
    fn report(&mut self, now: Moment) {
        let missing = self.missing.map(|cause| Condition {
            level: Level::Alarm,
            cause,
        });
        let standing = self.alarm.as_ref().and_then(|alarm| alarm.standing);
        if let Some(condition) = missing.or(self.judge.tripped()) {
            let alarm = self
                .alarm
                .get_or_insert_with(|| AlarmState::new(condition, 0, now));
            if condition.trips_after(standing) {
                self.trips = self.trips.wrapping_add(1);
                alarm.trip(self.trips.into(), now);
            }
            let extreme = self.judge.extreme().filter(|_| missing.is_none());
            alarm.update(Excursion::new(condition, extreme));
        } else if let Some(alarm) = self.alarm.as_mut().filter(|_| standing.is_some()) {
            alarm.return_to_normal(self.channel.latch);
            self.alarm.take_if(|alarm| !alarm.is_listed());
        }
    }

    pub fn acknowledge(&mut self) {
        self.alarm.iter_mut().for_each(AlarmState::acknowledge);
        self.alarm.take_if(|alarm| !alarm.is_listed());
    }

    /// Starts the extremes again from the present value, unless that is stale.
    pub fn reset_peaks(&mut self, now: Moment) {
        let is_good = self.quality(now) == Quality::Good;
        self.seen = Extent::of(self.needle.value.filter(|_| is_good));
        (self.peaks, self.open.1, self.total) = (Peaks::default(), Extent::EMPTY, Total::EMPTY);
    }

    pub fn quality(&self, now: Moment) -> Quality {
        Quality::of(self.needle.value, self.last.and(self.stale_at), now)
    }

    pub fn snapshot(&self, now: Moment) -> Snapshot<'_> {
        let (quality, smooth) = (self.quality(now), self.channel.smooth);
        let (alarm, bar) = (self.alarm.as_ref(), self.needle.bar(smooth, now));
        let standing = alarm.and_then(|alarm| alarm.standing);
        let latched = alarm.filter(|alarm| alarm.latched).map(|alarm| alarm.level);
        Snapshot {
            quality,
            age: self.last.map(|last| now - last),
            value: self.needle.value,
            bar,
            readout: self.needle.readout(smooth, now),
            whole_numbers: self.whole_numbers,
            peak: bar.and_then(|bar| self.peaks.marks(now, self.open, bar).ends()),
            recent: self.peaks.recent(now, self.open, self.needle.value).ends(),
            seen: self.seen.merged(self.open.1).ends(),
            mean: self.total.mean(),
            rate: self.rate.filter(|_| quality != Quality::Stale),
            level: standing.map(|condition| condition.level).or(latched),
            unacknowledged: alarm
                .filter(|alarm| alarm.awaits_acknowledgement())
                .map(|alarm| alarm.level),
            latched: latched.is_some(),
            ..self.channel.snapshot()
        }
    }
}
