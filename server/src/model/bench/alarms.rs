//! The alarm list: each channel's alarm, the shelved channels, and a log of recent events. The life
//! cycle of a single alarm is [`AlarmState`], which the board shares.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use blockgauge_gauges::measure::{AlarmState, Condition, Excursion};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::times::time_of;
use super::{Alarm, AlarmEvent, EventKind, Shelf};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::config::{ChannelSettings, Rescale};

const EVENTS_KEPT: usize = 200;
/// An alarm that trips this soon after another may be its consequence, and is not first-out.
const FIRST_OUT_WINDOW: SignedDuration = SignedDuration::from_secs(10);

/// A channel's present condition, as it is reported to the alarm list.
#[derive(Clone, Copy, Default)]
pub(super) struct Finding<'a> {
    pub condition: Option<Condition>,
    /// The furthest sample beyond the limit, and when it came.
    pub extreme: Option<(f64, Moment)>,
    pub latch: bool,
    pub unit: Option<&'a str>,
}

/// One channel's alarm, as the state file and recordings store it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct StoredAlarm {
    pub channel: Arc<str>,
    #[serde(flatten)]
    pub state: AlarmState<Timestamp>,
    pub first_out: bool,
    /// The unit of the extreme values, which is empty if they had none.
    pub unit: Option<Arc<str>>,
    /// Whether the extreme values are from before a new calibration, so that the next replaces them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_outdated: bool,
    /// The error message, if this is the alarm of a part of the daemon.
    pub detail: Option<String>,
}

impl StoredAlarm {
    /// Prepares for an extreme in `unit`. Earlier ones are converted, or else dropped: the events
    /// still have them.
    fn continue_in(&mut self, unit: &str) {
        let own = self.unit.as_deref().unwrap_or(unit);
        if self.is_outdated || own != unit {
            let conversion = Conversion::between(own, unit).filter(|_| !self.is_outdated);
            self.state
                .convert_extremes(|value| Some(conversion?.apply(value)));
        }
        if self.unit.as_deref() != Some(unit) {
            self.unit = Some(unit.into());
        }
        self.is_outdated = false;
    }

    /// Returns the alarm for display, with the label and number format in its channel's `settings`.
    pub fn snapshot(&self, settings: &ChannelSettings) -> Alarm {
        let state = &self.state;
        let unit = self.unit.as_deref().or(settings.unit.as_deref());
        Alarm {
            channel: self.channel.clone(),
            level: state.level,
            cause: state.cause,
            active: state.active,
            acknowledged: state.acknowledged,
            latched: state.latched,
            first_out: self.first_out,
            since: state.since,
            extreme: state.extreme,
            event: state.event,
            level_since: state.level_since(),
            extreme_at: state.worst().extreme_at,
            other_side: state.other_side(),
            unit: unit.filter(|unit| !unit.is_empty()).map(Arc::from),
            decimals: settings.decimals,
            scale: settings.scale.unwrap_or_default(),
            label: settings.label.clone(),
            detail: self.detail.clone(),
        }
    }
}

/// Every alarm that is active or not yet acknowledged.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Alarms {
    listed: BTreeMap<Arc<str>, StoredAlarm>,
    shelved_until: BTreeMap<Arc<str>, Timestamp>,
    events: VecDeque<AlarmEvent>,
    last_event: u64,
    /// The events that `Bench::take_events` has not yet handed out.
    #[serde(skip)]
    pub(super) pending_events: Vec<AlarmEvent>,
    /// Counts changes, so that each is saved once.
    #[serde(skip)]
    pub(super) revision: u64,
}

