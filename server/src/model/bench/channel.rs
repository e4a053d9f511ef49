//! The state of one channel, and the steps from a raw reading to its value: unit check, `valid`
//! range, calibration, tare and smoothing. It also works out when the channel's timers expire.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::measure::{Cadence, Condition, Judge, Needle, tick_of};

use super::alarms::Finding;
use super::limit_sets::{Choice, first_judge, limits_of, new_judge};
use super::origin::Senders;
use super::pace::Pace;
use super::statistics::Statistics;
use super::traces::Rings;
use super::units::OtherUnit;
use super::{Cause, Gauge, Level, Quality, Times};
use crate::base::clock::Moment;
use crate::base::keys::LONGEST;
use crate::decode::{Hints, Overload, Reading};
use crate::model::config::{ChannelSettings, Limits};
use crate::model::timing::series_of;

/// A channel's index in the table. It is stable while the channel exists, and is reused afterwards.
pub(super) type ChannelId = usize;

/// The live state of one channel.
#[derive(Clone)]
pub(super) struct Channel {
    pub name: Arc<str>,
    /// A hash of the name, which identifies records that begin with this channel.
    pub series: u64,
    pub settings: Arc<ChannelSettings>,
    /// The range and state names that its decoder supplies, such as from a DBC file.
    pub hints: Option<Arc<Hints>>,
    /// Sorts channels in the order in which they were created.
    pub creation_order: u64,
    /// The channel whose sample followed this one's last time. See `ChannelTable::find_next`.
    pub follower: ChannelId,
    /// Whether the bench file names it exactly, which protects it from eviction.
    pub configured: bool,
    /// Whether it is `test.step`, which the bench itself feeds.
    pub is_built_in: bool,
    /// Whether it is built in or has an `expr`, so that no sender may feed it.
    pub is_computed: bool,
    /// Whether its value was [posted](super::posted) in the present run, and so stays fresh.
    pub is_held: bool,
    /// The number of the last record that fed it.
    pub record: u64,
    pub tare: Option<f64>,
    pub stale_at: Moment,
    /// If its last fault was an overload, the infinity that its limits judge in place of a value.
    pub overload: Option<f64>,
    /// Why a required channel has no value.
    pub missing: Option<Cause>,
    /// When it was last in violation. A late sample cannot clear an alarm earlier than this.
    pub last_violation: Moment,
    pub senders: Senders,
    pub judge: Judge,
    /// Whether it has `[[channel.limits]]`. `choice` says which set the judge is using.
    pub has_sets: bool,
    pub choice: Choice,
    pub statistics: Statistics,
    pub rings: Rings,
    pub needle: Needle,
    pub pace: Pace,
    /// How long a sample stays fresh, in microseconds.
    fresh_for: u64,
    /// Whether it has no `valid` range, calibration, smoothing or conditional limits.
    is_simple: bool,
    /// Silence before this moment raises no alarm, because nothing was being recorded.
    grace_until: Moment,
    pub count: u64,
    /// The first unit that it was sent, after any conversion that the bench file asked for.
    pub first_unit: Option<Arc<str>>,
    /// The unit of its raw values, which follows from `first_unit` and the settings.
    pub raw_unit: Option<Arc<str>>,
    pub other_unit: OtherUnit,
    /// The last raw value, which changes are added to.
    raw: f64,
    has_had_change: bool,
    pub whole_numbers: bool,
}

