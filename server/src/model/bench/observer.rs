//! The observer interface, through which the recorder, the history, a check and an export follow
//! what a bench receives and decides.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;

use super::{AlarmEvent, BenchView, Cause, Level, Stall, SteadyStretch, Times};
use crate::base::clock::Moment;
use crate::decode::Hints;
use crate::model::config::{Config, ValueInfo};
use crate::model::measuring::{TestEvent, TestRecord};
use crate::model::source_event::SourceEvent;

/// Receives notifications from a bench. It runs under the bench's lock, so it must never block.
pub(crate) trait Observer: Any + Send {
    /// Called with each sample before calibration. `raw` is `None` for a fault, and
    /// [a code](crate::decode::Overload::code) for an overload. If the observer
    /// [tells records apart](Self::tells_records_apart), each record has its own number.
    fn sample(
        &mut self,
        _: Times,
        _record: u64,
        _channel: &str,
        _raw: Option<f64>,
        _unit: Option<&str>,
    ) {
    }

    /// Called with each calibrated or computed value. `None` is a fault. `now` is the sample's own
    /// time, which never decreases for one channel but may between channels.
    fn value(&mut self, _now: Moment, _channel: &Arc<str>, _value: Option<f64>) {}

    /// Called for each channel when the observer is added or the channel is created, and whenever the
    /// meaning of its values or its limits change. It precedes the first value in a new unit. A new
    /// limit set is only known at the end of a record, and `now` is then the time of that sample.
    fn value_info(&mut self, _now: Moment, _channel: &Arc<str>, _info: ValueInfo<'_>) {}

    /// Called when a channel gets hints, or other ones.
    fn hints(&mut self, _now: Moment, _channel: &Arc<str>, _hints: &Arc<Hints>) {}

    /// Called before [`Self::value`] if the fault that follows is an overload.
    fn overload(&mut self, _channel: &Arc<str>) {}

    /// Called with what happens to a source.
    fn source(&mut self, _now: Moment, _source: &Arc<str>, _event: SourceEvent<'_>) {}

    /// Called in a replay before an unrecorded period that is a restart within a run.
    fn restart(&mut self) {}

    /// Called with a channel's present violation, ignoring latches and shelving. `now` is the time
    /// of the sample, or the end of the delay, that caused it.
    fn finding(&mut self, _now: Moment, _channel: &Arc<str>, _violation: Option<Violation>) {}

    /// Called at the end of a record, after its expressions are computed and its samples judged.
    fn record_ended(&mut self, _now: Moment, _bench: &BenchView<'_>) {}

    /// Called in a replay at the start and at the end of a period that was not recorded.
    fn unwatched(&mut self, _now: Moment, _unwatched: bool) {}

    /// Called with each alarm event.
    fn event(&mut self, _event: &AlarmEvent) {}

    /// Called with an operator action, in its order among the samples.
    fn action(&mut self, _now: Moment, _action: OperatorAction<'_>) {}

    /// Called when a channel's [posted](super::posted) value is held or released, before the sample that causes it.
    fn hold(&mut self, _channel: &Arc<str>, _is_held: bool, _bench: &BenchView<'_>) {}

    /// Called when a command has been sent to its device.
    fn command(&mut self, _now: Moment, _name: &str, _value: Option<f64>) {}

    /// Called with each event of a test, in its order among the samples, once the bench has applied it.
    fn test_event(&mut self, _now: Moment, _event: &TestEvent, _bench: &BenchView<'_>) {}

    /// Called with the results of a test, after its last event.
    fn test_ended(&mut self, _record: &Arc<TestRecord>) {}

    /// Called when the bench's UTC times have moved by `step`, because the computer's clock was set.
    fn clock_stepped(&mut self, _now: Moment, _step: SignedDuration) {}

    /// Called with a stall, whose samples were all given the time of its end.
    fn stall(&mut self, _stall: Stall) {}

    /// Whether [`Self::steady_stretch`] may stand in for all other calls about those samples.
    fn takes_steady_stretches(&self) -> bool {
        false
    }

    /// Called in a check with many samples among which nothing happened.
    fn steady_stretch(&mut self, _stretch: &SteadyStretch) {}

    /// Whether it needs [`Self::sample`] and [`Self::record_ended`], and not only the values.
    fn follows_records(&self) -> bool {
        true
    }

    /// Whether each record must have a time of its own.
    fn tells_records_apart(&self) -> bool {
        false
    }
}

/// A broken limit, or a required channel without a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Violation {
    pub level: Level,
    pub cause: Cause,
    /// The furthest sample beyond the limit. It is infinite for an overload.
    pub extreme: Option<f64>,
    /// The value of the broken limit. `set` is the index of its `[[channel.limits]]` table.
    pub limit: Option<f64>,
    pub set: Option<u8>,
}

/// An operator action that changes a bench. Acknowledgements are alarm events instead.
#[derive(Clone, Copy)]
pub(crate) enum OperatorAction<'a> {
    Tare(&'a str, Option<f64>),
    ResetPeaks(Option<&'a str>),
    Forget(&'a str),
    Shelve(&'a str, Duration),
    Configure(&'a Config),
}

/// The observers of one bench, with their needs cached for the path of a sample.
#[derive(Default)]
pub(super) struct Observers {
    list: Vec<Box<dyn Observer>>,
    /// How many of the alarm list's pending events they have been notified of.
    pub events_seen: usize,
    /// Whether any of them needs each record to have a distinct time.
    pub need_distinct_times: bool,
    /// Whether any of them needs raw samples and the ends of records.
    pub follow_records: bool,
}

/// A copy of a bench has no observers.
impl Clone for Observers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Observers {
    /// Whether all of them take steady stretches.
    pub fn take_steady(&self) -> bool {
        self.list.iter().all(|it| it.takes_steady_stretches())
    }

    pub fn add(&mut self, observer: impl Observer) {
        self.list.push(Box::new(observer));
        self.cache_needs();
    }

    pub fn get<T: Observer>(&mut self) -> Option<&mut T> {
        let mut observers = self.list.iter_mut();
        observers.find_map(|observer| (&mut **observer as &mut dyn Any).downcast_mut())
    }

    pub fn remove<T: Observer>(&mut self) -> Option<Box<T>> {
        let mut observers = self.list.iter();
        let index = observers.position(|observer| (&**observer as &dyn Any).is::<T>())?;
        let observer: Box<dyn Any> = self.list.remove(index);
        self.cache_needs();
        observer.downcast().ok()
    }

    fn cache_needs(&mut self) {
        self.need_distinct_times = self.list.iter().any(|it| it.tells_records_apart());
        self.follow_records = self.list.iter().any(|it| it.follows_records());
    }

    /// Calls `notify` for each observer.
    #[inline(always)]
    pub fn notify(&mut self, mut notify: impl FnMut(&mut dyn Observer)) {
        for observer in &mut self.list {
            notify(&mut **observer);
        }
    }

    /// Notifies the observers of those `pending` events that they have not seen yet.
    pub fn notify_events(&mut self, pending: &[AlarmEvent]) {
        let seen = std::mem::replace(&mut self.events_seen, pending.len());
        for event in pending.iter().skip(seen) {
            self.notify(|observer| observer.event(event));
        }
    }
}
