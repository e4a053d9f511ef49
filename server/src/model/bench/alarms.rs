//! The alarm list: what has tripped, who has seen it, and what is shelved.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::judge::Condition;
use super::{Alarm, AlarmEvent, Cause, EventKind, Shelf};

const EVENTS_KEPT: usize = 200;
/// An alarm that trips this soon after another may be its consequence, and is not first-out.
const TOGETHER: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct Entry {
    #[serde(flatten)]
    alarm: Alarm,
    /// What is wrong now, which may be less than the worst that was reached.
    standing: Option<Condition>,
    last_trip: Timestamp,
}

/// What a channel tells the list.
#[derive(Clone, Copy)]
pub(super) struct Finding {
    pub condition: Option<Condition>,
    /// The furthest sample beyond the limit.
    pub extreme: Option<f64>,
    pub latch: bool,
}

/// Every alarm that is active or not yet acknowledged.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Alarms {
    listed: BTreeMap<Arc<str>, Entry>,
    shelved_until: BTreeMap<Arc<str>, Timestamp>,
    events: VecDeque<AlarmEvent>,
    last_event: u64,
    #[serde(skip)]
    pub(super) unannounced: Vec<AlarmEvent>,
    /// Counts changes, so that each is saved once.
    #[serde(skip)]
    pub(super) revision: u64,
}

impl Alarms {
    /// The listed alarms, by channel name.
    pub fn iter(&self) -> impl Iterator<Item = &Alarm> {
        self.listed.values().map(|entry| &entry.alarm)
    }

    /// The listed alarms, in the order in which they tripped.
    pub fn list(&self) -> Vec<Alarm> {
        let mut list: Vec<_> = self.iter().cloned().collect();
        list.sort_by_key(|alarm| (alarm.since, alarm.event));
        list
    }