impl Channel {
    /// Creates a channel without a sample. `standing` is the alarm that is already listed for its
    /// name.
    pub fn new(
        name: Arc<str>,
        settings: ChannelSettings,
        standing: Option<Condition>,
        now: Moment,
    ) -> Self {
        let (judge, choice) = first_judge(&settings, standing);
        let mut channel = Self {
            series: series_of(&name),
            name,
            hints: None,
            creation_order: 0,
            follower: 0,
            configured: false,
            is_built_in: false,
            is_computed: false,
            is_held: false,
            record: 0,
            tare: None,
            stale_at: now,
            overload: None,
            missing: missing_value(&settings, standing),
            last_violation: Moment::START,
            senders: Senders::default(),
            judge,
            has_sets: false,
            choice,
            settings: Arc::new(settings),
            statistics: Statistics::new(),
            rings: Rings::new(),
            needle: Needle::default(),
            pace: Pace::default(),
            fresh_for: 0,
            is_simple: false,
            grace_until: Moment::START,
            count: 0,
            first_unit: None,
            raw_unit: None,
            other_unit: OtherUnit::default(),
            raw: 0.0,
            has_had_change: false,
            whole_numbers: true,
        };
        channel.cache_settings();
        channel.stale_at = channel.fresh_from(now);
        channel
    }

    /// Caches the facts about the settings that every sample needs.
    fn cache_settings(&mut self) {
        let settings = &*self.settings;
        self.is_computed = self.is_built_in || settings.expr.is_some();
        self.has_sets = !settings.limit_sets().is_empty();
        self.is_simple = !self.is_conditional()
            && settings.valid.is_none()
            && settings.calibrate.is_none()
            && settings.smooth.is_none();
        self.update_freshness();
    }

    pub fn set_built_in(&mut self, is_built_in: bool) {
        self.is_built_in = is_built_in;
        self.cache_settings();
    }

    pub fn is_overloaded(&self) -> bool {
        self.needle.value.is_none() && self.overload.is_some()
    }

    /// Returns its `stale_after`, which is "never" for a held value.
    pub fn stale_after(&self) -> Option<Duration> {
        (self.settings.stale_after).or(self.is_held.then_some(LONGEST))
    }

    pub fn never_goes_stale(&self) -> bool {
        self.stale_after() == Some(LONGEST)
    }

    pub fn hold(&mut self) {
        self.is_held = true;
        self.update_freshness();
    }

    pub fn release(&mut self, now: Moment) {
        self.is_held = false;
        self.update_freshness();
        self.stale_at = self.fresh_from(self.pace.last.unwrap_or(now));
        self.grace_until = self.grace_until.max(self.fresh_from(now));
    }

    fn update_freshness(&mut self) {
        let fresh_for = self.stale_after().unwrap_or(self.pace.fresh_for());
        self.fresh_for = (Moment::START + fresh_for).0;
    }

    /// Returns when a sample from `moment` goes stale.
    #[inline(always)]
    fn fresh_from(&self, moment: Moment) -> Moment {
        Moment(moment.0.saturating_add(self.fresh_for))
    }

    /// Applies new settings. `Bench::rescale` deals with a change of unit or calibration.
    pub fn configure(&mut self, settings: ChannelSettings, now: Moment) {
        let (old, new) = (&*self.settings, &settings);
        // Only these keys reset the judge. Editing a label must not restart a long `on_delay`.
        let needs_new_judge = (
            &old.limits,
            &old.deadband,
            &old.on_delay,
            &old.calibrate,
            &old.expr,
        ) != (
            &new.limits,
            &new.deadband,
            &new.on_delay,
            &new.calibrate,
            &new.expr,
        );
        let has_new_sets = old.limit_sets() != new.limit_sets();
        self.settings = Arc::new(settings);
        let standing = self.judge.tripped();
        if has_new_sets {
            (self.judge, self.choice) = first_judge(&self.settings, standing);
        } else if needs_new_judge {
            self.judge = new_judge(&self.settings, self.limits(), standing);
        }
        self.missing = self.missing.filter(|_| self.is_required());
        self.cache_settings();
        if self.settings.expr.is_none() || self.pace.last.is_none() {
            self.stale_at = self.fresh_from(self.pace.last.unwrap_or(now));
        }
        self.refresh_value();
    }

    /// Resets the limits' state to that of a restored alarm, or of none.
    pub fn resume(&mut self, standing: Option<Condition>) {
        (self.judge, self.choice) = first_judge(&self.settings, standing);
        self.missing = missing_value(&self.settings, standing);
    }

