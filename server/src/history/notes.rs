//! What is kept beside the samples: events, and the stretches in which something was wrong.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::series::Micros;
use crate::model::bench::{AlarmEvent, Cause, EventKind, Level, Violation};

/// A channel that chatters across a limit must not push out last night's alarm. In each window it
/// gets this many events and stretches; then its stretches are joined, and only worse trips are kept.
const CHANGES_A_WINDOW: u32 = 100;
const WINDOW: Micros = 10_000_000;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Note {
    pub from: Micros,
    /// An event's is its `from`. A stretch has none while it stands.
    pub to: Option<Micros>,
    /// Of a channel, or a command.
    pub name: Arc<str>,
    pub what: What,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) enum What {
    Stretch(Level, Cause),
    Event {
        kind: EventKind,
        level: Option<Level>,
        cause: Option<Cause>,
        value: Option<f64>,
    },
    /// With the value that it was given.
    Command(Option<f64>),
}

impl Note {
    pub fn is_stretch(&self) -> bool {
        matches!(self.what, What::Stretch(..))
    }

    pub(super) fn overlaps(&self, range: &Range<Micros>) -> bool {
        self.from < range.end && self.to.is_none_or(|to| to >= range.start)
    }

    /// Where not all can be shown, the highest are: alarms before warnings, then the longest.
    pub(super) fn weight(&self) -> i64 {
        const LONGEST: Micros = (1 << 56) - 1;
        let rank = match self.what {
            What::Stretch(level, _)
            | What::Event {
                kind: EventKind::Trip,
                level: Some(level),
                ..
            } => 1 + level as i64,
            What::Command(_) => 1,
            What::Event { .. } => 0,
        };
        let length = self.to.map_or(LONGEST, |to| to - self.from);
        rank * (LONGEST + 1) + length.clamp(0, LONGEST)
    }
}

/// Turns a bench's findings and events into notes.
#[derive(Default)]
pub(super) struct Noter {
    troubles: HashMap<Arc<str>, Trouble>,
    pub finished: Vec<Note>,
}

#[derive(Default)]
struct Trouble {
    /// It has an end only while the channel chatters, and may yet go on.
    stretch: Option<Note>,
    window: Window,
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

impl Noter {
    pub fn finding(&mut self, now: Micros, channel: &Arc<str>, violation: Option<Violation>) {
        let what = violation.map(|violation| What::Stretch(violation.level, violation.cause));
        let trouble = self.troubles.get(channel);
        let stretch = trouble.and_then(|trouble| trouble.stretch.as_ref());
        if stretch.and_then(|own| own.to.is_none().then_some(own.what)) == what {
            return;
        }
        let trouble = self.troubles.entry(channel.clone()).or_default();
        let window = trouble.window.at(now);
        window.changes = window.changes.saturating_add(1);
        if let Some(stretch) = &mut trouble.stretch {
            let is_worse = |violation: Violation| matches!(stretch.what, What::Stretch(level, _) if violation.level > level);
            if window.changes > CHANGES_A_WINDOW && !violation.is_some_and(is_worse) {
                stretch.to = violation.is_none().then_some(now.max(stretch.from));
                return;
            }
            stretch.to.get_or_insert(now.max(stretch.from));
        }
        let next = what.map(|what| Note {
            from: now,
            to: None,
            name: channel.clone(),
            what,
        });
        let ended = std::mem::replace(&mut trouble.stretch, next);
        self.finished.extend(ended);
    }

    pub fn event(&mut self, event: &AlarmEvent) {
        let now = event.time.as_microsecond();
        let trouble = self.troubles.entry(event.channel.clone()).or_default();
        let window = trouble.window.at(now);
        let trip = event.level.filter(|_| event.kind == EventKind::Trip);
        window.events = window.events.saturating_add(1);
        let is_chatter = matches!(event.kind, EventKind::Trip | EventKind::Clear)
            && window.events > CHANGES_A_WINDOW
            && trip <= window.worst_trip;
        window.worst_trip = window.worst_trip.max(trip);
        if !is_chatter {
            let what = What::Event {
                kind: event.kind,
                level: event.level,
                cause: event.cause,
                value: event.value,
            };
            self.happened(now, event.channel.clone(), what);
        }
    }

    pub fn happened(&mut self, now: Micros, name: Arc<str>, what: What) {
        self.finished.push(Note {
            from: now,
            to: Some(now),
            name,
            what,
        });
    }

    /// Finishes the stretches that cannot go on, and gives the others.
    pub fn standing(&mut self, now: Micros, is_gone: impl Fn(&str) -> bool) -> Vec<Note> {
        let mut standing = Vec::new();
        self.troubles.retain(|channel, trouble| {
            let is_recent = trouble.window.number >= now.div_euclid(WINDOW);
            let is_over = |own: &mut Note| (own.to.is_some() && !is_recent) || is_gone(channel);
            if let Some(mut stretch) = trouble.stretch.take_if(is_over) {
                stretch.to.get_or_insert(now.max(stretch.from));
                self.finished.push(stretch);
            }
            standing.extend(trouble.stretch.clone());
            is_recent || trouble.stretch.is_some()
        });
        standing
    }
}
