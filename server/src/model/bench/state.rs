//! The [`Bench`] type: its components, its clock, and its links to observers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::measure::Condition;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::alarms::Finding;
use super::channel::ChannelId;
use super::counters::Counters;
use super::eviction::EvictionQueue;
use super::formulas::Formulas;
use super::names::ConfiguredNames;
use super::observer::Observers;
use super::table::ChannelTable;
use super::tares::Tares;
use super::times::time_of;
use super::traces::{Charts, RestoredTrends};
use super::units::Units;
use super::wait_list::Waits;
use super::{
    AlarmEvent, Alarms, BenchView, Cause, Level, Observer, OperatorAction, Shelf, Stall, Times,
};
use crate::base::clock::Moment;
use crate::decode::Hints;
use crate::model::config::{Config, Rescale, Rules};
use crate::model::measuring::{Measurer, TestRecord};
use crate::model::source_event::SourceEvent;

/// After a burst of events, the queue's capacity shrinks back to this.
const EVENT_CAPACITY_KEPT: usize = 256;

/// The persistent state of a bench, which the state file keeps across a restart.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Memory {
    /// The alarm list, with its shelves and recent events.
    pub alarms: Alarms,
    /// The offset of each tared channel.
    pub tares: BTreeMap<Arc<str>, f64>,
    /// Identifies the run that is being recorded. `recording::resume` defines its form.
    pub recording: Option<String>,
}

/// The record that is being read.
#[derive(Clone, Default)]
pub(super) struct CurrentRecord {
    /// Counts from 1. It only advances while a formula or an observer needs to tell records apart.
    pub number: u64,
    pub times: Times,
    /// Samples whose limits depend on a condition. They are judged when the record ends.
    pub unjudged: Vec<(ChannelId, Option<f64>)>,
}

/// Every channel and alarm of one run. The dashboard, a replay and a check all judge with it.
#[derive(Clone)]
pub struct Bench {
    pub(super) rules: Arc<Rules>,
    pub(super) names: ConfiguredNames,
    /// The UTC time of [`Moment::START`].
    pub(super) start: Timestamp,
    /// The latest moment that the bench has been given.
    pub(super) now: Moment,
    /// No timer expires before this.
    pub(super) next_due: Moment,
    pub(super) record: CurrentRecord,
    pub(super) table: ChannelTable,
    pub(super) evictions: EvictionQueue,
    pub(super) alarms: Alarms,
    /// The shelves that an earlier run made.
    restored_shelves: Vec<Shelf>,
    pub(super) tares: Tares,
    pub(super) units: Units,
    /// In a replay, the hints of the channels that have had no sample yet.
    pub(super) awaiting_hints: BTreeMap<Arc<str>, Arc<Hints>>,
    pub(super) formulas: Formulas,
    /// A scratch buffer for an expression's operands, so that evaluating does not allocate.
    pub(super) operands: Vec<f64>,
    /// The running test, and the results of the last one that ended.
    pub(super) measurer: Option<Box<Measurer>>,
    pub(super) last_test: Option<Arc<TestRecord>>,
    pub(super) waits: Waits,
    /// Whether its extremes and trends must include every sample.
    pub(super) is_drawn: bool,
    pub(super) charts: Charts,
    pub(super) restored: RestoredTrends,
    pub(super) observers: Observers,
    pub(super) counters: Counters,
    /// The names of the sources that cannot receive.
    pub(super) lost_sources: BTreeSet<Arc<str>>,
    /// The folder of the running recording, which a restart resumes.
    pub(super) recording: Option<String>,
    /// When the last run began or resumed.
    pub(super) run_began: Moment,
    /// Counts the changes to the persistent state that no component counts.
    pub(super) own_revision: u64,
}

impl Bench {
    /// Creates a bench whose [`Moment::START`] is at `start`, and that continues from `memory`.
    pub fn new(config: Arc<Config>, start: Timestamp, memory: Memory) -> Self {
        let rules = Arc::new(Rules::of(config));
        let mut bench = Self {
            rules: rules.clone(),
            names: ConfiguredNames::default(),
            start,
            now: Moment::START,
            next_due: Moment::START,
            record: CurrentRecord {
                number: 1,
                ..CurrentRecord::default()
            },
            table: ChannelTable::new(),
            evictions: EvictionQueue::default(),
            restored_shelves: memory.alarms.shelves().collect(),
            alarms: memory.alarms,
            tares: Tares::new(memory.tares),
            units: Units::default(),
            formulas: Formulas::default(),
            operands: Vec::new(),
            measurer: None,
            last_test: None,
            waits: Waits::default(),
            is_drawn: true,
            charts: Charts::default(),
            restored: RestoredTrends::default(),
            observers: Observers::default(),
            counters: Counters::default(),
            awaiting_hints: BTreeMap::new(),
            lost_sources: BTreeSet::new(),
            recording: memory.recording,
            run_began: Moment::START,
            own_revision: 0,
        };
        bench.reconfigure(rules, Moment::START);
        bench.end_orphaned_alarms(|_| true);
        bench
    }

    /// Returns the active configuration.
    pub fn config(&self) -> &Arc<Config> {
        self.rules.config()
    }

    /// Returns the active configuration with an index, for looking up many channels.
    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// Returns the UTC time of `moment`, which is the start plus the elapsed time.
    pub fn time(&self, moment: Moment) -> Timestamp {
        time_of(self.start, moment)
    }

