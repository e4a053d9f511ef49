//! The state of a bench: its channels and their alarms. No I/O, and no clock.

mod actions;
mod alarms;
mod channel;
mod entry;
mod feed;
mod formulas;
mod hints;
mod history;
mod judge;
mod limit_sets;
mod listing;
mod membership;
mod observer;
mod origin;
mod pace;
mod renaming;
mod rerun;
mod revise;
mod snapshot;
mod stalls;
mod stamped;
mod table;
mod tares;
#[cfg(test)]
mod tests;
mod timers;
mod times;
mod traces;
mod units;
mod words;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use actions::ActionError;
pub use alarms::Alarms;
pub(crate) use entry::Side;
pub use feed::Feed;
pub(crate) use formulas::{Integrals, Recollection};
pub(crate) use limit_sets::Choice;
pub(crate) use listing::Listing;
pub(crate) use observer::{Observer, OperatorAction, Violation};
pub use origin::Origin;
pub use snapshot::*;
pub(crate) use stalls::{Stall, Stalls};
pub(crate) use tares::TaredUnder;
pub(crate) use times::Times;
pub(crate) use traces::{
    Chart, Column, Hold, PASTS, Past, TRACE_COLUMNS, TRIGGER_COLUMN, Trace, breach,
};
pub(crate) use units::FirstUnits;

use crate::base::clock::Moment;
use crate::model::config::{ChannelSettings, Config, Rules};
use alarms::Finding;
use formulas::Formulas;
use judge::Condition;
use membership::Spare;
use table::{Id, Table};
use traces::Charts;
use words::WordTakers;

/// The room that a burst of events took beyond this is given back.
const EVENT_ROOM_KEPT: usize = 256;

/// What outlasts a restart.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Memory {
    /// The alarm list, with its shelves and recent events.
    pub alarms: Alarms,
    /// The offset of each tared channel.
    pub tares: BTreeMap<Arc<str>, f64>,
    /// The folder that a recording is running to.
    pub recording: Option<String>,
}

/// Every channel and alarm of one run. The dashboard, a replay and a check all judge with it.
pub struct Bench {
    rules: Arc<Rules>,
    start: Timestamp,
    /// The latest moment that it has been given.
    now: Moment,
    /// Those of the record being read.
    times: Times,
    /// No timer is due before this.
    next_due: Moment,
    table: Table,
    spare: Spare,
    alarms: Alarms,
    tares: BTreeMap<Arc<str>, f64>,
    recording: Option<String>,
    first_units: FirstUnits,
    word_takers: WordTakers,
    /// The exact names in the bench file.
    named: foldhash::HashSet<String>,
    /// Old and new names, which wait for the end of their batch.
    renames: Vec<(String, String)>,
    /// Counts the changes to its memory that are not the alarm list's.
    own_revision: u64,
    formulas: Formulas,
    charts: Charts,
    pasts: foldhash::HashMap<Arc<str>, Past>,
    /// The number of the record being read.
    record: u64,
    /// Samples of this record whose limits depend on a condition.
    unjudged: Vec<(Id, Option<f64>)>,
    /// Room for an expression's values.
    operands: Vec<f64>,
    observers: Vec<Box<dyn Observer>>,
    /// How many of the events that have yet to be taken they have seen.
    events_told: usize,
    /// Whether a tap needs each record to have a time of its own.
    records_differ: bool,
    observers_follow_records: bool,
    samples: u64,
    evicted: u64,
    refused: u64,
    last_sample: Option<Moment>,
    last_refusal: Option<Moment>,
    last_conflict: Option<Arc<str>>,
    /// A name that comes back has no sample from before this, so that its past stays in order.
    last_removal: Moment,
    stalls: Option<Stalls>,
}

impl Bench {
    /// A bench whose [`Moment::START`] is at `start`, and that goes on from `memory`.
    pub fn new(config: Arc<Config>, start: Timestamp, memory: Memory) -> Self {
        let rules = Arc::new(Rules::of(config));
        let mut bench = Self {
            rules: rules.clone(),
            start,
            now: Moment::START,
            times: Times::default(),
            next_due: Moment::START,
            table: Table::new(),
            spare: Spare::default(),
            alarms: memory.alarms,
            tares: memory.tares,
            recording: memory.recording,
            first_units: FirstUnits::new(),
            word_takers: WordTakers::default(),
            named: Default::default(),
            renames: Vec::new(),
            own_revision: 0,
            formulas: Formulas::default(),
            charts: Charts::default(),
            pasts: Default::default(),
            record: 1,
            unjudged: Vec::new(),
            operands: Vec::new(),
            observers: Vec::new(),
            events_told: 0,
            records_differ: false,
            observers_follow_records: false,
            samples: 0,
            evicted: 0,
            refused: 0,
            last_sample: None,
            last_refusal: None,
            last_conflict: None,
            last_removal: Moment::START,
            stalls: None,
        };
        bench.reconfigure(rules, Moment::START);
        bench.end_orphaned_alarms(|_| true);
        bench
    }

    /// The bench file in force.
    pub fn config(&self) -> &Arc<Config> {
        self.rules.config()
    }

    /// The same, for looking up many channels.
    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// The UTC time of `moment`: the start plus the time elapsed, so a jump of the clock does not bend it.
    pub fn time(&self, moment: Moment) -> Timestamp {
        time_of(self.start, moment)
    }

    fn moment(&self, time: Timestamp) -> Moment {
        Moment::START + Duration::try_from(time.duration_since(self.start)).unwrap_or_default()
    }

