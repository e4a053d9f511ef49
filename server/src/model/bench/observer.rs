//! Onlookers of a bench: the recorder, a check and an export.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::{AlarmEvent, Bench, Cause, Level, Stall, Times};
use crate::base::clock::Moment;
use crate::model::config::Config;

/// Sees what a bench takes and decides. It runs under the bench's lock, so it must never wait.
pub(crate) trait Observer: Any + Send {
    /// A sample before calibration; `raw` is `None` for a fault. For a tap that
    /// [tells records apart](Self::tells_records_apart), each has its own number in `record`.
    fn sample(
        &mut self,
        _: Times,
        _record: u64,
        _channel: &str,
        _raw: Option<f64>,
        _unit: Option<&str>,
    ) {
    }

    /// A calibrated or computed value; `None` is a fault. `now` is the sample's own time, which
    /// never decreases for one channel, though from one channel to another it may.
    fn value(&mut self, _now: Moment, _channel: &Arc<str>, _value: Option<f64>) {}

    /// What is wrong with a channel now, whatever latches and shelves make of it. `now` is the
    /// own time of the sample, or the end of the delay, that made it so.
    fn finding(&mut self, _now: Moment, _channel: &Arc<str>, _wrong: Option<Violation>) {}

    /// The end of a record, once its expressions are computed and its samples judged.
    fn record_ended(&mut self, _now: Moment, _bench: &Bench) {}

    /// The beginning or the end of a stretch that was not recorded.
    fn unwatched(&mut self, _now: Moment, _unwatched: bool) {}

    /// Something that happened to an alarm.
    fn event(&mut self, _event: &AlarmEvent) {}

    /// Something that a person did, after every sample so far and before the next.
    fn action(&mut self, _now: Moment, _deed: OperatorAction<'_>) {}

    /// A command has gone to its device.
    fn command(&mut self, _now: Moment, _name: &str, _value: Option<f64>) {}

    /// A stretch whose samples have the time of its end, for want of their own.
    fn stall(&mut self, _stall: Stall) {}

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
    /// The furthest sample beyond the limit.
    pub extreme: Option<f64>,
    /// That limit, and the `[[channel.limits]]` that it is of.
    pub limit: Option<f64>,
    pub set: Option<u8>,
}

/// What changes a bench, beside samples and acknowledgements.
#[derive(Clone, Copy)]
pub(crate) enum OperatorAction<'a> {
    Tare(&'a str, Option<f64>),
    ResetPeaks(Option<&'a str>),
    Forget(&'a str),
    Shelve(&'a str, Duration),
    Configure(&'a Config),
}

impl Bench {
    pub(crate) fn add_observer(&mut self, observer: impl Observer) {
        self.observers.push(Box::new(observer));
        self.ask_observers();
    }

    fn ask_observers(&mut self) {
        self.records_differ = self
            .observers
            .iter()
            .any(|observer| observer.tells_records_apart());
        self.observers_follow_records = self
            .observers
            .iter()
            .any(|observer| observer.follows_records());
    }

    pub(crate) fn observer<T: Observer>(&mut self) -> Option<&mut T> {
        let mut observers = self.observers.iter_mut();
        observers.find_map(|observer| (&mut **observer as &mut dyn Any).downcast_mut())
    }

    pub(crate) fn remove_observer<T: Observer>(&mut self) -> Option<Box<T>> {
        let mut observers = self.observers.iter();
        let index = observers.position(|observer| (&**observer as &dyn Any).is::<T>())?;
        let observer: Box<dyn Any> = self.observers.remove(index);
        self.ask_observers();
        observer.downcast().ok()
    }

    /// Lets time pass until a deed, and gives its moment, which a recording can tell from the last sample's.
    pub(crate) fn advance_to_action(&mut self, now: Moment) -> Moment {
        let last_sample = self.last_sample.filter(|_| self.records_differ);
        let now = now.max(self.now);
        self.advance(last_sample.map_or(now, |last| now.max(Moment(last.0 + 1))));
        self.now
    }

    pub(crate) fn note_command(&mut self, name: &str, value: Option<f64>, now: Moment) {
        for observer in &mut self.observers {
            observer.command(now, name, value);
        }
    }

    #[inline]
    pub(super) fn tell_end_of_record(&mut self) {
        if self.observers_follow_records {
            let mut observers = std::mem::take(&mut self.observers);
            for observer in &mut observers {
                observer.record_ended(self.now, self);
            }
            self.observers = observers;
        }
    }

    pub(super) fn tell_events(&mut self) {
        let events = &self.alarms.unannounced;
        for event in events
            .iter()
            .skip(std::mem::replace(&mut self.events_told, events.len()))
        {
            self.observers
                .iter_mut()
                .for_each(|observer| observer.event(event));
        }
    }

    /// What happened before the deed comes first, so that a replay does not undo it.
    pub(super) fn tell(&mut self, action: OperatorAction<'_>) {
        self.tell_events();
        for observer in &mut self.observers {
            observer.action(self.now, action);
        }
    }
}