impl Alarms {
    /// Returns the state of each listed alarm, ordered by channel name.
    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &AlarmState<Timestamp>)> {
        self.listed
            .iter()
            .map(|(channel, entry)| (channel, &entry.state))
    }

    /// Returns the listed alarms in the order in which they tripped.
    pub(super) fn entries(&self) -> Vec<&StoredAlarm> {
        let mut entries = Vec::from_iter(self.listed.values());
        entries.sort_by_key(|entry| (entry.state.since, entry.state.event));
        entries
    }

    /// Returns the state of the alarm of `channel`.
    pub fn get(&self, channel: &str) -> Option<&AlarmState<Timestamp>> {
        self.entry(channel).map(|entry| &entry.state)
    }

    pub(super) fn entry(&self, channel: &str) -> Option<&StoredAlarm> {
        self.listed.get(channel)
    }

    /// Whether nothing is listed.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The recent events, newest first.
    pub fn events(&self) -> impl Iterator<Item = &AlarmEvent> {
        self.events.iter().rev()
    }

    /// The number of the newest event, or 0.
    pub fn last_event(&self) -> u64 {
        self.last_event
    }

    /// Returns the shelved channels.
    pub fn shelves(&self) -> impl Iterator<Item = Shelf> {
        self.shelved_until.iter().map(|(channel, &until)| Shelf {
            channel: channel.clone(),
            until,
        })
    }

    /// Returns a copy of the alarms and the shelves, without the event log.
    pub(crate) fn as_it_stands(&self) -> Self {
        Self {
            listed: self.listed.clone(),
            shelved_until: self.shelved_until.clone(),
            last_event: self.last_event,
            ..Self::default()
        }
    }

    /// Replaces the alarms and the shelves with those of `other`, and keeps the event log.
    pub(super) fn stand_as(&mut self, other: Self) {
        (self.listed, self.shelved_until) = (other.listed, other.shelved_until);
        self.last_event = self.last_event.max(other.last_event);
        self.revision += 1;
    }

    pub(super) fn shelved_until(&self, channel: &str) -> Option<Timestamp> {
        self.shelved_until.get(channel).copied()
    }

    /// Returns what is wrong with `channel` at present, according to its alarm.
    pub(super) fn standing(&self, channel: &str) -> Option<Condition> {
        self.listed.get(channel)?.state.standing
    }

    /// Updates the alarm of `channel` from its `finding` at `now`, in a run that began at `start`.
    pub(super) fn report(
        &mut self,
        channel: &Arc<str>,
        finding: Finding<'_>,
        start: Timestamp,
        now: Moment,
    ) {
        if self.shelved_until.contains_key(channel) {
            return;
        }
        let standing = self.standing(channel);
        let Some(condition) = finding.condition else {
            if standing.is_some() {
                self.revision += 1;
                self.change(channel, time_of(start, now), |it| {
                    it.return_to_normal(finding.latch)
                });
            }
            return;
        };
        let extreme = finding
            .extreme
            .map(|(value, at)| (value, time_of(start, at)));
        let present = Excursion::new(condition, extreme);
        if condition.trips_after(standing) {
            self.trip(channel, present, finding.unit, time_of(start, now));
        }
        if let Some(alarm) = self.listed.get_mut(channel) {
            let before = alarm.state;
            if extreme.is_some() {
                alarm.continue_in(finding.unit.unwrap_or_default());
            }
            alarm.state.update(present);
            self.revision += u64::from(alarm.state != before);
        }
    }

    /// Carries the alarm of `channel` across a change from the unit `old` to `unit`.
    pub(super) fn rescale(
        &mut self,
        channel: &str,
        rescale: Rescale,
        [old, unit]: [Option<&str>; 2],
    ) {
        let Some(alarm) = self.listed.get_mut(channel) else {
            return;
        };
        self.revision += 1;
        match rescale {
            Rescale::Relabelled | Rescale::Unrelated => alarm.is_outdated = true,
            // Extremes from before a restart may be in any unit, so only a change from their own counts.
            Rescale::Converted(conversion)
                if !alarm.is_outdated && alarm.unit.as_deref() == old =>
            {
                alarm
                    .state
                    .convert_extremes(|value| Some(conversion.apply(value)));
                alarm.unit = Some(unit.unwrap_or_default().into());
            }
            Rescale::Converted(_) | Rescale::Unchanged => {}
        }
    }

    /// Attaches an error message to the alarm of a `part` of the daemon.
    pub(super) fn explain(&mut self, part: &str, detail: &str) {
        if let Some(entry) = self.listed.get_mut(part)
            && entry.detail.as_deref() != Some(detail)
        {
            entry.detail = Some(detail.to_owned());
            self.revision += 1;
        }
    }

    fn trip(
        &mut self,
        channel: &Arc<str>,
        excursion: Excursion<Timestamp>,
        unit: Option<&str>,
        time: Timestamp,
    ) {
        let condition = excursion.condition();
        self.log(
            channel,
            EventKind::Trip,
            Some(condition),
            excursion.extreme.map(|value| (value, unit)),
            time,
        );
        if let Some(alarm) = self.listed.get_mut(channel) {
            return alarm.state.trip(self.last_event, time);
        }
        let may_be_cause = |other: &StoredAlarm| {
            !other.state.acknowledged
                && time.duration_since(other.state.last_trip) < FIRST_OUT_WINDOW
        };
        let alarm = StoredAlarm {
            channel: channel.clone(),
            state: AlarmState::new(condition, self.last_event, time),
            first_out: !self.listed.values().any(may_be_cause),
            unit: None,
            is_outdated: false,
            detail: None,
        };
        self.listed.insert(channel.clone(), alarm);
    }

    /// Applies a transition that may end an alarm. Logs it if the alarm cleared, and drops the
    /// alarm once it is both cleared and acknowledged.
    fn change(
        &mut self,
        channel: &Arc<str>,
        time: Timestamp,
        transition: impl FnOnce(&mut AlarmState<Timestamp>),
    ) {
        let Some(StoredAlarm { state, unit, .. }) = self.listed.get_mut(channel) else {
            return;
        };
        let (was_active, unit) = (state.active, unit.clone());
        transition(state);
        let (has_cleared, worst) = (was_active && !state.active, state.worst_since_active());
        if !state.is_listed() {
            self.listed.remove(channel);
        }
        if has_cleared {
            self.log(
                channel,
                EventKind::Clear,
                Some(worst.condition()),
                worst.extreme.map(|value| (value, unit.as_deref())),
                time,
            );
        }
    }

    /// Acknowledges the alarms of `channel`, or of all channels, that tripped no later than event
    /// `up_to`. Returns how many there were.
    pub(super) fn acknowledge(
        &mut self,
        channel: Option<&str>,
        up_to: Option<u64>,
        time: Timestamp,
    ) -> usize {
        let up_to = up_to.map(|up_to| self.widen(up_to));
        let mut chosen = Vec::from_iter(self.entries().into_iter().cloned());
        chosen.retain(|alarm| {
            alarm.state.awaits_acknowledgement()
                && channel.is_none_or(|channel| channel == &*alarm.channel)
                && up_to.is_none_or(|up_to| alarm.state.event <= up_to)
        });
        for alarm in &chosen {
            let worst = Condition {
                level: alarm.state.level,
                cause: alarm.state.cause,
            };
            self.log(
                &alarm.channel,
                EventKind::Acknowledge,
                Some(worst),
                None,
                time,
            );
            self.change(&alarm.channel, time, AlarmState::acknowledge);
        }
        chosen.len()
    }

    /// Restores a full event number from its low 32 bits, which is all that a frame carries.
    fn widen(&self, number: u64) -> u64 {
        match u32::try_from(number) {
            Ok(low) if self.last_event > u64::from(u32::MAX) => {
                self.last_event - u64::from((self.last_event as u32).wrapping_sub(low))
            }
            _ => number,
        }
    }

    /// Acknowledges the alarm of `channel`, takes it off the list, and raises none until `until`.
    pub(super) fn shelve(&mut self, channel: &Arc<str>, until: Timestamp, time: Timestamp) {
        self.acknowledge(Some(channel), None, time);
        self.listed.remove(channel);
        self.shelved_until.insert(channel.clone(), until);
        self.log(channel, EventKind::Shelve, None, None, time);
    }

    pub(super) fn unshelve(&mut self, channel: &Arc<str>, time: Timestamp) {
        if self.shelved_until.remove(channel).is_some() {
            self.log(channel, EventKind::Unshelve, None, None, time);
        }
    }

    fn log(
        &mut self,
        channel: &Arc<str>,
        kind: EventKind,
        condition: Option<Condition>,
        value: Option<(f64, Option<&str>)>,
        time: Timestamp,
    ) {
        self.last_event += 1;
        self.revision += 1;
        let event = AlarmEvent {
            number: self.last_event,
            time,
            channel: channel.clone(),
            kind,
            level: condition.map(|condition| condition.level),
            cause: condition.map(|condition| condition.cause),
            value: value.map(|(value, _)| value),
            unit: value
                .and_then(|(_, unit)| unit)
                .filter(|unit| !unit.is_empty())
                .map(Arc::from),
        };
        if self.events.len() >= EVENTS_KEPT {
            self.drop_old_event();
        }
        self.events.push_back(event.clone());
        self.pending_events.push(event);
    }

    /// Makes room in the event log. Trips that a listed alarm refers to are spared, for up to half
    /// of the log, so that a chattering alarm cannot push them out.
    fn drop_old_event(&mut self) {
        let is_spare = |event: &AlarmEvent| {
            let entry = self.listed.get(&event.channel);
            entry.is_none_or(|entry| !entry.state.refers_to(event.number))
        };
        let spare = self.events.iter().take(EVENTS_KEPT / 2).position(is_spare);
        self.events.remove(spare.unwrap_or(EVENTS_KEPT / 2));
    }
}
