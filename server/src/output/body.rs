//! The JSON that a webhook receives. `docs/reference/notifications.md` specifies it.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use super::digest::Digest;
use super::outbox::{Post, PostContent};
use crate::base::clock::Moment;
use crate::model::bench::{Alarm, AlarmEvent, Bench, Cause, EventKind, Level};

/// The most entries of the alarm list that a post carries.
const MAX_ALARMS: usize = 100;
/// The most channels that a summary's sentence names.
const MAX_NAMED: usize = 5;

#[derive(Serialize)]
pub(super) struct WebhookBody<'a> {
    version: u8,
    id: String,
    event: &'static str,
    bench: Option<String>,
    sent: Timestamp,
    pub text: String,
    #[serde(skip)]
    pub urgency: Urgency,
    #[serde(flatten)]
    change: Option<EventFields<'a>>,
    #[serde(flatten)]
    summary: Option<&'a Digest>,
    alarm_count: usize,
    alarms: Vec<Alarm>,
}

/// How urgent a post is, which sets its ntfy priority.
#[derive(Clone, Copy)]
pub(super) enum Urgency {
    Routine,
    Resolved,
    Warning,
    Alarm,
}

/// The fields that a post about a single trip or clear has.
#[derive(Serialize)]
struct EventFields<'a> {
    channel: &'a str,
    level: Option<Level>,
    cause: Option<Cause>,
    value: Option<f64>,
    unit: Option<String>,
    time: Timestamp,
    /// The channel's label and name, for the sentence.
    #[serde(skip)]
    display_name: String,
    #[serde(skip)]
    is_disarmed: bool,
}

impl<'a> WebhookBody<'a> {
    /// Builds the body of `post`, with the alarm list as it is `now`. `run` is a random number that
    /// keeps ids unique across restarts.
    pub fn new(post: &'a Post, run: u32, bench: &Bench, now: Moment) -> Self {
        let mut alarms = bench.alarm_list();
        let alarm_count = alarms.len();
        alarms.sort_by_key(|alarm| Reverse((alarm.active, alarm.level)));
        alarms.truncate(MAX_ALARMS);
        let (mut change, mut summary) = (None, None);
        let (event, sentence) = match &post.content {
            PostContent::Start => ("start", format!("started; alarms listed: {alarm_count}")),
            PostContent::Heartbeat => (
                "heartbeat",
                format!("running; alarms listed: {alarm_count}"),
            ),
            PostContent::Summary(digest) => {
                ("summary", summary_sentence(summary.insert(digest), bench))
            }
            PostContent::Event(event) => {
                let change = change.insert(EventFields::of(event, bench, now));
                match event.kind {
                    EventKind::Trip => ("trip", change.trip_sentence()),
                    _ if change.is_disarmed => {
                        ("clear", format!("{} is disarmed", change.display_name))
                    }
                    _ => ("clear", format!("{} has cleared", change.display_name)),
                }
            }
        };
        let title = bench.config().title.clone();
        Self {
            version: 1,
            id: format!("{run:08x}-{}", post.number),
            event,
            text: defuse_markup(&format!(
                "{}: {sentence}",
                title.as_deref().unwrap_or("Blockgauge")
            )),
            urgency: urgency(&post.content, &alarms),
            bench: title,
            sent: bench.time(now),
            change,
            summary,
            alarm_count,
            alarms,
        }
    }
}

impl<'a> EventFields<'a> {
    fn of(event: &'a AlarmEvent, bench: &Bench, now: Moment) -> Self {
        let gauge = bench.gauge(&event.channel, now).unwrap_or_default();
        Self {
            channel: &event.channel,
            level: event.level,
            cause: event.cause,
            value: event.value,
            unit: match event.value {
                Some(_) => event.unit.as_deref().map(str::to_owned),
                None => gauge.unit.as_deref().map(str::to_owned),
            },
            time: event.time,
            // A glob may give one label to many channels, so the name stays.
            display_name: match &gauge.settings.label {
                Some(label) => format!("{label} ({})", event.channel),
                None => event.channel.to_string(),
            },
            is_disarmed: gauge.disarmed,
        }
    }

    fn trip_sentence(&self) -> String {
        let level = if self.level == Some(Level::Warning) {
            "warning"
        } else {
            "ALARM"
        };
        let cause = match self.cause {
            Some(Cause::High) => "is high",
            Some(Cause::Low) => "is low",
            Some(Cause::Silent) => "is silent",
            Some(Cause::Fault) | None => "has a fault",
        };
        // Single precision drops the spurious digits that calibration produces.
        let value = self.value.map(|value| {
            format!(
                " at {:?} {}",
                value as f32,
                self.unit.as_deref().unwrap_or_default()
            )
        });
        format!(
            "{level}, {} {cause}{}",
            self.display_name,
            value.unwrap_or_default().trim_end()
        )
    }
}

/// Returns the urgency of a post. `listed` is the alarm list.
fn urgency(content: &PostContent, listed: &[Alarm]) -> Urgency {
    let worst = match content {
        PostContent::Heartbeat => return Urgency::Routine,
        PostContent::Start => listed.iter().map(|alarm| alarm.level).max(),
        PostContent::Event(event) => event.level.filter(|_| event.kind == EventKind::Trip),
        PostContent::Summary(digest) => {
            let tripped = digest.channels.values().filter(|sum| sum.trips > 0);
            tripped.filter_map(|sum| sum.level).max()
        }
    };
    match worst {
        Some(Level::Alarm) => Urgency::Alarm,
        Some(Level::Warning) => Urgency::Warning,
        None => Urgency::Resolved,
    }
}

fn summary_sentence(digest: &Digest, bench: &Bench) -> String {
    let named = digest
        .channels
        .iter()
        .take(MAX_NAMED)
        .map(|(name, channel)| {
            // The state comes from the alarm list, because a refused event is summarized after
            // later ones were sent.
            let is_active = bench.alarms().get(name).is_some_and(|alarm| alarm.active);
            let state = if is_active { "active" } else { "clear" };
            format!("{name} (trips: {}, now {state})", channel.trips)
        });
    let unnamed = digest.channels.values().skip(MAX_NAMED);
    let others = digest.other_events + unnamed.map(|sum| sum.trips + sum.clears).sum::<u64>();
    let others = (others > 0).then(|| format!("other events: {others}"));
    named.chain(others).collect::<Vec<_>>().join(", ")
}

/// Replaces `<`, `[` and `@` by look-alikes. Senders choose channel names, and chat services would
/// make links and mentions of these.
fn defuse_markup(text: &str) -> String {
    text.replace('<', "‹").replace('[', "［").replace('@', "＠")
}
