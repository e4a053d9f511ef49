//! Maps the timestamps of one source's senders onto the daemon's clock. It does no I/O and reads no
//! clock.
//!
//! A batch, such as a datagram, is buffered until its end: the last record is aligned with the
//! arrival time, and the earlier ones are dated back from it.

mod drift;
mod held;
mod mapping;
#[cfg(test)]
mod tests;
mod trial;
mod unit;

use std::net::IpAddr;
use std::time::Duration;

use foldhash::HashMap;

pub use held::{Held, HeldSample, series_of};
pub use unit::Unit;

use crate::base::clock::Moment;
use crate::decode::Stamp;
use mapping::Mapping;
use trial::{Trial, TrialOutcome};

const MAX_SENDERS: usize = 1024;
/// How many consecutive trials may fail before a sender's timestamps are ignored. A reset or a
/// network delay fails one or two.
const FAILURES_ALLOWED: u8 = 2;
/// A sender that fell silent this long before the others is no longer reported.
const REPORTED_FOR: Duration = Duration::from_secs(60);

/// What a source's `time` key says.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Timing {
    /// Timestamps are used once a trial shows that they advance at the rate of real time.
    #[default]
    Found,
    /// This field is the stamp, from the first record on.
    Field { name: String, unit: Unit },
    /// Records have no stamp, and are evenly spaced.
    Every(Duration),
    /// Stamps are ignored.
    Arrival,
}

/// Identifies a sender, each of which has its own clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SenderId {
    pub host: Option<IpAddr>,
    /// Its port, its connection or the hash of its topic.
    pub number: u64,
}

#[derive(Default)]
struct SenderClock {
    trial: Option<Trial>,
    failures: u8,
    /// The unit that its trials found.
    unit: Option<Unit>,
    mapping: Option<Mapping>,
    /// The series that its last batch began with.
    series: u64,
    heard: Moment,
}

/// The clocks of one source's senders.
#[derive(Default)]
pub struct Clocks {
    timing: Timing,
    senders: HashMap<SenderId, SenderClock>,
    /// The batch being read.
    pub held: Held,
    /// The latest time that records may be moved forward to. A flood pushes it on by a microsecond
    /// a record.
    pub moves_until: Moment,
}

impl Clocks {
    pub fn new(timing: Timing) -> Self {
        Self {
            timing,
            ..Self::default()
        }
    }

    /// The field that the source names as its stamp.
    #[inline]
    pub fn field(&self) -> Option<&str> {
        match &self.timing {
            Timing::Field { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Whether every batch is held, and not only one that turns out to have a stamp.
    #[inline]
    pub fn holds_all(&self) -> bool {
        matches!(self.timing, Timing::Field { .. } | Timing::Every(_))
    }

    /// Stores the timestamp of the record being read. Returns whether it will be used.
    pub fn stamp(&mut self, stamp: Stamp) -> bool {
        let is_used =
            matches!(self.timing, Timing::Found | Timing::Field { .. }) && stamp.count.is_finite();
        if is_used {
            self.held.stamp(stamp);
        }
        is_used
    }

    /// Gives the held records their times, of which none is after `arrival`.
    pub fn place(&mut self, from: SenderId, arrival: Moment) {
        self.held.end_record();
        let is_counted = matches!(self.timing, Timing::Every(_));
        let mut records = self.held.records.iter();
        let Some(first) = records.find(|record| is_counted || record.stamp.is_some()) else {
            return;
        };
        let series = first.series;
        if !self.senders.contains_key(&from) {
            self.admit(from, series);
        }
        let (sender, records) = (
            self.senders.entry(from).or_default(),
            &mut self.held.records,
        );
        let after = std::mem::replace(&mut sender.heard, arrival);
        sender.series = series;
        let mapping = match self.timing {
            Timing::Field { unit, .. } => Mapping::stamped(unit.micros(), after),
            Timing::Every(spacing) => Mapping::counted(spacing.as_secs_f64() * 1e6, after),
            Timing::Found | Timing::Arrival => match sender.try_stamps(records, arrival) {
                Some(unit) => Mapping::stamped(unit.micros(), after),
                None => return,
            },
        };
        sender
            .mapping
            .get_or_insert(mapping)
            .place(records, arrival);
        self.held.interleave_series(arrival);
    }

    /// Registers a new sender. One on the same host with the same first channel inherits the old
    /// clock, because a script may open a new socket for each datagram.
    #[cold]
    fn admit(&mut self, from: SenderId, series: u64) {
        let mut known = self.senders.iter();
        let same = known.find(|(id, sender)| id.host == from.host && sender.series == series);
        if let Some(id) = same.map(|(id, _)| *id) {
            let sender = self.senders.remove(&id).unwrap_or_default();
            self.senders.insert(from, sender);
        } else if self.senders.len() >= MAX_SENDERS {
            let oldest = self.senders.iter().min_by_key(|(_, sender)| sender.heard);
            let oldest = oldest.map(|(id, _)| *id).unwrap_or_default();
            self.senders.remove(&oldest);
        }
    }

    /// Describes the clock in use, for a source that last received data at `last`.
    pub fn in_use(&self, last: Option<Moment>) -> String {
        let is_recent =
            |sender: &&SenderClock| last.is_some_and(|at| at - sender.heard < REPORTED_FOR);
        let mut recent = self.senders.values().filter(is_recent);
        match &self.timing {
            Timing::Arrival => "arrival".to_owned(),
            Timing::Every(spacing) => format!("a record every {spacing:?}"),
            Timing::Field { name, .. } if last.is_some() && recent.next().is_none() => {
                format!("arrival, as no record has {name}")
            }
            Timing::Field { name, unit } => format!("the sender's, {name} in {}", unit.symbol()),
            Timing::Found => {
                let is_found = |unit: &Unit| recent.clone().any(|it| it.unit == Some(*unit));
                let units = Unit::ALL.into_iter().filter(is_found);
                let units: Vec<_> = units.map(Unit::symbol).collect();
                if !units.is_empty() {
                    format!("the sender's, in {}", units.join(" and "))
                } else if recent.any(|sender| sender.failures > 0) {
                    "arrival, as the stamps are too coarse or do not keep pace".to_owned()
                } else {
                    "arrival".to_owned()
                }
            }
        }
    }
}

impl SenderClock {
    /// Continues the trial of its timestamps against arrival times. Returns their unit while they
    /// are trusted.
    fn try_stamps(&mut self, records: &[held::HeldRecord], arrival: Moment) -> Option<Unit> {
        let outcome = self.trial.as_mut().map(|it| it.observe(records, arrival));
        let found = match outcome {
            Some(TrialOutcome::Open) => return self.unit,
            Some(TrialOutcome::KeepsPace(unit)) => {
                self.failures = 0;
                Some(unit)
            }
            Some(TrialOutcome::Fails) => {
                self.failures = self.failures.saturating_add(1);
                self.unit.filter(|_| self.failures <= FAILURES_ALLOWED)
            }
            Some(TrialOutcome::Void) | None => self.unit,
        };
        if std::mem::replace(&mut self.unit, found) != found {
            self.mapping = None;
        }
        self.trial = Trial::begin(records, arrival);
        found
    }
}