    /// Returns the limits that the last sample was judged by.
    pub fn limits(&self) -> Limits {
        limits_of(&self.settings, self.choice.set)
    }

    /// Switches the judge to the limit set of `choice`.
    pub fn choose_limits(&mut self, choice: Choice) {
        if std::mem::replace(&mut self.choice, choice).set != choice.set {
            let marks = self.limits().marks(None);
            self.judge
                .reconfigure(marks, |limit| self.settings.deadband_at(limit));
        }
    }

    /// Returns whether its limits depend on other channels.
    #[inline]
    pub fn is_conditional(&self) -> bool {
        self.settings.armed_when.is_some() || self.has_sets
    }

    /// Recomputes the value from the last raw one, under the present calibration and tare.
    pub fn refresh_value(&mut self) {
        self.restate(self.last_raw());
    }

    /// Replaces the last sample with `raw`, or with a fault, without counting a new sample.
    pub fn restate(&mut self, raw: Option<f64>) {
        if self.needle.value.take().is_some() {
            self.overload = None;
        }
        self.raw = raw.unwrap_or(self.raw);
        if let (Some(value), Some(last)) = (raw.and_then(|raw| self.value_of(raw)), self.pace.times)
        {
            self.needle.set(value, self.settings.smooth, last.measured);
        }
    }

    /// Returns the raw value of `reading`, adding a relative one to the last. `None` is a fault.
    #[inline(always)]
    pub fn resolve(&mut self, reading: Reading) -> Option<f64> {
        let raw = match reading {
            Reading::Fault | Reading::Overload(_) => return None,
            Reading::Value(value) => value,
            Reading::Negative(value) if !self.has_had_change => value,
            Reading::Change(change) | Reading::Negative(change) => {
                self.has_had_change = true;
                self.raw + change
            }
        };
        raw.is_finite().then(|| {
            self.raw = raw;
            raw
        })
    }

    /// Records the times of the samples that follow. For a required channel, it brings the bench's
    /// next timer, `due`, forward to when the channel would go stale.
    #[inline]
    pub fn arrive(&mut self, times: Times, due: &mut Moment) {
        if self.pace.arrive(times, self.count) {
            self.statistics.open(tick_of(times.measured));
        }
        self.update_freshness();
        self.refresh(self.pace.last.unwrap_or(times.arrived), due);
    }

    /// The fast path of [`Self::arrive`], for times that are [in step](Pace::is_in_step).
    #[inline(always)]
    pub fn arrive_in_step(&mut self, times: Times, due: &mut Moment) {
        let last = self.pace.note(times);
        self.refresh(last, due);
    }

    #[inline(always)]
    fn refresh(&mut self, last: Moment, due: &mut Moment) {
        self.stale_at = self.fresh_from(last);
        if self.is_required() {
            *due = self.stale_at.min(*due);
        }
    }

    /// Returns the value of `reading` if it is shown as it was sent and leaves the alarm as it is, like
    /// most samples.
    #[inline(always)]
    pub fn plain_value(&self, reading: Reading) -> Option<f64> {
        let raw = match reading {
            Reading::Value(value) => value,
            Reading::Negative(value) if !self.has_had_change => value,
            _ => return None,
        };
        let is_plain = self.is_simple && self.tare.is_none() && self.missing.is_none();
        (is_plain && raw.is_finite() && self.judge.stays_in_limits(raw)).then_some(raw)
    }

    /// Returns whether `raw` is a good value that is within the limits, as the last was.
    #[inline(always)]
    pub fn is_steady_at(&self, raw: f64) -> bool {
        let is_within = |value| self.judge.stays_in_limits(value);
        raw.abs() < Overload::Unsigned.code() && self.value_of(raw).is_some_and(is_within)
    }

