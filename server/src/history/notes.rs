//! Annotations stored beside the samples: alarm events, commands, and the periods in which a channel was in
//! violation.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::channel::Unit;
use super::series::Micros;
use crate::model::bench::{AlarmEvent, Cause, EventKind, Level, Violation};

/// A rate limit, so that a channel that chatters across a limit cannot push out older alarms. Past this many events
/// or periods in a window, its periods are merged and only trips of a worse level are kept.
pub(super) const CHANGES_A_WINDOW: u32 = 100;
pub(super) const WINDOW: Micros = 10_000_000;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Note {
    pub from: Micros,
    /// The end. For an event it equals `from`, and for a period it is `None` while that is open.
    pub to: Option<Micros>,
    /// The name of the channel or command.
    pub name: Arc<str>,
    pub what: NoteKind,
    /// The unit of an event's value. It has a column of its own in the file.
    #[serde(skip)]
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) enum NoteKind {
    Period(Level, Cause),
    Event {
        kind: EventKind,
        level: Option<Level>,
        cause: Option<Cause>,
        value: Option<f64>,
    },
    /// A command, with the value that it was sent with.
    Command(Option<f64>),
    /// The computer's clock was set, by this many microseconds.
    ClockStep(Micros),
}

impl Note {
    pub fn is_period(&self) -> bool {
        matches!(self.what, NoteKind::Period(..))
    }

    /// Returns whether an alarm tripped or cleared, so that the samples around it are evidence.
    pub(super) fn is_alarm_change(&self) -> bool {
        matches!(
            self.what,
            NoteKind::Event {
                kind: EventKind::Trip | EventKind::Clear,
                ..
            }
        )
    }

    pub(super) fn overlaps(&self, range: &Range<Micros>) -> bool {
        self.from < range.end && self.to.is_none_or(|to| to >= range.start)
    }

    /// Returns the note's priority for when not all can be shown: alarms before warnings, then the longest.
    pub(super) fn weight(&self) -> i64 {
        const LONGEST: Micros = (1 << 56) - 1;
        let rank = match self.what {
            NoteKind::Period(level, _)
            | NoteKind::Event {
                kind: EventKind::Trip,
                level: Some(level),
                ..
            } => 1 + level as i64,
            NoteKind::Command(_) | NoteKind::ClockStep(_) => 1,
            NoteKind::Event { .. } => 0,
        };
        let length = self.to.map_or(LONGEST, |to| to - self.from);
        rank * (LONGEST + 1) + length.clamp(0, LONGEST)
    }
}

/// Turns a bench's violations and events into notes.
#[derive(Default)]
pub(super) struct NoteRecorder {
    channels: HashMap<Arc<str>, ChannelState>,
    pub finished: Vec<Note>,
}

#[derive(Default)]
struct ChannelState {
    /// The current period. It has an end only while the channel chatters, since it may then be extended.
    period: Option<Note>,
    window: Window,
    /// The unit in which its latest period began, which a later clear's extreme is still in.
    unit: Option<Unit>,
}

#[derive(Default)]
struct Window {
    number: i64,
    changes: u32,
    events: u32,
    worst_trip: Option<Level>,
}

impl Window {
    fn at(&mut self, now: Micros) -> &mut Self {
        let number = now.div_euclid(WINDOW);
        if number > self.number {
            *self = Self {
                number,
                ..Self::default()
            };
        }
        self
    }
}

impl NoteRecorder {
    /// Follows a channel's `violation`. `unit` gives the channel's present unit.
    pub fn finding(
        &mut self,
        now: Micros,
        channel: &Arc<str>,
        violation: Option<Violation>,
        unit: impl FnOnce() -> Unit,
    ) {
        let what = violation.map(|violation| NoteKind::Period(violation.level, violation.cause));
        let state = self.channels.get(channel);
        let period = state.and_then(|state| state.period.as_ref());
        if period.and_then(|note| note.to.is_none().then_some(note.what)) == what {
            return;
        }
        let state = self.channels.entry(channel.clone()).or_default();
        if violation.is_some() {
            state.unit = Some(unit());
        }
        let window = state.window.at(now);
        window.changes = window.changes.saturating_add(1);
        if let Some(period) = &mut state.period {
            let is_worse = |violation: Violation| matches!(period.what, NoteKind::Period(level, _) if violation.level > level);
            if window.changes > CHANGES_A_WINDOW && !violation.is_some_and(is_worse) {
                period.to = violation.is_none().then_some(now.max(period.from));
                return;
            }
            period.to.get_or_insert(now.max(period.from));
        }
        let next = what.map(|what| Note {
            from: now,
            to: None,
            name: channel.clone(),
            what,
            unit: None,
        });
        let ended = std::mem::replace(&mut state.period, next);
        self.finished.extend(ended);
    }

    pub fn event(&mut self, event: &AlarmEvent, unit: Unit) {
        let now = event.time.as_microsecond();
        let state = self.channels.entry(event.channel.clone()).or_default();
        let unit = state.unit.clone().unwrap_or(unit);
        let window = state.window.at(now);
        let trip = event.level.filter(|_| event.kind == EventKind::Trip);
        window.events = window.events.saturating_add(1);
        let is_chatter = matches!(event.kind, EventKind::Trip | EventKind::Clear)
            && window.events > CHANGES_A_WINDOW
            && trip <= window.worst_trip;
        window.worst_trip = window.worst_trip.max(trip);
        if !is_chatter {
            let what = NoteKind::Event {
                kind: event.kind,
                level: event.level,
                cause: event.cause,
                value: event.value,
            };
            self.happened(now, event.channel.clone(), what, unit);
        }
    }

    pub fn happened(&mut self, now: Micros, name: Arc<str>, what: NoteKind, unit: Unit) {
        self.finished.push(Note {
            from: now,
            to: Some(now),
            name,
            what,
            unit,
        });
    }

    /// Ends the open periods at `before` and continues them at `after`, so that none spans a step of the clock.
    pub fn step_clock(&mut self, before: Micros, after: Micros) {
        for state in self.channels.values_mut() {
            state.window = Window::default();
            if let Some(mut period) = state.period.take() {
                let next = || Note {
                    from: after,
                    ..period.clone()
                };
                state.period = period.to.is_none().then(next);
                period.to.get_or_insert(before.max(period.from));
                self.finished.push(period);
            }
        }
        self.happened(after, "".into(), NoteKind::ClockStep(after - before), None);
    }

    /// Closes the periods that cannot continue, and returns those that stay open.
    pub fn standing(&mut self, now: Micros, is_gone: impl Fn(&str) -> bool) -> Vec<Note> {
        let mut standing = Vec::new();
        self.channels.retain(|channel, state| {
            let is_recent = state.window.number >= now.div_euclid(WINDOW);
            let is_over = |note: &mut Note| (note.to.is_some() && !is_recent) || is_gone(channel);
            if let Some(mut period) = state.period.take_if(is_over) {
                period.to.get_or_insert(now.max(period.from));
                self.finished.push(period);
            }
            standing.extend(state.period.clone());
            is_recent || state.period.is_some()
        });
        standing
    }
}