    /// The entry of `channel`.
    pub fn get(&self, channel: &str) -> Option<&Alarm> {
        self.listed.get(channel).map(|entry| &entry.alarm)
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

    /// The channels whose alarms are set aside.
    pub fn shelves(&self) -> impl Iterator<Item = Shelf> {
        self.shelved_until.iter().map(|(channel, &until)| Shelf {
            channel: channel.clone(),
            until,
        })
    }

    pub(super) fn shelved_until(&self, channel: &str) -> Option<Timestamp> {
        self.shelved_until.get(channel).copied()
    }

    pub(super) fn standing(&self, channel: &str) -> Option<Condition> {
        self.listed.get(channel)?.standing
    }

    /// Takes what is wrong with `channel` now.
    pub(super) fn report(&mut self, channel: &Arc<str>, finding: Finding, time: Timestamp) {
        if self.shelved_until.contains_key(channel) {
            return;
        }
        match (self.standing(channel), finding.condition) {
            (None, None) => {}
            (Some(_), None) => self.come_back(channel, finding.latch, time),
            (Some(before), Some(now)) if now.cause == before.cause && now.level <= before.level => {
                self.persist(channel, now, finding.extreme);
            }
            (_, Some(now)) => self.trip(channel, now, finding.extreme, time),
        }
    }

    fn trip(
        &mut self,
        channel: &Arc<str>,
        condition: Condition,
        value: Option<f64>,
        time: Timestamp,
    ) {
        let Condition { level, cause } = condition;
        let event = self.log(channel, EventKind::Trip, Some(condition), value, time);
        let before = self.listed.remove(channel).map(|entry| entry.alarm);
        let follows = |other: &Entry| {
            !other.alarm.acknowledged && time.duration_since(other.last_trip) < TOGETHER
        };
        let mut alarm = before.unwrap_or_else(|| Alarm {
            channel: channel.clone(),
            level,
            cause,
            active: true,
            acknowledged: false,
            latched: false,
            first_out: !self.listed.values().any(follows),
            since: time,
            extreme: None,
            event,
        });
        (alarm.active, alarm.acknowledged, alarm.latched, alarm.event) =
            (true, false, false, event);
        // At one level the first cause stays, since a spike matters more than the silence after it.
        let gives_way =
            alarm.extreme.is_none() || matches!(alarm.cause, Cause::Silent | Cause::Fault);
        if level > alarm.level || (level == alarm.level && gives_way) {
            alarm.extreme = alarm
                .extreme
                .filter(|_| cause == alarm.cause || value.is_none());
            (alarm.level, alarm.cause) = (level, cause);
        }
        self.listed.insert(
            channel.clone(),
            Entry {
                alarm,
                standing: None,
                last_trip: time,
            },
        );
        self.persist(channel, condition, value);
    }

    fn persist(&mut self, channel: &str, condition: Condition, value: Option<f64>) {
        let Some(Entry {
            alarm, standing, ..
        }) = self.listed.get_mut(channel)
        else {
            return;
        };
        let further = |&value: &f64| {
            let beyond = |extreme| {
                if alarm.cause == Cause::Low {
                    value < extreme
                } else {
                    value > extreme
                }
            };
            condition.cause == alarm.cause && alarm.extreme.is_none_or(beyond)
        };
        let extreme = value.filter(further).or(alarm.extreme);
        if (*standing, alarm.extreme) != (Some(condition), extreme) {
            (*standing, alarm.extreme) = (Some(condition), extreme);
            self.revision += 1;
        }
    }

    fn come_back(&mut self, channel: &Arc<str>, latch: bool, time: Timestamp) {
        let Some(entry) = self.listed.get_mut(channel) else {
            return;
        };
        entry.standing = None;
        entry.alarm.latched = latch;
        self.revision += 1;
        if !latch {
            self.clear(channel, time);
        }
    }

    fn clear(&mut self, channel: &Arc<str>, time: Timestamp) {
        let Some(Entry {
            alarm, standing, ..
        }) = self.listed.get_mut(channel)
        else {
            return;
        };
        (*standing, alarm.active, alarm.latched) = (None, false, false);
        let (worst, extreme) = (
            Condition {
                level: alarm.level,
                cause: alarm.cause,
            },
            alarm.extreme,
        );
        if alarm.acknowledged {
            self.listed.remove(channel);
        }
        self.log(channel, EventKind::Clear, Some(worst), extreme, time);
    }

    /// Acknowledges the alarms of `channel`, or all, that tripped no later than event `up_to`, and counts them.
    pub(super) fn acknowledge(
        &mut self,
        channel: Option<&str>,
        up_to: Option<u64>,
        time: Timestamp,
    ) -> usize {
        let up_to = up_to.map(|up_to| self.widen(up_to));
        let mut chosen = self.list();
        chosen.retain(|alarm| {
            alarm.awaits_acknowledgement()
                && channel.is_none_or(|channel| channel == &*alarm.channel)
                && up_to.is_none_or(|up_to| alarm.event <= up_to)
        });
        for alarm in &chosen {
            let worst = Condition {
                level: alarm.level,
                cause: alarm.cause,
            };
            self.log(
                &alarm.channel,
                EventKind::Acknowledge,
                Some(worst),
                None,
                time,
            );
            self.listed
                .entry(alarm.channel.clone())
                .and_modify(|entry| entry.alarm.acknowledged = true);
            if alarm.latched {
                self.clear(&alarm.channel, time);
            } else if !alarm.active {
                self.listed.remove(&alarm.channel);
            }
        }
        chosen.len()
    }

    /// A frame carries only the low 32 bits of an event's number.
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
        value: Option<f64>,
        time: Timestamp,
    ) -> u64 {
        self.last_event += 1;
        self.revision += 1;
        let event = AlarmEvent {
            number: self.last_event,
            time,
            channel: channel.clone(),
            kind,
            level: condition.map(|condition| condition.level),
            cause: condition.map(|condition| condition.cause),
            value,
        };
        if self.events.len() >= EVENTS_KEPT {
            self.events.pop_front();
        }
        self.events.push_back(event.clone());
        self.unannounced.push(event);
        self.last_event
    }
}
