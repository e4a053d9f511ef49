//! `/api/history/events`: the alarm events, commands, steps of the clock and alarm periods in a time range.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde::Serialize;
use ts_rs::TS;

use super::request::{HistoryRequest, describe, millis};
use crate::history::{Note, NoteKind, Unit, convert_value};
use crate::model::bench::{Cause, EventKind, Level};
use crate::serve::access::Grant;
use crate::serve::error::ApiError;
use crate::serve::slow_work::Slow;
use crate::serve::state::SharedState;

/// The most events, and the most alarm periods, in one response.
const MAX_LISTED: usize = 1000;

#[derive(Default, Serialize, TS)]
pub(in crate::serve) struct HistoryEvents {
    events: Vec<HistoryEvent>,
    alarms: Vec<AlarmPeriod>,
    /// Whether either list was cut short at [`MAX_LISTED`].
    truncated: bool,
}

#[derive(Serialize, TS)]
struct HistoryEvent {
    time_ms: f64,
    #[ts(type = "EventKind | \"command\" | \"clock\"")]
    kind: HistoryEventKind,
    channel: Option<Arc<str>>,
    #[ts(type = "Level | null")]
    level: Option<Level>,
    #[ts(type = "Cause | null")]
    cause: Option<Cause>,
    /// For a step of the clock, its size in seconds.
    value: Option<f64>,
    unit: Option<Arc<str>>,
    /// The name of the command, if the event is one.
    name: Option<Arc<str>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum HistoryEventKind {
    Command,
    Clock,
    #[serde(untagged)]
    Alarm(EventKind),
}

/// A time during which a channel's alarm was active.
#[derive(Serialize, TS)]
struct AlarmPeriod {
    channel: Arc<str>,
    #[ts(type = "Level")]
    level: Level,
    #[ts(type = "Cause")]
    cause: Cause,
    from_ms: f64,
    /// `None` while the alarm is still active.
    to_ms: Option<f64>,
}

impl HistoryEvent {
    /// Converts the value to `unit`, if it measures the same.
    fn convert_to(&mut self, unit: &Unit) {
        if let Some(value) = self
            .value
            .and_then(|value| convert_value(value, &self.unit, unit))
        {
            (self.value, self.unit) = (Some(value), unit.clone());
        }
    }
}

impl HistoryEvents {
    fn push(&mut self, note: Note) {
        let time_ms = millis(note.from);
        match note.what {
            NoteKind::Period(level, cause) => self.alarms.push(AlarmPeriod {
                channel: note.name,
                level,
                cause,
                from_ms: time_ms,
                to_ms: note.to.map(millis),
            }),
            NoteKind::Event {
                kind,
                level,
                cause,
                value,
            } => self.events.push(HistoryEvent {
                time_ms,
                kind: HistoryEventKind::Alarm(kind),
                channel: Some(note.name),
                level,
                cause,
                value,
                unit: note.unit,
                name: None,
            }),
            NoteKind::ClockStep(step) => self.events.push(HistoryEvent {
                time_ms,
                kind: HistoryEventKind::Clock,
                channel: None,
                level: None,
                cause: None,
                value: Some(step as f64 / 1e6),
                unit: Some("s".into()),
                name: None,
            }),
            NoteKind::Command(value) => self.events.push(HistoryEvent {
                time_ms,
                kind: HistoryEventKind::Command,
                channel: None,
                level: None,
                cause: None,
                value,
                unit: None,
                name: Some(note.name),
            }),
        }
    }
}

pub(in crate::serve) async fn get(
    slow_work: Slow,
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::new(&state, query)?;
    let answer = move || {
        let range = request.range()?;
        let mut response = HistoryEvents::default();
        for wants_periods in [false, true] {
            let (notes, has_more) = request.history.notes(wants_periods, &range, MAX_LISTED)?;
            notes.into_iter().for_each(|note| response.push(note));
            response.truncated |= has_more;
        }
        if !grant.can_control {
            // A line that was typed to a port is stored as a command's name, and may hold a password.
            let setup = state.setup.get();
            let is_listed = |name: &str| setup.commands.iter().any(|it| it.name == name);
            (response.events).retain(|event| event.name.as_deref().is_none_or(is_listed));
        }
        let mut units: HashMap<Arc<str>, Unit> = HashMap::new();
        for event in &mut response.events {
            let Some(name) = event.channel.clone().filter(|_| event.unit.is_some()) else {
                continue;
            };
            if !units.contains_key(&name) {
                let known = describe(&state, &request.history, &name)?;
                units.insert(
                    name.clone(),
                    known.and_then(|(description, _)| description.unit),
                );
            }
            event.convert_to(&units[&name]);
        }
        Ok(response)
    };
    slow_work.json(answer).await
}
