//! The JSON that a webhook receives. `docs/notify.md` specifies it.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use super::digest::Digest;
use super::outbox::{News, Post};
use crate::base::clock::Moment;
use crate::model::bench::{Alarm, AlarmEvent, Bench, Cause, EventKind, Level};

/// The most entries of the alarm list that a post carries.
const MAX_ALARMS: usize = 100;
/// The most channels that a summary's sentence names.
const MAX_NAMED: usize = 5;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    version: u8,
    id: String,
    event: &'static str,
    bench: Option<String>,
    sent: Timestamp,
    pub text: String,
    #[serde(skip)]
    pub urgency: Urgency,
    #[serde(flatten)]
    change: Option<Change<'a>>,
    #[serde(flatten)]
    summary: Option<&'a Digest>,
    alarm_count: usize,
    alarms: Vec<Alarm>,
}

/// How much a post should disturb.
#[derive(Clone, Copy)]
pub(super) enum Urgency {
    Routine,
    Calm,
    Warning,
    Alarm,
}

#[derive(Serialize)]
struct Change<'a> {
    channel: &'a str,
    level: Option<Level>,
    cause: Option<Cause>,
    value: Option<f64>,
    unit: Option<String>,
    time: Timestamp,
    /// What people know the channel as.
    #[serde(skip)]
    called: String,
    #[serde(skip)]
    is_disarmed: bool,
}

impl<'a> Body<'a> {
    /// The body of `post`, with the alarm list as it is `now`. `run` makes its `id` unique.
    pub fn new(post: &'a Post, run: u32, bench: &Bench, now: Moment) -> Self {
        let mut alarms = bench.alarms().list();
        let alarm_count = alarms.len();
        alarms.sort_by_key(|alarm| Reverse((alarm.active, alarm.level)));
        alarms.truncate(MAX_ALARMS);
        let (mut change, mut summary) = (None, None);
        let (event, sentence) = match &post.news {
            News::Start => ("start", format!("started; alarms listed: {alarm_count}")),
            News::Heartbeat => (
                "heartbeat",
                format!("running; alarms listed: {alarm_count}"),
            ),
            News::Summary(digest) => ("summary", summary_sentence(summary.insert(digest), bench)),
            News::Event(event) => {
                let change = change.insert(Change::of(event, bench, now));
                match event.kind {
                    EventKind::Trip => ("trip", change.trip_sentence()),
                    _ if change.is_disarmed => ("clear", format!("{} is disarmed", change.called)),
                    _ => ("clear", format!("{} has cleared", change.called)),
                }
            }
        };
        let title = bench.config().title.clone();
        Self {
            version: 1,
            id: format!("{run:08x}-{}", post.number),
            event,
            text: inert(&format!(
                "{}: {sentence}",
                title.as_deref().unwrap_or("Blockgauge")
            )),
            urgency: urgency(&post.news, &alarms),
            bench: title,
            sent: bench.time(now),
            change,
            summary,
            alarm_count,
            alarms,
        }
    }
}

impl<'a> Change<'a> {
    fn of(event: &'a AlarmEvent, bench: &Bench, now: Moment) -> Self {
        let gauge = bench.gauge(&event.channel, now).unwrap_or_default();
        Self {
            channel: &event.channel,
            level: event.level,
            cause: event.cause,
            value: event.value,
            unit: gauge.unit.as_deref().map(str::to_owned),
            time: event.time,
            // A glob may give one label to many channels, so the name stays.
            called: match &gauge.settings.label {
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
        // Single precision leaves off the digits that calibration makes up.
        let value = self.value.map(|value| {
            format!(
                " at {:?} {}",
                value as f32,
                self.unit.as_deref().unwrap_or_default()
            )
        });
        format!(
            "{level}, {} {cause}{}",
            self.called,
            value.unwrap_or_default().trim_end()
        )
    }
}

/// `listed` is the alarm list.
fn urgency(news: &News, listed: &[Alarm]) -> Urgency {
    let worst = match news {
        News::Heartbeat => return Urgency::Routine,
        News::Start => listed.iter().map(|alarm| alarm.level).max(),
        News::Event(event) => event.level.filter(|_| event.kind == EventKind::Trip),
        News::Summary(digest) => {
            let tripped = digest.channels.values().filter(|sum| sum.trips > 0);
            tripped.filter_map(|sum| sum.level).max()
        }
    };
    match worst {
        Some(Level::Alarm) => Urgency::Alarm,
        Some(Level::Warning) => Urgency::Warning,
        None => Urgency::Calm,
    }
}

fn summary_sentence(digest: &Digest, bench: &Bench) -> String {
    let named = digest
        .channels
        .iter()
        .take(MAX_NAMED)
        .map(|(name, channel)| {
            // A refused event is summed up after later ones have gone.
            let is_active = bench.alarms().get(name).is_some_and(|alarm| alarm.active);
            let state = if is_active { "active" } else { "clear" };
            format!("{name} (trips: {}, now {state})", channel.trips)
        });
    let unnamed = digest.channels.values().skip(MAX_NAMED);
    let others = digest.other_events + unnamed.map(|sum| sum.trips + sum.clears).sum::<u64>();
    let others = (others > 0).then(|| format!("other events: {others}"));
    named.chain(others).collect::<Vec<_>>().join(", ")
}

/// Senders choose channel names, and chat services make links and mentions of `<`, `[` and `@`.
fn inert(text: &str) -> String {
    text.replace('<', "‹").replace('[', "［").replace('@', "＠")
}