    /// Takes [steady](Self::is_steady_at) samples up to `now`, whose times its `pace` already has. Replaces each of
    /// `raws` by its value.
    pub fn take_steady(&mut self, raws: &mut [f64], now: Moment, due: &mut Moment) {
        self.update_freshness();
        self.refresh(now, due);
        self.count += raws.len() as u64 - 1;
        self.raw = raws[raws.len() - 1];
        self.take::<false>(Some(self.raw), None, now);
        if !self.is_simple || self.tare.is_some() {
            for raw in raws {
                *raw = self.value_of(*raw).unwrap_or(*raw);
            }
        }
    }

    /// Returns the least time for which a sample stays fresh, whatever the pace.
    pub fn least_fresh_for(&self) -> Duration {
        self.settings.stale_after.unwrap_or(Cadence::FRESH_AT_LEAST)
    }

    /// Applies a sample and returns its value, or `None` for a fault. Call [`Self::arrive`] first.
    /// An infinite `raw` is an overload on that side of the limits.
    /// A sample that still has a `unit` could not be converted, and is refused.
    #[inline(always)]
    pub fn take<const IS_PLAIN: bool>(
        &mut self,
        raw: Option<f64>,
        unit: Option<&str>,
        now: Moment,
    ) -> Option<f64> {
        self.count += 1;
        let unit_holds = unit.is_none();
        if !unit_holds {
            self.other_unit.refused = Some((self.count, raw));
        }
        let value = raw.filter(|_| unit_holds).and_then(|raw| {
            if IS_PLAIN {
                Some(raw)
            } else {
                self.value_of(raw)
            }
        });
        let smooth = if IS_PLAIN { None } else { self.settings.smooth };
        match value {
            Some(value) => self.show(value, smooth, now),
            None => {
                self.overload = raw.filter(|raw| raw.is_infinite());
                self.rings.add(None, now);
                self.needle.value = None;
            }
        }
        value
    }

    /// Returns whether `unit` is absent or equals the unit of the raw values.
    #[inline(always)]
    pub fn is_in(&self, unit: Option<&str>) -> bool {
        // A call of `memcmp` costs more than the few bytes of a unit.
        let is_same =
            |unit: &str, own: &str| unit.len() == own.len() && unit.bytes().eq(own.bytes());
        unit.is_none_or(|unit| self.raw_unit.as_ref().is_some_and(|own| is_same(unit, own)))
    }

    #[inline(always)]
    fn show(&mut self, value: f64, smooth: Option<Duration>, now: Moment) {
        self.rings.add(Some(value), now);
        if self.whole_numbers && value as i64 as f64 != value {
            self.whole_numbers = value.fract() == 0.0;
        }
        self.statistics.add(value);
        self.needle.set(value, smooth, now);
    }

    /// The last raw value, unless the last sample was a fault.
    pub fn last_raw(&self) -> Option<f64> {
        self.needle.value.map(|_| self.raw)
    }

    /// Returns the value that `raw` stands for, or `None` if it is a fault.
    #[inline(always)]
    fn value_of(&self, raw: f64) -> Option<f64> {
        let value = match self.is_simple && self.tare.is_none() {
            true => raw,
            false => self.adjusted(raw)?,
        };
        value.is_finite().then_some(value)
    }

    /// Applies the `valid` range, the calibration and the tare.
    #[inline(never)]
    fn adjusted(&self, raw: f64) -> Option<f64> {
        if self
            .settings
            .valid
            .is_some_and(|(low, high)| raw < low || raw > high)
        {
            return None;
        }
        let calibrated = self
            .settings
            .calibrate
            .as_ref()
            .map_or(raw, |calibration| calibration.apply(raw));
        Some(calibrated - self.tare.unwrap_or(0.0))
    }

    /// Resets the extremes to the present value, or to nothing if that is not good.
    pub fn reset_extremes(&mut self, now: Moment) {
        let is_good = self.quality(now) == Quality::Good;
        self.statistics
            .reset_extremes(self.needle.value.filter(|_| is_good));
    }

    /// The configured unit, or else the one that was sent.
    pub fn unit(&self) -> Option<&str> {
        (self.settings.unit.as_deref())
            .or(self.raw_unit.as_deref())
            .or_else(|| self.settings.declared_raw_unit())
    }

