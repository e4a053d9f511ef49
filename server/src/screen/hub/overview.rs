//! A snapshot of the bench state that all views need, so that the bench is read once per frame and not once per
//! view.

use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;

use super::layouts::Layouts;
use crate::base::clock::Moment;
use crate::input::Summary;
use crate::model::bench::{Alarm, Bench, Shelf};
use crate::model::config::IDLE_AFTER;
use crate::screen::views::LocalTime;

/// How long the status line reports a full channel table after the last refused name.
const REFUSAL_SHOWN: Duration = Duration::from_secs(10);
/// How long the status line reports a stall after its end.
const STALL_SHOWN: Duration = Duration::from_secs(30);

pub(super) struct Overview {
    pub now: Moment,
    pub local: LocalTime,
    pub layouts: Layouts,
    pub sources: Summary,
    /// The revisions of the bench's persistent state and layout when the alarms were last copied.
    revisions: Option<(u64, u64)>,
    pub alarms: Vec<Alarm>,
    pub shelves: Vec<Shelf>,
    pub last_event: u64,
    pub last_sample: Option<Moment>,
    /// How long there has been no data, once no channel is fresh.
    pub silent_for: Option<Duration>,
    pub idle_after: Option<Duration>,
    /// A channel that two senders feed.
    pub shared_name: Option<Arc<str>>,
    pub refuses_channels: bool,
    /// The status line's message about a recent stall.
    pub stall: Option<String>,
    /// The status line's message about samples in a unit that cannot be converted, or that a function cannot use.
    pub unusable_samples: Option<String>,
}

impl Overview {
    pub fn new() -> Self {
        Self {
            now: Moment::START,
            local: LocalTime {
                now: jiff::Timestamp::UNIX_EPOCH,
                zone: TimeZone::system(),
            },
            layouts: Layouts::default(),
            sources: Summary::default(),
            revisions: None,
            alarms: Vec::new(),
            shelves: Vec::new(),
            last_event: 0,
            last_sample: None,
            silent_for: None,
            idle_after: None,
            shared_name: None,
            refuses_channels: false,
            stall: None,
            unusable_samples: None,
        }
    }

    pub fn refresh(&mut self, bench: &Bench, now: Moment) {
        (self.now, self.local.now) = (now, bench.time(now));
        self.layouts.refresh(bench);
        let revisions = (bench.memory_revision(), bench.layout_revision());
        if self.revisions.replace(revisions) != Some(revisions) {
            self.alarms = bench.alarm_list();
            self.shelves = bench.alarms().shelves().collect();
            self.last_event = bench.alarms().last_event();
        }
        self.last_sample = bench.last_sample();
        self.silent_for =
            (!bench.any_fresh(now)).then(|| now - self.last_sample.unwrap_or(Moment::START));
        self.idle_after = bench.config().idle_after;
        self.shared_name = bench.last_conflict(now).map(|conflict| conflict.channel);
        let stall = bench.stalls().map(|stalls| stalls.last);
        self.stall = stall.filter(|it| now - it.to < STALL_SHOWN).map(|it| {
            let seconds = (it.to - it.from).as_secs_f64();
            format!("Stalled {seconds:.1}s: times are lost")
        });
        self.unusable_samples = bench
            .unit_mismatch(now)
            .or_else(|| bench.function_problem(now));
        self.refuses_channels = bench
            .last_refusal()
            .is_some_and(|refusal| now - refusal < REFUSAL_SHOWN);
    }

    /// Returns whether the bench has been silent, without alarms, for long enough to show the game demo.
    pub fn is_idle(&self) -> bool {
        // Before the first sample the welcome view stays, unless the bench file sets its own `idle_after`.
        let is_welcoming = self.is_new() && self.idle_after == Some(IDLE_AFTER);
        self.alarms.is_empty()
            && !is_welcoming
            && self
                .silent_for
                .zip(self.idle_after)
                .is_some_and(|(silent, idle)| silent >= idle)
    }

    /// Returns whether there is no data or alarm to show yet, so that the welcome view applies.
    pub fn is_new(&self) -> bool {
        self.last_sample.is_none() && (self.alarms.is_empty() || self.layouts.channels.is_empty())
    }
}