    /// Moves the UTC time of every moment by `step`, after the computer's clock was set. Ages, delays and the times
    /// of earlier events stay as they are.
    pub(crate) fn step_clock(&mut self, step: SignedDuration, now: Moment) {
        self.observers.notify_events(&self.alarms.pending_events);
        self.start = self.start.checked_add(step).unwrap_or(self.start);
        self.observers.notify(|it| it.clock_stepped(now, step));
        // A shelf keeps its remaining time. A restored one may have been made by the right clock, so it is never
        // extended.
        for shelf in Vec::from_iter(self.alarms.shelves()) {
            if step.is_negative() || !self.restored_shelves.contains(&shelf) {
                let until = shelf.until.checked_add(step).unwrap_or(shelf.until);
                self.alarms.shelve(&shelf.channel, until, self.time(now));
            }
        }
        // Makes the timers be recomputed, since a restored shelf may have ended.
        self.next_due = self.now;
    }

    pub(super) fn moment(&self, time: Timestamp) -> Moment {
        Moment::START + Duration::try_from(time.duration_since(self.start)).unwrap_or_default()
    }

    /// Raises or clears an alarm for a part of the daemon, such as the recording.
    pub fn report_fault(&mut self, part: &str, faulty: bool, now: Moment) {
        let condition = faulty.then_some(Condition {
            level: Level::Alarm,
            cause: Cause::Fault,
        });
        let finding = Finding {
            condition,
            ..Finding::default()
        };
        self.alarms.report(&part.into(), finding, self.start, now);
    }

    /// Like [`Self::report_fault`], with an error message to show. `None` clears the alarm.
    pub(crate) fn report_failure(&mut self, part: &str, failure: Option<&str>, now: Moment) {
        self.report_fault(part, failure.is_some(), now);
        if let Some(failure) = failure {
            self.alarms.explain(part, failure);
        }
    }

    /// Drains the alarm events since the last call. The bench's owner must call this, or they pile
    /// up.
    pub fn take_events(&mut self) -> impl Iterator<Item = AlarmEvent> {
        if self.alarms.pending_events.is_empty() {
            self.alarms.pending_events.shrink_to(EVENT_CAPACITY_KEPT);
        }
        self.observers.notify_events(&self.alarms.pending_events);
        self.observers.events_seen = 0;
        self.alarms.pending_events.drain(..)
    }

    /// Returns the view that observers get.
    pub(crate) fn view(&self) -> BenchView<'_> {
        BenchView {
            rules: &self.rules,
            table: &self.table,
            formulas: &self.formulas,
            measurer: self.measurer.as_deref(),
            now: self.now,
        }
    }

    pub(crate) fn add_observer(&mut self, mut observer: impl Observer) {
        for id in self.table.ids() {
            let channel = &self.table[id];
            observer.value_info(
                self.now,
                &channel.name,
                channel.value_info(Rescale::Unchanged),
            );
        }
        self.observers.add(observer);
    }

    /// Returns the observer of type `T`, if one has been added.
    pub(crate) fn observer<T: Observer>(&mut self) -> Option<&mut T> {
        self.observers.get()
    }

    pub(crate) fn remove_observer<T: Observer>(&mut self) -> Option<Box<T>> {
        self.observers.remove()
    }

    /// Notifies the observers that a command was sent to a device.
    pub(crate) fn note_command(&mut self, name: &str, value: Option<f64>, now: Moment) {
        self.waits.last_change = self.waits.last_change.max(now);
        self.observers.notify(|it| it.command(now, name, value));
    }

    /// Notifies the observers of an event of the source `name`.
    #[inline]
    pub(crate) fn note_source(&mut self, name: &Arc<str>, event: SourceEvent<'_>, now: Moment) {
        match event {
            SourceEvent::Lost(true) => drop(self.lost_sources.insert(name.clone())),
            SourceEvent::Lost(false) if !self.lost_sources.remove(name) => return,
            _ => {}
        }
        if self.observers.follow_records {
            self.observers.notify(|it| it.source(now, name, event));
        }
    }

    /// Tells a new observer which source feeds each channel and with what hints, and which sources are lost.
    pub(crate) fn describe_sources(&self, observer: &mut impl Observer, now: Moment) {
        for (_, channel) in self.table.iter() {
            if let Some(source) = channel.senders.source() {
                observer.source(now, source, SourceEvent::Feeds(&channel.name));
            }
            if let Some(hints) = &channel.hints {
                observer.hints(now, &channel.name, hints);
            }
        }
        for source in &self.lost_sources {
            observer.source(now, source, SourceEvent::Lost(true));
        }
    }

    /// Notifies the observers that the unrecorded period which follows is a restart within a run.
    pub(crate) fn note_restart(&mut self) {
        self.observers.notify(|it| it.restart());
    }

    /// Counts a stall and notifies the observers, once for all the sources that it held up.
    pub(crate) fn note_stall(&mut self, stall: Stall) {
        if self.counters.count_stall(stall) {
            self.observers.notify(|it| it.stall(stall));
        }
    }

    #[inline]
    pub(super) fn notify_end_of_record(&mut self) {
        if self.observers.follow_records {
            self.notify_with_view(self.now, |it, view| it.record_ended(view.now, view));
        }
    }

    /// Calls `tell` for each observer, with a view at `now`. [`Self::view`] would borrow the observers too.
    #[inline]
    pub(super) fn notify_with_view(
        &mut self,
        now: Moment,
        tell: impl Fn(&mut dyn Observer, &BenchView<'_>),
    ) {
        let view = BenchView {
            rules: &self.rules,
            table: &self.table,
            formulas: &self.formulas,
            measurer: self.measurer.as_deref(),
            now,
        };
        self.observers.notify(|it| tell(it, &view));
    }

    /// Notifies the observers of an operator action. Earlier alarm events go first, so that a
    /// replay does not apply them after the action and undo it.
    pub(super) fn notify_action(&mut self, action: OperatorAction<'_>) {
        self.observers.notify_events(&self.alarms.pending_events);
        self.observers.notify(|it| it.action(self.now, action));
    }
}