    #[inline]
    pub fn is_required(&self) -> bool {
        self.settings.required == Some(true)
    }

    pub fn quality(&self, now: Moment) -> Quality {
        let stale_at = (self.count > 0).then_some(self.stale_at);
        Quality::of(self.needle.value, stale_at, now)
    }

    /// Suppresses the silence alarm until one staleness period after `moment`.
    pub fn start_grace(&mut self, moment: Moment) {
        self.grace_until = self.fresh_from(moment);
    }

    /// Returns when its next timer expires: the end of an `on_delay`, or the silence alarm.
    pub fn due(&self) -> Option<Moment> {
        let delay = self.judge.due().map(|end| self.known_by(end));
        [delay, self.falls_silent()].into_iter().flatten().min()
    }

    fn falls_silent(&self) -> Option<Moment> {
        (self.is_required() && self.missing.is_none())
            .then(|| (self.stale_at + self.pace.backlog()).max(self.grace_until))
    }

    /// Returns the time by which every sample measured before `moment` will have arrived.
    pub fn known_by(&self, moment: Moment) -> Moment {
        (moment + self.pace.next_batch_within()).min(self.stale_at.max(moment))
            + self.pace.backlog()
    }

    /// Returns the end of a pending `on_delay`, if by `now` no late sample can cancel it any more.
    pub fn delay_over(&self, now: Moment) -> Option<Moment> {
        self.judge.due().filter(|&end| self.known_by(end) <= now)
    }

    /// Ends the delays that expire at `end`. They trip if the value was still fresh then, and
    /// otherwise the next sample decides.
    pub fn end_delay(&mut self, end: Moment) {
        if end < self.stale_at {
            self.judge.trip_due(end);
        } else {
            self.judge.defer_due(end);
        }
    }

    /// Marks a required channel as silent if its time has run out by `now`.
    pub fn fall_silent(&mut self, now: Moment) {
        if self.falls_silent().is_some_and(|at| at <= now) {
            self.missing = Some(Cause::Silent);
        }
    }

    /// Returns its present condition. Silence or a fault takes precedence over a broken limit.
    pub fn finding(&self) -> Finding<'_> {
        let missing = self.missing.map(|cause| Condition {
            level: Level::Alarm,
            cause,
        });
        Finding {
            condition: missing.or(self.judge.tripped()),
            extreme: self
                .judge
                .extreme()
                .filter(|(value, _)| missing.is_none() && value.is_finite()),
            latch: self.settings.latch == Some(true),
            unit: self.unit(),
        }
    }

    /// Returns a snapshot for drawing. The bench fills in the alarm, shelf and arming fields.
    pub fn gauge(&self, now: Moment) -> Gauge {
        let quality = self.quality(now);
        let bar = self.needle.bar(self.settings.smooth, now);
        Gauge {
            name: self.name.clone(),
            settings: self.shown_settings(),
            unit: self.unit().map(Arc::from),
            quality,
            age: self.pace.last.map(|last| now - last),
            value: self.needle.value,
            bar,
            readout: self.needle.readout(self.settings.smooth, now),
            whole_numbers: self.whole_numbers,
            peak: bar.and_then(|bar| self.statistics.peak(now, bar)),
            recent: self.statistics.recent(now, self.needle.value),
            seen: self.statistics.seen(),
            mean: self.statistics.mean(),
            count: self.count,
            rate: self.pace.rate.filter(|_| quality != Quality::Stale),
            tripped: self.finding().condition.map(|condition| condition.level),
            tare: self.tare,
            ..Gauge::default()
        }
    }
}

/// Returns why a required channel has no value, if that is the cause of its `standing` alarm.
fn missing_value(settings: &ChannelSettings, standing: Option<Condition>) -> Option<Cause> {
    let cause = standing?.cause;
    (!cause.is_limit() && settings.required == Some(true)).then_some(cause)
}