    /// Remembers the folder that a recording is running to, for a restart.
    pub(crate) fn set_recording(&mut self, folder: Option<String>) {
        self.own_revision += u64::from(self.recording != folder);
        self.recording = folder;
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

    /// The same, with what has failed in words.
    pub(crate) fn report_failure(&mut self, part: &str, failure: Option<&str>, now: Moment) {
        self.report_fault(part, failure.is_some(), now);
        if let Some(failure) = failure {
            self.alarms.explain(part, failure);
        }
    }

    /// The alarm list.
    pub fn alarms(&self) -> &Alarms {
        &self.alarms
    }

    /// The events since the last call. Whoever drives the bench must take them, or they pile up.
    pub fn take_events(&mut self) -> impl Iterator<Item = AlarmEvent> {
        if self.alarms.unannounced.is_empty() {
            self.alarms.unannounced.shrink_to(EVENT_ROOM_KEPT);
        }
        self.tell_events();
        self.events_told = 0;
        self.alarms.unannounced.drain(..)
    }

    /// What a restart needs.
    pub fn memory(&self) -> Memory {
        Memory {
            alarms: self.alarms.clone(),
            tares: self.tares.clone(),
            recording: self.recording.clone(),
        }
    }

    /// Grows whenever [`Self::memory`] changes.
    pub fn memory_revision(&self) -> u64 {
        self.alarms.revision + self.own_revision
    }

    /// Each channel's name and settings, in the order of first sight.
    pub fn channels(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<ChannelSettings>)> {
        self.table
            .ids()
            .into_iter()
            .map(|id| (&self.table[id].name, &self.table[id].settings))
    }

    /// Grows whenever [`Self::channels`] or the bench file changes.
    pub fn layout_revision(&self) -> u64 {
        self.table.revision
    }

    /// One channel's gauge.
    pub fn gauge(&self, name: &str, now: Moment) -> Option<Gauge> {
        self.table.find(name).map(|id| self.gauge_of(id, now))
    }

    /// Every channel's gauge, in the order of first sight.
    pub fn gauges(&self, now: Moment) -> Vec<Gauge> {
        self.table
            .ids()
            .into_iter()
            .map(|id| self.gauge_of(id, now))
            .collect()
    }

    fn gauge_of(&self, id: Id, now: Moment) -> Gauge {
        let (channel, now) = (&self.table[id], now.max(self.now));
        let mut gauge = channel.gauge(now);
        if gauge.quality == Quality::Stale && channel.settings.expr.is_some() {
            // It was still being computed while its silent input passed for fresh.
            let oldest = self
                .formulas
                .inputs_of(id)
                .filter_map(|input| self.table[input].pace.last)
                .min();
            gauge.age = gauge
                .age
                .map(|age| oldest.map_or(age, |oldest| age.max(now - oldest)));
        }
        Gauge {
            alarm: self.alarms.get(&channel.name).cloned(),
            shelved_for: self
                .alarms
                .shelved_until(&channel.name)
                .map(|until| self.moment(until) - now),
            disarmed: self.formulas.disarms(id, &self.table, now, &mut Vec::new()),
            ..gauge
        }
    }

    /// Whether `armed_when` has the limits of a channel in the table switched off.
    pub(crate) fn is_disarmed(&self, name: &str) -> Option<bool> {
        let (id, operands) = (self.table.find(name)?, &mut Vec::new());
        Some(self.formulas.disarms(id, &self.table, self.now, operands))
    }

    /// A channel's last sample before its calibration and tare, unless that was a fault.
    pub(crate) fn raw_value(&self, name: &str) -> Option<f64> {
        self.table.get(name)?.last_raw()
    }

    /// When a channel's last sample goes stale.
    pub(crate) fn fresh_until(&self, name: &str) -> Option<Moment> {
        Some(self.table.get(name)?.stale_at)
    }

    /// One channel's history.
    pub fn trend(&self, name: &str, span: Span, now: Moment) -> Option<Trend> {
        let (last_start, mut columns) =
            self.table.get(name)?.history.trend(span, now.max(self.now));
        self.add_past(name, span, last_start, &mut columns);
        Some(Trend {
            span,
            last_column_start: self.time(last_start),
            columns,
        })
    }

    /// The samples taken so far. Computed ones do not count.
    pub fn samples(&self) -> u64 {
        self.samples
    }

    /// The channels that have given way to new names.
    pub fn evicted(&self) -> u64 {
        self.evicted
    }

    /// The samples whose new name found the table full.
    pub(crate) fn refused(&self) -> u64 {
        self.refused
    }

    /// When a new name last found the table full.
    pub fn last_refusal(&self) -> Option<Moment> {
        self.last_refusal
    }

    /// When the last sample came.
    pub fn last_sample(&self) -> Option<Moment> {
        self.last_sample
    }

    /// Whether any channel's last sample is not yet stale.
    pub fn any_fresh(&self, now: Moment) -> bool {
        self.table
            .iter()
            .any(|(_, channel)| channel.quality(now) != Quality::Stale)
    }

    /// The names that two senders feed at once.
    pub fn conflicts(&self, now: Moment) -> Vec<Conflict> {
        self.channels()
            .filter_map(|(name, _)| self.conflict(name, now))
            .collect()
    }

    /// The newest of [`Self::conflicts`], found without a search.
    pub fn last_conflict(&self, now: Moment) -> Option<Conflict> {
        self.conflict(self.last_conflict.as_ref()?, now)
    }

    fn conflict(&self, name: &Arc<str>, now: Moment) -> Option<Conflict> {
        Some(Conflict {
            channel: name.clone(),
            senders: self.table.get(name)?.senders.conflict(now)?,
        })
    }
}

fn time_of(start: Timestamp, moment: Moment) -> Timestamp {
    start
        .checked_add(moment - Moment::START)
        .unwrap_or(Timestamp::MAX)
}
