//! The observer that ends a test on an alarm, and wakes it with the sample that it is waiting for.

use std::sync::Arc;

use blockgauge_gauges::measure::AlarmState;

use super::ending::Ending;
use super::finally::ALARM_NAME;
use super::signals::Signals;
use crate::base::clock::Moment;
use crate::model::bench::{
    AlarmEvent, Bench, BenchView, EventKind, Level, Observer, Quality, Violation,
};
use crate::model::config::Test;
use crate::model::measuring::TestEvent;

pub(super) struct Watch {
    signals: Arc<Signals>,
    keep_going: bool,
    /// The channels whose alarms were active at the start. Another bad sample of theirs causes no trip.
    left_over: Vec<Arc<str>>,
    /// What the last record left the test waiting for.
    seen: Awaited,
}

/// Whether the step's `until` is met. After a hold's time, also how many of its probes may yet get samples, and how
/// many of those have had none.
type Awaited = (bool, Option<(usize, usize)>);

impl Watch {
    /// Starts to watch `bench`. It lasts until it is removed.
    pub fn add_to(bench: &mut Bench, signals: Arc<Signals>, test: &Test, now: Moment) {
        let left_over =
            active_alarms(bench).filter(|it| !test.keep_going && is_left_over(bench, it, now));
        let left_over = left_over.cloned().collect();
        bench.add_observer(Self {
            left_over,
            signals,
            keep_going: test.keep_going,
            seen: Awaited::default(),
        });
    }
}

impl Observer for Watch {
    fn event(&mut self, event: &AlarmEvent) {
        let is_alarm = (event.kind, event.level) == (EventKind::Trip, Some(Level::Alarm));
        if is_alarm && !self.keep_going && &*event.channel != ALARM_NAME {
            self.signals.end(Ending::Alarm(event.channel.clone()));
        }
    }

    fn finding(&mut self, _: Moment, channel: &Arc<str>, violation: Option<Violation>) {
        if violation.is_some_and(|it| it.level == Level::Alarm) && self.left_over.contains(channel)
        {
            self.signals.end(Ending::Alarm(channel.clone()));
        }
    }

    fn command(&mut self, _: Moment, name: &str, _: Option<f64>) {
        self.signals.note_sent(name);
    }

    fn test_event(&mut self, _: Moment, _: &TestEvent, _: &BenchView<'_>) {
        self.seen = Awaited::default();
    }

    fn record_ended(&mut self, now: Moment, bench: &BenchView<'_>) {
        let Some(measurer) = bench.measurer() else {
            return;
        };
        let overdue = measurer.awaited().filter(|((_, end), _)| now >= *end);
        let counts = overdue.map(|(_, probes)| {
            probes.fold((0, 0), |(all, empty), probe| {
                (all + 1, empty + usize::from(!probe.has_sample))
            })
        });
        let awaited = (measurer.until_met().is_some(), counts);
        if std::mem::replace(&mut self.seen, awaited) != awaited {
            self.signals.wake();
        }
    }
}

/// Returns the channels whose alarms are active. Warnings and shelved alarms do not count.
pub(super) fn active_alarms(bench: &Bench) -> impl Iterator<Item = &Arc<str>> {
    bench.alarms().iter().filter_map(|(channel, alarm)| {
        let is_latched = alarm.level == Level::Alarm
            && (alarm.latched
                || !alarm.acknowledged && bench.settings_of(channel).latch == Some(true));
        let is_standing = alarm.standing.is_some_and(|it| it.level == Level::Alarm);
        (alarm.active && (is_standing || is_latched)).then_some(channel)
    })
}

/// Whether the alarm of `channel` is an acknowledged one whose last sample is old or was posted by a program. It may be that of an earlier unit,
/// and unable to clear until a test has switched the next one on.
fn is_left_over(bench: &Bench, channel: &str, now: Moment) -> bool {
    let gauge = bench.gauge(channel, now);
    let is_limit = |alarm: &AlarmState<_>| alarm.standing.is_some_and(|it| it.cause.is_limit());
    (gauge.is_none_or(|gauge| gauge.quality == Quality::Stale) || bench.was_posted(channel))
        && (bench.alarms().get(channel)).is_some_and(|alarm| alarm.acknowledged && is_limit(alarm))
}

/// Returns an active alarm that keeps `test` from starting. One with an `on_alarm` always does, because the test
/// would override that command.
pub(super) fn blocking_alarm(bench: &Bench, test: &Test, now: Moment) -> Option<Arc<str>> {
    let blocks = |channel: &&Arc<str>| {
        bench.settings_of(channel).on_alarm.is_some()
            || !(test.keep_going || is_left_over(bench, channel, now))
    };
    active_alarms(bench).find(blocks).cloned()
}
